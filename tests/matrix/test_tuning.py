"""Dev runs and --tune, on a corpus whose dev references keep two words and whose test references keep four."""

from pathlib import Path

import pandas as pd
import pytest

import compsuite
from compsuite import CompsuiteError, Run
from tests.helpers import means, write
from tests.processes import calls

FIRST = """
import compsuite

@compsuite.register("first")
class First(compsuite.Compressor):
    deterministic = True
    def __init__(self, n=1):
        self.n = n
    def compress(self, sentence, budget):
        print(f"{sentence.words[0]}{self.n}", file=open("calls", "a"), flush=True)
        assert self.n, "broken"
        return compsuite.Compression([token < min(self.n, budget.max_tokens) for token in range(len(sentence))])
"""
GRID = {"name": "first", "n": [4, 2, 1]}


@pytest.fixture
def settings():
    for name, kept in [("c/dev", 2), ("c/test", 4), ("d/dev", 4), ("d/test", 1)]:
        words = [Path(name).name, "b", "c", "d", "e", "."]
        write(Path(f"{name}.tsv"), f"source\tcompression\n{' '.join(words)}\t{' '.join(words[:kept])}\n")
    return {"corpora": "c", "plugins": write(Path("p.py"), FIRST), "budgets": "free", "parser": "none"}


def test_tuning_picks_by_dev_where_dev_and_test_disagree(cli, settings):
    write(
        Path("e.toml"),
        """
        corpora = ["c"]
        budgets = ["free"]
        plugins = ["p.py"]
        systems = ["copy", { name = "first", n = [4, 2, 1] }]
        """,
    )
    code, out, _ = cli("run", "e.toml", "--tune", "token_f1", "--parser", "none")
    assert (code, calls()) == (0, ["dev4", "dev2", "dev1", "test2"])
    assert "chosen on dev, by token_f1" in " ".join(out.split())
    run = Run.load("runs/e")
    assert run.manifest.systems == list(run.outputs["system"]) == ["copy", "first:n=2"]
    assert means(run, "first:n=2")["token_f1"] == pytest.approx(200 / 3)
    assert "differences from first:n=2" in compsuite.report(run, baseline="first")
    tuned = pd.read_csv("runs/e/table.csv", index_col="system")["tuned_by"]
    assert tuned.dropna().to_dict() == {"first:n=2": "token_f1"}
    tuning = pd.read_csv("runs/e/tuning.csv")
    pd.testing.assert_frame_equal(tuning, run.tuning)
    assert list(tuning["system"]) == ["first:n=4", "first:n=2", "first:n=1"]
    assert list(tuning["mean"]) == pytest.approx([200 / 3, 100, 200 / 3])
    assert list(tuning["chosen"]) == [0, 1, 0]
    assert cli("run", "e.toml", "--parser", "none")[0] == 0
    assert means(Run.load("runs/e"), "first:n=4")["token_f1"] == 100
    assert not Path("runs/e/tuning.csv").exists()


@pytest.mark.parametrize("metric", ["delta_c", "delta_c_abs", "ngram1_f1"])
def test_each_corpus_and_budget_has_its_own_winner_by_the_metrics_direction(settings, metric):
    grid = {"name": "first", "n": [1, 5, 4, 2]}
    run = compsuite.run(
        **settings | {"corpora": ["c", "d"], "budgets": ["free", "tokens=3"]}, systems=[grid], tune=metric
    )
    assert run.outputs[["corpus", "budget", "system"]].to_numpy().tolist() == [
        ["c", "free", "first:n=2"],
        ["c", "tokens=3", "first:n=2"],
        ["d", "free", "first:n=4"],
        ["d", "tokens=3", "first:n=5"],
    ]


def test_a_member_that_always_fails_does_not_win(settings):
    write(Path("c/dev.tsv"), "source\tcompression\na b c d e .\ta\n")
    run = compsuite.run(**settings, systems=[{"name": "first", "n": [0, 5]}], tune="delta_c")
    assert list(run.outputs["system"]) == ["first:n=5"]
    assert list(run.tuning["failed"]) == [1, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"corpora": "c/test.tsv"}, "has no dev split"),
        ({"corpora": "c/test.tsv", "tune": None, "split": "dev"}, "has no dev split"),
        ({"split": "dev"}, "leave out --split dev"),
        ({"split": "train"}, "bad split"),
        ({"tune": "rate"}, "no value of rate is best"),
        ({"tune": "f1"}, "unknown metric"),
        ({"systems": ["first:n=1", "lead"]}, "needs a grid"),
    ],
)
def test_what_cannot_be_tuned_is_refused_before_any_work(settings, changes, message):
    with pytest.raises(CompsuiteError, match=message):
        compsuite.run(**settings | {"systems": [GRID], "tune": "token_f1"} | changes)
    assert calls() == []


def test_dev_runs_say_so_and_share_a_table_only_with_each_other(cli, settings):
    write(Path("mine.txt"), "dev b c\n")
    flags = ["--corpus", "c", "--parser", "none", "--budget", "free"]
    assert cli("run", *flags, "--plugin", "p.py", "--system", "first:n=2", "--split", "dev")[0] == 0
    assert cli("score", *flags, "mine.txt", "--split", "dev")[0] == 0
    assert cli("run", *flags, "--system", "copy")[0] == 0
    assert means(Run.load("runs/demo-dev"), "first:n=2")["token_f1"] == 100
    assert means(Run.load("runs/score-dev"), "mine")["token_f1"] == pytest.approx(80)
    for format in ("text", "latex", "markdown"):
        assert "c (dev split), budget free" in compsuite.report(
            "runs/demo-dev", "runs/score-dev", format=format
        )
    with pytest.raises(CompsuiteError, match="the split of c is dev against test"):
        compsuite.report("runs/demo-dev", "runs/demo")


def test_a_limited_dev_run_shares_its_fit_with_the_test_run():
    for split in ("dev", "test"):
        compsuite.run(systems="lead", budgets="free", split=split, limit=2)
    assert len(list(Path("cache/models").iterdir())) == 1


def test_a_dev_table_has_no_published_rows(mirror):
    dev, test = (
        compsuite.run("nw", systems="lead", budgets="gold", split=s, parser="none") for s in ("dev", "test")
    )
    assert (len(dev.sentences), "Published" in compsuite.report(dev)) == (63, False)
    assert (len(test.sentences), "Published" in compsuite.report(test)) == (603, True)


def test_a_corpus_with_no_dev_split_is_tuned_on_its_training_corpus_and_the_row_keeps_its_name(settings):
    corpora = {"corpora": ["c", "c/test.tsv"], "train_corpus": {"c/test.tsv": "d"}}
    run = compsuite.run(**settings | corpora, systems=[GRID | {"as": "ours"}, "first:n=2"], tune="token_f1")
    assert [(row.corpus, row.system, row.name, row.tuned_by) for row in run.manifest.rows if row.alias] == [
        ("c", "ours", "first:n=2", "token_f1"),
        ("c/test.tsv", "ours", "first:n=4", "token_f1"),
    ]
    assert run.outputs.groupby("system").size().to_dict() == {"ours": 2, "first:n=2": 2}
    assert "chosen on the dev split of d." in " ".join(compsuite.report(run).split())


@pytest.mark.parametrize(("sizes", "names"), [([4], ["ours"]), ([4, 8], ["ours@4", "ours@8"])])
def test_a_named_row_shows_its_training_only_if_it_has_several(sizes, names):
    run = compsuite.run(systems="lead:as=ours", budgets="free", train_size=sizes, limit=2)
    assert run.manifest.systems == names


@pytest.mark.parametrize(
    "systems",
    [
        [GRID | {"as": "ours"}],
        [{"name": "lead", "as": ["a", "b"]}],
        ["lead:as=a", "copy:as=a"],
        ["lead:as=copy", "copy"],
        ["lead:as="],
    ],
)
def test_a_name_must_be_one_rows(systems):
    with pytest.raises(CompsuiteError, match=r"bad as|names one row"):
        compsuite.run(systems=systems)
