"""`compsuite.train`: fit one system and save it, for `model=DIR`."""

from functools import partial
from pathlib import Path
from typing import Any

from compsuite.api.keywords import takes_settings
from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError
from compsuite.core.files import StrPath, check_spared
from compsuite.core.spec import Spec
from compsuite.matrix.data.record import skipped_lines
from compsuite.matrix.data.training import TrainingSet
from compsuite.matrix.experiment_values import validate
from compsuite.matrix.plan import job_for
from compsuite.matrix.runner import open_run
from compsuite.matrix.workers import tasks
from compsuite.matrix.workers.building import save
from compsuite.matrix.workers.messages import WorkerError
from compsuite.systems import models


@takes_settings("train")
def train(system: str, corpus: StrPath, out: StrPath, *, seed: int = 0, **settings: Any) -> Path:
    """Fit `system` on a corpus's train and dev splits, save it in the folder `out`, and give that folder."""
    experiment, folder = validate({"systems": system, "corpora": corpus} | settings), Path(out).expanduser()
    models.check_destination(folder)
    with open_run(experiment, split="train") as context:
        [dataset], [found] = context.datasets, context.systems
        check_spared(folder, context.inputs)
        if found.error:
            raise CompsuiteError(f"{system} could not be loaded: {found.error.message}")
        seed = found.traits.seed if "seed" in Spec.parse(system).options else seed
        dataset.require_language(system, found.traits.language, "train")
        job, member = job_for(found, TrainingSet(dataset), BudgetRule("free"), seed)
        if not job.learner:
            raise CompsuiteError(
                f"{system} has nothing to learn or cannot be saved; name a system with fit, save and load"
            )
        about = {
            "corpus": dataset.label,
            "data": job.training.key(job.needs),
            "language": dataset.language,
            "skipped": list(map(dict, skipped_lines(dataset))),
            "abstractive": dataset.is_abstractive("train"),
        }
        saving = partial(save, name=system, folder=folder.absolute(), about=about)
        try:
            context.local.submit(tasks.call, context.fitted(job, member), saving).result()
        except WorkerError as error:
            raise CompsuiteError(f"{system} could not be trained: {error.message}") from None
    return folder
