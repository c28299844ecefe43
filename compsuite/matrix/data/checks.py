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


def check_can_run(dataset: Dataset, system: str, traits: Traits, needs: Collection[str]) -> None:
    """Refuse a system that has seen these sentences or does not know their language, and note how it learns."""
    require_unseen(dataset, *traits.trained_on)
    learns, training = "train" in needs, dataset.training_dataset
    if learns and not traits.language:
        dataset.require_language(f"{system}, trained on {training.label},", training.language, dataset.scored)
    dataset.require_language(system, traits.language, dataset.scored)
    require_training(training, system, needs)
    if learns or "dev" in needs:
        dataset.notes += _overlap_notes(dataset)
    if "parse" in needs and Spec.parse(system).name not in _LEARN_NO_RELATIONS:
        _require_same_relations(dataset, system, traits, learns)
    if learns and training.is_abstractive("train"):
        dataset.notes.append(f"Systems that learn from {training.label} get {_AS_DELETIONS}")
    if traits.learned_from_text:
        dataset.notes.append(f"{system} was trained on {_AS_DELETIONS}")
    if "references" in needs and dataset.is_abstractive(dataset.scored):
        dataset.notes.append(f"An oracle gets {_AS_DELETIONS}")


def _require_same_relations(dataset: Dataset, system: str, traits: Traits, learns: bool) -> None:
    """Refuse a system that learned from Stanford's relations and would meet others, or the reverse."""
    if learns and (training := dataset.training_dataset).label != dataset.label:
        learned_from, is_stanford = training.label, _has_stanford_relations(training, "train")
    elif not learns and traits.trained_on and traits.trained_on[-1] in _OF_KNOWN_SCHEME:
        learned_from, is_stanford = traits.trained_on[-1], traits.trained_on[-1] == _STANFORD
    else:
        return
    if is_stanford != _has_stanford_relations(dataset, dataset.scored):
        raise CompsuiteError(
            f"{system} learns its relations from {learned_from}, and would not know those of {dataset.label}, as "
            f"only {learned_from if is_stanford else dataset.label} has Stanford's; "
            f"use google in the place of {_STANFORD}, or parse both corpora alike"
        )


def _has_stanford_relations(dataset: Dataset, split: str) -> bool:
    return dataset.label == _STANFORD or any(
        {"nn", "rcmod"} & set(e.sentence.deps) for e in dataset.split(split)
    )


def require_unseen(dataset: Dataset, *train_corpora: str) -> None:
    """Refuse training corpora that hold test sentences of the dataset."""
    if overlapping := [name for name in train_corpora if name in dataset.corpus.overlaps]:
        raise CompsuiteError(
            f"{overlapping[0]}'s training data holds test sentences of {dataset.label}; "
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
    training, scored = dataset.training_dataset, dataset.scored
    if scored == "dev" and training.label == dataset.label:
        return ["Systems stop and tune on these sentences, so these figures may flatter them."]
    count = sum(example.sentence.words in training.training_sentences for example in dataset.split(scored))
    return [f"{count} of the {scored} sentences also occur in the training or dev data."] if count else []
