"""`compsuite.train`: fit one system and save it, for `model=DIR`."""

from collections.abc import Sequence
from pathlib import Path

from compsuite import models
from compsuite.budget import BudgetRule
from compsuite.errors import CompsuiteError
from compsuite.matrix import tasks
from compsuite.matrix.experiment import validate
from compsuite.matrix.messages import StrPath
from compsuite.matrix.process import WorkerError
from compsuite.matrix.runner import staged


def train(
    system: str,
    corpus: StrPath,
    out: StrPath,
    *,
    seed: int = 0,
    device: str | None = None,
    parser: StrPath | None = None,
    fit_timeout: float | None = None,
    plugins: Sequence[StrPath] = (),
    cache: bool = True,
) -> Path:
    """Fit `system` on a corpus's train and dev splits, and write it to the folder `out`."""
    settings = {
        "device": device,
        "parser": parser,
        "fit_timeout": fit_timeout,
        "plugins": plugins,
        "cache": cache,
    }
    experiment = validate({"name": "train", "systems": [system], "corpora": [corpus]} | settings)
    folder = Path(out).expanduser()
    models.check_destination(folder)
    with staged(experiment) as stage:
        [dataset], [found] = stage.datasets, stage.systems
        if found.error:
            raise CompsuiteError(f"{system} {found.error}")
        needs = found.needs(BudgetRule("free"))
        if not found.traits.saves or not needs & {"train", "text"}:
            raise CompsuiteError(
                f"{system} has nothing to learn or cannot be saved; name a system with fit, save and load"
            )
        dataset.require_training(system, needs)
        setup = found.fitted_on(dataset, needs, seed)
        about = {"corpus": dataset.label, "data": dataset.training_key(needs)}
        try:
            stage.local.submit(tasks.train, setup, dataset.training(needs), folder.absolute(), about).result()
        except WorkerError as error:
            raise CompsuiteError(f"{system} could not be trained: {error.message}") from None
    return folder
