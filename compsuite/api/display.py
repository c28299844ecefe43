"""Reports read only a run's manifest, so what metrics and corpora say of their tables is put there first."""

from compsuite.core.display import Heading
from compsuite.metrics.definitions import BUILT_IN
from compsuite.results.run import Results
from compsuite.systems import catalogue, registry


def attach_display(run: Results) -> Results:
    """Give the run's built-in metrics their headings, and its built-in corpora their default tables."""
    metrics, corpora = dict(run.manifest.metrics), dict(run.manifest.corpora)
    for name, metric in BUILT_IN.items():
        if name in metrics and metrics[name].kind == "built-in":
            label = metric.label or name
            heading = Heading(label, metric.legend or f"{label}: {metric.summary}")
            metrics[name] = metrics[name].but(heading=heading, digits=metric.digits)
    for name in corpora.keys() & catalogue.CORPORA.keys():
        corpora[name] = corpora[name].but(default_table=registry.corpora.get(name).default_table)
    run.manifest = run.manifest.but(metrics=metrics, corpora=corpora)
    return run
