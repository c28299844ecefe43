"""No format hides a difference in length or in training data, or calls a lead what is none."""

import html
import re

import pytest

from compsuite import CompsuiteError, report
from compsuite.results.manifest import UNKNOWN, Training
from tests.helpers import write
from tests.reports.runs import change, make_run, sheet

FORMATS = ["text", "markdown", "latex", "html-table", "html"]
ONE = {"metrics": ["ngram1_f1"], "slices": ["all"]}
SMALL, LARGE = Training(data="small", hash="1" * 12), Training(data="large", hash="2" * 12)


@pytest.fixture
def layout(tmp_path):
    def layout(*names, budgets=("gold",)):
        column = '[[columns]]\ncorpus = "toy"\nbudget = "{}"\nmetrics = ["ngram1_f1"]\n'
        text = "".join(map(column.format, budgets)) + f"[[rows]]\nsystems = {list(names)}\n"
        return write(tmp_path / "paper.toml", text)

    return layout


def plain(text):
    """A report's words, with LaTeX's marks as the other formats have them."""
    text = html.unescape(re.sub(r"\\allowbreak\{\}|<wbr>", "", text))
    for markup, mark in {r"{\updownarrow}": "↕", r"^\dagger": "†", "${": "", "}$": "", "$": ""}.items():
        text = text.replace(markup, mark)
    letters = re.sub(r"\\textsuperscript\{([a-d])\}", lambda found: "ᵃᵇᶜᵈ"["abcd".index(found[1])], text)
    return " ".join(letters.split())


def trained(**data):
    traits = {name: {"training": training} for name, training in data.items()}
    return make_run({"none": 0.3} | dict.fromkeys(data, 0.1), budget="gold", count=6, traits=traits)


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_hides_a_difference_in_training_data(format, layout):
    run = trained(first=SMALL, second=LARGE, third=UNKNOWN)
    for options in (ONE, ONE | {"baseline": "none"}, {"layout": layout("none", "first", "second", "third")}):
        text = plain(report(run, format=format, resamples=100, **options))
        assert "differ in their training data: ᵃ none; ᵇ small; ᶜ large; ᵈ unknown." in text
        assert all(
            re.search(f"{name} ?{letter}", text) for name, letter in zip(["first", "second", "third"], "ᵇᶜᵈ")
        )
        assert ("train differs by row" in text, "train small" in text) == (True, False)


def test_the_csv_has_every_rows_training_data_and_one_corpus_is_named_once(layout):
    run = trained(first=SMALL, second=SMALL)
    for table in (sheet(run), sheet(run, "paper", layout=layout("none", "first", "second"))):
        assert list(table["trained_on"]) == ["none", "small", "small"]
    assert "train small #111111111111" in (text := plain(report(run)))
    assert "ᵃ" not in text
    assert list(sheet(trained(a=SMALL, b=SMALL.but(hash="3" * 12)))["trained_on"])[1:] == [
        "small #111111",
        "small #333333",
    ]


def test_a_published_row_carries_its_training_data_too():
    run = make_run(
        {"a": 0.1}, corpus="google", count=3, traits={"a": {"training": Training(data="google", hash="1")}}
    )
    assert sheet(run)["trained_on"][["a", "SLAHAN"]].tolist() == ["google", "google-full"]
    assert "train differs by row" in plain(report(run))


@pytest.mark.parametrize("format", FORMATS)
def test_a_system_that_copies_is_marked_and_never_the_best(format, layout):
    run = make_run({"copies": 0.0, "good": 0.1, "poor": 0.2}, count=6)
    for system, delta_c in {"copies": 5.1, "good": -4.9, "poor": 0}.items():
        change(run, system, delta_c=delta_c)
    table = sheet(run, **ONE)
    assert (list(table["marks"]), list(table["best"])) == (["↕", "", ""], ["", "ngram1_f1", ""])
    for options in (ONE, {"layout": layout("copies", "good", "poor", budgets=["free"])}):
        text = plain(report(run, format=format, resamples=100, **options))
        assert re.search(r"copies\S{0,20} ?↕", text)
        assert "like=FILE" in text


@pytest.mark.parametrize("format", FORMATS)
def test_each_column_says_whether_its_best_leads_the_runner_up(format):
    clear, close = (
        make_run({"a": 0.1, "b": share, "c": 0.4}, budget="gold", seeds=3) for share in (0.3, 0.101)
    )
    for run, leads in ((clear, True), (close, False)):
        table = sheet(run, **ONE)
        assert [p != "" for p in table["ngram1_f1:p"]] == [best != "" for best in table["best"]]
        assert ("ngram1_f1:significant" in table) == leads
        text = plain(report(run, format=format, resamples=100, **ONE))
        assert "leads the runner-up of its column" in text
        assert bool(re.search(r"\d[^ ]{0,60}†", text.partition("<script")[0])) == leads


def test_the_lead_in_delta_c_is_in_distance_from_zero():
    run = make_run({"long": 0.1, "short": 0.2}, budget="gold", seeds=2)
    change(change(run, "long", delta_c=2.0), "short", delta_c=-2.0)
    change(change(run, "short", range(15), delta_c=-3.0), "short", range(15, 29), delta_c=-1.0)
    assert float(sheet(run, metrics=["delta_c"])["delta_c:p"].max()) > 0.5


def test_a_lone_system_gets_no_star():
    run = make_run({"a": 0.1, "copy": 0.2}, budget="gold", traits={"copy": {"honours_budget": False}})
    assert "*" not in report(run)


def test_a_tuned_systems_bare_name_is_one_row_of_each_columns_winner(layout):
    runs = [
        make_run(
            {name: share, "other": 0.3}, budget=budget, count=6, traits={name: {"tuned_by": "ngram2_f1"}}
        )
        for name, share, budget in [("net:n=1", 0.1, "gold"), ("net:n=2", 0.2, "rate=0.5")]
    ]
    paper = layout("net", "other", budgets=["gold", "rate=0.5"])
    row = sheet(runs, "paper", layout=paper).loc["net"]
    assert [row[f"toy:{run.manifest.rows[0].budget}:ngram1_f1"] for run in runs] == [
        sheet(run)["ngram1_f1"].iloc[0] for run in runs
    ]
    assert "net at gold is net:n=1, which was chosen on dev, by ngram2_f1." in row["caption"]
    stored = make_run({"net": 0.4}, budget="gold", count=6, traits={"net": {"origin": "stored"}})
    with pytest.raises(CompsuiteError, match=r"write 'net \(stored\)' or 'net \(tuned\)'"):
        report(*runs, stored, layout=paper)


def test_a_limited_run_shrinks_a_layouts_other_rows_only_if_that_is_asked_for(layout, cli):
    make_run({"a": 0.1}, budget="gold").save("whole")
    make_run({"b": 0.1}, budget="gold", count=5, limited=True).save("short")
    code, _, error = cli("report", "whole", "short", "--layout", layout("a", "b"))
    assert (code, "first 5 of 30 toy sentences" in error, "--shared-sentences" in error) == (2, True, True)
    code, out, _ = cli("report", "whole", "short", "--layout", layout("a", "b"), "--shared-sentences")
    assert (code, "test, first 5" in plain(out)) == (0, True)
