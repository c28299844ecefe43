"""`compsuite.build`: from a paper's file to its runs, tables, figures and references."""

import contextlib
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from compsuite.api.finished_run import Run
from compsuite.api.given_runs import only_rows, open_runs
from compsuite.api.out_files import check_out, write
from compsuite.api.paper_file import COMMANDS, Paper, Section, read_paper
from compsuite.api.report import paper_table
from compsuite.api.settings import ReportSettings
from compsuite.core.budget import like_file
from compsuite.core.cache import digest, digest_files
from compsuite.core.errors import CompsuiteError, refusing_bad_paths, within
from compsuite.core.files import StrPath
from compsuite.matrix.experiment_values import runnable, validate
from compsuite.matrix.repeat import plugin_copies
from compsuite.matrix.runner import execute, open_run
from compsuite.reports.formats import as_bibtex
from compsuite.reports.formats.registry import RENDERERS
from compsuite.results.folder import check_destination, holds_run
from compsuite.results.merge import merge
from compsuite.systems import catalogue

REFERENCES, WRITTEN = "references.bib", "written.txt"
_TABLE_FORMATS = {"tex": "latex", "csv": "csv"}


@refusing_bad_paths()
def build(paper: StrPath, *, out: StrPath, run: bool = True) -> dict[str, Run]:
    """Run what a paper's TOML file needs, and write its tables, its figures and `references.bib` into `out`.

    It works in the file's folder, so all the file's paths are relative to that. With `run=False` it takes the runs that
    `out` holds, and refuses any whose settings or plug-ins have changed. It returns the runs, by names such as
    `runs.main`.
    """
    path, folder = Path(paper).expanduser(), Path(out).expanduser().absolute()
    plan = read_paper(path)
    check_out(folder, [], folder=True)
    names = [f"{name}.{suffix}" for name in plan.tables for suffix in _TABLE_FORMATS]
    files = [folder / name for name in (*names, *(f"{name}.pdf" for name in plan.figures), REFERENCES)]
    _check_own(files, folder)
    runs = {}
    with contextlib.chdir(path.parent):
        for section in plan.runs:
            check_destination(folder / section.kind / section.name)
        for section in plan.runs:
            with within(section):
                place = folder / section.kind / section.name
                runs[f"{section.kind}.{section.name}"] = (_run_section if run else _saved_run)(section, place)
        contents = dict(_contents(plan, list(runs.values())))
    known = _check_own(files, folder)
    hashes = sorted(known | {hashlib.sha256(content).hexdigest() for content in contents.values()})
    record = {WRITTEN: "".join(f"{each}\n" for each in hashes).encode()}
    write({folder / name: content for name, content in (record | contents).items()}, list(runs.values()))
    return runs


def _check_own(files: Iterable[Path], folder: Path) -> set[str]:
    """Refuse to replace a file that `build` did not write just so. Returns the hashes of all that it has written."""
    record = folder / WRITTEN
    known = set(record.read_text("ascii", "replace").split()) if record.exists() else set()
    foreign = [record] if any(len(each) != 64 for each in known) else []
    foreign += [f for f in files if f.exists() and hashlib.sha256(f.read_bytes()).hexdigest() not in known]
    if foreign:
        raise CompsuiteError(
            f"{foreign[0]} is your own or was edited, and would be lost; move or delete it, or choose another --out"
        )
    return known


def _run_section(section: Section, place: Path) -> Run:
    """Run a section, and save it. The cache decides what is computed again."""
    key = _key(section)
    if section.kind == "runs":
        with open_run(runnable({"name": section.name} | section.keys)) as context:
            check_destination(place, context.inputs)
            made = Run.of(execute(context))
    else:
        made = COMMANDS[section.kind](**section.keys)
    return replace(made, manifest=made.manifest.but(built_from=key)).save(place)


def _saved_run(section: Section, place: Path) -> Run:
    if not holds_run(place):
        raise CompsuiteError(f"{place} holds no run; build without --no-run")
    if (kept := Run.load(place)).manifest.built_from != _key(section):
        raise CompsuiteError(
            "its settings, plug-ins or files have changed since it ran; build without --no-run"
        )
    return kept


def _key(section: Section) -> str:
    """A key for a section's settings, its plug-ins' source and the data files that it names."""
    keys = {key: value for key, value in section.keys.items() if key not in ("jobs", "cache")}
    plugins = [
        name
        for name in validate({"plugins": keys.get("plugins")}).plugins
        if Path(name).expanduser().is_file()
    ]
    named = _texts(
        [keys.get(key) for key in ("corpus", "corpora", "train_corpus", "files", "budget", "budgets")]
    )
    paths = [Path(like_file(name) or name).expanduser() for name in named if name not in catalogue.CORPORA]
    return digest(keys, plugin_copies(plugins), list(map(digest_files, paths)))


def _texts(value: Any) -> Iterator[str]:
    """Yield each text in a TOML value, however deep it lies."""
    if isinstance(value, list | Mapping):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(each)
    elif isinstance(value, str):
        yield value


def _contents(paper: Paper, made: Sequence[Run]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the bytes of each table, figure and bibliography."""
    runs, cited = open_runs(made), list[str]()
    for name, layout in paper.tables.items():
        with within(f"[tables.{name}]"):
            table = paper_table(runs, layout, ReportSettings())
            for suffix, format in _TABLE_FORMATS.items():
                yield f"{name}.{suffix}", RENDERERS[format]([table]).encode()
            cited += table.cites
    for name, figure in paper.figures.items():
        from compsuite.reports.paper.figure import paper_figure  # tables do without its matplotlib

        with within(f"[figures.{name}]"):
            own = only_rows(runs, corpus=figure.corpus)
            there = dict.fromkeys(row.budget for each in own for row in each.manifest.rows)
            budgets = []
            for given in figure.budget:  # a bare kind, such as mean-rate, stands for all its amounts
                budgets += [each for each in there if each.startswith(f"{given}=")] or [given]
            pdf, cites = paper_figure(merge(only_rows(own, budget=budgets)), figure)
            cited += cites
            yield f"{name}.pdf", pdf
    yield REFERENCES, as_bibtex.entries(cited).encode()
