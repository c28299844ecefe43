"""Saved models of earlier releases, as today's."""

from typing import Any

_TAGGER = {"dropout": "0.3", "word_dropout": "0.4", "optimiser": "adam", "learning_rate": "0.003"}
_DECODER = _TAGGER | {"consensus": "false"}
_FIRST_DEFAULTS = (
    dict.fromkeys(("tagger", "tagger-ilp"), _TAGGER)
    | dict.fromkeys(("bilstm", "bilstm-dep", "attn", "base"), _DECODER)
    | dict.fromkeys(("hisan", "slahan"), _DECODER | {"head_weight": "1"})
)


def migrated(record: dict[str, Any]) -> dict[str, Any]:
    """A model's record with the defaults that it was fitted with. The first release recorded only typed options."""
    if "values" in record:
        return record
    return record | {"options": _FIRST_DEFAULTS.get(record["system"], {}) | record["options"], "values": {}}
