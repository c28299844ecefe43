"""Which systems may run on a dataset, and what its tables must say of them."""

from collections.abc import Collection

from compsuite.core.errors import CompsuiteError
from compsuite.core.spec import Spec
from compsuite.matrix.data.dataset import Dataset
from compsuite.matrix.workers.messages import Traits
from compsuite.systems import catalogue

_STANFORD, _LEARN_NO_RELATIONS = "google-full", ("clarke-lapata", "transformer-ilp")
_OF_KNOWN_SCHEME = (*catalogue.CORPORA, "google-210k")  # the bundled models learned from the last
_AS_DELETIONS = "each reference as its nearest deletion, matching stems."


def admit(dataset: Dataset, system: str, traits: Traits, needs: Collection[str]) -> None:
    """Refuse a system that has seen these sentences or does not know their language, and note how it learns."""
    require_unseen(dataset, *traits.trained_on)
    learns, teacher = "train" in needs, dataset.teacher
    if learns and not traits.language:
        dataset.require_language(f"{system}, trained on {teacher.label},", teacher.language, dataset.scored)
    dataset.require_language(system, traits.language, dataset.scored)
    require_training(teacher, system, needs)
    if learns or "dev" in needs:
        dataset.notes += _overlap_notes(dataset)
    if "parse" in needs and Spec.parse(system).name not in _LEARN_NO_RELATIONS:
        _require_same_relations(dataset, system, traits, learns)
    if learns and teacher.is_abstractive("train"):
        dataset.notes.append(f"Systems that learn from {teacher.label} get {_AS_DELETIONS}")
    if traits.learned_from_text:
        dataset.notes.append(f"{system} was trained on {_AS_DELETIONS}")
    if "references" in needs and dataset.is_abstractive(dataset.scored):
        dataset.notes.append(f"An oracle gets {_AS_DELETIONS}")


def _require_same_relations(dataset: Dataset, system: str, traits: Traits, learns: bool) -> None:
    """Refuse a system that learned from Stanford's relations and would meet others, or the reverse."""
    schemes = {name: name == _STANFORD for name in traits.trained_on[-1:] if name in _OF_KNOWN_SCHEME}
    if learns and dataset.teacher.label != dataset.label:
        schemes = {dataset.teacher.label: _has_stanford_relations(dataset.teacher, "train")}
    elif learns:
        return
    for teacher, is_stanford in schemes.items():
        if is_stanford != _has_stanford_relations(dataset, dataset.scored):
            raise CompsuiteError(
                f"{system} learns its relations from {teacher}, and would not know those of {dataset.label}, as "
                f"only {teacher if is_stanford else dataset.label} has Stanford's; "
                f"use google in the place of {_STANFORD}, or parse both corpora alike"
            )


def _has_stanford_relations(dataset: Dataset, split: str) -> bool:
    return dataset.label == _STANFORD or any(
        {"nn", "rcmod"} & set(e.sentence.deps) for e in dataset.split(split)
    )


def require_unseen(dataset: Dataset, *teachers: str | None) -> None:
    for teacher in (teacher for teacher in teachers if teacher in dataset.corpus.overlaps):
        raise CompsuiteError(
            f"{teacher}'s training data holds test sentences of {dataset.label}; "
            f"train on {dataset.corpus.trains_on or 'another corpus'} for it"
        )


def require_training(dataset: Dataset, system: str, needs: Collection[str]) -> None:
    for split, what in {"train": "training data", "dev": "dev sentences"}.items():
        if split in needs and not dataset.split(split):
            raise CompsuiteError(
                f"{system} needs {what}, and {dataset.label} has none; "
                "give --train-corpus a corpus that has, such as nw or google, or cross-validate with --folds"
            )


def _overlap_notes(dataset: Dataset) -> list[str]:
    teacher, scored = dataset.teacher, dataset.scored
    if scored == "dev" and teacher.label == dataset.label:
        return ["Systems stop and tune on these sentences, so these figures may flatter them."]
    count = sum(example.sentence.words in teacher.taught_sentences for example in dataset.split(scored))
    return [f"{count} of the {scored} sentences also occur in the training or dev data."] if count else []
