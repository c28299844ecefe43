"""Adding scored outputs to an earlier run of the same sentences, as `score --out` does."""

from dataclasses import replace

import pandas as pd

from compsuite.core.errors import CompsuiteError
from compsuite.results.merge import merge
from compsuite.results.run import Results
from compsuite.results.summary import KEYS, ROW


def added_to(old: Results, new: Results) -> Results:
    """Add the new rows to the old run. A new seed replaces that seed, and a changed row replaces the whole row."""
    [record] = new.manifest.corpora.values()
    # The same file may have been given by another path.
    label = next((name for name, own in old.manifest.corpora.items() if own.hash == record.hash), None)
    if label is None:
        return new
    rows = {row.key: row for row in (row.but(corpus=label) for row in new.manifest.rows)}
    new = new.changed(
        lambda frame: frame.assign(corpus=label), corpora={label: record}, rows=list(rows.values())
    )
    new = replace(new, sentences=new.sentences.assign(corpus=label))
    for row in old.manifest.rows:
        if row.origin != "scored" and row.called in new.manifest.systems:
            raise CompsuiteError(
                f"{old.folder} already has a system {row.called!r} that `score` did not make; rename yours"
            )
    kept = old.only([row for row in old.manifest.rows if rows.get(row.key, row) == row])
    seeds = pd.MultiIndex.from_frame(new.scores[KEYS[:-1]])
    kept = kept.changed(lambda frame: frame[~pd.MultiIndex.from_frame(frame[KEYS[:-1]]).isin(seeds)])
    left = set(kept.scores[ROW].drop_duplicates().itertuples(index=False))
    if not left:
        return new
    whole = merge([kept.only([row for row in kept.manifest.rows if row.key in left]), new])
    return replace(whole, manifest=whole.manifest.but(name=old.manifest.name, columns=old.manifest.columns))
