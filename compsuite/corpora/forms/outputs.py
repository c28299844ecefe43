"""A system's outputs, made elsewhere: lines of text, lines of 0s and 1s, or JSON lines matched by id."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from compsuite.alignment import align_text
from compsuite.corpora.forms.records import ID_NAMES, MAX_CHARS, as_mask, plain
from compsuite.corpora.forms.text import read_lines, read_objects
from compsuite.errors import CompsuiteError
from compsuite.sentence import Example, Mask, Sentence
from compsuite.tokens.raw import tokenise
from compsuite.tokens.treebank import locate_tokens

# In order of preference: beside an output's own key, `text` is likely the source.
_OUTPUT_KEYS = ("keep", "mask", "output", "prediction", "compression", "compressed", "text")
_BIT = re.compile(r"[01](?:\.0+)?|true|false", re.IGNORECASE)
_NO_MASK = re.compile(r"[b-dg-km-qv-z]")  # letters that no mask has, by which most texts are told at once

Kept = tuple[Mask | None, tuple[str, ...]]
"""A mask, or for an output that is not a deletion of its source, None and its words."""


class OutputReader:
    """Reads files of outputs for these examples. An output that recurs is aligned only once."""

    def __init__(self, examples: Sequence[Example], split: str = "test") -> None:
        self.examples, self._split = examples, split
        self.resolve = cache(lambda place, output: _resolve(output, examples[place].sentence))

    def read(self, path: Path) -> list[Kept]:
        """An output for each example, in their order."""
        form = _by_id if path.suffix.lower() in (".jsonl", ".ndjson", ".json") else _by_line
        outputs = []
        for place, (line, value) in enumerate(form(path, self.examples, self._split)):
            try:
                outputs.append(self.resolve(place, value))
            except CompsuiteError as error:
                raise CompsuiteError(f"{path}, line {line}: {error}") from None
        return outputs


def _by_line(path: Path, examples: Sequence[Example], split: str) -> list[tuple[int, str | Mask]]:
    lines = read_lines(path)
    # With an empty line further up, the outputs could be shifted, so a surplus is then refused.
    if all(map(str.strip, lines[: len(examples)])) and not any(map(str.strip, lines[len(examples) :])):
        lines = lines[: len(examples)]
    if len(lines) != len(examples):
        if any(plain(name) in _OUTPUT_KEYS for line in lines[:1] for name in re.split("[\t,;|]", line)):
            raise CompsuiteError(
                f"{path} starts with a header, and tables of outputs are not read; "
                "save the outputs alone, one to a line, or as JSONL with their ids"
            )
        raise CompsuiteError(
            f"{path} has {len(lines)} lines, and the corpus has {len(examples)} {split} sentences; "
            "give one line for each, and an empty line for an empty compression"
        )
    masks = [_line_mask(line) for line in lines]
    if sum(map(bool, masks)) <= masks.count(None):
        return list(enumerate(lines, 1))
    if None in masks:
        raise CompsuiteError(
            f"{path}, line {masks.index(None) + 1}: not a mask like the other lines; write only 0s and 1s"
        )
    return [(number, mask or ()) for number, mask in enumerate(masks, 1)]


def _line_mask(line: str) -> Mask | None:
    if _NO_MASK.search(line) or _BIT.sub("", line).strip(" \t,;[]"):
        return None
    return tuple(bit[0] in "1tT" for bit in _BIT.findall(line))


def _by_id(path: Path, examples: Sequence[Example], split: str) -> list[tuple[int, str | Mask]]:
    wanted = {example.id for example in examples}
    found: dict[str, tuple[int, str | Mask]] = {}
    for line, stored in read_objects(path):
        where, fields = f"{path}, line {line}", {plain(key): value for key, value in stored.items()}
        id = str(_first(fields, ID_NAMES, where))
        if id in found or id not in wanted:
            problem = (
                "is there twice"
                if id in found
                else f"is not in the {split} set, whose ids are like {examples[0].id!r}"
            )
            raise CompsuiteError(
                f"{where}: the id {id!r} {problem}; give one output for each {split} sentence"
            )
        value = _first(fields, _OUTPUT_KEYS, where)
        if (
            isinstance(value, list)
            and as_mask(value) is None
            and all(isinstance(word, str) for word in value)
        ):
            value = " ".join(value)
        if (output := value if isinstance(value, str) else as_mask(value)) is None:
            raise CompsuiteError(f"{where}: the output must be a text, or a list of 0s and 1s")
        found[id] = (line, output)
    if missing := [example.id for example in examples if example.id not in found]:
        raise CompsuiteError(
            f"{path} has {len(found)} outputs, and the corpus has {len(examples)} {split} sentences; "
            f"add the others, starting with the id {missing[0]!r}"
        )
    return [found[example.id] for example in examples]


def _first(fields: dict[str, Any], keys: Sequence[str], where: str) -> Any:
    for key in keys:
        if fields.get(key) is not None:
            return fields[key]
    raise CompsuiteError(f"{where}: a key is missing; add one of: {', '.join(keys)}")


def _resolve(output: str | Mask, sentence: Sentence) -> Kept:
    if not isinstance(output, str):
        if output and len(output) != len(sentence):
            raise CompsuiteError(
                f"{len(output)} values for {len(sentence)} words; give one for each of the corpus's tokens"
            )
        return output or (False,) * len(sentence), ()
    if len(output) > MAX_CHARS:
        raise CompsuiteError(f"over the limit of {MAX_CHARS:,} characters; give one sentence")
    if mask := align_text(sentence, output):
        return mask, ()
    return None, tuple(_words(output, sentence))


def _words(output: str, sentence: Sentence) -> Iterator[str]:
    """The words of an output that is not a deletion, cut as its source is, so that spacing changes no score."""
    recased = align_text(sentence, output, ignore_case=True)
    lengths, letters = [len(word) for word in sentence.kept(recased or ())], "".join(output.split())
    if sum(lengths) == len(letters):
        rest = iter(letters)
        yield from ("".join(islice(rest, length)) for length in lengths)
    elif all(sentence.spaces[:-1]):
        known = {word.casefold() for word in sentence.words}
        for chunk in output.split():
            yield from [chunk] if chunk.casefold() in known else (t.text for t in locate_tokens(chunk))
    else:
        yield from tokenise(output)[0]
