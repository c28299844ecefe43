"""The table of wrong drops and wrong keeps, by class of word."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from compsuite.core.errors import CompsuiteError
from compsuite.reports.citations.works import cited_by_table
from compsuite.reports.comparison import Comparison
from compsuite.reports.options import ERROR_CLASSES, TOP, Options
from compsuite.reports.tables import marks
from compsuite.reports.tables.notes import corpus_notes, row_notes, signature
from compsuite.reports.tables.table import Cell, Column, Row, Table, printable

SHARES = {"wrong_drops": "drop", "wrong_keeps": "keep"}


def error_tables(compared: Sequence[Comparison], options: Options) -> list[Table]:
    """A table of errors for each comparison and slice. A comparison that can have none is a warning, unless all are."""
    if options.errors is None:
        return []
    tables, obstacles = [], []
    for comparison in compared:
        if obstacle := _obstacle(comparison, ERROR_CLASSES[options.errors]):
            obstacles.append(f"--errors has nothing for {comparison.title}, as {obstacle}")
        else:
            slices = [name for name in options.slices or ["all"] if name in comparison.slices]
            tables += [_table(comparison, options.errors, name, options) for name in slices]
    if obstacles and not tables:
        raise CompsuiteError(obstacles[0])
    for obstacle in obstacles:
        warnings.warn(obstacle, stacklevel=1)
    return tables


def _obstacle(comparison: Comparison, labels: str) -> str | None:
    """Why a comparison can have no table of errors, if it cannot."""
    if any(mask is None for masks in comparison.sentences["references"] for mask in masks):
        return "its references are not deletions, and do not say which words to keep; use a corpus whose references are"
    if comparison.sentences[labels].isna().any():
        return f"its runs hold no {labels}; make one of them again with a parser, or add those of `compsuite baselines`"
    if not _deleting(comparison):
        return "each system has outputs that are not deletions; score them with --repair"
    return None


def _deleting(comparison: Comparison) -> list[str]:
    rewriting = set(comparison.outputs["system"][comparison.outputs["keep"].isna()])
    return [system for system in comparison.systems if system not in rewriting]


def _counts(
    comparison: Comparison, systems: Sequence[str], labels: str, slice: str
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """Count each class's words, those that references keep, and each system's wrong ones, as means over seeds."""
    sentences = comparison.sentences[comparison.sentences["id"].isin(comparison.slices[slice])]
    classes = np.array(list(chain.from_iterable(sentences[labels])))
    wanted = np.concatenate([np.mean(masks, axis=0) for masks in sentences["references"]])
    wrong = {}
    for system in systems:
        own = comparison.outputs[comparison.outputs["system"] == system]
        masks = own.pivot(index="id", columns="seed", values="keep").loc[sentences["id"]]
        kept = np.mean([list(chain.from_iterable(masks[seed])) for seed in masks], axis=0)
        words = dict(zip(SHARES, [wanted * (1 - kept), (1 - wanted) * kept]))
        wrong[system] = pd.DataFrame(words).groupby(classes).sum()
    return pd.DataFrame({"words": 1, "kept": wanted}).groupby(classes).sum(), wrong


def _table(comparison: Comparison, by: str, slice: str, options: Options) -> Table:
    baseline = options.baseline
    systems = sorted(_deleting(comparison), key=lambda system: system != baseline)
    totals, wrong = _counts(comparison, systems, ERROR_CLASSES[by], slice)
    words = totals["words"]
    common = {"words": _cells(words, 0), "kept": _cells(100 * totals["kept"] / words, 1)}
    order, ordered = words, "The commonest come first."
    if baseline in wrong and len(wrong) > 1:
        apart = [(wrong[system] - wrong[baseline]).abs().sum(axis=1) for system in systems[1:]]
        order = pd.concat(apart, axis=1).mean(axis=1)
        common["apart"] = _cells(order, 0)
        ordered = (
            f"apart: by how many words a system's wrong drops and keeps differ from those of {baseline}, "
            "as a mean over the systems. The classes that differ most come first."
        )
    classes = sorted(words.index, key=lambda name: (-order[name], -words[name], name))[: options.top or TOP]
    if len(classes) < len(words):
        ordered += f" Only {len(classes)} of {len(words)} are shown."
    shared = {Column(name, name, family="words", slice=slice): cells for name, cells in common.items()}
    shares = {s: {name: _cells(100 * wrong[s][name] / words, 1) for name in SHARES} for s in systems}
    headings, notes = _headings(comparison, systems, slice)
    columns = shared | {
        Column(
            f"{system}:{name}", label, headings[system], f"of {system}", slice, system=system, best="low"
        ): own[name]
        for system, own in shares.items()
        for name, label in SHARES.items()
    }
    records = [
        comparison.row(
            system,
            {Column(by, by): Cell(name)}
            | {column: cells[name] for column, cells in shared.items()}
            | {Column(share, share, slice=slice): cells[name] for share, cells in own.items()},
            [slice],
        )
        for name in classes
        for system, own in shares.items()
    ]
    caption = (
        f"Percentages of each {by}'s words in {comparison.scope(slice)}, as means over seeds and references. "
        "kept: the reference keeps the word. drop: the system drops it wrongly. "
        f"keep: the system keeps it wrongly. {ordered} Nothing here is tested."
    )
    return Table(
        "errors" if slice == "all" else f"errors {slice}",
        comparison.corpus,
        comparison.budget,
        f"{comparison.title}: errors by {by}",
        caption,
        list(columns),
        [Row(name, {column: cells[name] for column, cells in columns.items()}, "given") for name in classes],
        notes,
        signature(comparison, []),
        stub=by,
        records=records,
        cites=cited_by_table(comparison, [], []),
    )


def _headings(comparison: Comparison, systems: Sequence[str], slice: str) -> tuple[dict[str, str], list[str]]:
    """Each system's name with its marks, and the notes that go with them."""
    rows = [replace(comparison.row(s, {}), marks=marks.on_label(s, [(comparison, slice)])) for s in systems]
    rows, key = marks.with_training_letters(rows, comparison.trainings.values())
    notes = marks.legends("".join(row.marks for row in rows))
    if left_out := ", ".join(system for system in comparison.systems if system not in systems):
        notes.append(f"Left out for outputs that are not deletions, which --repair would mend: {left_out}.")
    notes += [*key, *row_notes(comparison), *corpus_notes(comparison, {})]
    return {row.label: printable(row.heading) for row in rows}, notes


def _cells(values: pd.Series, decimals: int) -> dict[str, Cell]:
    return {str(name): Cell(f"{value:.{decimals}f}", float(value)) for name, value in values.items()}
