"""The Google corpus: news sentences compressed to match their headlines (Filippova and Altun 2013)."""

import re
from collections.abc import Sequence
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from compsuite.core.cache import cache_folder, cached_json, digest, digest_files
from compsuite.core.display import NGRAMS, DefaultTable
from compsuite.core.progress import track
from compsuite.core.sentence import Example, Sentence
from compsuite.corpora.corpus import SplitCorpus, parse_bits, tokenised_example
from compsuite.corpora.download import RemoteFile
from compsuite.corpora.google_labels import label, nltk_words

SLAHAN = "kamigaito/SLAHAN/5ef981f1713f4586e2ec42c226555e95d7904147/share"
TEST_SOURCES = RemoteFile(
    f"{SLAHAN}/google/input.txt", "61cd02d6e46568b1b7446311e41a88bc7cc8787aa9b4d8734cefa125025ef532"
)
TEST_REFERENCES = RemoteFile(
    f"{SLAHAN}/google/gold.txt", "bee030faa23704474317a161af913e0d3bc164b05733621dcb19d283588738a0"
)
EVALUATION_PAIRS = RemoteFile(
    "serge-sotnyk/seq2seq-compress/2b92a9d01334ec84df24a2ae95f1dea681817896/comp-data.eval.tsv",
    "57f2dd917aa49c07fb391e6312885dd220def1d8dac8378857bf9eae338317c6",
)
TRAINING_PAIRS = RemoteFile(
    "jhong16/NLP-TOS-Summarization/94cd91ca5ae65d943f29c7d1d870795eb8d1aa8b/data/compress_data.txt",
    "5b427448f2168af5e97f33c8da42ffec5358db587a5650deefea69745cf99ea1",
)
TEST_ROWS, DEV_ROWS = slice(0, 1000), slice(9000, 10000)
KAMIGAITO_TABLE = DefaultTable(
    ("token_f1_micro", "rouge1_r", "rouge2_r", "rougeL_r", "delta_c", "token_f1_membership", *NGRAMS),
    "token_f1_membership",
    decimals=1,
)


class Google(SplitCorpus):
    """Filippova and Altun's (2013) news sentences, compressed to match their headlines.

    The test set is the first 1,000 evaluation records, in the tokens and labels that Kamigaito and Okumura (2020)
    published. The 999 dev pairs are from records 9,001 to 10,000. The 27,970 training pairs are from records 1,001
    to 9,000 and 20,000 pairs of the training release, less any sentence that is in dev or test.

    Train and dev come as raw text, and are labelled to match the test set:

    1. Tokenise with NLTK's Treebank rules, and never keep a comma, a colon or a semicolon.
    2. Align without regard to case. Of several alignments, take the one with the fewest runs of kept tokens.
    3. Failing that, align letters and digits alone, which recovers lost hyphens.
    4. Where the compression has an antecedent in the place of a pronoun, keep the pronoun.

    27 training pairs and 1 dev pair cannot be aligned and are left out. Of the 928 test sentences that NLTK
    tokenises as the corpus does, this recipe gives the published labels for 906.
    """

    ascii_rouge = True
    default_table = KAMIGAITO_TABLE

    def read(self, split: str) -> list[Example]:
        if split == "test":
            pairs = zip(TEST_SOURCES.lines(), TEST_REFERENCES.lines(), strict=True)
            return [tokenised_example(str(n), source, [gold]) for n, (source, gold) in enumerate(pairs, 1)]
        return [
            Example(id, Sentence(tuple(text.split())), (parse_bits(bits),))
            for id, text, bits in self._labelled[split]
            if bits is not None
        ]

    def training_sentences(self) -> list[list[str]]:
        """The words of every training sentence, those without a usable compression too."""
        return [text.split() for _, text, _ in self._labelled["train"]]

    def notes(self) -> Sequence[str]:
        if "_labelled" not in vars(self):
            return []
        counts = [
            f"{sum(bits is None for *_, bits in rows):,} of {len(rows):,} {split} pairs"
            for split, rows in self._labelled.items()
        ]
        return [f"Left out because they could not be aligned: {' and '.join(counts)}."]

    @cached_property
    def _labelled(self) -> dict[str, list[Any]]:
        """For train and dev, rows of id, tokenised text, and a string of 0s and 1s or None."""
        here = Path(__file__)
        recipe = [here, here.with_name("google_labels.py"), here.parents[1] / "tokens" / "alignment.py"]
        key = digest([digest_files(file) for file in recipe], metadata.version("nltk"))
        return cached_json(cache_folder("corpora") / f"google-{key}.json", _label_splits)


def evaluation_pairs() -> list[tuple[str, str, str]]:
    """Id, sentence and compression of the 10,000 raw evaluation records."""
    rows = (line.split("\t") for line in EVALUATION_PAIRS.lines()[1:])
    return [(str(row), source, compression) for row, (source, compression) in enumerate(rows, 1)]


def _training_pairs() -> list[tuple[str, str, str]]:
    lines = [_unescape(line) for line in TRAINING_PAIRS.lines()]
    return [(f"train-{n}", *pair) for n, pair in enumerate(zip(lines[::2], lines[1::2], strict=True), 1)]


def _unescape(line: str) -> str:
    """Undo the JSON escapes that the file has left in."""
    return re.sub(
        r"\\(?:u([0-9a-f]{4})|\\)", lambda match: chr(int(match[1], 16)) if match[1] else "\\", line
    )


def sentence_key(text: str) -> str:
    """A key that is equal for two copies of a sentence, however each is tokenised."""
    return re.sub(r"\W+", "", text).casefold()


def _label_splits() -> dict[str, list[Any]]:
    evaluation = evaluation_pairs()
    seen = {sentence_key(source) for _, source, _ in evaluation[TEST_ROWS]}
    seen.update(map(sentence_key, TEST_SOURCES.lines()))
    dev = [pair for pair in evaluation[DEV_ROWS] if sentence_key(pair[1]) not in seen]
    seen.update(sentence_key(source) for _, source, _ in dev)
    candidates = evaluation[TEST_ROWS.stop : DEV_ROWS.start] + _training_pairs()
    train = [pair for pair in candidates if sentence_key(pair[1]) not in seen]
    return {
        split: [_label_row(*pair) for pair in track(pairs, f"aligning google {split}")]
        for split, pairs in {"train": train, "dev": dev}.items()
    }


def _label_row(id: str, source: str, compression: str) -> tuple[str, str, str | None]:
    words = nltk_words(source)
    mask = label(words, nltk_words(compression))
    return id, " ".join(words), None if mask is None else "".join("01"[kept] for kept in mask)
