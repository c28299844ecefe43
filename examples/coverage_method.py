"""Concept coverage (Gillick and Favre 2009) with learned weights: a word or a pair of words counts once.

compsuite run --plugin examples/coverage_method.py --system coverage --budget gold --budget chars=80
"""

from collections import defaultdict

import compsuite
from compsuite.solvers import Constraint, Features, LearnedILP


@compsuite.register("coverage")
class Coverage(LearnedILP):
    """The rooted subtree that covers the weightiest concepts."""

    def features(self, sentence: compsuite.Sentence) -> Features:
        words, tags, deps = [word.lower() for word in sentence.words], sentence.tags, sentence.deps
        mentions, tokens = defaultdict(list), []
        for t, head in enumerate(sentence.heads):
            mentions[words[t]].append([t])
            if head >= 0:
                mentions[f"{words[head]} {words[t]}"].append([head, t])
            tokens.append([deps[t], f"{deps[t]} {deps[head]}", f"depth {min(sentence.depths[t], 6)}"])
        concepts = [
            ([text, " ".join(tags[t] for t in groups[0]), f"mentions {min(len(groups), 3)}"], groups)
            for text, groups in mentions.items()
        ]
        tree = [Constraint.requires(t, head) for t, head in enumerate(sentence.heads) if head >= 0]
        return Features(tokens, concepts=concepts, constraints=tree)
