"""In a worker: what the runner must know of a system, found by building it."""

import os
import sys
from itertools import chain
from pathlib import Path

from compsuite.core.compressor import Compressor
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import ENGLISH
from compsuite.matrix.workers.building import build
from compsuite.matrix.workers.messages import System, Traits
from compsuite.systems import catalogue, models, registry
from compsuite.systems.parcels import Parcel
from compsuite.systems.specs import parameters


def inspect(system: System) -> Traits:
    built, spec, saved = build(system)
    cls, is_plugin = type(built), spec.name in registry.systems.added
    single, batch = (
        next(c for c in cls.__mro__ if name in vars(c)) for name in ("compress", "compress_batch")
    )
    # A built-in `compress_batch` would pass over the `compress` of the user's subclass.
    is_passed_over = _is_built_in(batch) and not _is_built_in(single)
    batched = callable(built.compress_batch) and batch is not Compressor and not is_passed_over
    is_users_instance = not isinstance(built, registry.systems.get(spec.name))
    named = [getattr(built, option, None) for option in ("backend", "warm_start")]
    required = {name for name, p in parameters(cls)[0].items() if p.default is p.empty}
    modules = [sys.modules.get(base.__module__) for base in cls.__mro__]
    earlier = [each["corpus"] or "unknown" for each in models.trainings(saved or models.start_of(built))]
    record = models.read_record(saved) if saved else {}
    language = record.get("language", ENGLISH if record.get("corpus") in catalogue.CORPORA else None)
    declared = {parcel: _depends_on(built, parcel) for parcel in system.parcels}
    undeclared = [parcel for parcel, files in declared.items() if parcel.pickled or files is None]
    paths = [value.expanduser() for value in spec.values().values() if isinstance(value, Path)]
    paths += map(Path, getattr(built, "pretrained_folders", ()))
    return Traits(
        needs=frozenset(built.needs) & {"parse", "references", "dev"} if saved else frozenset(built.needs),
        deterministic=bool(built.deterministic),
        has_its_seed=bool(saved) or "seed" in spec.options or is_users_instance,
        honours_budget=bool(built.honours_budget),
        oracle=bool(built.oracle) or "references" in built.needs,
        batch_size=max(1, int(built.batch_size)) if batched and "references" not in built.needs else 1,
        scores_once=vars(batch).get("scores_once", False),
        threads=str(getattr(built, "threads", os.environ.get("OMP_NUM_THREADS"))),
        backends=tuple(name for name in named if isinstance(name, str)),
        states_problems=callable(getattr(built, "problems", None)),
        saves=models.can_save(built),
        seed=int(built.seed),
        options={name: value for name, value in spec.plain_values().items() if name != "seed"},
        decode_options=frozenset(built.decode_options or ()) - required,
        files=(*filter(Path.exists, paths), *chain(*filter(None, declared.values()))),
        saved_model=saved,
        uncacheable_plugins=tuple(parcel.name for parcel in undeclared if not parcel.version_key),
        is_neural=any(base.__module__.startswith("compsuite.neural") for base in cls.__mro__),
        # A plug-in has this process to itself.
        uses_torch="torch" in sys.modules if is_plugin else any(hasattr(each, "torch") for each in modules),
        trained_on=tuple(map(str, filter(None, [built.trained_on, *earlier]))),
        language=built.knows_language or language,
        learned_from_text=record.get("abstractive", False),
    )


def _is_built_in(cls: type) -> bool:
    return cls.__module__.startswith("compsuite.")


def _depends_on(built: Compressor, parcel: Parcel) -> list[Path] | None:
    """The files that a system or a back end declares, or None if it does not say."""
    plugin = built if parcel.kind == "system" else registry.backends.get(parcel.name)
    owners = [owner for owner in (plugin, *type(plugin).__mro__) if owner is not Compressor]
    declared = getattr(plugin, "depends_on", None)
    if declared is None or not any("depends_on" in getattr(owner, "__dict__", ()) for owner in owners):
        return None
    paths = [
        Path(path).expanduser() for path in ([declared] if isinstance(declared, str | Path) else declared)
    ]
    if missing := [path for path in paths if not path.exists()]:
        raise CompsuiteError(
            f"{parcel.name} depends on {missing[0].absolute()}, which does not exist; correct its depends_on, "
            f"in which a file beside the plug-in is Path(__file__).with_name({missing[0].name!r})"
        )
    return paths
