"""Write docs/results.md and the README's table from the stored baselines.

    python -m benchmarks.results_page

It needs the corpora's test files and the authors' outputs. The text is in `templates/`, and every figure in it that is
not a published one is worked out here. A test fails if the pages differ from what this writes.
"""

import io
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import jinja2
import pandas as pd

import compsuite
from benchmarks.common import ROOT
from compsuite import CompsuiteError, Run
from compsuite.core.budget import BudgetRule
from compsuite.core.cache import digest
from compsuite.core.merit import MERIT
from compsuite.metrics.definitions import BUILT_IN
from compsuite.reports.comparison import first_seed
from compsuite.reports.tables import published

MEANING = ROOT / "docs" / "tables" / "meaning.csv"
FLUENCY = MEANING.with_name("fluency.csv")
HEADLINES = {
    "duc2004": ["mean-tokens=13", "free"],
    "gigaword": ["mean-tokens=8", "mean-tokens=10", "free"],
    "newsroom": ["gold", "mean-gold"],
}
REFERENCE = "the reference"
README_PART = re.compile(r"(?s)(?<=<!-- results -->\n).*(?=<!-- end of results -->)")
Column = tuple[str, str, str, Sequence[str]]
"""A heading, a corpus, a budget and the metrics to join in a cell."""


@cache
def stored(corpus: str, budget: str) -> Run:
    run = compsuite.baselines(corpus, budget)
    for note in (note for note in run.manifest.corpora[corpus].notes if "are left out" in note):
        raise CompsuiteError(note)
    return run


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


def is_apart(corpus: str, budget: str, system: str) -> bool:
    [row] = [row for row in stored(corpus, budget).manifest.rows if row.system == system]
    return row.oracle or not row.honours_budget


def is_off_length(corpus: str, budget: str, system: str) -> bool:
    return BudgetRule.parse(budget).is_off_length(mean(corpus, budget, system, "delta_c"))


def best(corpus: str, budget: str, metric: str, among: Sequence[str] = ()) -> str:
    rivals = [name for name in among or systems(corpus, budget) if not is_apart(corpus, budget, name)]
    rivals = [name for name in rivals if not is_off_length(corpus, budget, name)] or rivals
    return max(rivals, key=lambda name: MERIT[BUILT_IN[metric].best](mean(corpus, budget, name, metric)))


def table(columns: Sequence[Column], names: Sequence[str] = (), runs: bool = True) -> str:
    """Markdown, with each column's best in bold. Systems that are set apart come last."""
    first = columns[0][1:3]
    names = sorted(names or systems(*first), key=lambda name: is_apart(*first, name))

    def cell(name: str, corpus: str, budget: str, metric: str) -> str:
        text, top = (
            figures(corpus, budget, each, [metric]) for each in (name, best(corpus, budget, metric, names))
        )
        if is_off_length(corpus, budget, name):
            return text + " ↕" * (metric == "delta_c")
        return (
            f"**{text}**"
            if text == top and metric != "delta_c" and not is_apart(corpus, budget, name)
            else text
        )

    rows = [
        ["System", *["Runs"] * runs, *(column[0] for column in columns)],
        ["---", *["--:"] * (runs + len(columns))],
    ]
    for name in names:
        cells = [
            " / ".join(cell(name, corpus, budget, m) for m in metrics)
            for _, corpus, budget, metrics in columns
        ]
        label = f"`{name}`" + ", set apart" * is_apart(*first, name)
        rows.append([label, *[str(summary(*first)["all", name, "rate"]["runs"])] * runs, *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


@cache
def differences(
    corpus: str, baseline: str, names: tuple[str, ...], metrics: tuple[str, ...]
) -> dict[str, Any]:
    """The rows of `report`'s paired tests at `free`, by system. Their p-values are corrected over `names`."""
    run = compsuite.baselines(corpus, "free", systems=[baseline, *names])
    sheet = compsuite.report(run, format="csv", baseline=baseline, metrics=metrics, slices=["all", "deep"])
    return (
        pd.read_csv(io.StringIO(sheet)).query("table == 'differences'").set_index("system").to_dict("index")
    )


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


def fluencies() -> pd.DataFrame:
    """What `stored_fluency` measured."""
    return pd.read_csv(FLUENCY, dtype={"outputs": str}, keep_default_na=False)


def headline_table(corpus: str, heading: str, metrics: Sequence[str]) -> str:
    """Markdown, with nothing in bold. A system whose outputs have changed since they were measured has no fluency."""
    measured = fluencies().query("corpus == @corpus").set_index(["budget", "system", "outputs"])["fluency"]
    rows = [["Budget", "System", heading, "Fluency", "Tokens"], ["---", "---", "--:", "--:", "--:"]]
    for budget in HEADLINES[corpus]:
        run = stored(corpus, budget)
        lengths = (
            run.scores.merge(run.sentences).eval("tokens = rate * length / 100").groupby("system")["tokens"]
        )
        for name, texts in first_texts(corpus, budget).items():
            fluency = measured.get((budget, name, outputs_key(texts)))
            if not is_apart(corpus, budget, name) or budget == HEADLINES[corpus][0]:
                label = f"`{name}`" + ", set apart" * is_apart(corpus, budget, name)
                rest = ["" if fluency is None else printed(fluency, 2), printed(lengths.mean()[name])]
                rows.append([f"`{budget}`", label, figures(corpus, budget, name, metrics, 2), *rest])
    rows.append(["", REFERENCE, "", printed(measured["", REFERENCE, outputs_key([])], 2), ""])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def rates(corpus: str, split: str, block: int) -> list[float]:
    """The percentage of words that the references keep, in each whole block of so many sentences."""
    kept = [100 * fmean(example.references[0]) for example in compsuite.load_corpus(corpus, split)]
    return [fmean(kept[end - block : end]) for end in range(block, len(kept) + 1, block)]


def machines() -> list[str]:
    rows = [row for corpus in ("nw", "google") for row in stored(corpus, "free").manifest.rows]
    sources = [row.provenance for row in rows if row.origin == "stored"]
    return sorted(
        {
            f"{s['hardware']['cores']} cores of an {s['hardware']['processor']}, "
            f"with Python {s['libraries']['python']}, torch {s['libraries']['torch']} and the parser `{s['parser']}`"
            for s in sources
        }
    )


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
        fluencies,
        headline_table,
        rates,
        machines,
        tuple,
    )
    templates.globals |= {function.__name__: function for function in functions}
    templates.tests["matched"] = lambda name: "match_rate=true" in name
    templates.tests["varied"] = lambda name: ":" in name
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
