"""The commands that run systems, and `list`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import compsuite
from compsuite import catalogue, registry
from compsuite.budget import BUDGETS
from compsuite.catalogue import DEFAULT_PARSER
from compsuite.errors import unknown

if TYPE_CHECKING:
    from compsuite.run_folder import Run

_FAILURES_TO_SHOW = 10
_RUNS = Path("runs")

System = Annotated[str, Argument(metavar="SYSTEM", help="NAME or NAME:key=value,key=value.")]
Corpus = Annotated[str, Option("--corpus", metavar="C", help="A corpus's name or path.")]
Plugins = Annotated[
    list[str] | None, Option("--plugin", metavar="FILE", help="A Python file to load. Repeatable.")
]
Device = Annotated[str | None, Option(metavar="D", help="For networks: auto, cpu, cuda or mps.")]
Parser = Annotated[
    str | None, Option(metavar="NAME|PATH", help=f"A spaCy pipeline, or none; {DEFAULT_PARSER} by default.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Neither use nor store fitted models and outputs.")]
FitTimeout = Annotated[
    float | None,
    Option(metavar="SECONDS", help="How long loading or fitting may be silent; 4 hours by default."),
]


def run(
    experiment: Annotated[
        str, Argument(help=f"{', '.join(catalogue.EXPERIMENTS)}, or a TOML file.")
    ] = "demo",
    corpus: Annotated[
        list[str] | None, Option(metavar="C", help="A corpus's name or path. Repeatable.")
    ] = None,
    system: Annotated[
        list[str] | None, Option(metavar="S", help="NAME or NAME:key=value,... Repeatable.")
    ] = None,
    budget: Annotated[
        list[str] | None, Option(metavar="B", help=f"{', '.join(BUDGETS)}. Repeatable.")
    ] = None,
    train_corpus: Annotated[
        str | None, Option(metavar="C", help="Fit systems on this corpus instead.")
    ] = None,
    seeds: Annotated[int | None, Option(metavar="N", help="Run seeds 0 to N - 1.")] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Take the first N test sentences.")] = None,
    jobs: Annotated[int | None, Option(metavar="N", help="Worker processes; 1 by default.")] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="For each sentence; 60 by default.")
    ] = None,
    fit_timeout: FitTimeout = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    device: Device = None,
    parser: Parser = None,
    plugin: Plugins = None,
    no_cache: NoCache = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder; runs/EXPERIMENT by default.")
    ] = None,
) -> None:
    """Run an experiment and print its table. Flags override the experiment."""
    _show(
        compsuite.run(
            experiment,
            corpora=corpus or None,
            systems=system or None,
            budgets=budget or None,
            train_corpus=train_corpus,
            seeds=seeds,
            limit=limit,
            jobs=jobs,
            timeout=timeout,
            fit_timeout=fit_timeout,
            scheduler=scheduler,
            device=device,
            parser=parser,
            plugins=plugin or None,
            cache=not no_cache,
            out=out or _RUNS / Path(experiment).stem,
        )
    )


def score(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Text lines, 0/1 masks, or JSONL with ids.")
    ],
    corpus: Corpus,
    runs: Annotated[bool, Option("--runs", help="Take NAME_0, NAME_1, ... as runs of one system.")] = False,
    budget: Annotated[str, Option(metavar="B", help="The budget that the outputs were made under.")] = "free",
    parser: Parser = None,
    plugin: Plugins = None,
    out: Annotated[Path, Option(metavar="DIR", help="The run's folder.")] = _RUNS / "score",
) -> None:
    """Score outputs made elsewhere. A file's stem names its system."""
    parser = parser or DEFAULT_PARSER
    _show(
        compsuite.score(corpus, files, runs=runs, budget=budget, parser=parser, plugins=plugin or (), out=out)
    )


def _show(result: "Run") -> None:
    print(compsuite.report(result).rstrip("\n"), flush=True)
    if reused := result.manifest.get("outputs_from_cache"):
        print(f"{reused:,} of {len(result.outputs):,} outputs came from the cache", file=sys.stderr)
    print(f"The run is in {result.folder}", file=sys.stderr)
    failures = result.outputs[result.outputs["error"].notna()].groupby(["system", "error"], sort=False)["id"]
    for (system, error), ids in list(failures)[:_FAILURES_TO_SHOW]:
        print(
            f"{system} failed on {ids.nunique()} sentence(s), first on {ids.iloc[0]}: {error}",
            file=sys.stderr,
        )
    if result.failed:
        print(
            f"{result.failed} output(s) failed and were scored as empty; see outputs.jsonl", file=sys.stderr
        )
        raise Exit(1)


def train(
    system: System,
    corpus: Corpus,
    out: Annotated[Path, Option(metavar="DIR", help="The model's folder.")],
    seed: Annotated[int, Option(metavar="N", min=0, help="The seed.")] = 0,
    device: Device = None,
    parser: Parser = None,
    fit_timeout: FitTimeout = None,
    plugin: Plugins = None,
    no_cache: NoCache = False,
) -> None:
    """Fit a system and save it, for use as SYSTEM:model=DIR."""
    compsuite.train(
        system,
        corpus,
        out,
        seed=seed,
        device=device,
        parser=parser,
        fit_timeout=fit_timeout,
        plugins=plugin or (),
        cache=not no_cache,
    )
    print(f"Saved. Use it as --system {system.partition(':')[0]}:model={out}")


def check(
    system: System,
    plugin: Plugins = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="For each sentence.")] = 10,
) -> None:
    """Try a system against the interface and the budgets."""
    findings = compsuite.check(system, plugins=plugin or (), timeout=timeout)
    for name, problem in findings:
        print(f"FAIL  {name}: {problem}" if problem else f"ok    {name}")
    if any(finding.problem for finding in findings):
        raise Exit(1)


def _metric_summaries() -> dict[str, str]:
    from compsuite.metrics.definitions import all_metrics

    return {name: metric.summary for name, metric in all_metrics().items()}


_LISTS = {
    "systems": registry.systems.summaries,
    "corpora": registry.corpora.summaries,
    "metrics": _metric_summaries,
    "experiments": catalogue.EXPERIMENTS.copy,
    "backends": registry.backends.summaries,
    "budgets": BUDGETS.copy,
}


def list_names(
    kind: Annotated[str, Argument(metavar="KIND", help=", ".join(_LISTS) + ".")] = "systems",
    plugin: Plugins = None,
) -> None:
    """List the known names of one kind."""
    from compsuite.plugins import load_plugins

    if kind not in _LISTS:
        raise unknown("list", kind, _LISTS)
    load_plugins(plugin or ())
    summaries = _LISTS[kind]()
    width = max(map(len, summaries))
    print("\n".join(f"{name:{width}}  {summary}" for name, summary in summaries.items()))
