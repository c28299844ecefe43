import json

import pandas as pd
import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.corpora import g1
from compsuite.corpora.google import sentence_key
from compsuite.tokens.languages import other_language
from compsuite.tokens.parsing import Parser
from compsuite.tokens.universal import tag_and_relation
from tests.conftest import require
from tests.helpers import means, write

GERMAN = """
    source\treference
    Der Rat hat am Montag z.B. eine neue Brücke über den Fluss genehmigt.\tDer Rat hat eine Brücke genehmigt.
    Die Fähre wird wegen des Nebels heute nicht mehr fahren.\tDie Fähre wird nicht fahren.
"""


@pytest.fixture
def german(tmp_path):
    return write(tmp_path / "de.tsv", GERMAN)


@pytest.fixture(scope="module")
def portuguese():
    parser = Parser(language="pt")
    require(parser.installed, "needs a Portuguese parser: python -m spacy download pt_core_news_md")
    return parser


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Der Rat hat am Montag eine neue Brücke über den Fluss genehmigt", "de"),
        ("A cidade recebe nesta sexta duas médicas que não são do governo , mas também é muito", "pt"),
        ("Мэр открыл новый мост", ""),
        ("Council approves Lenn bridge , fog closes airport , mill hiring 200 workers", None),
        ("Rio de Janeiro , Los Angeles and Las Vegas were named by the jury", None),
        ("a b c d e f", None),
        ("12 34", None),
    ],
)
def test_a_text_is_in_another_language_only_if_that_is_plain(text, language):
    assert other_language(text.split()) == language


def test_the_language_chooses_the_tokeniser():
    corpus = pd.DataFrame({"source": ["Oggi l'uomo ha vinto, credo."], "reference": ["l'uomo ha vinto."]})
    words = [compsuite.load_corpus(corpus, language=code)[0].sentence.words[1] for code in (None, "IT-it")]
    assert words == ["l'uomo", "l'"]


def test_rouge_stems_only_english():
    corpus = pd.DataFrame({"source": ["casas e casa ."], "reference": ["casa"]})
    runs = [
        compsuite.score(corpus, {"mine": ["casas"]}, language=code, parser="none") for code in ("en", "pt")
    ]
    assert [means(run, "mine")["rouge1_f"] for run in runs] == [100, 0]
    assert "ROUGE unstemmed" in " ".join(compsuite.report(runs[1], metrics=["rouge1_f"]).split())
    with pytest.raises(CompsuiteError, match="the language of DataFrame is en against pt"):
        compsuite.report(*runs)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"systems": "lead"}, "parser en_core_web_sm knows only English, .* as in --language de"),
        ({"systems": "compact", "parser": "none"}, "compact knows only English, .* as in --language de"),
        (
            {"systems": "compact", "language": "de"},
            "compact knows only English, and the language of .* is de",
        ),
        ({"systems": "hisan:model=bundled", "language": "de"}, "bundled knows only English"),
        (
            {"systems": "mcdonald", "language": "de", "train_corpus": "demo"},
            "trained on demo, knows only English",
        ),
        ({"systems": "lead", "language": "de", "parser": "en_core_web_sm"}, "parser .* knows only English"),
        ({"systems": "oracle-tree", "language": "sl"}, "spacy download sl_core_news_md"),
        ({"systems": "oracle-tree", "language": "tr"}, "spaCy has no parser for this language"),
        ({"systems": "lead", "language": "german"}, "unknown language 'german'"),
        ({"systems": "lead", "language": "de", "corpora": "demo"}, "language of demo is en; leave out"),
    ],
)
def test_what_knows_another_language_is_refused(german, parser, settings, message):
    with pytest.raises(CompsuiteError, match=message):
        compsuite.run(**{"corpora": german} | settings)


def test_a_treebank_in_another_language_takes_universal_tags_and_their_features(tmp_path):
    rows = [
        ("Er", "PRON", "PPER", "PronType=Prs", 2, "nsubj"),
        ("mag", "VERB", "VMFIN", "_", 0, "root"),
        ("sein", "DET", "PPOSAT", "Poss=Yes", 4, "det"),
        ("Boot", "NOUN", "NN", "_", 2, "obj"),
        ("nicht", "PART", "PTKNEG", "Polarity=Neg", 2, "advmod"),
    ]
    lines = [
        "\t".join(map(str, (n, word, "_", *rest, "_", "Keep=1"))) for n, (word, *rest) in enumerate(rows, 1)
    ]
    [example] = compsuite.load_corpus(write(tmp_path / "c.conllu", "\n".join(lines)), language="de")
    assert example.sentence.tags == ("PRP", "VERB", "DET", "NOUN", "PART")
    assert example.sentence.deps == ("nsubj", "root", "det:poss", "obj", "advmod:neg")


def test_a_negative_adverb_is_a_negation_and_a_negative_pronoun_is_not():
    assert tag_and_relation("ADV", "advmod", {"PronType": "Neg"}) == ("ADV", "advmod:neg")
    assert tag_and_relation("PRON", "advmod", {"PronType": "Neg"}) == ("PRON", "advmod")


@pytest.mark.parametrize(
    ("relation", "features", "note"),
    [
        ("nsubj", "POS=ADV|PronType=Neg", ""),
        ("nsubj_bunsetu", "POS=ADV|Polarity=Neg", ""),
        ("nsubj", "POS=ADV", "no constraint keeps a negation"),
        ("sb", "POS=ADV", "not Universal Dependencies"),
    ],
)
def test_a_note_says_what_the_constraints_cannot_find_in_a_parsers_labels(tmp_path, relation, features, note):
    meta = {"lang": "it", "labels": {"parser": [relation], "morphologizer": [features]}}
    write(tmp_path / "meta.json", json.dumps(meta))
    assert [note in each for each in Parser(str(tmp_path)).notes] == ([True] if note else [])


def test_a_parser_implies_its_language_and_marks_negations_and_pronouns(portuguese):
    corpus = pd.DataFrame({"source": ["Ele não vendeu a sua casa ontem."], "reference": ["Ele não vendeu."]})
    run = compsuite.score(corpus, {"mine": ["Ele vendeu."]}, parser=portuguese.name)
    [sentence] = run.sentences.itertuples()
    assert run.manifest.corpora["DataFrame"].language == "pt"
    assert (sentence.tags[:3], sentence.relations[1]) == (["PRP", "ADV", "VERB"], "advmod:neg")


def test_g1_reads_98_percent_of_its_rows_and_is_split_by_source(mirror):
    corpus = g1.G1()
    splits = corpus.train(), corpus.dev(), corpus.test()
    assert [len(split) for split in splits] == [5595, 698, 708]
    assert sum(map(len, splits)) >= 0.98 * (len(g1.FILE.lines()) - 1)
    sources = [{sentence_key(example.sentence.text()) for example in split} for split in splits]
    assert sum(map(len, sources)) == len(set().union(*sources))


def test_four_kinds_of_system_run_on_g1(mirror, portuguese, workers, monkeypatch):
    rows = {split: own[:12] for split, own in g1.G1()._rows.items()}
    monkeypatch.setattr(g1.G1, "_rows", rows)
    systems = ["clarke-lapata", "mcdonald", "tagger-ilp:width=8,epochs=1", "hisan:width=8,epochs=1"]
    run = compsuite.run(corpora="g1", systems=systems, limit=4)
    assert (run.failed, len(run.outputs), run.scores["off_budget"].sum()) == (0, 16, 0)
    assert run.manifest.corpora["g1"].parser.startswith("pt_core_news")
