"""Tags and relations from Universal Dependencies, with the features that the systems read folded into them."""

from collections.abc import Mapping


def tag_and_relation(upos: str, relation: str, features: Mapping[str, str]) -> tuple[str, str]:
    """A token's tag and relation as the systems read them.

    Personal and relative pronouns take their Penn tags, and negations and possessives their usual subtypes.
    """
    kinds = set(features.get("PronType", "").split(","))
    possessive = features.get("Poss") == "Yes" or (upos == "DET" and "Prs" in kinds)
    negates = features.get("Polarity") == "Neg" or ("Neg" in kinds and upos in ("ADV", "PART"))
    if relation == "advmod" and negates:
        return upos, "advmod:neg"
    if relation in ("det", "nmod") and possessive:
        return upos, f"{relation}:poss"
    if upos == "PRON" and "Prs" in kinds and not possessive:
        return "PRP", relation
    return "WP" if kinds & {"Rel", "Int"} else upos, relation
