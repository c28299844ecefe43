"""A user's own corpus: one file as a test set, or a folder with train, dev and test files."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example
from compsuite.core.text_files import JSONL_SUFFIXES, form_of, read_objects, read_text
from compsuite.corpora.corpus import SplitCorpus
from compsuite.corpora.forms import table
from compsuite.corpora.forms.columns import Choices, no_columns, require_columns
from compsuite.corpora.forms.examples import Reading, to_examples
from compsuite.corpora.forms.labelled import read_labelled
from compsuite.corpora.forms.parallel import is_source_file, name_words, read_parallel, reference_files
from compsuite.corpora.forms.records import RawExample, named_records
from compsuite.corpora.forms.treebank import read_conllu

_SPLIT_WORDS = {
    "train": {"train", "training"},
    "dev": {"dev", "development", "val", "valid", "validation"},
    "test": {"test", "testing"},
}


class FileCorpus(SplitCorpus):
    """A corpus in the user's files. `readings` has what was found in each split that was read, with its file."""

    def __init__(self, path: Path, choices: Choices | None = None) -> None:
        self._path, self._choices = path, choices or Choices()
        self.readings: dict[str, tuple[PurePath, Reading]] = {}

    def notes(self) -> Sequence[str]:
        return [note for _, reading in self.readings.values() for note in reading.notes]

    def files(self) -> list[Path]:
        """The files of all its splits."""
        found = []
        for split in _SPLIT_WORDS:
            with suppress(CompsuiteError, OSError):
                found += [path, *_parallel_references(path)] if (path := self._file(split)) else []
        return found

    def read(self, split: str) -> list[Example]:
        if (path := self._file(split)) is None:
            return []
        reading = to_examples(self._raw_examples(path), path, self._choices)
        self.readings[split] = path, reading
        return reading.examples

    def _raw_examples(self, path: Path) -> list[RawExample]:
        return read_raw_examples(path, self._choices)

    def _file(self, split: str) -> Path | None:
        if not self._path.is_dir():
            return self._path if split == "test" else None
        visible = (path for path in self._path.iterdir() if not path.name.startswith((".", "~")))
        files = sorted(filter(Path.is_file, visible))
        references = {reference for path in files for reference in _parallel_references(path)}
        files = [path for path in files if path not in references]
        found = [path for path in files if _SPLIT_WORDS[split] & set(name_words(path))]
        if split == "test" and not found:
            of_a_split = set().union(*_SPLIT_WORDS.values())
            unnamed = (path for path in files if of_a_split.isdisjoint(name_words(path)))
            found = list(filter(_parallel_references, unnamed))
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
    return [] if form_of(path) in (*JSONL_SUFFIXES, *table.SUFFIXES, ".conllu") else reference_files(path)


def read_raw_examples(path: Path, choices: Choices) -> list[RawExample]:
    suffix, references = form_of(path), _parallel_references(path)
    if suffix in JSONL_SUFFIXES:
        rows = [
            (line, require_columns(list(fields), f"{path}, line {line}", choices), list(fields.values()))
            for line, fields in read_objects(path)
        ]
        return list(named_records(rows, path))
    if references or suffix == ".conllu":
        if choices.columns:
            raise CompsuiteError(
                f"{path} has no named columns; leave out --source-column and --reference-column"
            )
        return read_parallel(path, references) if references else list(read_conllu(path, choices))
    text = read_text(path)
    if not text.strip():
        return []
    if (found := table.read_table(text, path, choices)) is not None:
        return found
    if not choices.columns and (found := read_labelled(text, path)) is not None:
        return found
    if is_source_file(path) and suffix not in table.SUFFIXES:
        raise CompsuiteError(
            f"{path} has no file of references beside it; name them as in test.src and test.ref"
        )
    raise no_columns(str(path), table.first_names(text, path), choices)
