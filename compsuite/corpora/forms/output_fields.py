"""Which column or key of a table of outputs holds the output. The source and the reference must never pass for it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example
from compsuite.corpora.forms.columns import (
    ID_NAMES,
    SOURCE_NAMES,
    each_of,
    listed,
    no_such_column,
    places_of,
    plain,
)

MASK_NAMES = ("keep", "mask")
_OWN_NAMES = (*MASK_NAMES, "output", "prediction", "pred", "predicted", "hypothesis", "hyp")
# A corpus has these names too.
_SHARED_NAMES = ("compression", "compressed", "text")
_MOSTLY = 0.8
_ADVICE = "choose one with `score --output-column`, or call it output"

NamedLine = tuple[int, Mapping[str, Any]]
"""A line's number, and its values by name."""


def is_output_name(name: str) -> bool:
    return plain(name) in (*_OWN_NAMES, *_SHARED_NAMES)


def choose_fields(
    rows: Sequence[NamedLine],
    examples: Sequence[Example],
    chosen: str | None,
    path: object,
    agree: Callable[..., bool],
) -> list[str]:
    """The name of each row's output. Several may serve only if they `agree`, given a row's place and the names."""
    names = list(
        dict.fromkeys(name for _, fields in rows for name in fields if name and plain(name) not in ID_NAMES)
    )
    if chosen is not None:
        if not (candidates := [names[place] for place in places_of(chosen, names)]):
            raise no_such_column(str(path), chosen, names)
    else:
        candidates = _candidates(names, rows, examples, path)
    found = []
    for place, (line, fields) in enumerate(rows):
        present = [name for name in candidates if name in fields]
        # Beside a text, a mask that is null says that the text is not a deletion.
        present = [
            name for name in present if plain(name) not in MASK_NAMES or fields[name] is not None
        ] or present
        if not present:
            raise CompsuiteError(
                f"{path}, line {line}: no output among {listed(fields)}; {_ADVICE}, "
                f"or add one of: {', '.join(_OWN_NAMES[:4])}"
            )
        if len(present) > 1 and not agree(place, present):
            raise CompsuiteError(f"{path}, line {line}: {each_of(present)} could be the output; {_ADVICE}")
        found.append(min(present, key=lambda name: plain(name) not in MASK_NAMES))
    return found


def _candidates(
    names: Sequence[str], rows: Sequence[NamedLine], examples: Sequence[Example], path: object
) -> list[str]:
    """The names that may hold the output. A table that has only the corpus's own text under them is refused."""

    def share(name: str, texts: Callable[[Example], Sequence[Sequence[str]]]) -> float:
        """The share of rows in which a field has the letters of one of these texts."""
        pairs = ((_letters(fields.get(name)), texts(example)) for (_, fields), example in zip(rows, examples))
        return sum(letters in map(_letters, own) for letters, own in pairs) / len(rows)

    def source_share(name: str) -> float:
        return share(name, lambda example: [example.sentence.words])

    def is_reference(name: str) -> bool:
        return share(name, lambda example: [each.words for each in example.targets]) > _MOSTLY

    has_ids = any(plain(key) in ID_NAMES for key in rows[0][1])
    for name in names:
        is_source_name = plain(name) in SOURCE_NAMES and not is_output_name(name)
        if is_source_name and not has_ids and source_share(name) < 0.5:
            raise CompsuiteError(
                f"{path}: {name!r} does not have the corpus's sentences in their order; add their ids"
            )
    known = list(filter(is_output_name, names))
    candidates = [
        name for name in known if plain(name) != "text" or len(names) == 1 or source_share(name) <= _MOSTLY
    ]
    if len(candidates) > 1 or len(names) == 1:
        return candidates
    for name in candidates or known:
        if plain(name) in _SHARED_NAMES and (source_share(name) > _MOSTLY or is_reference(name)):
            raise CompsuiteError(
                f"{path}: {name!r} holds the corpus's own text, and the output may be any of {listed(names)}; {_ADVICE}"
            )
    return candidates


def _letters(value: Any) -> str:
    return plain("".join(map(str, value)) if isinstance(value, list | tuple) else str(value))
