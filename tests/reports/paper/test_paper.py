import base64
import io
import re
import shutil
import subprocess

import pandas as pd
import pytest

from compsuite import CompsuiteError, baselines, report
from compsuite.results.manifest import STORED_NOTE, Training
from tests.conftest import require
from tests.helpers import means, write
from tests.reports.runs import change, make_run

ODD = "a & b % c _ d # e < f Δ"
HEAD = """
format_version = 1
caption = "F1 and ΔC on both corpora."
label = "tab:main"
width = "page"
baseline = "lead"

[[columns]]
title = "NW"
corpus = "nw"
budget = "gold"
metrics = ["ngram1_f1", "ngram2_f1", "ngram3_f1"]
"""
GOOGLE = """
[[columns]]
title = "Google"
corpus = "google"
budget = "free"
metrics = ["token_f1_membership", "delta_c"]
"""
ROWS = """
[[rows]]
title = "Optimisation"
systems = ["lead", { name = "clarke-lapata", label = "ILP" }]

[[rows]]
title = "Neural"
systems = [{ name = "hisan", label = "HiSAN" }]
"""
SYSTEMS = {"hidden": 0.01, "hisan": 0.1, "clarke-lapata": 0.29, "lead": 0.3}


@pytest.fixture(scope="module")
def runs():
    return [make_run(SYSTEMS, corpus="nw", budget="gold", seeds=3), make_run(SYSTEMS, corpus="google")]


@pytest.fixture
def table(runs, tmp_path):
    def table(text=HEAD + GOOGLE + ROWS, format="text", runs=runs, **options):
        return report(
            runs, layout=write(tmp_path / "paper.toml", text), format=format, resamples=1000, **options
        )

    return table


def sheet(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False).set_index("system")


def compiled(latex, folder, packages=""):
    """The text of a two-column paper with columns of 219 pt, and its log."""
    require(shutil.which("pdflatex") and shutil.which("pdftotext"), "needs pdflatex and pdftotext")
    preamble = r"\documentclass[twocolumn,11pt]{article}\usepackage{booktabs}\textwidth=455pt\columnsep=17pt"
    write(folder / "p.tex", preamble + packages + "\\begin{document}Text.\n" + latex + r"\end{document}")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "p.tex"], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stdout.decode()
    return subprocess.check_output(
        ["pdftotext", "-layout", "p.pdf", "-"], cwd=folder, text=True
    ), done.stdout.decode()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "environment"),
    [(HEAD + GOOGLE + ROWS, "table*"), (HEAD.replace('"page"', '"column"') + ROWS, "table")],
    ids=["page", "column"],
)
def test_it_is_one_float_that_fits_and_each_cell_is_the_summarys_figure(
    table, runs, tmp_path, text, environment
):
    latex = table(text, "latex")
    assert re.findall(r"\\begin{(.*?)}", latex) == [environment, "tabular*"]
    assert r"\label{tab:main}" in latex
    printed, log = compiled(latex, tmp_path)
    assert "Overfull" not in log
    columns = [(0, 2, f"ngram{n}_f1") for n in (1, 2, 3)] + [(1, 1, "token_f1_membership"), (1, 1, "delta_c")]
    for label, system in {"lead": "lead", "ILP": "clarke-lapata", "HiSAN": "hisan"}.items():
        figures = [means(run, system) for run in runs]
        expected = [f"{figures[run][metric]:.{digits}f}" for run, digits, metric in columns]
        [line] = re.findall(rf"(?m)^ *{label} (?!at p).*", printed.replace("−", "-"))
        assert re.findall(r"(?<![±\d.])-?\d+\.\d+", line) == expected[: 5 if "Google" in text else 3]


def test_labels_stay_text_unless_latex_gives_markup(table, tmp_path):
    rows = f'''[[rows]]
        title = "{ODD}"
        systems = [{{ name = "lead", label = "{ODD}" }},
            {{ name = "hisan", latex = '\\textsc{{Hi}}$^2$', cite = "k18" }}]'''
    text = HEAD.replace('"NW"', f'"{ODD}"').replace("F1 and ΔC on both corpora.", ODD) + rows
    assert r"\textsc{Hi}$^2$ \compsuitecite{k18}" in table(text, "latex")
    printed, log = compiled(table(text, "latex"), tmp_path)
    assert len(re.findall(r"a&b%c_?d#e<f[Δ∆]", "".join(printed.split()))) == 5
    assert "Overfull" not in log
    assert list(sheet(table(text, "csv")).index) == [ODD, "hisan [k18]"]
    assert table(text, "html").count("a &amp; b % c _ d # e &lt; f Δ") == 5
    assert table(text, "markdown").count(r"a \& b % c \_ d # e \< f Δ") == 7


@pytest.mark.parametrize(
    ("format", "mark"), [("text", "\nsystem"), ("markdown", "| system"), ("html", "<table>")]
)
def test_every_format_has_one_table_however_wide(table, format, mark):
    wide = HEAD + "".join(GOOGLE + f'slice = "{name}"\n' for name in ["all", "deep", "long"] * 3) + ROWS
    assert table(wide, format).count(mark) == 1


def test_a_table_that_cannot_fit_keeps_every_column_and_says_so(table, tmp_path):
    text = HEAD.replace('"page"', '"column"') + GOOGLE * 2 + ROWS
    text = text.replace('"Google"', f'"{"A long title " * 6}"').replace(
        '"Neural"', f'"{"Long heading " * 8}"'
    )
    with pytest.warns(UserWarning, match=r"and has 219, so it is set in [23] part"):
        latex = table(text, "latex")
    printed, log = compiled(latex, tmp_path)
    assert "Overfull" not in log
    assert (latex.count(r"\begin{table}"), printed.count("F1-mem"), printed.count("3-gram")) == (1, 2, 1)


@pytest.mark.parametrize(
    ("style", "labels"),
    [("round", ["Clarke (2008)", "(Kamigaito"]), ("numbers", ["Clarke [1]", "HiSAN [2, 3]"])],
)
def test_citations_suit_natbibs_styles_and_fit_a_column(table, tmp_path, style, labels):
    latex = table(HEAD.replace('"page"', '"column"') + ROWS.replace("ILP", "Clarke"), "latex")
    cited = [("clarke2008", "2008", "Clarke and Lapata")]
    cited += [(f"kamigaito2018{end}", f"2018{end[:1]}", "Kamigaito et~al.") for end in ("", "hisan")]
    entries = [
        rf"\bibcite{{{k}}}{{{{{n}}}{{{y}}}{{{{{a}}}}}{{{{}}}}}}" for n, (k, y, a) in enumerate(cited, 1)
    ]
    write(tmp_path / "p.aux", "\n".join(entries))
    printed, log = compiled(latex, tmp_path, rf"\usepackage[{style}]{{natbib}}")
    assert "Overfull" not in log
    assert [label for label in labels if label not in " ".join(printed.split())] == []


def test_a_length_that_is_off_in_one_group_marks_only_its_figures(table, runs):
    short = change(make_run(SYSTEMS, corpus="google"), "hisan", delta_c=-20.0)
    found = sheet(table(format="csv", runs=[runs[0], short]))
    assert [name for name in found if name.endswith("off_length") and found[name]["HiSAN"]] == [
        f"google:free:{metric}:off_length" for metric in ("token_f1_membership", "delta_c")
    ]
    assert ("nw:gold" in found["best"]["HiSAN"], "↕ has a" in found["caption"]["HiSAN"]) == (True, True)


def test_the_caption_says_each_thing_once_and_leaves_credits_and_advice_to_the_small_print(table):
    traits = {
        "lead": {"origin": "stored", "note": STORED_NOTE},
        "clarke-lapata": {"origin": "stored", "note": "It was trained twice."},
        "hisan": {"origin": "authors", "note": "From their repository.", "provenance": {"files": ["a"]}},
    }
    run = change(make_run(SYSTEMS, corpus="google", count=4, traits=traits), "hisan", delta_c=-20.0)
    comments, _, body = table(GOOGLE + ROWS, "latex", [run]).partition(r"\begin{table*}")
    parts = ["stored or released", "trained twice", "in bold", "Stored:", "their repository", "like=FILE"]
    assert [body.count(part) for part in parts] == [1, 1, 1, 0, 0, 0]
    assert [comments.count(part) for part in parts] == [0, 0, 0, 0, 1, 1]


def test_deviations_can_be_hidden(table):
    text = " ".join(table("deviations = false\n" + HEAD + ROWS).split())
    assert ("±" in text, "show the mean of 3 runs" in text) == (False, True)


def test_training_on_each_corpus_is_said_once(table):
    def run(corpus, budget):
        traits = {"hisan": {"training": Training(data=corpus)}, "lead": {"training": Training(data="other")}}
        return make_run(SYSTEMS, corpus=corpus, budget=budget, count=4, traits=traits)

    found = sheet(table(format="csv", runs=[run("nw", "gold"), run("google", "free")]))
    assert list(found["trained_on"]) == ["other", "none", "each corpus's own training split"]


def test_marks_are_of_the_rows_shown_and_the_caption_explains_just_those(table, runs):
    assert sheet(table(format="csv"))["best"]["HiSAN"].startswith("nw:gold:ngram1_f1 nw:gold:ngram2_f1")
    chosen = report(
        runs,
        systems=["hisan", "lead", "clarke-lapata"],
        slices=["all"],
        metrics=["ngram1_f1"],
        baseline="lead",
        resamples=1000,
    )
    assert re.search(r"hisan +(\S+)", chosen)[1] == re.search(r"HiSAN +(\S+)", table())[1]
    caption = table(format="markdown").split("\n")[0]
    assert [mark in caption for mark in ("bold", "±", "† differs from lead", "‡", "§", "–")] == [True] * 3 + [
        False
    ] * 3
    timed = (
        'baseline = "lead"\ndigits = 3\n'
        + GOOGLE.replace('"token_f1_membership", "delta_c"', '"seconds"')
        + ROWS
    )
    assert not set("†±") & set(table(timed, "markdown"))
    assert re.fullmatch(r"0\.\d{3}", sheet(table(timed, "csv"))["google:free:seconds"]["HiSAN"])


def test_published_failing_and_absent_rows_are_marked(table, runs):
    rows = '[[rows]]\nsystems = ["lead", "hisan", "SLAHAN", { name = "Theirs", figures = ["", "", "", "99.90", "-1"] }]'
    failing = change(make_run({"lead": 0.3}, corpus="google"), "lead", [0], failed=1)
    with pytest.warns(UserWarning, match="hisan has a dash.*google:free:token_f1_membership"):
        found, text = (table(HEAD + GOOGLE + rows, format, [runs[0], failing]) for format in ("csv", "text"))
    assert sheet(found)["google:free:token_f1_membership"].to_dict() == {
        "lead ‖": f"{failing.table()['token_f1_membership'].iloc[0]:.1f}",
        "hisan": "",
        "SLAHAN ‡": "85.5",
        "Theirs ‡": "99.90",
    }
    assert sheet(found)["best"]["Theirs ‡"] == ""
    for explanation in ("‡ published, not measured here.", "‖ has failed", "– no figure"):
        assert explanation in " ".join(text.split())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"hisan"', '"hisn"', "Did you mean 'hisan'"),
        ('"google"', '"gogle"', "Did you mean 'google'"),
        ('"delta_c"', '"deltac"', "Did you mean 'delta_c'"),
        ("caption", "captoin", "Did you mean 'caption'"),
        ('baseline = "lead"', 'baseline = "hidden"', "not among the rows"),
        ('"page"', '"wide"', "bad width"),
        ("tab:main", "a}b", "bad label"),
        ('label = "HiSAN"', r'latex = "\textsc{H}"', "single quotes"),
        ('baseline = "lead"', 'baseline = "SLAHAN"', "cannot be tested"),
        ("version = 1", "version = 2", "upgrade"),
        ('"HiSAN"', '"HiSAN", figures = ["1"]', "needs 5 figures"),
    ],
)
def test_a_bad_layout_is_refused_with_the_cause(table, old, new, message):
    with pytest.raises(CompsuiteError, match=message):
        table((HEAD + GOOGLE + ROWS).replace(old, new))


def test_out_may_not_be_the_layout(table, tmp_path):
    with pytest.raises(CompsuiteError, match="would overwrite the input"):
        table(out=tmp_path / "paper.toml")


def test_system_chooses_and_orders_the_rows_of_tables_the_page_and_plots(cli, runs):
    runs[1].save("run")
    flags = [
        "report",
        "run",
        "--system",
        "lead",
        "--system",
        "hisan",
        "--system",
        "SLAHAN",
        "--resamples",
        100,
    ]
    assert list(sheet(cli(*flags, "--format", "csv")[1]).index) == ["lead", "hisan", "SLAHAN"]
    page = cli(*flags, "--format", "html")[1]
    assert re.findall(r'"name":"(\w+)","section"', page) == ["lead", "hisan"]
    for image in re.findall(r'svg\+xml;base64,([^"]+)', page):
        assert re.findall(rb"<!-- (lead|hisan|hidden) -->", base64.b64decode(image)) == [b"lead", b"hisan"]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("name", "column", "row", "figure"),
    [
        ("matsumoto", "nw:gold:ngram1_f1_set", "3-LM", "66.66"),
        ("kamigaito", "google:free:token_f1_micro", "Base", "82.7"),
    ],
)
def test_a_built_in_layout_sets_the_stored_baselines_beside_the_published_figures(
    mirror, tmp_path, name, column, row, figure
):
    latex = report(layout=name, format="latex")
    printed, log = compiled(latex, tmp_path)
    assert "Overfull" not in log
    ours, theirs = re.findall(rf"\\relax {row} \\compsuitecite.*?& (?:\\textbf{{)?([\d.]+)", latex)
    corpus, budget, metric = column.split(":")
    stored = (
        baselines(corpus, budget, systems={"3-LM": "clarke-lapata", "Base": "base@210k"}[row])
        .table(metric)
        .iloc[0, 0]
    )
    assert (float(ours), theirs) == (pytest.approx(stored, abs=0.05), figure)
    assert figure in printed
    assert (latex.count(r"\midrule"), "& {--}" in latex) == (latex.count(r"\emph"), True)
    assert len(set(headings := re.findall(r"\\emph{.*", latex))) == len(headings)


def test_the_caption_names_an_untested_group_and_a_slice(table, runs):
    untitled = GOOGLE.replace('title = "Google"', 'slice = "long"')
    with pytest.warns(UserWarning, match="has a dash"):
        found = sheet(
            table(HEAD + untitled + ROWS, "csv", [runs[0], make_run({"hisan": 0.1}, corpus="google")])
        )
    assert found["nw:gold:ngram1_f1:significant"].to_dict() == {"lead": "", "ILP": "", "HiSAN": "1"}
    assert "google, free, long has no baseline, and is not tested." in found["caption"]["ILP"]
    assert "has only the slice long: 28 tokens or more." in found["caption"]["ILP"]
