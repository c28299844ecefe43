"""Write docs/results.md and the README's table from the stored baselines.

    python -m release.results_page

It needs the corpora's test files and the authors' outputs. The text is in `templates/`, and every figure in it that is
not a published one is worked out here. A test fails if the pages differ from what this writes.
"""

import io
import re
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

import compsuite
from compsuite import CompsuiteError, Run
from compsuite.core.cache import digest
from compsuite.core.merit import MERIT
from compsuite.matrix.baselines.baseline_store import checksums, read_store
from compsuite.metrics.definitions import BUILT_IN
from compsuite.reports.comparison import Comparison, comparisons, first_seed
from compsuite.reports.statistics import ENOUGH_RUNS
from compsuite.reports.tables import published
from compsuite.results.manifest import RowRecord
from compsuite.results.merge import merge
from release import ROOT

MEANING = ROOT / "docs" / "tables" / "meaning.csv"
GRAMMAR, GRAMMAR_CLAIMS = MEANING.with_name("grammar.csv"), MEANING.with_name("grammar_claims.csv")
HEADLINES = {
    "duc2004": ["mean-tokens=13", "free"],
    "gigaword": ["mean-tokens=8", "mean-tokens=10", "free"],
    "newsroom": ["gold"],
}
ON_HEADLINES = [
    "lead", "clarke-lapata", "mcdonald", "compact", "tagger", "hisan", "llmlingua-2", "transformer-ilp",
    "transformer-ilp:start=bundled",
]  # fmt: skip
REFERENCE = "the reference"
README_PART = re.compile(r"(?s)(?<=<!-- results -->\n).*(?=<!-- end of results -->)")
Column = tuple[str, str, str, Sequence[str]]
"""A heading, a corpus, a budget and the metrics to join in a cell. `BUDGET AUTHORS` is at those outputs' lengths."""


@cache
def stored(corpus: str, budget: str) -> Run:
    run = (
        _at_authors_lengths(corpus, *budget.split()) if " " in budget else compsuite.baselines(corpus, budget)
    )
    for note in run.manifest.corpora[corpus].notes:
        if "are left out" in note:
            raise CompsuiteError(note)
    return run


def _at_authors_lengths(corpus: str, budget: str, authors: str) -> Run:
    """The stored rows at the lengths of these authors' outputs, and those outputs."""
    with tempfile.TemporaryDirectory() as folder:
        file, texts = Path(folder, "outputs.txt"), first_texts(corpus, budget)[authors]
        file.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
        theirs = compsuite.score(
            corpus, {authors: texts}, budget=f"like={file}", trained_on="unpaired text", parser="none"
        )
        return Run.of(merge([theirs, compsuite.baselines(corpus, f"like={file}", systems=ON_HEADLINES)]))


@cache
def comparison(corpus: str, budget: str) -> Comparison:
    return comparisons(stored(corpus, budget))[0]


@cache
def summary(corpus: str, budget: str) -> dict[tuple[str, str, str], dict[str, Any]]:
    return stored(corpus, budget).summary.set_index(["slice", "system", "metric"]).to_dict("index")


def mean(corpus: str, budget: str, system: str, metric: str, slice: str = "all") -> float:
    return summary(corpus, budget)[slice, system, metric]["mean"]


def printed(value: float, digits: int = 1) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def figures(corpus: str, budget: str, system: str, metrics: Sequence[str], digits: int = 1) -> str:
    return " / ".join(printed(mean(corpus, budget, system, metric), digits) for metric in metrics)


def systems(corpus: str, budget: str, *, authors: bool = False) -> list[str]:
    return [name for name in stored(corpus, budget).manifest.systems if ("/" in name) == authors]


def record(corpus: str, budget: str, system: str) -> RowRecord:
    return next(row for row in stored(corpus, budget).manifest.rows if row.system == system)


def is_apart(corpus: str, budget: str, system: str) -> bool:
    row = record(corpus, budget, system)
    return row.oracle or not row.honours_budget


def is_off_length(corpus: str, budget: str, system: str) -> bool:
    return system in comparison(corpus, budget).off_length("all")


def has(corpus: str, budget: str, system: str) -> bool:
    return ("all", system, "rate") in summary(corpus, budget)


def runs(corpus: str, budget: str, system: str) -> int:
    return summary(corpus, budget)["all", system, "rate"]["runs"]


def trained_on(corpus: str, budget: str, system: str) -> str:
    data = record(corpus, budget, system).training.data
    return "" if data == "none" else data


def best(corpus: str, budget: str, metric: str, among: Sequence[str] = ()) -> str:
    there = [name for name in among or systems(corpus, budget) if has(corpus, budget, name)]
    rivals = [name for name in there if not is_apart(corpus, budget, name)]
    rivals = [name for name in rivals if not is_off_length(corpus, budget, name)] or rivals
    return max(rivals, key=lambda name: MERIT[BUILT_IN[metric].best](mean(corpus, budget, name, metric)))


def markdown(rows: Sequence[Sequence[str]], labels: int) -> str:
    """The first row is the headings. The first columns are labels, and the others figures."""
    rule = ["---"] * labels + ["--:"] * (len(rows[0]) - labels)
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))


def table(columns: Sequence[Column], names: Sequence[str] = ()) -> str:
    """Markdown, with each column's best in bold. Rows that are set apart come last. What is not stored is blank."""
    places = list(dict.fromkeys(column[1:3] for column in columns))
    names = names or list(dict.fromkeys(name for place in places[::-1] for name in systems(*place)))
    found = {name: own for name in names if (own := [place for place in places if has(*place, name)])}

    def cell(name: str, corpus: str, budget: str, metric: str) -> str:
        text = figures(corpus, budget, name, [metric])
        if is_off_length(corpus, budget, name):
            return f"{text} ↕" if metric == "delta_c" else text
        if metric == "delta_c" or is_apart(corpus, budget, name):
            return text
        return (
            f"**{text}**"
            if text == figures(corpus, budget, best(corpus, budget, metric, names), [metric])
            else text
        )

    rows = [["System", "Trained on", "Runs", *(column[0] for column in columns)]]
    for name in sorted(found, key=lambda name: is_apart(*found[name][0], name)):
        own = found[name]
        cells = [
            " / ".join(cell(name, corpus, budget, m) for m in metrics if (corpus, budget) in own)
            for _, corpus, budget, metrics in columns
        ]
        counts = dict.fromkeys(str(runs(*place, name)) for place in own)
        data = dict.fromkeys(trained_on(*place, name) for place in own)
        label = f"`{name}`, set apart" if is_apart(*own[0], name) else f"`{name}`"
        rows.append([label, ", ".join(filter(None, data)), ", ".join(counts), *cells])
    return markdown(rows, 2)


@cache
def differences(
    corpus: str, budget: str, baseline: str, names: tuple[str, ...], metrics: tuple[str, ...]
) -> dict[str, Any]:
    """The rows of `report`'s paired tests, by system. Their p-values are corrected over `names`."""
    sheet = compsuite.report(
        stored(corpus, budget),
        format="csv",
        systems=[baseline, *names],
        baseline=baseline,
        metrics=metrics,
        slices=["all", "deep"],
    )
    return (
        pd.read_csv(io.StringIO(sheet)).query("table == 'differences'").set_index("system").to_dict("index")
    )


def verdict(corpus: str, budget: str, winner: str, loser: str, column: str) -> str:
    """The cells of a claim that one system beats another: whether it holds, the difference, p and the runs."""
    found = differences(corpus, budget, loser, (winner,), (column.partition(":")[0],))[winner]
    return _verdict(corpus, budget, winner, loser, found[column], found[f"{column}:p"])


def _verdict(corpus: str, budget: str, winner: str, loser: str, gap: float, p: float) -> str:
    counts = [runs(corpus, budget, each) for each in (winner, loser)]
    holds = "Not shown" if p >= 0.05 else "Yes" if gap > 0 else "**No**"
    varying = [each for each in (winner, loser) if not record(corpus, budget, each).deterministic]
    if p < 0.05 and any(runs(corpus, budget, each) < ENOUGH_RUNS for each in varying):
        holds += ", for these runs"
    return f"{holds} | {printed(gap)} | {p_value(p)} | {counts[0]}, {counts[1]}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def paper(short: str, row: str, slice: str = "all") -> list[str]:
    """A published row, as it was printed."""
    [found] = [each for each in published.papers() if each["short"] == short and row in each["rows"]]
    return found["rows"][row][slice].replace("-", "−").split()


def first_outputs(corpus: str, budget: str) -> dict[str, list[list[int]]]:
    """The masks of each system's first seed. Of authors' outputs, only those of the two best known."""
    outputs = first_seed(stored(corpus, budget).outputs).groupby("system", sort=False)["keep"]
    best_known = ("kamigaito2020/slahan_w_syn", "puzikov2021/bert-uni")
    return {str(name): list(own) for name, own in outputs if "/" not in str(name) or name in best_known}


def first_texts(corpus: str, budget: str) -> dict[str, list[str]]:
    outputs = first_seed(stored(corpus, budget).outputs).groupby("system", sort=False)["text"]
    return {str(name): list(own) for name, own in outputs}


def outputs_key(outputs: list[list[int]] | list[str]) -> str:
    return digest(outputs)[:12]


def meaning(corpus: str) -> dict[str, dict[str, Any]]:
    """What `stored_meaning` measured, by system. A system whose outputs have changed since is left out."""
    rows = pd.read_csv(MEANING, dtype={"outputs": str}).query("corpus == @corpus").set_index("system")
    outputs = first_outputs(corpus, rows["budget"].iloc[0])
    return {
        name: row
        for name, row in rows.to_dict("index").items()
        if row["outputs"] == outputs_key(outputs.get(name, []))
    }


def all_outputs_key(corpus: str, budget: str, names: Sequence[str]) -> str:
    """Of every seed of these systems."""
    outputs = stored(corpus, budget).outputs
    return outputs_key([text for name in names for text in outputs["text"][outputs["system"] == name]])


def read_table(table: Path) -> pd.DataFrame:
    return pd.read_csv(table, dtype={"outputs": str}).fillna({"budget": ""})


@cache
def grammar_rows(corpus: str, budget: str) -> dict[str, dict[str, Any]]:
    """What `stored_grammar` measured, by system. A system whose outputs have changed since is left out."""
    keys = {(budget, name): outputs_key(texts) for name, texts in first_texts(corpus, budget).items()}
    keys["", REFERENCE] = outputs_key([])
    rows = read_table(GRAMMAR).query("corpus == @corpus").to_dict("records")
    return {row["system"]: row for row in rows if keys.get((row["budget"], row["system"])) == row["outputs"]}


def grammar_figure(corpus: str, budget: str, system: str, metric: str = "grammar") -> str:
    row = grammar_rows(corpus, budget).get(system)
    return "" if row is None or (system, metric) == (REFERENCE, "relation_f1") else printed(row[metric])


def grammar_error(corpora: Sequence[str]) -> str:
    return printed(read_table(GRAMMAR).query("corpus in @corpora")["grammar:error"].max())


def grammar_table(columns: Sequence[tuple[str, str]]) -> str:
    """Markdown, with a column for each corpus and metric, under `gold`."""
    names = {name: corpus for corpus, _ in columns for name in systems(corpus, "gold") if name != "annotator"}
    rows = [["System", *(f"`{corpus}`: {metric.replace('_f1', ' F1')}" for corpus, metric in columns)]]
    for name in [*sorted(names, key=lambda name: is_apart(names[name], "gold", name)), REFERENCE]:
        label = name if name == REFERENCE else f"`{name}`"
        if name != REFERENCE and is_apart(names[name], "gold", name):
            label += ", set apart"
        rows.append([label, *(grammar_figure(corpus, "gold", name, metric) for corpus, metric in columns)])
    return markdown(rows, 1)


def grammar_claims() -> str:
    """Markdown, of the tests that `stored_grammar` made. One whose outputs have changed since is blank."""
    figures = ["Difference", "p", "Runs"]
    rows = [["This system", "Beats this one", "On", "By grammar", *figures, "By relation F1", *figures]]
    for row in read_table(GRAMMAR_CLAIMS).to_dict("records"):
        corpus, pair = row["corpus"], (row["winner"], row["loser"])
        cells = [_verdict(corpus, "gold", *pair, row[m], row[f"{m}:p"]) for m in ("grammar", "relation_f1")]
        is_current = row["outputs"] == all_outputs_key(corpus, "gold", pair)
        rows.append([*(f"`{name}`" for name in (*pair, corpus)), *(cells if is_current else [""] * 8)])
    return markdown(rows, 3)


def headline_table(corpus: str, heading: str, metrics: Sequence[str]) -> str:
    """Markdown, with nothing in bold."""
    rows = [["Budget", "System", "Trained on", "Runs", heading, "Grammar", "Tokens"]]
    for budget in HEADLINES[corpus]:
        run = stored(corpus, budget)
        lengths = (
            run.scores.merge(run.sentences).eval("tokens = rate * length / 100").groupby("system")["tokens"]
        )
        for name in first_texts(corpus, budget):
            if name in ON_HEADLINES or "/" in name:
                label = f"`{name}` ≈" if name in comparison(corpus, budget).own_lengths else f"`{name}`"
                rest = [grammar_figure(corpus, budget, name), printed(lengths.mean()[name])]
                about = [trained_on(corpus, budget, name), str(runs(corpus, budget, name))]
                rows.append([f"`{budget}`", label, *about, figures(corpus, budget, name, metrics, 2), *rest])
    rows.append(["", REFERENCE, "", "", "", grammar_figure(corpus, budget, REFERENCE), ""])
    return markdown(rows, 3)


@cache
def provenances() -> list[dict[str, Any]]:
    """What each stored run was made with."""
    return [entry.record["provenance"] for corpus in checksums() for entry in read_store(corpus).entries]


def pages() -> dict[Path, str]:
    """What each page should hold."""
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    templates = jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    functions = (
        summary,
        mean,
        printed,
        figures,
        systems,
        best,
        table,
        differences,
        paper,
        meaning,
        grammar_rows,
        grammar_figure,
        grammar_error,
        grammar_table,
        grammar_claims,
        headline_table,
        verdict,
        p_value,
        provenances,
        tuple,
    )
    templates.globals |= {function.__name__: function for function in functions}
    templates.globals["ON_HEADLINES"] = ON_HEADLINES
    templates.tests["holding"] = lambda name, part: part in name
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    return {
        ROOT / "docs" / "results.md": templates.get_template("results.md.jinja").render(),
        ROOT / "README.md": README_PART.sub(
            lambda _: templates.get_template("readme.md.jinja").render(), readme
        ),
    }


def main() -> None:
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
