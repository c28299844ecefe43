from pathlib import Path

import pytest

import compsuite
from tests.helpers import first_words, means, write
from tests.processes import COUNTING, calls

TINY = "width=8,word_size=4,tag_size=4,relation_size=4,layers=1,epochs=2"


def test_every_kind_of_built_in_system_has_the_same_length_for_each_sentence(encoder):
    networks = [f"{name}:{TINY}" for name in ("tagger", "tagger-ilp", "hisan")]
    learners = [f"{name}:epochs=1" for name in ("mcdonald", "filippova-altun")]
    others = ["lead", "random", "td-lambda:episodes=3", "td-lambda-exact", "oracle-tree", "compact", "copy"]
    pretrained = [
        f"transformer-ilp:encoder={encoder},epochs=1,threads=1",
        f"llmlingua-2:classifier={encoder}",
    ]
    systems = [*networks, *learners, *others, *pretrained, "clarke-lapata:significance=1"]
    file = write(Path("mine.txt"), "a\n\n" + "a b c\n" * 87 + "a " * 99)
    run = compsuite.run(systems=systems, budgets=["mean-gold", f"like={file}"], limit=20, parser="none")
    assert not run.failed
    assert set(run.scores.query("off_budget > 0")["system"]) == {"copy"}
    lengths = run.outputs.assign(length=run.outputs["keep"].map(sum)).query("system != 'copy'")
    assert set(lengths.groupby(["budget", "id"])["length"].nunique()) == {1}
    assert list(lengths.query("system == 'lead' and budget != 'mean-gold'")["length"]) == [1, 0, *[3] * 18]


def test_limits_that_several_budgets_give_are_met_once():
    plugin, budgets = write(Path("p.py"), COUNTING), ["exact=1..60", "gold", "mean-gold"]
    run = compsuite.run(plugins=plugin, systems="counting", budgets=budgets, limit=3)
    assert len(run.manifest.rows) == 62
    assert not run.scores["off_budget"].any()
    assert len(calls()) == run.sentences["length"].sum()


def test_a_file_of_lengths_is_beside_its_experiment_and_is_never_overwritten(cli):
    write(Path("paper/mine.txt"), "a b\n" * 90)
    write(Path("paper/e.toml"), 'systems = "lead"\nbudgets = "like=mine.txt"')
    assert set(compsuite.run("paper/e.toml", out="out").outputs["keep"].map(sum)) == {2}
    assert cli("report", "out", "--out", "paper/mine.txt")[0] == 2


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("a b\n" * 3, [], "has 3 lines, and the corpus has 90"),
        ("12\n" * 90, [], "holds numbers"),
        ("a b\n" * 90, ["--system", "lead:seed=1", "--tune", "rouge1_f"], "no lengths for dev"),
    ],
)
def test_a_file_that_gives_no_lengths_is_refused(cli, text, flags, cause):
    code, _, error = cli("run", "--system", "lead", "--budget", f"like={write(Path('m.txt'), text)}", *flags)
    assert (code, cause in error) == (2, True), error


def test_an_exports_lengths_are_refused_even_if_one_is_a_word_of_its_sentence():
    corpus = write(Path("c.tsv"), "source\treference\nI have 2 cats\thave cats\nI have a dog\thave dog\n")
    write(Path("n.txt"), "2\n2\n")
    with pytest.raises(compsuite.CompsuiteError, match="holds numbers"):
        compsuite.run(corpora=corpus, systems="copy", budgets="like=n.txt")


@pytest.mark.parametrize(
    ("budget", "off"),
    [
        *((each, 0) for each in ("like=mine.txt", "gold", "gold-max", "tokens=5", "exact=5", "chars=9")),
        *((each, 1) for each in ("like=four.txt", "tokens=4", "exact=4", "rate=1", "chars=8")),
        ("tokens=9+chars=9", 0),
        ("tokens=4+chars=9", 1),
    ],
)
def test_an_output_may_be_longer_than_its_source_where_the_budget_is(budget, off):
    corpus = write(Path("c.tsv"), "source\treference\na b c\tv w x y z\n")
    write(Path("four.txt"), "a b c d\n")
    mine = write(Path("mine.txt"), "a b c d e\n")
    run = compsuite.score(corpus, mine, budget=budget, abstractive=True, parser="none")
    assert run.scores["off_budget"].tolist() == [off]


@pytest.mark.parametrize(
    ("disorder", "first"),
    [
        (lambda lines: [*lines[:80], *lines[81:], ""], "81: this is from sentence 82 and not 81"),
        (lambda lines: lines[::-1], "1: this is from sentence 90 and not 1"),
    ],
)
def test_outputs_in_another_order_than_their_sentences_are_refused(cli, disorder, first):
    lines = list(compsuite.run(systems="lead", budgets="exact=9").outputs["text"])
    file = write(Path("m.txt"), "".join(f"{line}\n" for line in disorder(lines)))
    for command in (
        ["score", "--corpus", "demo", file],
        ["run", "--system", "lead", f"--budget=like={file}"],
    ):
        code, _, error = cli(*command)
        assert (code, f"m.txt, line {first}" in error) == (2, True), error
    with pytest.raises(compsuite.CompsuiteError, match="corpus's order"):
        compsuite.score("demo", {"mine": disorder(lines)})


def test_two_wrong_outputs_or_one_output_for_all_are_scored():
    lines = list(compsuite.run(systems="lead", budgets="exact=9").outputs["text"])
    run = compsuite.score("demo", {"swapped": [lines[1], lines[0], *lines[2:]], "stuck": [lines[0]] * 90})
    assert run.scores.groupby("system")["not_deletion"].sum().to_dict() == {"swapped": 2, "stuck": 89}


@pytest.mark.parametrize(("double", "single"), [('""', "''"), ("“”", "‘’")])
@pytest.mark.parametrize("added", ["", "Zzz "])
def test_quotation_marks_and_brackets_match_the_treebanks(double, single, added):
    kept = "`` It 's ` fine ' , '' Ann -LRB- 40 -RRB- said"
    corpus = write(Path("c.tsv"), f"source\treference\n{kept} today .\t{kept}\n")
    output = f"{added}{double[0]}It{single[1]}s {single[0]}fine{single[1]},{double[1]} Ann (40) said"
    plain, repaired = (
        compsuite.score(corpus, {"m": [output]}, parser="none", repair=r) for r in (False, True)
    )
    assert plain.scores["not_deletion"].tolist() == [int(bool(added))]
    assert plain.outputs["text"].tolist() == [added + kept]
    assert repaired.outputs["text"].tolist() == [kept]
    tokenised = compsuite.score(corpus, {"m": [added + kept]}, parser="none")
    assert tokenised.outputs["text"].tolist() == [added + kept]


@pytest.mark.parametrize(("source", "output"), [("'", "’"), ("’", "'")])
def test_a_curly_apostrophe_is_no_change_of_a_word(source, output):
    corpus = write(
        Path("c.tsv"), f"source\treference\nAnn {source}s old dog ca n{source}t run .\tdog run .\n"
    )
    run = compsuite.score(corpus, {"mine": [f"Ann{output}s dog can{output}t run."]}, parser="none")
    assert run.outputs["keep"].tolist() == [[1, 1, 0, 1, 1, 1, 1, 1]]


def test_an_export_has_the_lengths_that_systems_get(cli):
    assert cli("export", "corpus", "--corpus", "demo", "--budget", "mean-rate=0.4", "--out", "x")[0] == 0
    run = compsuite.run(systems="lead", budgets="mean-rate=0.4")
    assert list(map(int, Path("x/lengths.txt").read_text().split())) == list(run.outputs["keep"].map(sum))
    assert cli("export", "corpus", "--corpus", "demo", "--budget", "free", "--out", "y")[0] == 2


@pytest.mark.parametrize(("kept", "off"), [(51, 0), (52, 1), (48, 1)])
def test_a_scored_row_over_two_percent_from_the_mean_is_off_budget(kept, off):
    corpus = write(Path("c.tsv"), f"source\treference\n{'a ' * 100}\t{'a ' * 50}\n")
    run = compsuite.score(corpus, {"mine": ["a " * kept]}, budget="mean-gold", parser="none")
    assert run.scores["off_budget"].tolist() == [off]


def test_a_system_that_copies_never_wins_a_tuning_and_repeated_flags_are_a_grid(cli):
    members = "deterministic = True\ndef __init__(self, rate=1.0): self.rate = rate"
    plugin = first_words("first", "round(self.rate * len(sentence))", members)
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
