"""Compare sentence compressors. The public names are imported on first use, to keep start-up short."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from compsuite.alignment import align
    from compsuite.budget import Budget
    from compsuite.compressor import Compression, Compressor
    from compsuite.corpora.corpus import Corpus
    from compsuite.errors import CompsuiteError
    from compsuite.matrix.baselines.serving import baselines
    from compsuite.matrix.checking import check
    from compsuite.matrix.outside.exporting import export_corpus, load_corpus
    from compsuite.matrix.outside.problems import export_problems
    from compsuite.matrix.outside.scoring import score
    from compsuite.matrix.runner import run
    from compsuite.matrix.training import train
    from compsuite.metrics import Pair, register_metric
    from compsuite.registry import register, register_backend, register_corpus
    from compsuite.reports import report
    from compsuite.run_folder import Run
    from compsuite.sentence import Document, Example, Sentence
    from compsuite.text.compressing import compress, compress_lines

__version__ = "0.1.0"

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
    "alignment": ["align"],
    "budget": ["Budget"],
    "compressor": ["Compression", "Compressor"],
    "corpora.corpus": ["Corpus"],
    "errors": ["CompsuiteError"],
    "matrix.baselines.serving": ["baselines"],
    "matrix.checking": ["check"],
    "matrix.runner": ["run"],
    "matrix.outside.exporting": ["export_corpus", "load_corpus"],
    "matrix.outside.problems": ["export_problems"],
    "matrix.outside.scoring": ["score"],
    "matrix.training": ["train"],
    "metrics": ["Pair", "register_metric"],
    "registry": ["register", "register_backend", "register_corpus"],
    "reports": ["report"],
    "run_folder": ["Run"],
    "sentence": ["Document", "Example", "Sentence"],
    "text.compressing": ["compress", "compress_lines"],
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
