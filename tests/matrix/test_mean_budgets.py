from pathlib import Path

import pytest

import compsuite
from tests.helpers import means, write
from tests.processes import calls, decided
from tests.reports.runs import sheet

TINY = "width=8,word_size=4,tag_size=4,relation_size=4,layers=1,epochs=2"
PRICED = """
import compsuite

@compsuite.register("longest")
class Longest(compsuite.Compressor):
    depends_on = []
    def compress(self, sentence, budget):
        return self.priced(sentence, budget)(3)
    def priced(self, sentence, budget):
        print("scored", file=open("calls", "a"), flush=True)
        assert "Monday" not in sentence.words or not self.seed
        return lambda price: compsuite.Compression([len(word) > price for word in sentence.words])
"""


def test_every_kind_of_built_in_system_has_the_references_rate(encoder):
    networks = [f"{name}:{TINY}" for name in ("tagger", "tagger-ilp", "hisan")]
    learners = [f"{name}:epochs=1" for name in ("mcdonald", "filippova-altun")]
    others = ["lead", "random", "td-lambda:episodes=3", "td-lambda-exact", "oracle-tree", "compact", "copy"]
    pretrained = [
        f"transformer-ilp:encoder={encoder},epochs=1,threads=1",
        f"llmlingua-2:classifier={encoder}",
    ]
    systems = [*networks, *learners, *others, *pretrained, "clarke-lapata:significance=1"]
    run = compsuite.run(systems=systems, budgets=["mean-gold", "mean-rate=0.3"], limit=40, parser="none")
    assert not run.failed
    figures = run.table(["delta_c", "rate"]).loc["demo"].drop("copy", level="system")
    assert figures.loc["mean-gold", "delta_c"].abs().max() < 0.6, (
        figures
    )  # of 40 sentences, one may jump by a phrase
    assert (figures.loc["mean-rate=0.3", "rate"] - 30).abs().max() < 0.6, figures
    assert set(run.scores.query("off_budget > 0")["system"]) == {"copy"}
    spread = run.scores.query("budget == 'mean-rate=0.3'").groupby("system")["rate"].std()
    assert spread["compact"] > 2 * spread["lead"]


def test_a_plug_in_scores_each_sentence_once_and_a_function_gets_exact_lengths():
    def first(sentence, budget):
        assert budget.min_tokens == budget.max_tokens
        return " ".join(sentence.words[: budget.max_tokens])

    settings = {"plugins": write(Path("p.py"), PRICED), "budgets": "mean-tokens=8", "jobs": 2}
    run = compsuite.run(systems=["longest", first], **settings)
    assert run.outputs.groupby("system")["keep"].agg(
        lambda own: own.map(sum).mean()
    ).tolist() == pytest.approx([8, 8], abs=0.05)
    assert len(calls()) == 90
    assert (decided(compsuite.run(systems=["longest", first], **settings)), calls()) == (decided(run), [])
    assert compsuite.run(systems="longest", limit=50, **settings).manifest.outputs_from_cache == 0


def test_a_sentence_that_fails_costs_only_itself():
    run = compsuite.run(
        plugins=write(Path("p.py"), PRICED), systems="longest:seed=1", budgets="mean-rate=0.5"
    )
    assert 0 < run.failed == run.sentences["words"].map(lambda words: "Monday" in words).sum()
    assert run.scores.query("failed == 0")["rate"].mean() == pytest.approx(50, abs=0.1)


@pytest.mark.parametrize(("kept", "kind"), [(51, "system"), (52, "off-budget"), (48, "off-budget")])
def test_a_scored_row_over_two_percent_from_the_mean_is_off_budget(kept, kind):
    corpus = write(Path("c.tsv"), f"source\treference\n{'a ' * 100}\t{'a ' * 50}\n")
    run = compsuite.score(corpus, {"mine": ["a " * kept]}, budget="mean-gold", parser="none")
    assert sheet(run).loc["mine", "kind"] == kind


def test_a_system_that_copies_never_wins_a_tuning_and_repeated_flags_are_a_grid(cli):
    plugin = """
        import compsuite
        @compsuite.register("first")
        class First(compsuite.Compressor):
            deterministic = True
            def __init__(self, rate=1.0):
                self.rate = rate
            def compress(self, sentence, budget):
                return " ".join(sentence.words[: round(self.rate * len(sentence))])
    """
    rate = round(1 - means(compsuite.run(systems="copy", split="dev"), "copy")["delta_c"] / 100, 2)
    systems = ["--system", "first", "--system", f"first:rate={rate}", "--system", "first:rate=0.1"]
    budgets = ["--budget", "free", "--budget", f"rate={rate + 0.2}", "--budget", "tokens=1"]
    assert (
        cli("run", "--plugin", write(Path("p.py"), plugin), *systems, *budgets, "--tune", "rouge1_r")[0] == 0
    )
    # Under the last budget no member keeps it, so the best of all is taken.
    assert compsuite.Run.load("runs/demo").tuning.query("chosen == 1")["system"].tolist() == [
        f"first:rate={rate}",
        f"first:rate={rate}",
        "first",
    ]


def test_every_row_of_a_run_has_its_training_data(tmp_path):
    def plain(sentence, budget):
        return sentence.words[0]

    def declared(sentence, budget):
        return sentence.words[0]

    declared.trained_on = "my notes"
    compsuite.train("lead", "demo", "model")
    systems = ["copy", "lead", "lead:model=model", "compact", "hisan:model=bundled", plain, declared]
    rows = compsuite.run(systems=systems, budgets="free", limit=1).manifest.rows
    found = [row.training.data for row in rows]
    assert found == ["none", "demo", "demo", "google", "google-210k", "unknown", "my notes"]
    assert [row.deterministic for row in rows[3:5]] == [True, False]
    scored = compsuite.score("demo", {"mine": ["a"]}, limit=1, trained_on="gigaword")
    assert scored.manifest.rows[0].training.data == "gigaword"
