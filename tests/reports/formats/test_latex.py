import pytest

from compsuite import report
from tests.reports.runs import HOSTILE, every_kind, make_run

ODD_WORDS = [
    "Привет",
    "文圧縮",
    "مرحبا",
    "😀",
    "naïve",
    "ąðþ«»",
    "\\input{x}",
    "[1]",
    "*",
    '"',
    "--",
    "!`",
    "\x00\x7f",
    *HOSTILE,
]


def test_every_kind_of_table_compiles_with_hostile_names(typeset):
    run = every_kind(corpus="nw", budget="gold", seeds=2)
    text = typeset(
        report(run, format="latex", baseline=HOSTILE[0], intervals=True, examples=2, resamples=100)
    )
    for part in [
        "differences from",
        "back ends of ilp",
        "best time is in bold",
        "sentence 001",
        "Published",
        "Oracles",
        "a&b#1",
        "{x}",
        "<b>",
        "|$",
    ]:
        assert part in text


@pytest.mark.parametrize(("corpus", "budget"), [("nw", "gold"), ("google-full", "free"), ("toy", "free")])
@pytest.mark.parametrize("seeds", [1, 2])
def test_default_tables_fit_the_page(typeset, corpus, budget, seeds):
    names = [
        *HOSTILE,
        "clarke-lapata:backend=highs,constraints=false,significance=0",
        *(f"system-{n}" for n in range(17)),
    ]
    run = make_run(dict.fromkeys(names, 0.2), corpus=corpus, budget=budget, seeds=seeds, count=8)
    assert "system-16" in typeset(report(run, format="latex"))


def test_any_script_compiles_in_names_captions_and_sentences(typeset):
    run = make_run(dict.fromkeys(ODD_WORDS, 0.2), corpus="корпус/" + "w" * 80, words=ODD_WORDS, count=2)
    text = typeset(report(run, format="latex", examples=1, baseline="文圧縮", slices=["all"]))
    assert "[U+6587]" in text
    assert "input{x}" in text


def test_errors_and_ratings_fit_the_page(typeset, tmp_path):
    names = [*HOSTILE, "clarke-lapata:backend=highs,constraints=false", *(f"system-{n}" for n in range(6))]
    run = make_run(dict.fromkeys(names, 0.2), count=8)
    tags = ["$", "``", "''", "-LRB-", "PRP$", "#", *(f"T{n}" for n in range(40))]
    run.sentences["tags"] = [(2 * tags)[5 * n :][:length] for n, length in enumerate(run.sentences["length"])]
    rated = run.scores[["id", "system"]].assign(my_scale=run.scores["rate"])
    rated.to_csv(tmp_path / "ratings.csv", index=False)
    text = typeset(
        report(run, format="latex", errors="tag", top=50, ratings=tmp_path / "ratings.csv", slices=["all"])
    )
    for part in ("errors by tag", "T39", "system-5", "metrics against ratings"):
        assert part in text


def test_many_tables_do_not_exhaust_latexs_floats(typeset):
    run = make_run({f"s{n}": 0.2 for n in range(12)}, count=70)
    assert "sentence 069" in typeset(report(run, format="latex", examples=70))
