"""Compare sentence compressors. The public names are imported on first use, to keep start-up short."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compsuite.core.version import VERSION

if TYPE_CHECKING:
    from compsuite.api.baselines import baselines as baselines
    from compsuite.api.build import build as build
    from compsuite.api.check import check as check
    from compsuite.api.compress import compress as compress, compress_lines as compress_lines
    from compsuite.api.export_corpus import export_corpus as export_corpus, load_corpus as load_corpus
    from compsuite.api.export_problems import export_problems as export_problems
    from compsuite.api.export_ratings import export_ratings as export_ratings
    from compsuite.api.finished_run import Run as Run
    from compsuite.api.report import report as report
    from compsuite.api.run import run as run
    from compsuite.api.score import score as score
    from compsuite.api.system_options import system_options as system_options
    from compsuite.api.train import train as train
    from compsuite.core.budget import Budget as Budget
    from compsuite.core.compressor import Compression as Compression, Compressor as Compressor
    from compsuite.core.errors import CompsuiteError as CompsuiteError
    from compsuite.core.sentence import Document as Document, Example as Example, Sentence as Sentence
    from compsuite.corpora.corpus import Corpus as Corpus
    from compsuite.metrics import Pair as Pair, register_metric as register_metric
    from compsuite.systems.registry import (
        register as register,
        register_backend as register_backend,
        register_corpus as register_corpus,
    )
    from compsuite.tokens.alignment import align as align

__version__ = VERSION

_HOMES = {
    "api.baselines": ["baselines"],
    "api.build": ["build"],
    "api.check": ["check"],
    "api.compress": ["compress", "compress_lines"],
    "api.export_corpus": ["export_corpus", "load_corpus"],
    "api.export_problems": ["export_problems"],
    "api.export_ratings": ["export_ratings"],
    "api.finished_run": ["Run"],
    "api.report": ["report"],
    "api.run": ["run"],
    "api.score": ["score"],
    "api.system_options": ["system_options"],
    "api.train": ["train"],
    "core.budget": ["Budget"],
    "core.compressor": ["Compression", "Compressor"],
    "core.errors": ["CompsuiteError"],
    "core.sentence": ["Document", "Example", "Sentence"],
    "corpora.corpus": ["Corpus"],
    "metrics": ["Pair", "register_metric"],
    "systems.registry": ["register", "register_backend", "register_corpus"],
    "tokens.alignment": ["align"],
}
__all__ = sorted(name for names in _HOMES.values() for name in names)

# In a checkout, solvers/, neural/ and reports/ lie beside this folder; a wheel has them inside it.
if not (Path(__file__).parent / "solvers").is_dir():
    __path__.append(str(Path(__file__).parent.parent))


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"compsuite.{module}"), name)
    raise AttributeError(f"module 'compsuite' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
