"""A system's outputs, made elsewhere: lines of text or of 0s and 1s, JSON lines, a table, or values in memory."""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example, Mask, Output
from compsuite.core.text_files import JSONL_SUFFIXES, form_of, read_lines, read_objects
from compsuite.corpora.forms import table
from compsuite.corpora.forms.columns import ID_NAMES, listed, no_such_column, places_of, plain
from compsuite.corpora.forms.misplaced import misplaced
from compsuite.corpora.forms.output_fields import MASK_NAMES, NamedLine, choose_fields, is_output_name
from compsuite.corpora.forms.records import list_mask, text_mask
from compsuite.tokens.outputs import resolve

T = TypeVar("T")


class OutputReader:
    """Reads outputs for these examples. An output that recurs is aligned only once.

    Outputs may also be given for all the ids of a list in `longer`, such as the whole split's under --limit.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        split: str = "test",
        longer: Sequence[Sequence[str]] = (),
        column: str | None = None,
    ) -> None:
        self.examples, self._split, self._column = examples, split, column
        self.ids = [example.id for example in examples]
        self._orders = {len(ids): ids for ids in longer}
        # Under a limit that passes a skipped row, as many outputs as examples could be for either set of rows.
        if all(list(ids[: len(examples)]) == self.ids for ids in longer):
            self._orders[len(self.ids)] = self.ids
        self.resolve = cache(self._resolve)

    def _resolve(self, place: int, output: str | Mask) -> Output:
        """Align an output with its source. One that equals a written reference takes that reference's tokens."""
        found = resolve(output, self.examples[place].sentence)
        same = (each for each in self.examples[place].written if each.text == found.text)
        return found if found.keep else next(same, found)

    def read(self, path: Path) -> list[Output]:
        """An output for each example, in their order."""
        if form_of(path) in JSONL_SUFFIXES:
            return self._of_rows(list(read_objects(path)), path)
        lines = read_lines(path)
        # With an empty line further up, the outputs could be shifted, so a surplus is then refused.
        filled = next((count for count, line in enumerate(lines) if not line.strip()), len(lines))
        if (
            len(lines) not in self._orders
            and not any(map(str.strip, lines[filled:]))
            and filled in self._orders
        ):
            lines = lines[:filled]
        may_be_table = self._column or form_of(path) in table.SUFFIXES or len(lines) not in self._orders
        if may_be_table and (rows := self._table_rows(lines, path)) is not None:
            return self._of_rows(rows, path)
        lines = _unquoted_lines(lines, self.examples, path)
        return self.of_values(self.in_order(list(enumerate(lines, 1)), path, "lines"), f"{path}, line")

    def in_order(self, values: Sequence[T], name: object, unit: str = "outputs") -> list[T]:
        """Choose the examples' values, from values that are in the order of the corpus."""
        if len(values) not in self._orders:
            counts = " or ".join(map(str, self._orders))
            hint = ". In a table, call their column output" if unit == "lines" else ""
            raise CompsuiteError(
                f"{name} has {len(values)} {unit}, and the corpus has {counts} {self._split} sentences; "
                f"give one for each, and an empty one for an empty compression{hint}"
            )
        by_id = dict(zip(self._orders[len(values)], values))
        return [by_id[id] for id in self.ids]

    def of_values(self, values: Sequence[tuple[object, Any]], where: str) -> list[Output]:
        """Make an output of each example's value, which comes with a label for messages. Texts may spell masks."""
        masks = [text_mask(value) for _, value in values if isinstance(value, str)]
        as_masks = sum(map(bool, masks)) > masks.count(None)
        outputs = []
        for place, (label, value) in enumerate(values):
            try:
                outputs.append(self._output(place, value, as_masks))
            except CompsuiteError as error:
                raise CompsuiteError(f"{where} {label}: {error}") from None
        if strays := misplaced(outputs, [example.sentence for example in self.examples]):
            place, source = strays[0]
            raise CompsuiteError(
                f"{where} {values[place][0]}: this is from sentence {source + 1} and not {place + 1}, and "
                f"{len(strays) - 1:,} more are from other sentences too; put the outputs in the corpus's order"
            )
        return outputs

    def _output(self, place: int, value: Any, as_masks: bool) -> Output:
        if isinstance(value, str):
            output = text_mask(value) if as_masks else value
        elif (output := () if value is None else list_mask(value)) is None:
            if not (isinstance(value, list) and all(isinstance(word, str) for word in value)):
                raise CompsuiteError("the output must be a text, or a list of 0s and 1s")
            output = " ".join(value)
        if output is None:
            raise CompsuiteError("not a mask like the others; write only 0s and 1s")
        return self.resolve(place, output)

    def _table_rows(self, lines: Sequence[str], path: Path) -> list[NamedLine] | None:
        def is_header(names: list[str], where: str) -> bool:
            if self._column:
                return bool(places_of(self._column, names))
            return any(is_output_name(name) or (len(names) > 1 and plain(name) in ID_NAMES) for name in names)

        if not (found := table.find_sheet(text := "".join(f"{line}\n" for line in lines), path, is_header)):
            if self._column:
                raise no_such_column(str(path), self._column, table.first_names(text, path))
            return None
        names, rows = found[1]
        if repeated := [name for name in names if name and names.count(name) > 1]:
            raise CompsuiteError(f"{path} has several columns called {repeated[0]!r}; rename all but one")
        # In a table of one column, an empty row may be an empty compression.
        if len(names) > 1 or len(rows) not in self._orders:
            rows = [(line, cells) for line, cells in rows if any(cells)]
        return [(line, dict(zip(names, map(table.cell_value, cells)))) for line, cells in rows]

    def _of_rows(self, rows: Sequence[NamedLine], path: Path) -> list[Output]:
        has_ids = any(plain(name) in ID_NAMES for _, fields in rows for name in fields)
        rows = self._by_id(rows, path) if has_ids else self.in_order(rows, path)

        def agree(place: int, names: Sequence[str]) -> bool:
            """Whether these fields give the same words. A text cannot show which of two equal words is kept."""
            fields = rows[place][1]
            try:
                kept = [self._output(place, fields[name], plain(name) in MASK_NAMES) for name in names]
            except CompsuiteError:
                return False
            return len({output.words for output in kept}) == 1

        names = choose_fields(rows, self.examples, self._column, path, agree)
        return self.of_values(
            [(line, fields[name]) for (line, fields), name in zip(rows, names)], f"{path}, line"
        )

    def _by_id(self, rows: Sequence[NamedLine], path: Path) -> list[NamedLine]:
        known, found = set().union(*self._orders.values()), {}
        for line, fields in rows:
            ids = [
                str(value) for name, value in fields.items() if plain(name) in ID_NAMES and value is not None
            ]
            if not ids:
                raise CompsuiteError(f"{path}, line {line}: no id among {listed(fields)}; add the sentence's")
            if (id := ids[0]) in found or id not in known:
                unknown = f"is not in the {self._split} set, whose ids are like {self.ids[0]!r}"
                raise CompsuiteError(
                    f"{path}, line {line}: the id {id!r} {'is there twice' if id in found else unknown}; "
                    f"give one output for each {self._split} sentence"
                )
            found[id] = (line, fields)
        if missing := [id for id in self.ids if id not in found]:
            raise CompsuiteError(
                f"{path} has {len(found)} outputs, and the corpus has {len(self.ids)} {self._split} sentences; "
                f"add the others, starting with the id {missing[0]!r}"
            )
        return [found[id] for id in self.ids]


def _unquoted_lines(lines: list[str], examples: Sequence[Example], path: Path) -> list[str]:
    """The lines of a file with no header, without the quotes that a spreadsheet put around them."""
    marks = ",;\t" if form_of(path) in table.SUFFIXES else "\t"
    starts = ([*(e.id + mark for mark in marks), e.sentence.text() + "\t"] for e in examples)
    if len(lines) > 1 and all(line.startswith(tuple(own)) for line, own in zip(lines, starts)):
        raise CompsuiteError(
            f"{path} has ids or sources, and no header; add a first line that names the columns, such as id and output"
        )
    quoted = [line for line in lines if "," in line or '"' in line]
    if form_of(path) == ".csv" and quoted and all(table.is_quoted(line) for line in quoted):
        return [next(csv.reader([line]))[0] if line else "" for line in lines]
    return lines
