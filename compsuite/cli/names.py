"""`compsuite list`."""

from typing import Annotated, Any

from typer import Argument

from compsuite.cli.flags import with_settings
from compsuite.core.budget import BUDGETS
from compsuite.core.errors import unknown
from compsuite.systems import catalogue, registry


def _metric_summaries() -> dict[str, str]:
    from compsuite.metrics.selection import summaries

    return summaries()


_LISTS = {
    "systems": registry.systems.summaries,
    "corpora": registry.corpora.summaries,
    "metrics": _metric_summaries,
    "experiments": catalogue.EXPERIMENTS.copy,
    "backends": registry.backends.summaries,
    "budgets": BUDGETS.copy,
}


@with_settings("list")
def list_names(
    kind: Annotated[str, Argument(metavar="KIND", help=", ".join(_LISTS) + ".")] = "systems",
    **settings: Any,
) -> None:
    """List the known names of one kind."""
    from compsuite.systems.plugins import load_plugins

    if kind not in _LISTS:
        raise unknown("list", kind, _LISTS)
    load_plugins(settings.get("plugins", ()))
    summaries = _LISTS[kind]()
    width = max(map(len, summaries))
    print("\n".join(f"{name:{width}}  {summary}" for name, summary in summaries.items()))
