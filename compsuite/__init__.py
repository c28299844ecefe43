"""Compare sentence compressors. The public names are imported on first use, to keep start-up short."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compsuite.core.version import VERSION

if TYPE_CHECKING:
    from compsuite.api.baselines import baselines
    from compsuite.api.check import check
    from compsuite.api.compress import compress, compress_lines
    from compsuite.api.export_corpus import export_corpus, load_corpus
    from compsuite.api.export_problems import export_problems
    from compsuite.api.finished_run import Run
    from compsuite.api.report import report
    from compsuite.api.run import run
    from compsuite.api.score import score
    from compsuite.api.train import train
    from compsuite.core.budget import Budget
    from compsuite.core.compressor import Compression, Compressor
    from compsuite.core.errors import CompsuiteError
    from compsuite.core.sentence import Document, Example, Sentence
    from compsuite.corpora.corpus import Corpus
    from compsuite.metrics import Pair, register_metric
    from compsuite.systems.registry import register, register_backend, register_corpus
    from compsuite.tokens.alignment import align

__version__ = VERSION

__all__ = [
    "Budget",
    "Compression",
    "Compressor",
    "CompsuiteError",
    "Corpus",
    "Document",
    "Example",
    "Pair",
    "Run",
    "Sentence",
    "align",
    "baselines",
    "check",
    "compress",
    "compress_lines",
    "export_corpus",
    "export_problems",
    "load_corpus",
    "register",
    "register_backend",
    "register_corpus",
    "register_metric",
    "report",
    "run",
    "score",
    "train",
]

_HOMES = {
    "api.baselines": ["baselines"],
    "api.check": ["check"],
    "api.compress": ["compress", "compress_lines"],
    "api.export_corpus": ["export_corpus", "load_corpus"],
    "api.export_problems": ["export_problems"],
    "api.report": ["report"],
    "api.score": ["score"],
    "api.train": ["train"],
    "core.budget": ["Budget"],
    "core.compressor": ["Compression", "Compressor"],
    "core.errors": ["CompsuiteError"],
    "core.sentence": ["Document", "Example", "Sentence"],
    "corpora.corpus": ["Corpus"],
    "api.run": ["run"],
    "metrics": ["Pair", "register_metric"],
    "api.finished_run": ["Run"],
    "systems.registry": ["register", "register_backend", "register_corpus"],
    "tokens.alignment": ["align"],
}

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
