"""Sources, references and outputs have the same words, in any language. All sentences are model-written."""

import random
import sys
from importlib import util
from itertools import compress, product

import pandas as pd
import pytest

import compsuite
from compsuite import CompsuiteError, Example, Sentence
from compsuite.core.budget import BudgetRule
from compsuite.solvers.methods.baselines import Lead
from compsuite.tokens.alignment import align_text, find_deletion
from compsuite.tokens.outputs import resolve
from compsuite.tokens.raw import load_tokeniser, looks_tokenised
from tests.conftest import require
from tests.helpers import means, write

MILL = (
    "製紙工場は今年の春、地元から２００人の従業員をＡＩで採用する。",
    "製紙工場は２００人をＡＩで採用する。",
)
FOG = "濃い霧のため、空港は月曜日の朝から閉鎖された。", "空港は閉鎖された。"
BRIDGE = "市議会 は 新しい 橋 を 昨日 承認 し た 。", "市議会 は 橋 を 承認 し た 。"
SEGMENTED = [
    ("濃い 霧 の ため 、 空港 は 閉鎖 さ れ た。", "空港 は 閉鎖 さ れ た。"),
    ("県立 美術館 は 夏 の 特別展 を 中止 し た。", "美術館 は 特別展 を 中止 し た。"),
]


@pytest.fixture(scope="module")
def japanese():
    require(util.find_spec("ja_ginza"), "needs a Japanese parser and its tokeniser: pip install ja-ginza")


def frame(*rows):
    return pd.DataFrame(rows, columns=["source", "reference"])


def score(corpus, *outputs, **settings):
    return compsuite.score(corpus, {"mine": list(outputs)}, **{"parser": "none"} | settings)


def figures(run, *metrics):
    return [round(means(run, "mine")[metric], 1) for metric in metrics]


def words(*rows, **settings):
    return ["|".join(e.sentence.words) for e in compsuite.load_corpus(frame(*rows), **settings)]


def treebank(tmp_path, comment, rows):
    """Each row is an id, a form and MISC."""
    lines = ["\t".join([str(id), form, *"_" * 7, misc]) for id, form, misc in rows]
    return write(tmp_path / "c.conllu", "\n".join([comment, *lines]))


@pytest.mark.parametrize(
    ("language", "source", "reference", "output"),
    [
        ("en", "After a debate, the council approved a new bridge.", "The council approved a bridge.", None),
        ("tr", "Dün akşam işçiler ılık odada greve başladı.", "İşçiler ILIK odada greve başladı.", None),
        ("el", "Χθες η Αθήνα άνοιξε .", "Η ΑΘΗΝΑ ΑΝΟΙΞΕ .", "η Αθήνα άνοιξε ."),
        ("de", "Die große Straße ist zu .", "Die Straße ist zu .", "DIE STRASSE IST ZU."),
        (
            "en",
            "A well-known firm in the U.S. won't pay .",
            "well-known firm won't",
            "well - known firm wo n't",
        ),
    ],
)
def test_case_and_spacing_change_no_score(language, source, reference, output):
    run = score(frame((source, reference)), output or reference, language=language)
    assert figures(run, "ngram2_f1", "token_f1", "rouge2_f", "exact") == [100] * 4


@pytest.mark.parametrize("abstractive", [False, True])
def test_width_changes_no_score(japanese, abstractive):
    run = score(frame(MILL), "製紙工場は200人をAIで採用する。", language="ja", abstractive=abstractive)
    assert figures(run, "ngram1_f1", "rouge1_f", "rouge2_f", "rouge2_r_75") == [100] * 4


def test_words_are_neither_run_together_nor_broken():
    sentence = Sentence("We went in to see 1 2 dogs apart".split())
    assert [find_deletion(sentence, text) for text in ("went into", "12 dogs", "a part")] == [None] * 3


def test_whatever_is_printed_is_found_again_and_within_its_width_by_brute_force():
    draw = random.Random(0)
    for _ in range(60):
        tokens = draw.choices(["a", "bc", ",", "(", "橋", "10 000"], k=5)
        spaces = draw.choices([True, False], [draw.random(), 0.3], k=5)
        contractions = draw.choice([(), ((1, 3, "x"),), ((2, 4, "x" * 15),)])
        sentence = Sentence(tokens, spaces, contractions=contractions)
        for keep in list(product([False, True], repeat=5))[1:]:
            text = sentence.text(keep)
            assert len(text) <= sum(compress(sentence.widths, keep)) - sentence.spaced
            assert align_text(sentence, text), (sentence, keep)


@pytest.mark.parametrize("output", ["市議会 は 橋 を 承認 する 。", "市議会は橋を承認する。"])
@pytest.mark.parametrize("form", ["table", "treebank"])
def test_only_what_the_source_lacks_is_cut_afresh(tmp_path, form, output):
    rows = [(n, word, "SpaceAfter=No") for n, word in enumerate(BRIDGE[0].split(), 1)]
    parsed = treebank(tmp_path, "# compression = 市議会は橋を承認した。", rows)
    run = score(frame(BRIDGE) if form == "table" else parsed, output, language="ja")
    assert figures(run, "ngram1_f1", "delta_c") == [80, -10]


@pytest.mark.parametrize(
    ("source", "language", "text", "expected"),
    [
        ("東京 都 の 学生", "ja", "東京都 の 大学生", "東京|都|の|大学生"),
        ("東京 都 の 学生", "ja", "東京都の学生、ＵＳＢを紛失。", "東京|都|の|学生|、|USB|を紛失|。"),
        ("นายก เปิด สะพาน", "th", "นายกทำสะพาน", "นายก|ทำ|สะพาน"),
        ("l' avion part", "fr", "L'orage part", "l'|orage|part"),
        ("Acme Jr. left", "en", "acme jr., Bo's friend", "Acme|Jr.|,|Bo|'s|friend"),
    ],
)
def test_a_rewritten_text_takes_its_sources_words(source, language, text, expected):
    assert "|".join(resolve(text, Sentence(source.split(), language=language)).words) == expected


def test_a_rewritten_text_is_cut_by_its_raw_sources_tokeniser_and_printed_as_written(japanese):
    run = score(frame(FOG), "空港が運航を再開した。", language="ja", budget="chars=11")
    assert (run.outputs["text"][0], run.scores["off_budget"][0]) == ("空港が運航を再開した。", 0)
    assert figures(run, "rate") == [round(100 * 8 / 17, 1)]


def test_an_output_that_is_its_reference_has_the_words_that_the_corpus_gives_that(mirror):
    examples = compsuite.load_corpus("gigaword")
    run = score("gigaword", *(example.written[0].text for example in examples))
    assert means(run, "mine")["exact"] == 100


def test_a_segmented_file_keeps_its_words_however_many_rows_it_has():
    expected = [source.replace("。", " 。").replace(" ", "|") for source, _ in SEGMENTED]
    assert words(*SEGMENTED) == expected == [*words(SEGMENTED[0]), *words(SEGMENTED[1])]
    run = score(frame(*SEGMENTED), "濃い 霧 の ため", "県立 美術館 は 夏 の 特別展", language="ja")
    assert figures(run, "ngram1_f1", "delta_c_char") == [21.4, round(50 * (-3 / 16 - 2 / 17), 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("市长 今天 开 了 新 桥。", True),
        ("2031 年 4 月 7 日下午，市长开了新桥。", False),
        ("速報 濃い霧のため空港は閉鎖された", False),
        ("นายก เปิด สะพาน ใหม่ วันนี้", True),
    ],
)
def test_a_few_spaces_do_not_make_a_text_tokenised(text, expected):
    assert looks_tokenised([text]) == expected


def test_the_user_may_say_whether_a_file_is_tokenised(cli):
    write_to = ["export", "corpus", "--corpus", "c.tsv", "--parser", "none", "--out"]
    pd.DataFrame({"text": ["We won't go"], "reference": ["We go"]}).to_csv("c.tsv", sep="\t", index=False)
    assert cli(*write_to, "out", "--no-tokenised")[0] == 0
    assert compsuite.load_corpus("out/test.jsonl")[0].sentence.words == ("We", "wo", "n't", "go")
    assert words(("We won't go", "We go")) == ["We|won't|go"]
    assert words(("Well, we won't go.", "we go."), tokenised=True) == ["Well,|we|won't|go."]
    with pytest.raises(CompsuiteError, match="lists its tokens; leave out --no-tokenised"):
        compsuite.load_corpus("out/test.jsonl", tokenised=False)
    assert "for your own files" in cli("run", "--corpus", "demo", "--tokenised")[2]


def test_raw_japanese_is_cut_into_words_and_a_bracket_is_one(japanese):
    rows = ("新しいスーパー「マルエ」が、駅前に開店した。", "スーパーが開店した。")
    assert words(rows, language="ja") == ["新しい|スーパー|「|マルエ|」|が|、|駅前|に|開店|し|た|。"]


def test_a_parser_gets_its_own_words(japanese, heavy):
    run = score(frame(("市議会は橋を承認した。", "橋を承認した。")), "橋を", parser="ja_ginza")
    [sentence] = run.sentences.itertuples()
    assert (sentence.words[:3], sentence.relations[:3]) == (["市議会", "は", "橋"], ["nsubj", "case", "obj"])
    assert run.manifest.corpora["DataFrame"].notes == [
        "DataFrame is raw text, and was tokenised by ja_ginza.",
        "ja_ginza marks neither Polarity=Neg nor PronType=Neg, so no constraint keeps a negation.",
    ]


def test_characters_are_tokens_only_where_spacy_has_them_so_and_the_table_says_it(monkeypatch):
    chinese = frame(("市长今天开了新桥。", "市长开了桥。"))
    report = " ".join(compsuite.report(score(chinese, "市长", language="zh"), metrics="rouge1_f").split())
    assert "cut into characters, which is spaCy's default" in report
    assert "ROUGE unstemmed, character tokens" in report
    with pytest.raises(CompsuiteError, match="script without spaces; give --language"):
        compsuite.load_corpus(chinese)
    load_tokeniser.cache_clear()
    monkeypatch.setitem(sys.modules, "sudachipy", None)
    with pytest.raises(
        CompsuiteError, match=r"^cannot load a tokeniser.*pip install sudachipy sudachidict_core"
    ):
        compsuite.load_corpus(frame(FOG), language="ja", skip_bad=True)


@pytest.mark.parametrize(
    ("language", "row", "limit", "expected"),
    [
        ("ja", FOG, 15, "濃い霧のため、空港は月曜日の朝"),
        ("ja", FOG, 14, "濃い霧のため、空港は月曜日の"),
        ("ja", ("新型 iPhone は今年の春に出た。", "出た。"), 16, "新型 iPhone は今年の春に"),
        ("en", ("Ann, our cook, left today.", "Ann left."), 19, "Ann, our cook, left"),
        ("en", ("Ann , our cook , left .", "Ann left ."), 14, "Ann , our cook"),
    ],
)
def test_a_limit_on_characters_counts_what_is_printed(japanese, language, row, limit, expected):
    [example] = compsuite.load_corpus(frame(row), language=language)
    budget = BudgetRule.parse(f"chars={limit}").resolve(example)
    assert example.sentence.text(Lead().compress(example.sentence, budget).keep) == expected


def test_a_solver_fills_a_limit_on_characters_without_spaces():
    sentence = Sentence(BRIDGE[0].split(), [False] * 10)
    budget = BudgetRule.parse("chars=7").resolve(Example("e", sentence, [[1] * 10]))
    problem = compsuite.solvers.Problem(tokens=list(map(len, sentence.words))).within(sentence, budget)
    assert len(sentence.text(compsuite.solvers.solve(problem).keep)) == 7


@pytest.mark.parametrize("abstractive", [False, True])
def test_rouge_counts_the_corpuss_words(abstractive):
    corpus = frame(("東京都 の 大学生 が 京都 の 学生 大会 で 優勝", "東京都 大学生 優勝"))
    run = score(corpus, "京都 学生 大会", language="ja", abstractive=abstractive)
    assert figures(run, "rouge1_f", "rouge2_f", "rouge1_r_75") == [0, 0, 0]
    assert "ROUGE unstemmed, word tokens" in " ".join(compsuite.report(run, metrics="rouge1_f").split())
    run = score(corpus, "東京都優勝", language="ja", abstractive=abstractive)
    assert figures(run, "rouge1_f", "rouge1_r_75") == [80, 66.7]


@pytest.mark.parametrize("comment", ["# compression = Der Zug hielt im Tunnel.", "# sent_id = 1"])
def test_a_contraction_is_read_and_printed_as_written(tmp_path, comment):
    forms = enumerate("Der Zug hielt gestern in dem Tunnel .".split(), 1)
    rows = [(n, form, f"Keep={int(n != 4)}" + ("|SpaceAfter=No" if n == 7 else "")) for n, form in forms]
    corpus = treebank(tmp_path, comment, [*rows[:4], ("5-6", "im", "_"), *rows[4:]])
    for output in ("Der Zug hielt im Tunnel.", "Der Zug hielt in dem Tunnel ."):
        run = score(corpus, output, language="de")
        assert (run.outputs["text"][0], *figures(run, "token_f1")) == ("Der Zug hielt im Tunnel.", 100)
    [example] = compsuite.load_corpus(corpus, language="de")
    assert example.sentence.text([0, 0, 1, 0, 1, 0, 1, 0]) == "hielt in Tunnel"
    assert resolve("Halt im Tunnel", example.sentence).words == ("Halt", "in", "dem", "Tunnel")


@pytest.mark.parametrize("number", ["10 000", "10\u202f000", "10000"])
def test_a_word_may_have_a_space_in_it(tmp_path, number):
    rows = [(n, form, "_") for n, form in enumerate(["Hier", "10 000", "personnes", "manifestaient"], 1)]
    corpus = treebank(tmp_path, f"# compression = {number} personnes manifestaient", rows)
    [example] = compsuite.load_corpus(corpus, language="fr")
    assert example.references == ((False, True, True, True),)
    compsuite.export_corpus(corpus, tmp_path / "out", language="fr")
    assert compsuite.load_corpus(tmp_path / "out" / "test.jsonl")[0].sentence.words == example.sentence.words
    assert resolve("10 000 manifestants", example.sentence).words == ("10 000", "manifestants")
