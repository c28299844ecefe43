"""A run with its ratings, each tied to the output that it was given to."""

import re
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import pandas as pd

from compsuite.core.cache import digest
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.reports.comparison import RATING, Comparison, comparisons
from compsuite.reports.ratings.items import items, reference_label, seeds_of
from compsuite.results.claims import REFUTED
from compsuite.results.manifest import MetricRecord, RowRecord, Training
from compsuite.results.run import Results
from compsuite.results.summary import FLAGS, KEYS, REPAIRED, ROW, summarise

GIVEN_COLUMNS = [*KEYS, "item", "output", "rater", "scale", "value", "where"]
"""The columns of ratings that were read from files. All but `value` is text, and what a file does not say is empty."""


@dataclass(eq=False, repr=False)
class RatedResults(Results):
    """A run with ratings.

    `scores` has a column for each scale: the mean over an output's raters, and NaN where it has none.
    `ratings` has a row for each output, rater and metric. Outputs that were rated as one have the same `unit`.
    The reference, if it was rated, is a row that has scores but no outputs.
    """

    ratings: pd.DataFrame = field(default_factory=pd.DataFrame)

    @cached_property
    def summary(self) -> pd.DataFrame:
        scales = [name for name, record in self.manifest.metrics.items() if record.kind == "rating"]
        automatic = [name for name in self.manifest.metrics if name not in scales]
        parts = [summarise(self.scores, self.sentences, automatic)]
        parts += [summarise(self.scores.dropna(subset=name), self.sentences, [name]) for name in scales]
        return pd.concat([part for part in parts if len(part)], ignore_index=True)


def with_ratings(run: Results, given: pd.DataFrame) -> RatedResults:
    ratings = _without_duplicates(_matched_to_outputs(run, given))
    means = ratings.pivot_table(index=KEYS, columns="metric", values="value", aggfunc="mean").reset_index()
    label = reference_label(run)
    references = [
        RowRecord(
            corpus=corpus,
            budget=budget,
            name=label,
            origin="scored",
            training=Training(data=""),
            oracle=True,
            deterministic=True,
            note=f"{label}: each sentence's first reference, rated as if it were an output.",
        )
        for corpus, budget, _ in ratings[ratings["system"] == label][ROW].drop_duplicates().to_numpy()
    ]
    flags = {flag: 0 for flag in (*FLAGS, REPAIRED, REFUTED) if flag in run.scores}
    weights = {name: 1 for name in run.scores if name.endswith(":weight")}
    unscored = [
        run.sentences.loc[run.sentences["corpus"] == row.corpus, ["corpus", "id"]].assign(
            budget=row.budget, system=label, seed=0, **flags | weights
        )
        for row in references
    ]
    identity = digest(sorted(ratings[["unit", "rater", "metric", "value"]].to_numpy().tolist()))
    metrics = {
        name: MetricRecord(kind="rating", best="high", summary="the mean of its ratings", identity=identity)
        for name in ratings["metric"].unique()
    }
    manifest = run.manifest.but(rows=run.manifest.rows + references, metrics=run.manifest.metrics | metrics)
    scores = pd.concat([run.scores, *unscored]).merge(means, on=KEYS, how="left")
    rated = RatedResults(**{each.name: getattr(run, each.name) for each in fields(Results)})
    return replace(rated, manifest=manifest, scores=scores, ratings=ratings)


def without_reference(run: Results) -> Results:
    """The run with only the rows that have outputs."""
    if not isinstance(run, RatedResults):
        return run
    made = set(run.outputs["system"].unique())
    return run.only([row for row in run.manifest.rows if row.system in made])


def letters(text: str) -> str:
    """A text's letters and digits, which stay the same however it is tokenised or saved by a spreadsheet."""
    return "".join(filter(str.isalnum, _folded(text)))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold().strip()


def _matched_to_outputs(run: Results, given: pd.DataFrame) -> pd.DataFrame:
    """The ratings, each with the corpus, budget, system and seed of the output that it is for."""
    tables, tied, others = comparisons(run), [], []
    given = given.assign(checked=(given["item"] != "") | (given["output"] != ""))
    for (corpus, budget), of_table in given.groupby(["corpus", "budget"], sort=False):
        fits = [
            each
            for each in tables
            if _folded(corpus) in ("", _folded(each.corpus)) and _folded(budget) in ("", _folded(each.budget))
        ]
        if not fits:
            others.append(", ".join(filter(None, [corpus, budget and f"budget {budget}"])))
            continue
        comparison = _only_table(fits, of_table)
        for _, own in of_table.groupby("system", sort=False):
            tied += _of_system(comparison, own)
    if not tied:
        raise CompsuiteError(f"the ratings are for {' and '.join(others)}; give the runs that were rated")
    for other in others:
        warnings.warn(f"the ratings for {other} are left out, as the report has no such table", stacklevel=1)
    return pd.concat(tied, ignore_index=True)


def _only_table(fits: Sequence[Comparison], given: pd.DataFrame) -> Comparison:
    whole = [each for each in fits if all(_labels(each, own) for _, own in given.groupby("system"))]
    if len(whole) > 1:
        raise CompsuiteError(
            f"{given['where'].iloc[0]}: the ratings could be for {whole[0].title} or for {whole[1].title}; "
            "add the columns corpus and budget"
        )
    return (whole or fits)[0]


def _labels(comparison: Comparison, given: pd.DataFrame) -> list[str]:
    """The rows that one name's ratings may be for.

    What follows a name depends on which runs were merged, so it may differ where the outputs can be checked.
    """

    def bare(name: str) -> str:
        return re.sub(r"@[^:]*| \(.*\)$", "", name)

    name, reference = given["system"].iloc[0], reference_label(comparison.run)
    names = {
        label: [label, row.title, f"{row.title} ({row.origin})"] for label, row in comparison.rows.items()
    }
    names[reference] = [reference]
    return (
        [label for label, own in names.items() if name in own]
        or [label for label, own in names.items() if _folded(name) in map(_folded, own)]
        or [label for label in names if bare(name) == bare(label) and given["checked"].all()]
    )


def _of_system(comparison: Comparison, given: pd.DataFrame) -> list[pd.DataFrame]:
    """The ratings of one name, copied for each row whose outputs they fit, with the first seed that does."""
    name, where, seed = given.iloc[0][["system", "where", "seed"]]
    if not (labels := _labels(comparison, given)):
        known = [*comparison.rows, reference_label(comparison.run)]
        raise CompsuiteError(f"{where}: give all the runs that were rated; {unknown('system', name, known)}")
    if len(labels) > 1 and not given["checked"].all():
        raise CompsuiteError(
            f"{where}: the name {name!r} fits {len(labels)} rows; write {' or '.join(map(repr, labels))}"
        )
    if given["seed"].nunique() > 1:
        raise CompsuiteError(f"{where}: several seeds of {name} are rated; keep the ratings of one")
    if len(strays := given[~given["id"].isin(comparison.sentences["id"])]):
        where, id = strays.iloc[0][["where", "id"]]
        raise CompsuiteError(
            f"{where}: the runs have no {comparison.corpus} sentence with the id {id!r}; write ids as "
            f"the runs do, such as {comparison.sentences['id'].iloc[0]!r}, or give the runs that were rated"
        )
    misfits = {
        (label, own): _other_outputs(given, items(comparison, label, own, list(given["id"].unique())))
        for label in labels
        for own in seeds_of(comparison, label)
        if seed in ("", str(own))
    }
    if not misfits:
        raise CompsuiteError(
            f"{where}: the runs have no seed {seed} of {name}; give the runs that were rated"
        )
    if len(nearest := min(misfits.values(), key=len)):
        raise CompsuiteError(
            f"{nearest['where'].iloc[0]}: the output that was rated is not the one that {name} has for sentence "
            f"{nearest['id'].iloc[0]}; give the runs that were rated"
        )
    fits = {label: own for (label, own), others in reversed(misfits.items()) if others.empty}
    named = given.assign(corpus=comparison.corpus, budget=comparison.budget, metric=RATING + given["scale"])
    return [
        named.assign(
            system=label, seed=own, unit=given["item"].replace("", None).fillna(f"{label}\n" + given["id"])
        )
        for label, own in fits.items()
    ]


def _other_outputs(given: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """The ratings whose item or text shows that they are of another output."""
    ours = ours.set_index("id").loc[given["id"]].set_axis(given.index)
    other_item = (given["item"] != "") & (given["item"] != ours["item"])
    other_text = (given["output"] != "") & (given["output"].map(letters) != ours["output"].map(letters))
    return given[other_item | other_text]


def _without_duplicates(ratings: pd.DataFrame) -> pd.DataFrame:
    """Count a sheet that was saved twice once, and refuse one that contradicts another."""
    keys = [*KEYS, "rater", "metric"]
    ratings = ratings.drop_duplicates([*keys, "value"])
    if len(repeats := ratings[ratings.duplicated(keys)]):
        second = repeats.iloc[0]
        first = ratings[(ratings[keys] == second[keys]).all(axis=1)].iloc[0]
        raise CompsuiteError(
            f"{first['where']} and {second['where']}: the rater {first['rater']!r} gives one output both "
            f"{first['value']:g} and {second['value']:g} for {first['scale']}; remove one, or give each rater a name "
            "of their own"
        )
    return ratings[[*keys, "value", "unit", "checked"]]
