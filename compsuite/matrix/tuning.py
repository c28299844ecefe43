"""`--tune`: the best member of each grid on dev, for each corpus and budget."""

from collections.abc import Mapping

import pandas as pd

from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError
from compsuite.core.merit import MERIT, OF_SOLVERS
from compsuite.matrix.experiment import Experiment
from compsuite.metrics.definitions import Metric
from compsuite.results.claims import split_backend
from compsuite.results.run import TUNING_COLUMNS, Results


def check_tuning(experiment: Experiment, metrics: Mapping[str, Metric]) -> None:
    if experiment.split == "dev":
        raise CompsuiteError("--tune chooses on dev and then runs on test; leave out --split dev")
    if any(BudgetRule.parse(b).file for corpus in experiment.corpora for b in experiment.budgets_of(corpus)):
        raise CompsuiteError(
            "like= has no lengths for dev sentences; tune under another budget, such as gold"
        )
    tune = str(experiment.tune)
    if (metrics[tune].best if tune in metrics else OF_SOLVERS[tune][0]) not in MERIT:
        other = "ngram2_f1" if tune in metrics else "gap"
        raise CompsuiteError(f"no value of {tune} is best; tune by another metric, such as {other}")
    if tune in OF_SOLVERS and any(
        len({split_backend(name)[0] for name in grid}) > 1 for grid in experiment.grids
    ):
        raise CompsuiteError(
            f"{tune} compares back ends on the same problems; vary only the back end and its options in a grid, "
            "or tune by another metric, such as ngram2_f1"
        )
    if not experiment.grids:
        raise CompsuiteError(
            "--tune needs a grid to choose from; repeat --system with one name, "
            "or write one in the experiment's systems, "
            'as in { name = "clarke-lapata", significance = [0, 0.4] }'
        )


def choose(dev: Results, experiment: Experiment) -> pd.DataFrame:
    """Choose each grid's best member on dev, and return the rows of tuning.csv. Of a tie, the first is chosen.

    Length alone can raise a figure, so a member of the wrong length wins only if all are so.
    """
    metric = str(experiment.tune)
    if metric not in dev.manifest.metrics:
        raise CompsuiteError(f"{metric} needs objectives, which only a back end gives")
    merit = MERIT[dev.manifest.metrics[metric].best]
    figures = dev.summary[(dev.summary["slice"] == "all") & (dev.summary["metric"] == metric)]
    delta_c = dev.table("delta_c")["delta_c"].sort_index()
    parts = []
    for (corpus, budget), own in figures.groupby(["corpus", "budget"], sort=False):
        for number, members in enumerate(experiment.grids, 1):
            rows = own.set_index("system").loc[list(members)]
            # A member that gave no output at all can still have the least time, or the best ΔC.
            merits = rows["mean"].where(rows["failed"] < rows["sentences"]).dropna().map(merit)
            if merits.empty:
                errors = dev.outputs["error"][dev.outputs["system"].isin(members)].dropna()
                raise CompsuiteError(
                    f"no member of the grid of {members[0]} has a figure for {metric} on {corpus}'s dev split "
                    f"at {budget} ({next(iter(errors), 'it is undefined')}); run the grid with --split dev to see why"
                )
            rows = rows.assign(delta_c=delta_c[corpus, budget])
            wrong_length = (rows["off_budget"] > 0) | rows["delta_c"].map(
                BudgetRule.parse(budget).is_off_length
            )
            if not wrong_length[merits.index].all():
                merits = merits[~wrong_length[merits.index]]
            parts.append(
                rows.assign(grid=number, chosen=(rows.index == merits.idxmax()).astype(int)).reset_index()
            )
    return pd.concat(parts, ignore_index=True)[TUNING_COLUMNS]
