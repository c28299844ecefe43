"""What the page's sentence browser shows: the sentences, and each system's outputs and scores."""

import math
from collections.abc import Sequence
from typing import Any

from compsuite.core.compressor import FAILURES
from compsuite.reports.comparison import Comparison, first_seed
from compsuite.reports.options import Options
from compsuite.reports.tables.columns import format_score, heading
from compsuite.reports.tables.table import printable
from compsuite.results.summary import FLAGS, REPAIRED

_REMARKS = [*FLAGS, REPAIRED]


def sentence_data(comparisons: Sequence[Comparison], options: Options) -> dict[str, Any]:
    """The sentences and each comparison's outputs. A corpus's words are stored once, and an output is a mask."""
    corpora = {
        comparison.corpus: list(map(_sentence, comparison.sentences.itertuples()))
        for comparison in comparisons
    }
    return {"corpora": corpora, "comparisons": [_comparison_data(each, options) for each in comparisons]}


def _sentence(row: Any) -> dict[str, Any]:
    """A sentence's words and references. A reference is a mask, or has a text if it is not a deletion."""
    pairs = zip(row.references, row.reference_texts)
    references = [{"text": text} if mask is None else _bits(mask) for mask, text in pairs]
    return {"id": row.id, "words": row.words, "references": references}


def _comparison_data(comparison: Comparison, options: Options) -> dict[str, Any]:
    run, corpus = comparison.run, comparison.corpus
    metrics = list(dict.fromkeys([options.headline(run, corpus), *options.metrics_for(run, corpus)]))
    outputs, scores = (
        first_seed(frame).set_index(["system", "id"]) for frame in (comparison.outputs, comparison.scores)
    )
    ids, systems = comparison.sentences["id"], []
    for system in comparison.systems:
        own, scored = outputs.loc[system].loc[ids], scores.loc[system].loc[ids]
        flags = scored.reindex(columns=_REMARKS, fill_value=0).itertuples(index=False)
        systems.append(
            {
                "name": printable(system),
                "section": comparison.section(system),
                "outputs": [_output(*pair) for pair in zip(own.itertuples(), flags)],
                "scores": [
                    " ".join(format_score(v, run, m, corpus) if math.isfinite(v) else "" for v in scored[m])
                    for m in metrics
                ],
            }
        )
    described = [{"label": heading(run, m).label, "best": run.manifest.metrics[m].best} for m in metrics]
    return {"title": comparison.title, "corpus": corpus, "metrics": described, "systems": systems}


def _output(output: Any, flags: Sequence[int]) -> str | dict[str, str]:
    """An output's mask or text, with a remark on its flags. With no remark, a mask stands alone, to save room."""
    shown = {"keep": _bits(output.keep)} if isinstance(output.keep, list) else {"text": output.text}
    remarks = [name.replace("_", " ") for name, flag in zip(_REMARKS, flags) if flag]
    if output.status in FAILURES:
        remarks.append(output.error if isinstance(output.error, str) else output.status)
    return shown | {"remark": ", ".join(remarks)} if remarks else shown.get("keep", shown)


def _bits(mask: Sequence[int]) -> str:
    return "".join(map(str, mask))
