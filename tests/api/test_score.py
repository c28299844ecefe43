import json
import math

import numpy as np
import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.core.answer import Answer
from compsuite.core.sentence import Output
from compsuite.metrics.scorer import Scorer
from tests.helpers import means, write

TEXTS = ["NA rose .", "", "None"]


def jsonl(*objects):
    return "".join(json.dumps(fields) + "\n" for fields in objects)


@pytest.fixture
def three(tmp_path):
    return write(
        tmp_path / "three.tsv",
        "id\ttext\treference\n007\tNA then rose .\tNA rose .\n8\ta b .\ta .\nNA\tNone left\tNone\n",
    )


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.txt", "NA rose .\n\nNone\n"),
        ("s.out", "NA rose.\n \nNone"),
        ("s.csv", "ID;Output\n8;\n007;NA rose .\nNA;None\n"),
        ("s.csv", 'Outputs of May,\n,\nid,keep\n007,"[1, 0, 1, 1]"\n\n8,0 0 0\nNA,10\n'),
        ("s.csv", 'prediction\nNA rose .\n""\nNone\n'),
        ("s.csv", ",pred\n0,\"['NA', 'rose', '.']\"\n1,\n2,None\n"),
        ("s.tsv", "text\toutput\nNA then rose .\tNA rose .\na b .\t\nNone left\tNone\n"),
        ("s.txt", "NA rose .\r\rNone\r"),
        ("s.mask", "1 0 1 1\n0 0 0\n1 0\n"),
        ("s.txt", "1011\n\n[1, 0]\n"),
        ("s.csv", "1.0,0.0,1.0,1.0\n0;0;0\nTrue False\n"),
        (
            "s.jsonl",
            jsonl(
                {"id": "007", "keep": list("1011")},
                {"id": 8, "mask": [0.0] * 3},
                {"id": "NA", "text": ["None"]},
            ),
        ),
        (
            "s.jsonl",
            jsonl(
                {"ID": "NA", "Text": "None"}, {"id": 8, "output": ""}, {"id": "007", "keep": [1, 0, True, 1]}
            )
            + "\n",
        ),
    ],
)
def test_every_form_of_output_equals_its_clean_twin(three, tmp_path, name, text, windows):
    (tmp_path / name).write_bytes(
        text.replace("\n", "\r\n").encode("utf-8-sig") if windows else text.encode()
    )
    run = compsuite.score(three, tmp_path / name)
    assert run.outputs["text"].tolist() == TEXTS
    assert means(run, "s")["token_f1"] == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("s.txt", "a\nb\n", "has 2 lines, and the corpus has 3"),
        ("s.txt", "a\n\nb\n\n", "has 4 lines, and the corpus has 3"),
        ("s.csv", "007;NA\n8;a\nNA;None\n", "and no header"),
        ("s.txt", "NA then rose .\tNA\na b .\ta\nNone left\tNone\n", "and no header"),
        (
            "s.csv",
            "id,first,second\n007,NA,NA\n8,a,a\nNA,None,None\n",
            "'first', 'second'; choose one with `score --output-column`",
        ),
        ("s.tsv", "source\toutput\na b .\ta\nNone left\tNone\nNA then rose .\tNA\n", "in their order"),
        ("s.txt", "1011\n11\n10\n", "line 2: 2 values for 3 words"),
        ("s.txt", "1011\n112\n10\n", "line 2: not a mask"),
        ("s.jsonl", jsonl({"id": 7, "text": ""}), "line 1: the id '7' is not in the test set"),
        ("s.jsonl", jsonl({"id": 8, "text": ""}, {"id": 8, "text": ""}), "line 2: the id '8' is there twice"),
        ("s.jsonl", jsonl({"id": 8, "text": ""}), "has 1 outputs, and the corpus has 3"),
        ("s.jsonl", jsonl({"id": 8}, {"id": "007"}, {"id": "NA"}), "add one of: keep"),
    ],
)
def test_outputs_that_do_not_fit_the_corpus_are_refused(three, tmp_path, name, text, message):
    with pytest.raises(CompsuiteError, match=message):
        compsuite.score(three, write(tmp_path / name, text))


def test_a_rewritten_output_is_counted_and_scored_where_it_can_be(three, tmp_path):
    run = compsuite.score(three, write(tmp_path / "s.txt", "NA climbed .\na .\nNone\n"), budget="tokens=2")
    assert run.scores["not_deletion"].tolist() == run.scores["off_budget"].tolist() == [1, 0, 0]
    assert means(run, "s")["ngram1_f1"] == pytest.approx((200 / 3 + 200) / 3)
    assert math.isnan(means(run, "s")["token_f1"])


@pytest.mark.parametrize(
    ("spaced", "joined"),
    [
        (
            "well-known banks , like Acme Inc. , did n't pay .",
            "Well-known banks, like acme inc., didn't pay.",
        ),
        ("well-known state-run firms , did n't pay $ 5 .", "well-known state-run firms, didn't pay $5."),
        ("Acme Inc. did n't settle", "Acme Inc. didn't settle"),
    ],
)
def test_spacing_changes_no_score_of_an_output_that_is_not_a_deletion(tmp_path, spaced, joined):
    source = "Some well-known firms , like Acme Inc. , did n't pay ."
    corpus = write(tmp_path / "one.tsv", f"text\treference\n{source}\tfirms did n't pay .\n")
    run = compsuite.score(corpus, [write(tmp_path / "a.txt", spaced), write(tmp_path / "b.txt", joined)])
    assert run.outputs["text"].tolist() == [spaced, spaced]
    assert run.scores["rate"].tolist() == pytest.approx([100 * len(spaced.split()) / 12] * 2)


def test_empty_lines_after_the_last_output_change_nothing(three, tmp_path):
    run = compsuite.score(three, write(tmp_path / "s.txt", "NA\na\nNone\n\n \n"))
    assert run.outputs["text"].tolist() == ["NA", "a", "None"]


def test_runs_group_numbered_files(cli, three, tmp_path):
    files = [
        write(tmp_path / f"my_net_{n}.txt", text) for n, text in enumerate(["NA\na\nNone\n", "NA\na\nleft\n"])
    ]
    assert set(compsuite.score(three, files).summary["system"]) == {"my_net_0", "my_net_1"}
    assert cli("score", "--corpus", three, *files, "--runs", "--out", "run")[0] == 0
    [row] = compsuite.Run.load("run").summary.query("metric == 'exact'").itertuples()
    assert (row.system, row.runs, row.mean) == ("my_net", 2, pytest.approx(100 / 6))
    with pytest.raises(CompsuiteError, match="rename one"):
        compsuite.score(three, [files[0], write(tmp_path / "my_net_0.out", "\n\n\n")])


def test_identical_outputs_are_scored_once_and_keep_their_own_times(demo):
    example, seen = demo.test()[0], []
    compsuite.register_metric("seen", batched=True)(lambda pairs: seen.extend(pairs) or [1] * len(pairs))
    compsuite.register_metric("time")(lambda pair: pair.seconds)
    scorer, whole = Scorer(), example.targets[0]
    runs = [[Answer(whole, seconds=1.0)], [Answer(Output(("other",)))], [Answer(whole, seconds=2.0)]]
    found = scorer.score_corpus([example], runs)
    assert len(seen) == 2
    np.testing.assert_array_equal(found, [scorer.score_corpus([example], [run])[0] for run in runs])
    for name in ("seconds", "time"):
        np.testing.assert_array_equal(found[:, 0, scorer.columns.index(name)], [1, np.nan, 2])
