"""`compsuite.Run`: results that can be opened, saved with their tables, and shown in a notebook."""

from __future__ import annotations

from dataclasses import fields
from pathlib import Path

from compsuite.api.report import folder_tables, report
from compsuite.core.errors import refusing_bad_paths
from compsuite.core.files import StrPath
from compsuite.results import folder as run_folder
from compsuite.results.additions import added_to
from compsuite.results.run import Results


class Run(Results):
    """A finished run, as `run`, `score` and `baselines` give it.

    `summary`, `outputs`, `scores` and `sentences` are DataFrames, with the columns of the run folder's files.
    """

    @classmethod
    def of(cls, results: Results) -> Run:
        return cls(**{each.name: getattr(results, each.name) for each in fields(Results)})

    @classmethod
    @refusing_bad_paths()
    def load(cls, folder: StrPath) -> Run:
        """Open a run's folder."""
        return cls.of(run_folder.read(Path(folder).expanduser()))

    @refusing_bad_paths()
    def save(self, folder: StrPath | None, *, add: bool = False) -> Run:
        """Write the run to a folder, if one is given. With `add`, it joins a run of the same sentences there."""
        if folder is None:
            return self
        folder = Path(folder).expanduser()
        with run_folder.locked(folder) as earlier:
            whole = Run.of(added_to(earlier, self)) if add and earlier else self
            tables = folder_tables(whole)
            if earlier and _has_edited_table(folder, tables, earlier):
                earlier = None  # so the folder is moved aside, and not replaced
            run_folder.write(whole, folder, tables, earlier)
        whole.folder = folder
        return whole

    def _repr_html_(self) -> str:
        return report(self, format="html-table", slices=["all"])


def _has_edited_table(folder: Path, new_tables: dict[str, str], earlier: Results) -> bool:
    """Whether a table in the folder is neither the new run's nor the one that the earlier run gives."""
    files = [folder / name for name in new_tables if (folder / name).is_file()]
    found = {file.name: file.read_text("utf-8", "replace").rstrip() for file in files}
    changed = [name for name, text in found.items() if text != new_tables[name].rstrip()]
    old_tables = folder_tables(Run.of(earlier)) if changed else {}
    return any(found[name] != old_tables[name].rstrip() for name in changed)
