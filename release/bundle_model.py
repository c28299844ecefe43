"""Make a saved model the package's bundled one for its system, with its weights in half precision.

    python -m release.bundle_model DIR

Bring its card in docs/measurements/models.md up to date afterwards.
"""

import argparse
import json
import shutil
from pathlib import Path, PurePath

from compsuite import CompsuiteError
from compsuite.core.cache import digest_files
from compsuite.neural.training import saving
from compsuite.systems import catalogue, models

FOLDER = Path(__file__).parents[1] / "neural" / "bundled"
_OF_THE_TRAINER = ("threads", "start")


def revision(encoder: str) -> str:
    """The commit of the public encoder that this machine has, and so trained on."""
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(encoder, "config.json", local_files_only=True)).parent.name


def bundle(source: Path) -> None:
    models.check_files(source)
    record = models.read_record(source)
    if record["system"] not in catalogue.BUNDLED or len(record["files"]) > 2:
        raise CompsuiteError(f"{source} must hold a hisan, or a transformer-ilp that was trained with rank=")
    description, weights = saving.load_model(source)
    if adapters := description.get("adapters"):
        adapters["revision"] = revision(adapters["encoder"])
    target = FOLDER / record["system"]
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    saving.save_model(target, description, {name: weight.half() for name, weight in weights.items()})
    record["options"] = {key: value for key, value in record["options"].items() if key not in _OF_THE_TRAINER}
    for training in (record, *record.get("earlier", [])):
        training["corpus"] = PurePath(training["corpus"]).name
        for given in (training["options"], training.get("values", {})):
            given |= {"start": PurePath(given["start"]).name} if given.get("start") else {}
    record["files"] = {name: digest_files(target / name) for name in record["files"]}
    (target / models.RECORD).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path, help="a folder that `compsuite train` wrote")
    try:
        bundle(parser.parse_args().model)
    except CompsuiteError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
