"""A user's own corpus: one file as a test set, or a folder with train, dev and test files."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example
from compsuite.core.text_files import form_of, read_text
from compsuite.corpora.corpus import Corpus
from compsuite.corpora.forms import jsonl, table
from compsuite.corpora.forms.columns import Choices, no_columns
from compsuite.corpora.forms.examples import Reading, to_examples
from compsuite.corpora.forms.labelled import read_labelled
from compsuite.corpora.forms.parallel import is_source_file, name_words, read_parallel, reference_files
from compsuite.corpora.forms.records import RawExample
from compsuite.corpora.forms.treebank import read_conllu

_SPLIT_WORDS = {
    "train": {"train", "training"},
    "dev": {"dev", "development", "val", "valid", "validation"},
    "test": {"test", "testing"},
}


class FileCorpus(Corpus):
    """`readings` has what was found in each split that has been read, with the name of its file."""

    def __init__(self, path: Path, choices: Choices | None = None) -> None:
        self._path, self._choices = path, choices or Choices()
        self.readings: dict[str, tuple[PurePath, Reading]] = {}

    def train(self) -> Sequence[Example]:
        return self._read("train")

    def dev(self) -> Sequence[Example]:
        return self._read("dev")

    def test(self) -> Sequence[Example]:
        return self._read("test")

    def notes(self) -> Sequence[str]:
        return [note for _, reading in self.readings.values() for note in reading.notes]

    def files(self) -> list[Path]:
        """The files of all its splits."""
        found = []
        for split in _SPLIT_WORDS:
            with suppress(CompsuiteError, OSError):
                found += [path, *_parallel_references(path)] if (path := self._file(split)) else []
        return found

    def _read(self, split: str) -> list[Example]:
        if (path := self._file(split)) is None:
            return []
        self.readings[split] = (
            path,
            to_examples(read_records(path, self._choices), path, self._choices),
        )
        return self.readings[split][1].examples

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
    return [] if form_of(path) in (*jsonl.SUFFIXES, *table.SUFFIXES, ".conllu") else reference_files(path)


def read_records(path: Path, choices: Choices) -> list[RawExample]:
    suffix, references = form_of(path), _parallel_references(path)
    if suffix in jsonl.SUFFIXES:
        return list(jsonl.read_jsonl(path, choices))
    if references or suffix == ".conllu":
        if choices.columns:
            raise CompsuiteError(
                f"{path} has no named columns; leave out --source-column and --reference-column"
            )
        return read_parallel(path, references) if references else list(read_conllu(path, choices))
    text = read_text(path)
    records = table.read_table(text, path, choices)
    if records is None and text.strip():
        records = None if choices.columns else read_labelled(text, path)
        if records is None and is_source_file(path) and suffix not in table.SUFFIXES:
            raise CompsuiteError(
                f"{path} has no file of references beside it; name them as in test.src and test.ref"
            )
        if records is None:
            raise no_columns(str(path), table.first_names(text, path), choices)
    return records or []
