"""A user's own corpus: one file as a test set, or a folder with train, dev and test files."""

from collections.abc import Sequence
from pathlib import Path

from compsuite.corpora.corpus import Corpus
from compsuite.corpora.forms.jsonl import read_jsonl
from compsuite.corpora.forms.labelled import read_labelled
from compsuite.corpora.forms.parallel import is_source_file, name_words, read_parallel, reference_files
from compsuite.corpora.forms.records import Record, no_columns, to_examples
from compsuite.corpora.forms.table import read_table
from compsuite.corpora.forms.text import read_text
from compsuite.corpora.forms.treebank import read_conllu
from compsuite.errors import CompsuiteError
from compsuite.sentence import Example

_SPLIT_WORDS = {
    "train": {"train", "training"},
    "dev": {"dev", "development", "val", "valid", "validation"},
    "test": {"test", "testing"},
}
_READERS = {".jsonl": read_jsonl, ".ndjson": read_jsonl, ".json": read_jsonl, ".conllu": read_conllu}
_TABLES = (".csv", ".tsv")


class FileCorpus(Corpus):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._notes: list[str] = []

    def train(self) -> Sequence[Example]:
        return self._read("train")

    def dev(self) -> Sequence[Example]:
        return self._read("dev")

    def test(self) -> Sequence[Example]:
        return self._read("test")

    def notes(self) -> Sequence[str]:
        return self._notes

    def _read(self, split: str) -> list[Example]:
        if (path := self._file(split)) is None:
            return []
        examples, notes = to_examples(read_records(path), path)
        self._notes += notes
        return examples

    def _file(self, split: str) -> Path | None:
        if not self._path.is_dir():
            return self._path if split == "test" else None
        files = [
            path
            for path in sorted(self._path.iterdir())
            if path.is_file() and not path.name.startswith((".", "~"))
        ]
        references = {reference for path in files for reference in _parallel_references(path)}
        files = [path for path in files if path not in references]
        found = [path for path in files if _SPLIT_WORDS[split] & set(name_words(path))]
        if split == "test" and not found:
            of_a_split = set().union(*_SPLIT_WORDS.values())
            found = [
                path
                for path in files
                if _parallel_references(path) and not of_a_split & set(name_words(path))
            ]
            if not found:
                raise CompsuiteError(
                    f"{self._path} has no test file; add one, such as test.tsv, or test.src and test.ref"
                )
        if len(found) > 1:
            raise CompsuiteError(
                f"both {found[0]} and {found[1].name} could be the {split} split; keep one there"
            )
        return found[0] if found else None


def _parallel_references(path: Path) -> list[Path]:
    return [] if path.suffix.lower() in (*_READERS, *_TABLES) else reference_files(path)


def read_records(path: Path) -> list[Record]:
    if reader := _READERS.get(path.suffix.lower()):
        return list(reader(path))
    if references := _parallel_references(path):
        return read_parallel(path, references)
    text = read_text(path)
    records = read_table(text, path)
    if records is None and text.strip():
        records = read_labelled(text, path)
        if records is None and is_source_file(path) and path.suffix.lower() not in _TABLES:
            raise CompsuiteError(
                f"{path} has no file of references beside it; name them as in test.src and test.ref"
            )
        if records is None:
            raise no_columns(str(path), text.strip().partition("\n")[0].split("\t"))
    return records or []
