"""The metrics that one run computes: all the cheap ones, and those others that it names."""

import inspect
import os
import pkgutil
from collections.abc import Iterable, Mapping
from functools import partial

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.merit import OF_SOLVERS
from compsuite.core.sentence import ENGLISH
from compsuite.metrics import relations
from compsuite.metrics.definitions import Metric, all_metrics
from compsuite.systems import catalogue
from compsuite.systems.specs import SystemSpec, advice_for_extra
from compsuite.tokens.parsing import Parser


def summaries() -> dict[str, str]:
    """Every name that a metric may have, with one line about it."""
    of_solvers = {name: summary for name, (_, summary) in OF_SOLVERS.items()}
    of_models = {
        name: f"{summary}; runs {model}" for name, (_, model, summary) in catalogue.MODEL_METRICS.items()
    }
    of_models[relations.NAME] = f"{relations.SUMMARY}; runs the parser"
    return {name: metric.summary for name, metric in all_metrics().items()} | of_solvers | of_models


def open_metrics(
    names: Iterable[str] = (),
    device: str = "auto",
    cache: bool = True,
    parsers: Mapping[str, Parser] | None = None,
) -> dict[str, Metric]:
    """The metrics of a run that has these `names`. Models are loaded now, so that a missing one is refused early."""
    known, names = all_metrics(), list(dict.fromkeys(names))
    if relations.NAME in names:
        known[relations.NAME] = _open_relation_f1(parsers or {ENGLISH: Parser()})
    models = {name: SystemSpec.parse(name) for name in names if name not in known and name not in OF_SOLVERS}
    if bad := [name for name, spec in models.items() if spec.name not in catalogue.MODEL_METRICS]:
        raise unknown("metric", bad[0], summaries())
    chosen = {name: metric for name, metric in known.items() if name in names or not metric.opt_in}
    return chosen | {name: _open_model_metric(spec, device, cache) for name, spec in models.items()}


def _open_relation_f1(parsers: Mapping[str, Parser]) -> Metric:
    identity = " and ".join(sorted({parser.identity for parser in parsers.values()}))
    score = partial(relations.relation_f1, parsers)
    return Metric(score, relations.SUMMARY, batched=True, opt_in=True, model=identity, parsers=parsers)


def _open_model_metric(spec: SystemSpec, device: str, cache: bool) -> Metric:
    target, default, summary = catalogue.MODEL_METRICS[spec.name]
    if advice := advice_for_extra(spec.name, "transformers"):
        raise CompsuiteError(advice)
    kind = pkgutil.resolve_name(target)
    known = [name for name in inspect.signature(kind).parameters if name != "options"]
    if bad := [key for key in spec.options if key not in known]:
        raise unknown(f"{spec.name} option", bad[0], known)
    options = spec.options | {"model": os.path.expanduser(spec.options.get("model", default))}  # noqa: PTH111
    judge = kind(**options, device=device, cache=cache)
    summary = f"{summary}, by {judge.identity}"
    return Metric(judge, summary, batched=True, opt_in=True, model=judge.identity, language=judge.language)
