"""Which column or key holds what: by its name, or by the user's choice."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from compsuite.core.errors import CompsuiteError, suggestion

SOURCE_NAMES = ("source", "original", "sentence", "text")
REFERENCE_NAMES = (
    "compression",
    "compressed",
    "reference",
    "summaries",
    "summary",
    "references",
    "compressions",
)
ID_NAMES = ("id", "sentid", "sentenceid")
DOCUMENT_NAMES = ("document", "doc", "docid", "documentid")


class Choices(NamedTuple):
    """What the user has said about reading a corpus's files."""

    source_column: str | None = None
    reference_column: tuple[str, ...] = ()
    skip_bad: bool = False
    abstractive: bool = False
    language: str | None = None
    tokenised: bool | None = None
    tokeniser: str | None = None
    """The parser whose tokeniser cuts raw text, if one is installed for the language."""
    fields: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.source_column, *self.reference_column) if name is not None]


def plain(name: str) -> str:
    """A column's name without case, spaces or marks."""
    return re.sub(r"[\W_]+", "", name).casefold()


def _unnumbered(name: str) -> str:
    """The name without the number or letter that tells several references apart."""
    return plain(re.sub(r"[\W_][A-Za-z]\s*$", "", name)).rstrip("0123456789")


def is_reference_name(name: str) -> bool:
    return _unnumbered(name) in REFERENCE_NAMES


class Columns(NamedTuple):
    """Where each field is among a header's names or an object's keys."""

    source: int
    references: list[int]
    id: int | None
    document: int | None
    fields: dict[str, int]


def places_of(name: str, names: Sequence[str]) -> list[int]:
    """The places of a chosen name among the names: as it is written, or else in any case and spacing."""
    exact = [place for place, own in enumerate(names) if own.strip() == name.strip()]
    return exact or [place for place, own in enumerate(names) if plain(name) and plain(own) == plain(name)]


def find_columns(names: Sequence[str], where: str, choices: Choices) -> Columns | None:
    """Find each role's column, or give None if there is no source or no reference. Rivals for a role are refused."""
    chosen = {name: places_of(name, names) for name in choices.columns}
    free = {p: name for p, name in enumerate(names) if not any(p in places for places in chosen.values())}
    sources, ids, documents = (
        [place for place, name in free.items() if plain(name) in known]
        for known in (SOURCE_NAMES, ID_NAMES, DOCUMENT_NAMES)
    )
    references = [place for place, name in free.items() if is_reference_name(name)]
    kinds = list({_unnumbered(names[place]): place for place in references}.values())
    if choices.source_column is not None:
        sources = chosen[choices.source_column]
    if choices.reference_column:
        references, kinds = [place for name in choices.reference_column for place in chosen[name]], []
    if not (sources and references and all(chosen.values())):
        return None
    if not set(sources).isdisjoint(references):
        raise CompsuiteError(f"{where}: the source and the reference are one column; choose another for one")
    advice = {
        "source": "choose one with --source-column",
        "id": "rename all but one",
        "reference": "choose with --reference-column, or number them, as in reference1",
    }
    for role, places in {"source": sources, "id": ids, "reference": kinds}.items():
        if len(places) > 1:
            raise CompsuiteError(
                f"{where}: {each_of(names[p] for p in places)} could be the {role}; {advice[role]}"
            )
    fields = {name: _field_place(name, names, references, where) for name in choices.fields}
    return Columns(sources[0], references, next(iter(ids), None), next(iter(documents), None), fields)


def require_columns(names: Sequence[str], where: str, choices: Choices) -> Columns:
    if not (columns := find_columns(names, where, choices)):
        raise no_columns(where, names, choices)
    return columns


def _field_place(name: str, names: Sequence[str], references: Sequence[int], where: str) -> int:
    if not (places := places_of(name, names)):
        raise no_such_column(where, name, names)
    if places[1:]:
        raise CompsuiteError(
            f"{where}: {len(places)} columns could be the field {name!r}; rename all but one"
        )
    if places[0] in references:
        raise CompsuiteError(
            f"{where}: {name!r} has references, which no system may see; give --field another"
        )
    return places[0]


def listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name.strip()) for name in names)[:300]


def each_of(names: Iterable[str]) -> str:
    *first, last = names
    return f"{'both' if len(first) == 1 else 'each of'} {listed(first)} and {last.strip()!r}"


def no_columns(where: str, found: Sequence[str], choices: Choices) -> CompsuiteError:
    """The error for names among which there is no source or no reference."""
    if absent := [name for name in choices.columns if not places_of(name, found)]:
        return no_such_column(where, absent[0], found)
    return CompsuiteError(
        f"{where}: no source and reference among {listed(found)}; choose them with --source-column and "
        "--reference-column, or call them source and reference"
    )


def no_such_column(where: str, name: str, found: Sequence[str]) -> CompsuiteError:
    return CompsuiteError(
        f"{where}: there is no column {name!r}; choose among {listed(found)}{suggestion(name, found)}"
    )
