"""`compsuite.run`: an experiment, from corpora to a run folder."""

import os
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from compsuite.api.finished_run import Run
from compsuite.api.given_runs import listed
from compsuite.api.keywords import takes_settings
from compsuite.api.settings import RunSettings, take
from compsuite.core.errors import CompsuiteError
from compsuite.core.files import StrPath
from compsuite.matrix.experiment_values import load_experiment
from compsuite.matrix.runner import execute, open_run
from compsuite.results.folder import check_destination
from compsuite.systems import catalogue
from compsuite.systems.objects import registered
from compsuite.systems.specs import SystemSpec


@takes_settings("run")
def run(experiment: StrPath = "demo", *, out: StrPath | None = None, **settings: Any) -> Run:
    """Run a built-in experiment or a TOML file; the keywords override its keys, as the command's flags do.

    `part` names one part of a file that has parts. The run is written to a folder only if `out` is given. Bad input
    raises `CompsuiteError`. Failed sentences do not: see `Run.failed`.
    """
    asked = take(RunSettings, settings)
    if isinstance(settings.get("corpora"), pd.DataFrame):
        raise CompsuiteError(
            "run takes corpora by name or path; save the DataFrame with to_csv, and give that file"
        )
    if experiment == "demo" and settings.keys().isdisjoint(("systems", "corpora", "jobs")):
        # A first run is mostly compiling and training, which can go side by side.
        settings["jobs"] = min(2, os.cpu_count() or 1)
    own_file = [] if experiment in catalogue.EXPERIMENTS else [Path(experiment).expanduser()]
    with registered(settings.get("systems")) as named:
        chosen = load_experiment(experiment, settings | {"systems": named}, asked.part)
        chosen = chosen.without(listed(asked.without))
        if out is not None:
            check_destination(Path(out).expanduser(), own_file)
        # A built-in experiment runs without the systems that lack their extra. One that the user names is refused.
        optional = [] if own_file or named else chosen.members
        left_out = {name: advice for name in optional if (advice := SystemSpec.parse(name).missing_extra())}
        with open_run(chosen.without(left_out), asked.scheduler) as context:
            if out is not None:
                check_destination(Path(out).expanduser(), context.inputs)
            for advice in left_out.values():
                print(f"Left out: {advice}", file=sys.stderr)
                for dataset in context.datasets:
                    dataset.notes.append(f"Left out: {advice}.")
            results = execute(context)
    results.manifest.inputs.extend(str(file.resolve()) for file in own_file)
    return Run.of(results).save(out)
