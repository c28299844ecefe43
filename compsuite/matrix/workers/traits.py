"""In a worker: what the runner must know of a system, found by constructing it."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from compsuite.core.compressor import Compressor
from compsuite.core.sentence import ENGLISH
from compsuite.core.spec import OF_BACKEND
from compsuite.matrix.workers.host import construct
from compsuite.matrix.workers.messages import Setup, Traits
from compsuite.systems import catalogue, models, registry
from compsuite.systems.specs import SystemSpec, parameters


def inspect(setup: Setup) -> Iterator[Traits]:
    system, spec, saved = construct(setup)
    cls, is_plugin = type(system), spec.name in registry.systems.added
    batched = _defines(cls, "compress_batch") and "references" not in system.needs
    named = [getattr(system, option, None) for option in ("backend", "warm_start")]
    backends = tuple(name for name in named if isinstance(name, str))
    required = {name for name, p in parameters(cls)[0].items() if p.default is p.empty}
    modules = [sys.modules.get(base.__module__) for base in cls.__mro__]
    earlier = [each["corpus"] or "unknown" for each in models.trainings(saved or models.start_of(system))]
    record = models.read_record(saved) if saved else {}
    language = record.get("language", ENGLISH if record.get("corpus") in catalogue.CORPORA else None)
    has_its_seed = (
        saved or "seed" in spec.options or getattr(registry.systems.get(spec.name), "runs_once", False)
    )
    yield Traits(
        needs=frozenset(system.needs) & {"parse", "references", "dev"} if saved else frozenset(system.needs),
        deterministic=bool(system.deterministic),
        runs_once=bool(system.deterministic or has_its_seed),
        honours_budget=bool(system.honours_budget),
        oracle=bool(system.oracle) or "references" in system.needs,
        batch_size=max(1, int(system.batch_size)) if batched else 1,
        threads=str(getattr(system, "threads", os.environ.get("OMP_NUM_THREADS"))),
        backends=backends,
        states_problems=callable(getattr(system, "problems", None)),
        saves=models.can_save(system),
        seed=int(system.seed),
        options={name: value for name, value in spec.plain_values().items() if name != "seed"},
        decode_options=frozenset(system.decode_options or ()) - required,
        files=tuple(
            map(str, [*_named_files(spec, backends), *system.depends_on, *([saved] if saved else [])])
        ),
        declares_files=any(
            "depends_on" in getattr(each, "__dict__", ())
            for each in (system, *cls.__mro__)
            if each is not Compressor
        ),
        is_neural=any(base.__module__.startswith("compsuite.neural") for base in cls.__mro__),
        # A plug-in has this process to itself.
        uses_torch="torch" in sys.modules if is_plugin else any(hasattr(each, "torch") for each in modules),
        trained_on=(*([str(system.trained_on)] if system.trained_on else []), *earlier),
        language=system.knows_language or language,
        learned_from_text=record.get("abstractive", False),
    )


def _defines(cls: type, method: str) -> bool:
    return callable(own := getattr(cls, method)) and own is not getattr(Compressor, method)


def _named_files(spec: SystemSpec, backends: tuple[str, ...]) -> list[str]:
    """A plug-in may take any text, or a word of it, as a path."""
    values = spec.values().values()
    named = [str(value) for value in values if isinstance(value, Path)]
    texts = [value for key, value in spec.options.items() if key.startswith(OF_BACKEND)]
    if spec.name in registry.systems.added:
        texts += [value for value in values if isinstance(value, str) and value not in backends]
    named += [word.strip("'\"") for text in texts for word in (text, *text.split())]
    # Unlike Path.exists, this says no to a text that is too long to be a path.
    return [path for path in map(os.path.expanduser, named) if path.strip("./") and os.path.exists(path)]  # noqa: PTH110
