"""Several training corpora, and samples of several sizes."""

from pathlib import Path

import pytest

import compsuite
from compsuite import CompsuiteError, Run
from tests.helpers import first_words, write
from tests.processes import calls
from tests.reports.runs import sheet

FIT = """
deterministic = True
def fit(self, train, dev):
    print(",".join(example.id for example in train), file=open("calls", "a"), flush=True)
    self.n = len(train)
"""
PLUGIN = first_words("counts", "self.n", FIT)
COLUMN = '[[columns]]\ncorpus = "demo"\nbudget = "free"\nmetrics = ["rate"]\ntrain = "{}"\n'


@pytest.fixture
def settings(cli):
    for name, count in {"two": 2, "five": 5}.items():
        for split in ("train", "test"):
            write(Path(name, f"{split}.tsv"), "source\treference\n" + "a b c\ta\n" * count)
    return {
        "plugins": write(Path("p.py"), PLUGIN),
        "systems": ["counts", "copy"],
        "budgets": "free",
        "limit": 2,
    }


def test_training_corpora_are_rows_of_one_run_or_of_merged_runs(settings):
    both = compsuite.run(train_corpus=["two", "five"], out="both", **settings)
    apart = [compsuite.run(train_corpus=name, **settings) for name in ("two", "five")]
    assert apart[0].manifest.systems == ["counts", "copy"]
    expected = sheet(apart, metrics=["rate"])[["rate", "trained_on"]]
    assert expected["trained_on"].to_dict() == {"counts@two": "two", "counts@five": "five", "copy": "none"}
    for runs in (both, "both", [apart[1], Run.load("both")]):
        assert (
            sheet(runs, metrics=["rate"])[["rate", "trained_on"]].sort_index().equals(expected.sort_index())
        )

    layout = write(
        Path("l.toml"),
        COLUMN.format("five") + COLUMN.format("two") + '[[rows]]\nsystems = ["counts", "copy"]',
    )
    table = sheet(both, "paper", layout=layout).iloc[:, 4:6]
    assert table.to_numpy().tolist() == [list(expected["rate"][["counts@five", "counts@two"]]), ["100.0"] * 2]
    with pytest.raises(CompsuiteError, match="unknown training 'six'"):
        compsuite.report(both, layout=write(Path("l.toml"), layout.read_text().replace("five", "six")))


def test_sizes_are_nested_samples_that_the_seed_draws(settings, cli):
    flags = "--system counts --system copy --plugin p.py --budget free --limit 2 --seeds 2"
    assert cli("run", *flags.split(), "--train-size", "3", "--train-size", "9")[0] == 0
    small, other, large, _ = samples = [set(ids.split(",")) for ids in calls()]
    assert (list(map(len, samples)), small < large, small == other) == ([3, 3, 9, 9], True, False)
    run = Run.load("runs/demo")
    found = sheet(run)["trained_on"].to_dict()
    assert found == {"counts@3": "3 pairs of demo", "counts@9": "9 pairs of demo", "copy": "none"}
    assert run.summary.groupby("system")["runs"].first().to_dict() == {
        "copy": 1,
        "counts@3": 2,
        "counts@9": 2,
    }
    assert "learning_demo_free.pdf" in compsuite.report(run, format="plots", out="plots")
    both = compsuite.run(train_corpus=["two", "five"], train_size=2, **settings)
    assert both.manifest.systems == ["counts@two@2", "copy", "counts@five@2"]
    with pytest.raises(CompsuiteError, match="two has 2 training pairs"):
        compsuite.run(train_corpus=["five", "two"], train_size=3, **settings)
