"""`compsuite list`."""

import textwrap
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
    kind: Annotated[str, Argument(metavar="KIND", help=f"One of {', '.join(_LISTS)}.")] = "systems",
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="Show only this one. For a system, show its options too.")
    ] = None,
    **settings: Any,
) -> None:
    """List the known names of one kind, or the options of one system."""
    from compsuite.systems.plugins import load_plugins

    if kind not in _LISTS:
        raise unknown("list", kind, _LISTS)
    load_plugins(settings.get("plugins", ()))
    summaries = _LISTS[kind]()
    if name is not None:
        if name not in summaries:
            raise unknown("name", name, summaries)
        summaries = {name: summaries[name]}
    width = max(map(len, summaries))
    print("\n".join(f"{each:{width}}  {summary}" for each, summary in summaries.items()))
    if name is not None and kind == "systems":
        _print_options(name)


def _print_options(system: str) -> None:
    from compsuite.api.system_options import system_options

    options = system_options(system)
    print(f"\nSet its options as {system}:key=value,key=value.\n" if options else "\nIt has no options.")
    for option in options:
        default = option.default if option.default == "required" else f"default: {option.default}"
        note = "; needs no new training" if option.decodes else ""
        print(f"  {option.name} ({default}{note})")
        for line in textwrap.wrap(option.meaning, 94, break_on_hyphens=False):
            print(f"      {line}")
