"""CoNLL-U: parsed sentences, with references in `# compression = ...` comments or as `Keep=1` in MISC."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import conllu
from conllu.exceptions import ParseException

from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import ENGLISH, Mask
from compsuite.core.text_files import read_lines
from compsuite.corpora.forms.columns import Choices, is_reference_name, plain
from compsuite.corpora.forms.records import KEEP_LABELS, RawExample, sentence_at
from compsuite.tokens.universal import tag_and_relation

# For an English treebank without Penn tags: the classes that the systems look for.
_PENN_TAGS = {
    "NOUN": "NN",
    "PROPN": "NNP",
    "VERB": "VB",
    "AUX": "VB",
    "ADJ": "JJ",
    "ADV": "RB",
    "ADP": "IN",
    "DET": "DT",
}


def read_conllu(path: Path, choices: Choices) -> Iterator[RawExample]:
    document, english = None, choices.language in (None, ENGLISH)
    for filled, block in groupby(enumerate(read_lines(path), 1), key=lambda row: bool(row[1].strip())):
        if not filled:
            continue
        numbers, lines = zip(*block)
        where = f"{path}, line {numbers[0]}"
        comments = [line[1:].partition("=") for line in lines if line.startswith("#")]
        named = {plain(key): value.strip() for key, _, value in comments}
        if named.keys() & {"newdoc", "newdocid"}:
            document = named.get("newdocid") or f"line {numbers[0]}"
        try:
            nodes = conllu.parse_token_and_metadata("\n".join(lines))
        except ParseException as error:
            raise CompsuiteError(
                f"{where}: this sentence is not CoNLL-U ({error}); give ten columns with tabs"
            ) from None
        # Ranges such as 1-2, and empty nodes such as 1.1, are not words of the tree.
        if not (tokens := [node for node in nodes if isinstance(node["id"], int)]):
            continue
        if [token["id"] for token in tokens] != list(range(1, len(tokens) + 1)):
            raise CompsuiteError(
                f"{where}: the words are not numbered from 1; put an empty line between sentences"
            )
        misc = list(map(_misc, tokens))
        words = [token["form"] for token in tokens]
        sentence = sentence_at(where, words, **_printing(nodes), **_parse(tokens, english))
        references = [value.strip() for key, _, value in comments if is_reference_name(key) and value.strip()]
        yield RawExample(
            numbers[0], sentence, references or _masks(misc, where), named.get("sentid"), document
        )


def _misc(node: conllu.Token) -> dict[str, str]:
    return {plain(key): str(value).lower() for key, value in (node.get("misc") or {}).items()}


def _printing(nodes: list[conllu.Token]) -> dict[str, tuple]:
    """A sentence's `spaces` and `contractions`. A range that its words spell, as "cannot", is no contraction."""
    words = {node["id"]: node for node in nodes if isinstance(node["id"], int)}
    spaces = {id: _misc(word).get("spaceafter") != "no" for id, word in words.items()}
    contractions = []
    for node in nodes:
        match node["id"]:
            case first, "-", last if first in words and last in words:
                if "".join(words[id]["form"] for id in range(first, last + 1)) == node["form"]:
                    spaces |= dict.fromkeys(range(first, last), False)
                else:
                    contractions.append((first - 1, last, node["form"]))
                spaces[last] &= _misc(node).get("spaceafter") != "no"
    return {"spaces": tuple(spaces.values()), "contractions": tuple(contractions)}


def _parse(tokens: list[conllu.Token], english: bool) -> dict[str, list]:
    if any(token.get("head") is None for token in tokens):
        return {}
    tags, deps = zip(*(_labels(token, english) for token in tokens))
    return {"tags": list(tags), "heads": [token["head"] - 1 for token in tokens], "deps": list(deps)}


def _labels(token: conllu.Token, english: bool) -> tuple[str, str]:
    """A token's tag and relation. Outside English the tag is the universal one, since systems know no others."""
    relation = token.get("deprel") or "dep"
    if token.get("xpos") and (english or token["upos"] == "_"):
        return token["xpos"], relation
    tag, relation = tag_and_relation(token["upos"], relation, token.get("feats") or {})
    return _PENN_TAGS.get(tag, tag) if english else tag, relation


def _masks(misc: list[dict[str, str]], where: str) -> list[Mask]:
    keys = sorted({key for fields in misc for key in fields if key.rstrip("0123456789") == "keep"})
    if not keys or not all(fields.get(key) in KEEP_LABELS for fields in misc for key in keys):
        raise CompsuiteError(
            f"{where}: there is no whole reference; add `# compression = ...`, or Keep=1 or Keep=0 to each word's MISC"
        )
    return [tuple(KEEP_LABELS[fields[key]] for fields in misc) for key in keys]
