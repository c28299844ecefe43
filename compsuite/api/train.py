"""`compsuite.train`: fit one system and save it, for `model=DIR`."""

from collections.abc import Sequence
from pathlib import Path

from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError, refusing_bad_paths
from compsuite.core.files import check_spared
from compsuite.matrix.experiment import validate
from compsuite.matrix.plan import Job, job_for
from compsuite.matrix.runner import Stage, staged
from compsuite.matrix.workers import tasks
from compsuite.matrix.workers.messages import Product, StrPath, TrainingData
from compsuite.matrix.workers.process import WorkerError
from compsuite.systems import models
from compsuite.systems.specs import SystemSpec


@refusing_bad_paths()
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
    source_column: str | None = None,
    reference_column: Sequence[str] | str | None = None,
    skip_bad: bool = False,
) -> Path:
    """Fit `system` on a corpus's train and dev splits, and write it to the folder `out`."""
    settings = {
        "device": device,
        "parser": parser,
        "fit_timeout": fit_timeout,
        "plugins": plugins,
        "cache": cache,
        "source_column": source_column,
        "reference_column": reference_column,
        "skip_bad": skip_bad,
    }
    experiment = validate({"name": "train", "systems": [system], "corpora": [corpus]} | settings)
    folder = Path(out).expanduser()
    models.check_destination(folder)
    with staged(experiment) as stage:
        [dataset], [found] = stage.datasets, stage.systems
        check_spared(folder, stage.inputs)
        if found.error:
            raise CompsuiteError(f"{system} {found.error}")
        job, member = job_for(
            found,
            dataset,
            BudgetRule("free"),
            found.traits.seed if "seed" in SystemSpec.parse(system).options else seed,
        )
        if not job.saves:
            raise CompsuiteError(
                f"{system} has nothing to learn or cannot be saved; name a system with fit, save and load"
            )
        about = {
            "corpus": dataset.label,
            "data": dataset.training_key(job.needs),
            "skipped": dataset.skipped(),
        }
        try:
            stage.local.submit(
                tasks.save, member.setup, source_for(job, stage), folder.absolute(), about
            ).result()
        except WorkerError as error:
            raise CompsuiteError(f"{system} could not be trained: {error.message}") from None
    return folder


def source_for(job: Job, stage: Stage) -> bytes | TrainingData:
    """The job's model, from the cache or fitted now. For a system that cannot be saved, the data to fit it on."""
    if not (model := stage.store.model(job.setup) if job.saves else Product(None)):
        model = stage.local.submit(tasks.fit, job.setup, job.teacher.training(job.needs)).result()
        stage.store.add_model(job.setup, model)
    return model.content or job.teacher.training(job.needs)
