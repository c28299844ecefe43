"""Corpora whose references are headlines: DUC 2004, Gigaword and Newsroom, and a small training set like them."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from compsuite.core.display import ROUGE_F, DefaultTable
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example, Sentence
from compsuite.corpora.corpus import Corpus, SplitCorpus, words_and_spaces
from compsuite.corpora.download import RemoteFile
from compsuite.tokens.alignment import align_text
from compsuite.tokens.outputs import resolve
from compsuite.tokens.references import abstractive_example
from compsuite.tokens.treebank import locate_tokens

MSRP = "dmhyun/MSRP/fd71def38dc4aeb5186dcd72437199e85c3896f1"
SEQ3 = "cbaziotis/seq3/2c480f382e5602b1e7d11403405d128c7e0b9607/evaluation"
# A headline may keep "abortion" of "anti-abortion".
_JOINER = re.compile(r"(—|(?<=[^\W\d])[-/](?=[^\W\d]))")
_TREEBANK_MARKS = ("``", "''", "`", "-lrb-", "-rrb-")
_NEAR = 0.5
_DEV_SHARE = 0.1


class HeadlineFolder(NamedTuple):
    """A folder of lower-case, tokenised sources and their headlines, with each file's hash.

    DUC's headlines are `raw` and cased, and Gigaword's are written as its sources are.
    """

    folder: str
    checksums: Sequence[str]
    raw: bool

    def sources(self) -> list[str]:
        return RemoteFile(f"{self.folder}/input.txt", self.checksums[0]).lines()

    def examples(self, prefix: str = "") -> list[Example]:
        files = [RemoteFile(f"{self.folder}/task1_ref{n}.txt", h) for n, h in enumerate(self.checksums[1:])]
        rows = zip(self.sources(), *(file.lines() for file in files), strict=True)
        return [self._example(f"{prefix}{n}", source, texts) for n, (source, *texts) in enumerate(rows, 1)]

    def _example(self, id: str, source: str, texts: Sequence[str]) -> Example:
        sentence = Sentence(tuple(source.split()))
        if not self.raw:
            return abstractive_example(id, sentence, texts, lambda text, _: text.split())
        # The headlines keep their own quotation marks and brackets. The corpus's hash depends on that.
        bare = Sentence(tuple(word for word in sentence.words if word not in _TREEBANK_MARKS))
        return abstractive_example(
            id, sentence, list(map(str.lower, texts)), lambda t, _: resolve(t, bare).words
        )


DUC_2004 = HeadlineFolder(
    f"{MSRP}/data/eval/DUC2004",
    [
        "842c7548af61d58c3c56f426ff40cb2afe66d52a78fb355cda0b78f4035e90cc",
        "c27d92983f726570be8c686b70dd4b7c0351adb50f1c0cc4a28c91e971929e3c",
        "0fc9ae1de0d0c7964e47ea2f9520546ad9d2222001c807771fa9bc1a3a854d06",
        "5de530c6a7bc01d36e825161c754e66714b56e393d86a892563b9e42707c76e1",
        "79ade6772fc7c8eb9972f2531a05471890ed3a39880c1df60cb06af3a9436f7f",
    ],
    raw=True,
)
DUC_2003 = HeadlineFolder(
    f"{SEQ3}/DUC2003",
    [
        "de9734713dcd07a184db0b5962769c44ccfce42271166aadd69ae4ded761934c",
        "13f59f50e5e605bcbae65b78179a876e3baf3033cd206fad2bbdf755de3d0d8a",
        "08bcbfcb5865a771f492e3c6aae9db7cf4a6f700e928ada1784266b2f3b451b3",
        "29409e461ee511f8031737105007ba4029c26dbcefa98001404ed76e1c97e412",
        "6e3d860596f2c623cbd2d674d9c739f23dd2f706715d268dcd51a80df3dfe875",
    ],
    raw=True,
)
GIGAWORD_TEST = HeadlineFolder(
    f"{MSRP}/data/eval/Giga",
    [
        "578b33eaffe7bf9cab2d84d6f1399fd6f38c1778d194a9877ba66c15232b183c",
        "15561a71977ee7bd5de4f8f405ea4adcc2f41220b2d9f9db7f71c23c27f8b9d7",
    ],
    raw=False,
)
GIGAWORD_VALIDATION = HeadlineFolder(
    f"{MSRP}/data/vld",
    [
        "1a21a511c073c83738c19891cee41c5700fae462b34415089ae440374b93d06e",
        "6189028ea8d4a10eaca3dd10c9cb475eb4616391cb9a11e01410bcc8ad7d136c",
    ],
    raw=False,
)
NEWSROOM = RemoteFile(
    "complementizer/rl-sentence-compression/c319cd03c26bc848426cc440438a7d18927d730b/data/test-data/newsroom.jsonl",
    "4ccf773c7da41b6032b41c22f4d2dcd2ee110d0858df16af260c23969a00c233",
)


class DUC2004(Corpus):
    """Task 1 of NIST's DUC 2004: a test set of 500 first sentences of news stories, with four headlines each."""

    ascii_rouge = True
    trains_on = "google"
    default_table = DefaultTable(("rouge1_r_75", "rouge2_r_75", "rougeL_r_75", "delta_c"), "rouge1_r_75", 2)
    default_budget = "mean-tokens=13"

    def test(self) -> Sequence[Example]:
        return DUC_2004.examples()


class Gigaword(Corpus):
    """The 1,951 test pairs of Rush, Chopra and Weston (2015): sentences and headlines from LDC's Gigaword."""

    ascii_rouge = True
    trains_on = "google"
    default_budget = "mean-tokens=8"

    def test(self) -> Sequence[Example]:
        return GIGAWORD_TEST.examples()


class Newsroom(Corpus):
    """A test set of 280 sentences from Grusky, Naaman and Artzi's (2018) Newsroom. Their headlines are deletions,
    and were chosen by Gholipour Ghalandari et al. (2022)."""

    ascii_rouge = True
    trains_on = "google"
    default_table = DefaultTable((*ROUGE_F, "ngram1_f1", "delta_c"), "ngram1_f1", decimals=2)
    default_budget = "mean-gold"

    def test(self) -> Sequence[Example]:
        return [_newsroom_example(**json.loads(line)) for line in NEWSROOM.lines()]


def _newsroom_example(id: str, text: str, summaries: Sequence[str]) -> Example:
    """Cut the text by our own rules, so that no version of spaCy can change the test set."""
    cut = (
        [token.text for part in _JOINER.split(run) for token in locate_tokens(part)] for run in text.split()
    )
    sentence = Sentence(*words_and_spaces(cut))
    return Example(id, sentence, tuple(align_text(sentence, s, ignore_case=True) or () for s in summaries))


class Headlines(SplitCorpus):
    """DUC 2003 and Gigaword's validation pairs, to train on for `duc2004` and `gigaword`.

    It has 954 training and 106 dev pairs, and no test set. The last tenth of each of its two parts is dev. DUC 2003
    repeats some of DUC 2004's stories, so a source is left out if it shares half of its word trigrams with a source
    of `duc2004` or `gigaword`, counting by the shorter of the two.
    """

    ascii_rouge = True

    def read(self, split: str) -> list[Example]:
        if split == "test":
            raise CompsuiteError(
                "headlines has no test set; give it to --train-corpus, or score it with --split dev"
            )
        return self._splits[split]

    @cached_property
    def _splits(self) -> dict[str, list[Example]]:
        train, dev, tested = list[Example](), list[Example](), [*DUC_2004.sources(), *GIGAWORD_TEST.sources()]
        # DUC's stories come by topic, so a block of them keeps dev's topics out of training.
        for prefix, part in {"duc2003-": DUC_2003, "gigaword-": GIGAWORD_VALIDATION}.items():
            examples = _far_from(tested, part.examples(prefix))
            cut = round((1 - _DEV_SHARE) * len(examples))
            train += examples[:cut]
            dev += examples[cut:]
        return {"train": _far_from([example.sentence.text() for example in dev], train), "dev": dev}


def _far_from(sources: Iterable[str], examples: Iterable[Example]) -> list[Example]:
    """The examples that are near no source. Two are near if half of the shorter one's word trigrams are shared."""
    holders, sizes = defaultdict(list), []
    for number, trigrams in enumerate(map(_trigrams, sources)):
        sizes.append(len(trigrams))
        for trigram in trigrams:
            holders[trigram].append(number)

    def is_far(own: set[tuple[str, ...]]) -> bool:
        shared = Counter(number for trigram in own for number in holders[trigram])
        return all(count < _NEAR * min(len(own), sizes[number]) for number, count in shared.items())

    return [example for example in examples if is_far(_trigrams(example.sentence.text()))]


def _trigrams(text: str) -> set[tuple[str, ...]]:
    """A text's word trigrams, with # for each digit as in Gigaword. A shorter text is its own trigram."""
    words = re.findall(r"[a-z#]+", re.sub(r"\d", "#", text.lower()))
    return set(zip(words, words[1:], words[2:])) or {tuple(words)}
