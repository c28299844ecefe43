import math
import random
from pathlib import Path

import pandas as pd
import pytest
from rouge_score.rouge_scorer import RougeScorer

import compsuite
from compsuite import Example, Sentence
from compsuite.core.answer import Answer
from compsuite.corpora.download import RemoteFile
from compsuite.corpora.google import SLAHAN, TEST_SOURCES
from compsuite.metrics.scorer import Scorer
from tests.helpers import means, write

EXPECTED = pd.read_csv(Path(__file__).parents[1] / "data" / "expected-scores.csv")


def scored(example, keep, ascii_rouge):
    scorer = Scorer(ascii_rouge)
    return dict(
        zip(scorer.columns, scorer.score_corpus([example], [[Answer(example.sentence.output(keep))]])[0, 0])
    )


def scores(source, output, *references, ascii_rouge=False):
    sentence = Sentence(source.split())
    keep, *masks = (tuple(bit == "1" for bit in bits) for bits in (output, *references))
    return scored(Example("e", sentence, masks), keep, ascii_rouge)


def test_the_kinds_of_f1_differ_on_a_repeated_word():
    found = scores("a b a c", "1011", "0011")
    assert found["token_f1_membership"] == 100
    assert found["ngram1_f1"] == found["token_f1"] == pytest.approx(80)
    assert found["ngram2_f1"] == pytest.approx(200 / 3)
    assert (found["rate"], found["delta_c"], found["exact"]) == (75, 25, 0)
    assert found["delta_c_char"] == pytest.approx(100 * 2 / 7)
    perfect = scores("a b a c", "1111", "1111")
    assert (perfect["ngram1_f1"], perfect["ngram1_f1_set"], perfect["exact"]) == (100, 75, 100)
    assert scores("a b a c", "1001", "0011")["token_f1"] == 50


def test_an_empty_output_scores_zero():
    found = scores("a b c d", "0000", "1100")
    assert {
        value for name, value in found.items() if ("f1" in name or "rouge" in name) and ":" not in name
    } == {0}
    assert (found["delta_c"], found["delta_c_abs"]) == (-50, 50)


def test_each_metric_is_averaged_over_references():
    found = scores("a b c d", "1100", "1000", "1110")
    assert found["ngram1_f1"] == pytest.approx((200 / 3 + 80) / 2)
    assert (found["delta_c"], found["delta_c_abs"]) == (0, 25)


def test_micro_f1_pools_the_counts(tmp_path):
    corpus = write(tmp_path / "c.tsv", "source\treference\na b\ta\nc d e f g h\tc d e f g h\n")
    found = means(compsuite.score(corpus, write(tmp_path / "s.txt", "b\nc d e f g h\n")), "s")
    assert (found["token_f1"], found["token_f1_micro"]) == pytest.approx((50, 100 * 12 / 14))


def test_rouge_agrees_with_rouge_score(demo):
    plain = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    draw = random.Random(0)
    for example in demo.train():
        sentence, [reference] = example.sentence, example.references
        keep = tuple(draw.random() < 0.7 for _ in sentence.words)
        found = scored(example, keep, True)
        for kind, expected in plain.score(sentence.text(reference), sentence.text(keep)).items():
            assert (found[f"{kind}_f"], found[f"{kind}_r"]) == pytest.approx(
                (100 * expected.fmeasure, 100 * expected.recall)
            )


def test_truncated_recall_cuts_to_the_references_bytes():
    found = scores("ééé ab cd", "111", "011")
    assert (found["rouge1_r"], found["rouge1_r_trunc"]) == (100, 0)


@pytest.mark.parametrize(
    "source", ["Мэр открыл новый мост", "नया पुल आज खुला", "افتتح العمدة الجسر الجديد", "市 長 開 橋"]
)
def test_rouge_counts_words_in_any_script(source):
    assert scores(source, "1111", "1111")["rouge2_f"] == 100
    assert scores(source, "1000", "1111")["rouge1_r"] == 25
    assert scores(source, "1111", "1111", ascii_rouge=True)["rouge1_f"] == 0


def test_a_failing_plug_in_metric_is_undefined_and_leaves_the_rest():
    compsuite.register_metric("broken")(lambda pair: 1 / 0)
    found = scores("a b", "10", "10")
    assert math.isnan(found["broken"])
    assert found["ngram1_f1"] == 100


def check_expected(run, corpus):
    rows = EXPECTED[EXPECTED["corpus"] == corpus]
    assert len(rows) >= 22
    for system, expected in rows.groupby("system"):
        found = means(run, system)
        assert [found[metric] for metric in expected["metric"]] == pytest.approx(
            list(expected["value"]), abs=0.02
        )


def test_nw_matches_the_expected_scores(mirror):
    check_expected(compsuite.run("nw", systems=["lead", "copy"], budgets=["gold"]), "nw")


def published(path, checksum):
    return RemoteFile(f"{SLAHAN}/{path}", checksum).fetch().read_bytes()


@pytest.mark.parametrize(
    ("corpus", "files"),
    [
        (
            "google",
            {
                "google/tagger_0.comp": "1a5a7b64cf297f7a6db5f865e3c8f0527ea06cda70de0ecee0476347dc948a9d",
                "google/slahan_w_syn_0.comp": "794e587f01e40eb61aee8fb29f54bf3640e2ad93e8633a9bb1c3bcc20767427f",
            },
        ),
        (
            "broadcast",
            {"bcn/base_0.comp": "357e612d981f8aee6a72c76bc7372f9a1302f4aef0629ce273452d2aa7a73284"},
        ),
    ],
)
def test_published_outputs_match_the_expected_scores(mirror, tmp_path, corpus, files):
    for path, checksum in files.items():
        (tmp_path / Path(path).name).write_bytes(published(path, checksum))
    if corpus == "google":
        (tmp_path / "copy.txt").write_bytes(TEST_SOURCES.fetch().read_bytes())
    check_expected(compsuite.score(corpus, sorted(tmp_path.iterdir())), corpus)
