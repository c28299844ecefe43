"""Small runs with chosen outputs, scored by the real metrics."""

import io
import math

import numpy as np
import pandas as pd

from compsuite import Run, __version__, report
from compsuite.api.display import attach_display
from compsuite.core.answer import Answer
from compsuite.core.sentence import Example, Sentence
from compsuite.metrics.scorer import Scorer
from compsuite.results.manifest import UNTRAINED, CorpusRecord, Manifest, MetricRecord, RowRecord
from compsuite.results.run import ATTENTION_COLUMNS, OUTPUT_COLUMNS, SENTENCE_COLUMNS
from compsuite.results.summary import FLAGS, KEYS

HOSTILE = ["50%_a&b#1^~{x}", "<b> Δ|$"]
WORDS = "the a council river mayor said opened new bridge old town on Monday after long storm".split()


def make_run(systems, *, corpus="toy", budget="free", count=30, seeds=1, words=WORDS, traits=None, **record):
    """`systems` maps a name to the share of the reference's labels that it flips.

    A system's flips depend on that share and the seed alone, so equal shares give equal outputs.
    """
    random, scorer = np.random.default_rng(0), Scorer()
    examples = []
    for number in range(count):
        sentence = Sentence(tuple(map(str, random.choice(words, random.integers(12, 40)))))
        mask = (True, *map(bool, random.random(len(sentence) - 1) < 0.5))
        examples.append(Example(f"{number:03}", sentence, (mask,)))
    outputs, answers = [], []
    for system, share in systems.items():
        for seed in range(seeds):
            flips = np.random.default_rng([seed, int(share * 1000)])
            answers.append([])
            for example in examples:
                keep = tuple(map(bool, example.references[0] ^ (flips.random(len(example.sentence)) < share)))
                key, kept = (corpus, budget, system, seed, example.id), example.sentence.kept(keep)
                seconds = 0.001 * len(keep) * (1 + 100 * share)
                found = ("heuristic", False, None, seconds, None, None, None, None, 0, None, None)
                outputs.append((*key, list(map(int, keep)), " ".join(kept), *found))
                answers[-1].append(Answer(example.sentence.output(keep), seconds=seconds))
    values = scorer.score_corpus(examples, answers).reshape(len(outputs), -1).tolist()
    scores = [(*output[:5], 0, 0, 0, 0, *own) for output, own in zip(outputs, values)]
    sentences = [
        (corpus, e.id, list(e.sentence.words), [list(map(int, e.references[0]))], len(e.sentence), 4 + place % 7,
         [" ".join(e.targets[0].words)], None, None)
        for place, e in enumerate(examples)
    ]  # fmt: skip
    about = {"hash": f"{count:012x}", "split": "test", "sentences": count, "train_corpus": corpus}
    about |= {"parser": "toy-parser 1.0", "rouge_tokens": "unicode", "notes": ["A note on the corpus."]}
    plain = {"corpus": corpus, "budget": budget, "origin": "run", "training": UNTRAINED}
    manifest = Manifest(
        name="toy",
        version=__version__,
        corpora={corpus: CorpusRecord(**about | record)},
        rows=[RowRecord(**plain | {"name": name} | (traits or {}).get(name, {})) for name in systems],
        metrics={
            name: MetricRecord(kind="built-in", best=m.best, summary=m.summary, needs_mask=m.needs_mask)
            for name, m in scorer.metrics.items()
        },
        libraries={"compsuite": __version__},
        hardware={"processor": "toy"},
    )
    run = Run(
        manifest,
        pd.DataFrame(sentences, columns=SENTENCE_COLUMNS),
        pd.DataFrame(outputs, columns=OUTPUT_COLUMNS),
        pd.DataFrame(scores, columns=[*KEYS, *FLAGS, *scorer.columns]),
        pd.DataFrame(columns=ATTENTION_COLUMNS),
    )
    return attach_display(run)


def add_metric(run, name, summary=""):
    """Declare a plug-in metric whose lowest value is best."""
    run.manifest.metrics[name] = MetricRecord(kind="plug-in", best="low", summary=summary)


def change(run, system, sentences=None, **values):
    """Set fields of one system's outputs and scores, on all sentences or on those at the given places."""
    for frame in (run.outputs, run.scores):
        rows = frame["system"] == system
        if sentences is not None:
            rows &= frame["id"].isin([f"{place:03}" for place in sentences])
        for name, value in values.items():
            if name in frame:
                column = frame[name].astype(object)
                column[rows] = value
                frame[name] = column.infer_objects()
    run.__dict__.pop("summary", None)
    return run


def every_kind(**settings):
    """A run with hostile names, rows set apart, back ends, both TD(λ) systems, failures and attention."""
    solvers = {
        "ilp:backend=native": 0.2,
        "ilp:backend=highs": 0.21,
        "td-lambda": 0.3,
        "td-lambda-exact": 0.25,
    }
    systems = {HOSTILE[0]: 0.1, HOSTILE[1]: 0.15, **solvers, "copy": 0.05, "oracle-tree": 0.01}
    traits = {"copy": {"honours_budget": False}, "oracle-tree": {"oracle": True}}
    run = make_run(systems, traits=traits, **settings)
    for system in solvers:
        change(run, system, status="optimal", objective=2.0, backend=system.partition("=")[2] or "native")
    change(run, "td-lambda", status="heuristic", backend=None)
    change(run, "td-lambda", range(3), objective=1.0)
    change(run, "ilp:backend=highs", [1], status="timeout", failed=1, objective=math.nan, error="<i>slow</i>")
    for backend in ("native", "highs"):
        change(run, f"ilp:backend={backend}", [2, 3], relaxed=1)
    first = run.outputs.iloc[0]
    size = len(first["keep"])
    run.attention.loc[0] = [*first[KEYS], np.eye(size, size + 1).tolist()]
    return run


def sheet(run, table="scores", **options):
    """One kind of table from the CSV report, as text, by system."""
    frame = pd.read_csv(io.StringIO(report(run, format="csv", **options)), dtype=str, keep_default_na=False)
    return frame[frame["table"] == table].set_index("system")
