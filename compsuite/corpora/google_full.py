"""The whole Google release: 200,000 training pairs with the corpus's own tokens, tags and trees.

Its files unpack to gigabytes, so each is streamed once and cached as the few fields that are used.
"""

import gzip
import hashlib
import json
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

from compsuite.core.cache import cache_folder, cached_json, digest, digest_files
from compsuite.core.errors import CompsuiteError, describe
from compsuite.core.progress import track
from compsuite.core.sentence import MAX_TOKENS, ROOT, Example, Sentence, tree_depths
from compsuite.corpora.corpus import Corpus
from compsuite.corpora.download import RemoteFile
from compsuite.corpora.google import KAMIGAITO_TABLE, sentence_key

_DATA = "google-research-datasets/sentence-compression/f03882c806888835822ed9ac57c117b80d17e932/data"
_EVALUATION_BLOB = "6a79130ff719fff00742df93498ff0542aa96928"
_TRAINING_BLOBS = (
    "76e73aca6185e7e6ee4f7dedf8ef3d70bc88b2b7",
    "393f326fa0d75f36ae35fcfab08058dc229d635f",
    "4fe64379873f2cd99025804400b781458dfe4bed",
    "7fec7911138988b73e3da575e539d0def5b2b629",
    "62c8a51d46a89530031a6bcc46d95255e13afb12",
    "f1471e84b6676f11fa567cecf27a972de22f5aa4",
    "c9c781500999cf97d8d3f453f9b01afc01a451ff",
    "0eb1118fef108258462c61f2e6ef6be5ca741cc3",
    "24d70efc9e8f4b020beab982cbb8554a9a17aa89",
    "b671be3963cb472a05c7c2888dd6f66f61e9117a",
)
_CHUNK, _LONGEST_RECORD = 1 << 20, 1 << 24
_SPACE = re.compile(r"\s*")
_CLOSING_MARKS = (".", ",")
CachedPair = dict[str, Any]
"""The words, parse and reference of one record, as the cache holds them."""


def git_blob_id(path: Path) -> str:
    """The SHA-1 by which git names a file's contents."""
    header = b"blob %d\0" % path.stat().st_size
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.sha1(header, usedforsecurity=False)).hexdigest()


class GoogleFull(Corpus):
    """Google's own release of 200,000 training pairs, with its tokens, tags and trees, so it needs no parser.

    Test and dev are the first and the last 1,000 records of the evaluation file. Training records that repeat one
    of those sentences are left out. The rest are prepared as Kamigaito and Okumura's scripts do. Of a node of
    several words, such as a date, only the head word can be kept, and the others hang from its parent as `nummod`.
    In training, a closing full stop or comma counts as kept if the record's compression ends with it.

    The reader is checked only on one real record and on generated files.
    """

    ascii_rouge = True
    default_table = KAMIGAITO_TABLE
    held_out = 1000
    evaluation_file = RemoteFile(f"{_DATA}/comp-data.eval.json.gz", _EVALUATION_BLOB, git_blob_id)
    training_files: Sequence[RemoteFile] = tuple(
        RemoteFile(f"{_DATA}/sent-comp.train{number:02}.json.gz", blob, git_blob_id)
        for number, blob in enumerate(_TRAINING_BLOBS, 1)
    )

    def __init__(self) -> None:
        self._left_out: dict[str, int] = {}

    def train(self) -> Sequence[Example]:
        seen = {_key(example) for example in (*self.dev(), *self.test())}
        files = track(self.training_files, "reading google-full")
        pairs = (pair for file in files for pair in _pairs(file, keep_closing_mark=True))
        return self._split("train", [_example(f"train-{n}", pair) for n, pair in enumerate(pairs, 1)], seen)

    def dev(self) -> Sequence[Example]:
        return self._split("dev", self._evaluation[-self.held_out :], set(map(_key, self.test())))

    def test(self) -> Sequence[Example]:
        return self._split("test", self._evaluation[: self.held_out], set())

    def notes(self) -> Sequence[str]:
        counts = " and ".join(f"{count:,} {split}" for split, count in self._left_out.items() if count)
        reason = f"repeat a held-out sentence, have over {MAX_TOKENS} tokens, or have no tree"
        return [f"Left out because they {reason}: {counts} records."] if counts else []

    @cached_property
    def _evaluation(self) -> list[Example | None]:
        pairs = _pairs(self.evaluation_file, keep_closing_mark=False)
        return [_example(str(number), pair) for number, pair in enumerate(pairs, 1)]

    def _split(self, name: str, examples: Sequence[Example | None], seen: set[str]) -> list[Example]:
        usable = [example for example in examples if example and _key(example) not in seen]
        self._left_out[name] = len(examples) - len(usable)
        return usable


def _key(example: Example) -> str:
    return sentence_key("".join(example.sentence.words))


def _example(id: str, pair: CachedPair | None) -> Example | None:
    if pair is None:
        return None
    # One copy of each distinct string keeps 200,000 sentences in well under a gigabyte.
    words, tags, deps, entities = (
        tuple(map(sys.intern, pair[key])) for key in ("words", "tags", "deps", "entities")
    )
    return Example(id, Sentence(words, (), tags, pair["heads"], deps, entities), (pair["keep"],))


def _pairs(file: RemoteFile, *, keep_closing_mark: bool) -> list[CachedPair | None]:
    def read() -> list[CachedPair | None]:
        try:
            with gzip.open(file.fetch(), "rt", encoding="utf-8") as stream:
                return [read_record(record, keep_closing_mark) for record in records(stream)]
        except CompsuiteError:
            raise
        except (OSError, EOFError, ValueError, LookupError, TypeError) as error:
            raise CompsuiteError(
                f"{file.path} is not in the format expected ({describe(error)}); use the corpus google"
            ) from error

    key = digest(file.checksum, keep_closing_mark, digest_files(Path(__file__)))
    return cached_json(cache_folder("corpora") / f"google-full-{key}.json", read)


def records(stream: TextIO) -> Iterator[dict[str, Any]]:
    """The JSON objects of a stream, whatever white space parts them, with one chunk in memory at a time."""
    decoder, text = json.JSONDecoder(), ""
    while chunk := stream.read(_CHUNK):
        text, position = text + chunk, 0
        try:
            while True:
                space = _SPACE.match(text, position)
                record, position = decoder.raw_decode(text, space.end() if space else position)
                yield record
        except json.JSONDecodeError:
            text = text[position:]
            if len(text) > _LONGEST_RECORD:
                raise
    if text.strip():
        raise ValueError("its last record is cut short or damaged")


def read_record(record: dict[str, Any], keep_closing_mark: bool = False) -> CachedPair | None:
    """A record's words, parse and reference, or None if it is too long or its edges make no tree.

    It is prepared as by Kamigaito and Okumura. Of a node of several words, only the head word can be kept. The
    training files' edges leave out the closing mark, which `keep_closing_mark` puts back.
    """
    tree = record["source_tree"]
    # An edge names a node by its head word. The node's other words hang from that word's parent.
    words, node_of = {}, {}
    for node in tree["node"]:
        for word in node["word"]:
            if word["id"] != ROOT:
                words[word["id"]] = word
                node_of[word["id"]] = node["word"][node["head_word_index"]]["id"]
    ids = sorted(words)
    position = {id: index for index, id in enumerate(ids)} | {ROOT: ROOT}
    arcs = {edge["child_id"]: (edge["parent_id"], edge["label"]) for edge in tree["edge"]}
    roots = [id for id in ids if id in arcs and arcs[id][0] == ROOT]
    for id, node in node_of.items():
        if id != node and node in arcs:
            arcs[id] = (node if node in roots else arcs[node][0], "nummod")  # a tree has one root
    if not roots or len(ids) > MAX_TOKENS:
        return None
    arcs |= {
        id: (roots[0], "dep")
        for id in ids
        if id in roots[1:] or id not in arcs or arcs[id][0] not in position
    }
    heads = [position[arcs[id][0]] for id in ids]
    if not tree_depths(heads):
        return None

    compression = record["compression_untransformed"]
    kept = [edge["child_id"] for edge in compression.get("edge", ())]
    if keep_closing_mark and kept and (mark := compression.get("text", "")[-1:]) in _CLOSING_MARKS:
        kept += [id for id in ids if id >= kept[-1] and words[id]["form"] == mark][-1:]
    entities = {
        id: mention["type"]
        for mention in tree.get("entity_mention", ())
        if mention.get("is_proper_name_entity") and mention.get("type")
        for id in range(mention["start"], mention["end"] + 1)
    }
    return {
        "words": [words[id]["form"] for id in ids],
        "tags": [words[id]["tag"] for id in ids],
        "heads": heads,
        "deps": [arcs[id][1] for id in ids],
        "entities": [entities.get(id, "") for id in ids],
        "keep": [int(id in kept) for id in ids],
    }
