"""Models from the Hugging Face hub or a folder: their names and revisions."""

from pathlib import Path
from typing import Any

from compsuite.core.cache import digest_files
from compsuite.core.errors import CompsuiteError, describe

# The default models. A new commit on the hub must not change a published figure.
REVISIONS = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "cross-encoder/nli-MiniLM2-L6-H768": "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank": "5f0c82792b7ea14c6484e015b6a072009496b7f2",
    "openai-community/gpt2": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
}
# The hub takes these short names too, but its cache would hold a second copy under each.
_FULL_NAMES = {"roberta-base": "FacebookAI/roberta-base", "gpt2": "openai-community/gpt2"}


def locate(name: str, revision: str | None = None) -> tuple[str, str | None]:
    """Return the name and the revision to ask the hub for."""
    if Path(name).is_dir():
        return name, None
    name = _FULL_NAMES.get(name, name)
    return name, revision or REVISIONS.get(name)


def fetch(kind: str, name: str, revision: str | None = None, **options: Any) -> Any:
    """Call `transformers.<kind>.from_pretrained`, for a name on the hub or a folder."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        source, revision = locate(name, revision)
        return getattr(transformers, kind).from_pretrained(source, revision=revision, **options)
    except Exception as error:
        raise CompsuiteError(
            f"cannot open the pretrained model {name!r} ({describe(error)[:200]}); "
            "check the name and the network, or give the path of a folder that holds it"
        ) from error


def revision_of(name: str) -> str:
    """Return a model's commit on the hub, or a hash of its folder."""
    from transformers.utils import cached_file

    if Path(name).is_dir():
        return digest_files(Path(name))
    source, revision = locate(name)
    return revision or Path(str(cached_file(source, "config.json"))).parent.name
