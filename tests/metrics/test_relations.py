import pytest

import compsuite
from compsuite import CompsuiteError, Pair, Sentence
from compsuite.metrics.relations import relation_f1
from compsuite.tokens.parsing import Parser
from tests.conftest import require


class GivenTrees:
    """A parser that knows these trees. Each token is word/head/relation, with heads counted from 1."""

    TREES = (
        "The/2/det dog/3/nsubj chased/0/ROOT the/5/det cat/3/dobj ./3/punct",
        "the/2/det dog/3/nsubj chased/0/ROOT the/5/det cat/3/dobj",
        "The/2/det cat/3/nsubj chased/0/ROOT the/5/det dog/3/dobj",
        "dog/2/nsubj chased/0/ROOT ,/2/dep cat/2/dobj",
        "The/2/det dog/0/ROOT",
        "very/3/advmod very/3/advmod good/0/ROOT",
        "very/2/advmod good/0/ROOT",
        "./0/ROOT",
    )

    def parse_many(self, sentences, entities):
        assert not entities
        known = {}
        for tree in self.TREES:
            words, heads, deps = zip(*(token.split("/") for token in tree.split()))
            known[words] = Sentence(words, heads=[int(head) - 1 for head in heads], deps=deps)
        return [known[sentence.words] for sentence in sentences]


@pytest.mark.parametrize(
    ("output", "reference", "expected"),
    [
        ("the dog chased the cat", "The dog chased the cat .", 100),  # case and punctuation do not count
        ("The cat chased the dog", "The dog chased the cat .", 60),  # the root and both articles, of 5 and 5
        ("dog chased , cat", "The dog chased the cat .", 75),  # 3 of 3 and 5
        ("The dog", "The dog chased the cat .", 200 / 7),  # the article alone, of 2 and 5
        ("very very good", "very good", 80),  # a repeat matches once: 2 of 3 and 2
        ("very very good", "very very good", 100),
        ("very good", "The dog", 0),
        (".", ".", 0),
        ("", "The dog", 0),
    ],
)
def test_right_values_from_given_trees(output, reference, expected):
    pair = Pair(Sentence(["source"]), tuple(output.split()), tuple(reference.split()), None, None)
    assert relation_f1({"en": GivenTrees()}, [pair]) == pytest.approx([expected])


def test_it_is_computed_only_when_named_and_its_parser_is_in_the_signature(parser, demo):
    examples = demo.test()[:4]
    outputs = {
        "reference": [example.printed_targets[0] for example in examples],
        "start": [" ".join(example.sentence.words[:3]) for example in examples],
    }
    assert "relation_f1" not in compsuite.score("demo", outputs, limit=4).scores
    run = compsuite.score("demo", outputs, limit=4, metrics="relation_f1")
    whole, start = run.table("relation_f1")["relation_f1"]
    assert (whole, start < 60) == (100, True)
    assert f"relation_f1 by {parser.identity}" in compsuite.report(run, format="csv")


def test_another_language_takes_its_own_parser(mirror):
    require(
        Parser(language="pt").installed, "needs a Portuguese parser: python -m spacy download pt_core_news_md"
    )
    run = compsuite.run(corpora="g1", systems="copy", limit=3, metrics="relation_f1")
    assert run.manifest.metrics["relation_f1"].parsers["pt"].startswith("pt_core_news_md")
    assert 0 < run.table("relation_f1").iloc[0, 0] < 100
    assert "English" not in compsuite.report(run)


def test_a_missing_or_foreign_parser_is_refused_before_any_work(parser, tmp_path):
    with pytest.raises(CompsuiteError, match="the parser 'none' is missing"):
        compsuite.run(systems="no-such-system", metrics="relation_f1", parser="none")
    file = tmp_path / "pt.csv"
    file.write_text("source,compression\nO gato preto dorme,O gato dorme\n", encoding="utf-8")
    with pytest.raises(CompsuiteError, match="relation_f1 knows only English"):
        compsuite.run(corpora=file, systems="copy", language="pt", metrics="relation_f1", parser=parser.name)
