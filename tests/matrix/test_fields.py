import pytest

import compsuite
from compsuite import CompsuiteError
from tests.helpers import write

TABLE = "source,reference,Query,hint\na b c,a c,{},a c\nd e f,d,e,d\n"


def echo(sentence, budget):
    assert list(sentence.fields) == ["query"]
    return sentence.fields["query"]


echo.version = 1


def test_a_system_gets_only_the_columns_that_were_asked_for(tmp_path):
    for query in "bc":  # the second must not come from the cache
        corpus = write(tmp_path / "news.csv", TABLE.format(query))
        run = compsuite.run(corpora=corpus, systems=[echo], fields="query", parser="none")
        assert list(run.outputs["text"]) == [query, "e"]
    assert "these columns too: query" in " ".join(compsuite.report(run).split())
    with pytest.raises(KeyError, match="--field hint"):
        compsuite.load_corpus(corpus)[0].sentence.fields["hint"]


def test_json_values_stay_as_they_are_and_a_plug_in_corpus_is_filtered(tmp_path):
    corpus = write(tmp_path / "news.jsonl", '{"source": "a b", "reference": "a", "must": [0], "other": 1}\n')
    examples = compsuite.load_corpus(corpus, fields=["must", "other"])
    compsuite.register_corpus("mine")(type("Mine", (compsuite.Corpus,), {"test": lambda self: examples}))
    assert compsuite.load_corpus("mine", fields="must")[0].sentence.fields == {"must": [0]}
    assert compsuite.load_corpus("mine")[0].sentence.fields == {}


@pytest.mark.parametrize(
    ("corpus", "field", "message"),
    [
        (None, "qurey", "no column 'qurey'"),
        (None, "reference", "no system may see"),
        ("demo", "query", "no field"),
    ],
)
def test_a_field_that_cannot_be_given_is_refused(tmp_path, corpus, field, message):
    with pytest.raises(CompsuiteError, match=message):
        compsuite.load_corpus(corpus or write(tmp_path / "news.csv", TABLE.format("b")), fields=field)
