"""Outputs that papers' authors released. They are downloaded and checked like a corpus, and never shipped."""

import json
import re
import tomllib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from compsuite.core.sentence import Output
from compsuite.corpora.download import RemoteFile
from compsuite.corpora.forms.outputs import OutputReader
from compsuite.corpora.google import SLAHAN
from compsuite.corpora.headlines import MSRP, SEQ3
from compsuite.results.manifest import RowRecord, Training

_PUZIKOV = "UKPLab/arxiv2021-evaluation-discrepancy-nsc/1cd3d63e3b31cd949f49f7acfd146acc684ed66e/model_predictions/uni"
_NAUS = "MANGA-UOFA/NAUS/fab01a6d5fc5b9468c14ac68a193e7c2273e4057/generated_summaries/duc2004"
_ZHOU = (
    "jzhou316/Unsupervised-Sentence-Summarization/2f6297534fedb43dbbe50042ec5a0d4dba1ea4e7/results_elmo_giga"
)
_DOWNLOADS_AT_ONCE = 8


class Release(NamedTuple):
    """One paper's outputs for one corpus: the files of each system and run, and what reads a run's files."""

    short: str
    credit: str
    runs: dict[tuple[str, int], Sequence[RemoteFile]]
    read: Callable[..., list[Output]]
    trained_on: str = "google-full"

    def row(self, corpus: str, budget: str, system: str) -> RowRecord:
        files = {
            file.path: file.checksum for run, own in self.runs.items() if run[0] == system for file in own
        }
        return RowRecord(
            corpus=corpus,
            budget=budget,
            name=system,
            origin="authors",
            training=Training(data=self.trained_on),
            fingerprint=self.short,
            section=f"Authors' outputs: {self.short}",
            note=self.credit,
            provenance={"files": files},
        )

    def outputs(self, reader: OutputReader) -> dict[tuple[str, int], list[Output]]:
        first, *others = [file for files in self.runs.values() for file in files]
        first.fetch()  # alone, so that an absent network costs one wait
        with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as threads:
            list(threads.map(RemoteFile.fetch, others))
        return {run: self.read(reader, *(file.fetch() for file in files)) for run, files in self.runs.items()}


def releases(corpus: str, budget: str) -> list[Release]:
    return _releases().get(corpus, {}).get(budget, [])


def released_budgets(corpus: str) -> list[str]:
    return list(_releases().get(corpus, {}))


def _releases() -> dict[str, dict[str, list[Release]]]:
    """All releases, by corpus and by the budget that the authors held their outputs to."""
    return {
        "google": {"free": [_kamigaito("google"), _puzikov()]},
        "broadcast": {"free": [_kamigaito("bcn")]},
        "duc2004": {"mean-tokens=13": [_msrp("DUC2004_Len13"), _naus()], "free": [_seq3()]},
        "gigaword": {
            "mean-tokens=8": [_msrp("Giga_Len8")],
            "mean-tokens=10": [_msrp("Giga_Len10")],
            "free": [_contextual_match()],
        },
    }


@cache
def _checksums() -> dict[str, dict]:
    return tomllib.loads((Path(__file__).with_name("data") / "authors.toml").read_text(encoding="utf-8"))


def _kamigaito(folder: str) -> Release:
    runs: dict[tuple[str, int], Sequence[RemoteFile]] = {}
    for name, checksum in _checksums()["kamigaito2020"][folder].items():
        system, _, run = name.removesuffix(".comp").rpartition("_")
        runs[f"kamigaito2020/{system}", int(run)] = [RemoteFile(f"{SLAHAN}/{folder}/{name}", checksum)]
    credit = (
        "kamigaito2020: the outputs of Kamigaito and Okumura (AAAI 2020), trained on Google's 200,000 pairs, "
        "from github.com/kamigaito/SLAHAN (MIT licence)."
    )
    return Release("Kamigaito and Okumura 2020", credit, runs, OutputReader.read)


def _puzikov() -> Release:
    files = [
        RemoteFile(f"{_PUZIKOV}/{name}", checksum) for name, checksum in _checksums()["puzikov2021"].items()
    ]
    credit = (
        "puzikov2021: the outputs of Puzikov's (2021) BERT tagger, "
        "from github.com/UKPLab/arxiv2021-evaluation-discrepancy-nsc (Apache-2.0 licence)."
    )
    return Release("Puzikov 2021", credit, {("puzikov2021/bert-uni", 0): files}, _read_puzikov)


def _read_puzikov(reader: OutputReader, masks: Path, texts: Path) -> list[Output]:
    """Read Puzikov's masks. His tokens differ from the corpus's in two sentences, which are taken from his texts."""
    printed = dict(
        re.findall(r"^posid: (\d+)\n.*\npred: (.*)", texts.read_text(encoding="utf-8"), re.MULTILINE)
    )
    outputs = []
    for place, (line, example) in enumerate(
        zip(masks.read_text(encoding="utf-8").splitlines(), reader.examples)
    ):
        mask = tuple(bit == "1" for bit in line.split())
        outputs.append(
            reader.resolve(place, mask if len(mask) == len(example.sentence) else printed[str(place)])
        )
    return outputs


def _unsupervised(system: str, short: str, folder: str, licence: str, ending: str = "") -> Release:
    """An unsupervised system's single run, in those of the paper's files whose names have this ending."""
    paper, repository = system.partition("/")[0], "/".join(folder.split("/")[:2])
    files = [RemoteFile(f"{folder}/{n}", h) for n, h in _checksums()[paper].items() if n.endswith(ending)]
    credit = (
        f"{paper}: the outputs of {short}, an unsupervised system, from github.com/{repository} ({licence})."
    )
    return Release(short, credit, {(system, 0): files}, OutputReader.read, "unpaired text")


def _msrp(run: str) -> Release:
    folder = f"{MSRP}/outputs/msrp"
    return _unsupervised("hyun2022/msrp", "Hyun et al. 2022", folder, "no stated licence", f"{run}.txt")


def _contextual_match() -> Release:
    return _unsupervised("zhou2019/contextual-match", "Zhou and Rush 2019", _ZHOU, "MIT licence")


def _seq3() -> Release:
    return _unsupervised("baziotis2019/seq3", "Baziotis et al. 2019", f"{SEQ3}/hyps", "no stated licence")


def _naus() -> Release:
    return _unsupervised("liu2022/naus", "Liu et al. 2022", _NAUS, "MIT licence")._replace(read=_read_naus)


def _read_naus(reader: OutputReader, texts: Path, index: Path) -> list[Output]:
    """Read NAUS's outputs. They are sorted by their sources' lengths, and the index lists the source of each."""
    places = json.loads("[" + index.read_text(encoding="utf-8").partition("[")[2])
    lines = sorted(zip(places, texts.read_text(encoding="utf-8").splitlines(), strict=True))
    return [reader.resolve(place, line) for place, line in lines]
