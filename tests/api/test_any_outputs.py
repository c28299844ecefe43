"""Outputs in any form: their field, in memory, repaired, limited, added to a run; and a corpus on its way out."""

import json
import math
import random
from itertools import compress, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import compsuite
from compsuite import CompsuiteError, Run, Sentence
from compsuite.tokens.outputs import nearest_deletion
from tests.helpers import means, write

SOURCES = ["Our tall gate fell down .", "A small dog ran off .", "Cold rain fell all day ."]
REFERENCES = ["Our gate fell .", "A dog ran .", "rain fell ."]
MINE = ["gate fell", "dog", "rain fell ."]
FRAME = pd.DataFrame({"source": SOURCES, "reference": REFERENCES})


@pytest.fixture
def score():
    FRAME.to_csv("c.csv", index=False)
    return lambda files, corpus="c.csv", **options: compsuite.score(corpus, files, parser="none", **options)


def jsonl(**fields):
    rows = [{"id": n + 1} | {name: values[n] for name, values in fields.items()} for n in range(3)]
    return write(Path("mine.jsonl"), "\n".join(map(json.dumps, rows)))


def texts(run):
    return list(run.outputs["text"])


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        ({"compression": REFERENCES, "text": MINE}, "both 'compression' and 'text'"),
        ({"source": SOURCES, "compression": REFERENCES, "pred": MINE}, "both 'compression' and 'pred'"),
        ({"output": MINE, "prediction": SOURCES, "hyp": MINE}, "each of 'output', 'prediction' and 'hyp'"),
        ({"compression": REFERENCES, "net": MINE}, "any of 'compression', 'net'"),
        ({"text": SOURCES, "net": MINE}, "any of 'text', 'net'"),
        ({"reference": REFERENCES, "net": MINE}, "no output among 'id', 'reference', 'net'"),
    ],
)
def test_the_source_or_the_reference_is_never_taken_for_the_output(score, fields, names):
    with pytest.raises(CompsuiteError, match=f"{names}.*--output-column"):
        score(jsonl(**fields))
    [column, *_] = [name for name, values in fields.items() if values == MINE]
    assert texts(score("mine.jsonl", output_column=column)) == MINE


def test_a_null_output_is_an_empty_one_and_fields_that_agree_are_one(score):
    assert texts(score(jsonl(text=SOURCES, output=["gate", None, ""]))) == ["gate", "", ""]
    masks = [[0, 0, 1, 1, 0, 0], None, [0] * 6]
    assert texts(score(jsonl(text=["gate fell", "cat", ""], keep=masks))) == ["gate fell", "cat", ""]


@pytest.mark.parametrize(
    "outputs",
    [
        MINE,
        [text.split() for text in MINE],
        np.array([[0, 0, 1, 1, 0, 0], [0, 0, 1, 0, 0, 0], [0, 1, 1, 0, 0, 1]], bool),
        pd.Series(MINE),
        pd.Series(MINE, ["1", "2", "3"])[::-1],
        dict(zip([3, 2, 1], MINE[::-1])),
    ],
)
@pytest.mark.parametrize("corpus", ["c.csv", FRAME], ids=["file", "frame"])
def test_outputs_in_memory_score_as_their_file_does(score, corpus, outputs):
    expected = means(score(write(Path("mine.txt"), "\n".join(MINE))), "mine")
    assert means(score({"mine": outputs}, corpus), "mine") == pytest.approx(expected, nan_ok=True)


def test_a_series_follows_its_dataframes_labels(score):
    frame = FRAME.assign(mine=MINE).set_axis([3, 1, 2]).rename(columns={"source": "long"})
    assert texts(score({"mine": frame["mine"].sort_index()}, frame, source_column="long")) == MINE


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ({"a": MINE[:2]}, "a has 2 outputs, and the corpus has 3"),
        ({"a": pd.Series(["gate", math.nan, ""])}, "a, output 1: it is missing"),
        ({"a": pd.Series(MINE, [5, 6, 7])}, "nor the sentences' ids"),
        ({"a": [[0.3], [], []]}, "a, output 0: the output must be a text"),
        ([[1, 0], [0, 1]], "need a name"),
    ],
)
def test_outputs_in_memory_that_do_not_fit_are_refused(score, outputs, message):
    with pytest.raises(CompsuiteError, match=message):
        score(outputs)


def test_repair_scores_the_nearest_deletion_and_counts_it(score):
    outputs = {"mine": ["The GATE has fell.", "ran a dog off", "rain fell ."]}
    assert "blank for mine, as some outputs are not deletions; --repair" in " ".join(
        compsuite.report(score(outputs), metrics="token_f1").split()
    )
    score(outputs, repair=True, out="run")
    run = Run.load("run")
    assert texts(run) == ["gate fell .", "A dog off", "rain fell ."]
    assert means(run, "mine")["token_f1"] == pytest.approx(100 * (6 / 7 + 4 / 7 + 1) / 3)
    sheet = compsuite.report(run, score({"other": MINE}), format="csv").splitlines()
    assert [line.split(",")[sheet[0].split(",").index("repaired")] for line in sheet[1:]] == ["2", "0"]


def test_the_nearest_deletion_is_as_long_as_any_by_brute_force():
    draw = random.Random(0)
    for _ in range(300):
        source, words = draw.choices("abAc", k=draw.randint(1, 7)), draw.choices("aBcd", k=draw.randint(0, 7))
        lower = [word.lower() for word in words]
        masks = product([False, True], repeat=len(source))
        common = [
            m for m in masks if compsuite.align(lower, [w.lower() for w in compress(source, m)]) is not None
        ]
        found = nearest_deletion(words, Sentence(source))
        assert (found in common, sum(found)) == (True, max(map(sum, common)))


def test_a_limited_run_merges_with_a_whole_one_on_their_common_sentences(score):
    whole = score({"a": MINE})
    limited, again = score({"b": MINE[:2]}, limit=2), score({"b": MINE}, limit=2)
    assert texts(limited) == texts(again) == MINE[:2]
    for runs in ((whole, limited), (limited, whole)):
        report = compsuite.report(*runs, metrics="exact", baseline="a")
        assert "first 2 of 3 sentences" in report
        assert "Means over 2 test sentences" in report
    assert " 33.3" not in report
    FRAME[::-1].to_csv("c.csv", index=False)
    with pytest.raises(CompsuiteError, match="cannot merge"):
        compsuite.report(whole, score({"b": MINE[:2]}, limit=2))


def test_score_adds_to_a_run_of_the_same_corpus_and_loses_nothing(score):
    compsuite.run(corpora="c.csv", systems="copy", budgets="free", parser="none", out="run")
    score({"a": SOURCES, "b": MINE}, out="run")
    returned = score({"a": MINE}, Path("c.csv").absolute(), out="run")
    run = Run.load("run")
    assert list(zip(run.outputs["system"], texts(run))) == [*product(["copy"], SOURCES), *product("ba", MINE)]
    assert (texts(returned), list(run.manifest.corpora)) == (texts(run), ["c.csv"])
    assert run.outputs["seconds"].notna().sum() == 3
    with pytest.raises(CompsuiteError, match="did not make; rename"):
        score({"copy": MINE}, out="run")
    assert texts(Run.load("run")) == texts(run)
    assert texts(Run.load("run.1"))[3:6] == SOURCES


@pytest.mark.parametrize("outputs", [MINE, MINE[::2]], ids=["for every row", "for the good rows"])
def test_bad_rows_are_skipped_listed_and_counted(cli, score, outputs):
    FRAME.assign(reference=[REFERENCES[0], "A cat ran .", REFERENCES[2]]).to_csv("c.csv", index=False)
    flags = ["score", "--corpus", "c.csv", "--parser", "none", write(Path("mine.txt"), "\n".join(outputs))]
    code, _, error = cli(*flags)
    assert (code, "--skip-bad" in error) == (2, True)
    code, out, _ = cli(*flags, "--skip-bad", "--out", "run")
    assert "1 of the 3 rows of c.csv were skipped" in (out := " ".join(out.split()))
    assert (code, "| skipped 1 |" in out) == (0, True)
    assert Run.load("run").outputs[["id", "text"]].to_numpy().tolist() == [["1", MINE[0]], ["3", MINE[2]]]
    [row] = pd.read_csv("run/skipped.csv").itertuples()
    assert (row.file, row.line, row.id, row.detail) == ("c.csv", 3, 2, "has 'cat'")


def test_a_run_is_a_table_in_a_notebook_and_a_wide_dataframe(score):
    run = score({"z<b>": MINE, "a": REFERENCES})
    table = run.table(["exact", "rate"])
    assert list(table.index) == [("c.csv", "free", "z<b>"), ("c.csv", "free", "a")]
    assert table["exact"].tolist() == pytest.approx([100 / 3, 100])
    assert list(run.table().columns) == list(run.manifest.metrics)
    assert "<tr><th>z&lt;b&gt;" in run._repr_html_()
    assert "<tr><th>a</th><td>100.0</td>" in run._repr_html_()


def test_an_exported_corpus_reads_back_and_its_references_score_100(cli, demo):
    assert cli("export", "corpus", "--corpus", "demo", "--split", "dev", "--out", "out")[0] == 0
    assert compsuite.load_corpus("demo", "dev") == list(demo.dev())
    for file in ("dev.jsonl", "sources.txt"):
        found = compsuite.load_corpus(f"out/{file}")
        assert [e.sentence.kept(e.references[0]) for e in found] == [
            e.sentence.kept(e.references[0]) for e in demo.dev()
        ]
    assert Path("out/lengths.txt").read_text().split() == [str(e.gold_length) for e in demo.dev()]
    assert means(compsuite.score("demo", "out/references.txt", split="dev"), "references")["exact"] == 100
    files = compsuite.export_corpus(FRAME.assign(reference2=["gate", None, "day"]), "two")
    assert [file.name for file in files][1:3] == ["references.1.txt", "references.2.txt"]
    assert files[2].read_text() == "gate\n\nday\n"


def test_outputs_that_could_be_for_either_of_two_sets_of_rows_are_refused(score):
    frame = FRAME.assign(reference=["A cat .", *REFERENCES[1:]])
    with pytest.raises(CompsuiteError, match="has 1 outputs, and the corpus has 2 or 3"):
        score({"mine": MINE[:1]}, frame, skip_bad=True, limit=1)
    assert texts(score({"mine": MINE}, frame, skip_bad=True, limit=1)) == MINE[1:2]
    with pytest.raises(CompsuiteError, match="in another order"):
        score({"mine": pd.Series(MINE[::-1])}, FRAME[::-1])
