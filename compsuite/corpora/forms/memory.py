"""Outputs in memory: a list, an array or a Series, of texts, lists of words or masks."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from compsuite.core.compressor import Compression
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Output
from compsuite.corpora.forms.outputs import OutputReader
from compsuite.corpora.frame import as_plain


def read_memory(name: str, outputs: Any, reader: OutputReader, corpus: object) -> list[Output]:
    if isinstance(outputs, pd.DataFrame | set | bytes) or not isinstance(outputs, Iterable):
        raise CompsuiteError(f"the outputs of {name} are a {type(outputs).__name__}; give a list or a Series")
    if isinstance(outputs, pd.Series | Mapping):
        values = _by_label(name, outputs, reader, corpus)
    else:
        values = reader.in_order(list(enumerate(outputs)), name)
    values = [
        (label, as_plain(value.keep if isinstance(value, Compression) else value)) for label, value in values
    ]
    if missing := [label for label, value in values if value is None]:
        raise CompsuiteError(f'{name}, output {missing[0]}: it is missing; write "" for an empty compression')
    return reader.of_values(values, f"{name}, output")


def _by_label(name: str, outputs: Any, reader: OutputReader, corpus: object) -> list[tuple[object, Any]]:
    """Put labelled outputs in the corpus's order. Labels may be a DataFrame's index, positions from 0, or ids."""
    labels, pairs = list(outputs.keys()), list(outputs.items())
    rows = list(corpus.index) if isinstance(corpus, pd.DataFrame) else []
    if rows and len(labels) == len(set(labels)) == len(rows) and set(labels) == set(rows):
        if labels == list(range(len(labels))) != rows:
            raise CompsuiteError(
                f"the labels of {name}'s outputs count from 0, and the DataFrame's are in another order; "
                "give a list in its order, or a Series with its index"
            )
        return reader.in_order([(label, outputs[label]) for label in rows], name)
    if labels in (rows, list(range(len(labels)))):
        return reader.in_order(pairs, name)
    by_id = {str(label): (label, value) for label, value in pairs}
    if len(by_id) < len(pairs) or not by_id.keys() >= set(reader.ids):
        raise CompsuiteError(
            f"the labels of {name}'s outputs are neither 0, 1, 2, … nor the sentences' ids, which are like "
            f"{reader.ids[0]!r}; give a list in the corpus's order"
        )
    return [by_id[id] for id in reader.ids]
