"""Clarke and Lapata (2008): a trigram model and a significance score, under linguistic constraints.

The objective is Σ log P(x_k | x_i, x_j) over the output's trigrams + λ Σ δ_i I(x_i). The paper's variables
α, β and γ and their sequence constraints serve any trigram scores, so they are in `milp/formulation.py`.
"""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import numpy as np

from compsuite.core.budget import Budget
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example, Sentence
from compsuite.solvers import relations
from compsuite.solvers.constraints import Constraint, Constraints, Implication
from compsuite.solvers.ilp import ILPCompressor, solve_in_order
from compsuite.solvers.lm.arpa import read_arpa
from compsuite.solvers.lm.kneser_ney import estimate
from compsuite.solvers.lm.model import LanguageModel
from compsuite.solvers.methods.tuning import best_on_dev, ngrams_up_to
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.rates import RateMatching
from compsuite.solvers.relations import Parse
from compsuite.solvers.solving import DEFAULT_BACKEND
from compsuite.tokens.treebank import is_word

FREE_FLOOR = 0.4
WEIGHTS = (0.0, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0, 1.4, 1.8, 2.6)
TUNING_SENTENCES = 200


# The language model


def length_floor(n: int) -> int:
    """Return the least length under `free`, the paper's b. Without it, the likeliest output would be the shortest."""
    return min(n, max(2, math.floor(FREE_FLOOR * n)))


# The linguistic constraints


def c1_modifier_needs_head(parse: Parse) -> Constraints:
    return Constraints(parse.arcs(relations.MODIFIERS))


def c2_determiner_needs_head(parse: Parse) -> Constraints:
    return Constraints(parse.arcs(relations.DETERMINERS))


def _together(arcs: list[Implication]) -> Constraints:
    return Constraints(arcs + [(head, token) for token, head in arcs])


def c3_negation_goes_with_head(parse: Parse) -> Constraints:
    return _together(parse.arcs({"neg"}))


def c4_possessive_goes_with_head(parse: Parse) -> Constraints:
    return _together(parse.arcs(relations.POSSESSIVES))


def c5_argument_goes_with_verb(parse: Parse) -> Constraints:
    return _together(parse.arcs(relations.ARGUMENTS))


def c6_keep_a_verb(parse: Parse) -> list[Constraint]:
    tags = parse.sentence.tags
    verbs = [token for token in parse.unbracketed if relations.is_verb(tags[token])]
    return [Constraint.any_of(verbs)] if verbs else []


def c7_phrase_needs_introducer(parse: Parse) -> Constraints:
    return Constraints([(token, word) for word, others in parse.phrases for token in others])


def c8_introducer_needs_phrase(parse: Parse) -> list[Constraint]:
    return [Constraint(dict.fromkeys(others, 1) | {word: -1}, lower=0) for word, others in parse.phrases]


def c9_conjunction_needs_conjuncts(parse: Parse) -> Constraints:
    return Constraints([(word, conjunct) for word, *both in parse.coordinations for conjunct in both])


def c10_conjuncts_need_conjunction(parse: Parse) -> list[Constraint]:
    return [Constraint({a: 1, b: 1, word: -1}, upper=1) for word, a, b in parse.coordinations]


def c11_drop_brackets(parse: Parse) -> list[Constraint]:
    return [Constraint.fix(token, False) for token in sorted(parse.bracketed)]


def c12_keep_pronouns(parse: Parse) -> list[Constraint]:
    tags = parse.sentence.tags
    return [Constraint.fix(token, True) for token in parse.unbracketed if tags[token] == "PRP"]


def c13_not_only_punctuation(parse: Parse) -> list[Constraint]:
    words = parse.sentence.words
    found = [token for token in parse.unbracketed if words[token].isalnum() or is_word(words[token])]
    return [Constraint.any_of(found)] if found else []


RULES: dict[str, Callable[[Parse], Sequence[Constraint]]] = {
    "C1": c1_modifier_needs_head,
    "C2": c2_determiner_needs_head,
    "C3": c3_negation_goes_with_head,
    "C4": c4_possessive_goes_with_head,
    "C5": c5_argument_goes_with_verb,
    "C6": c6_keep_a_verb,
    "C7": c7_phrase_needs_introducer,
    "C8": c8_introducer_needs_phrase,
    "C9": c9_conjunction_needs_conjuncts,
    "C10": c10_conjuncts_need_conjunction,
    "C11": c11_drop_brackets,
    "C12": c12_keep_pronouns,
    "C13": c13_not_only_punctuation,
}
RELAXATION_ORDER = ("C12", "C11", "C5")


def constraint_stages(sentence: Sentence) -> Iterator[Constraints]:
    """Yield ever looser constraints: all of them, then without C12, C11 and C5 one after another, and last none."""
    parse = Parse(sentence)
    active = {name: rule(parse) for name, rule in RULES.items()}
    yield Constraints.joined(active.values())
    for name in RELAXATION_ORDER:
        if active.pop(name):
            yield Constraints.joined(active.values())
    yield Constraints()


# The significance score


@cache
def is_topic_word(tag: str) -> bool:
    return relations.is_noun(tag) or relations.is_verb(tag)


def significance_scores(sentence: Sentence, frequencies: dict[str, int], topic_words: float) -> Scores:
    """I(x_i) = (l_i / N) f_i ln(F_a / F_i) for nouns and verbs. F_i has one added, for unseen words."""
    words = [word.lower() for word in sentence.words]
    in_document = sentence.document.counts if sentence.document else Counter(words)
    depths = relations.clause_depths(sentence)
    scores = [
        depth * max(1, in_document[word]) * math.log(topic_words / (frequencies.get(word, 0) + 1))
        if is_topic_word(tag)
        else 0.0
        for word, tag, depth in zip(words, sentence.tags, depths)
    ]
    return np.array(scores) / max(depths)


# The whole model


@dataclass(kw_only=True, eq=False)
class ClarkeLapata(ILPCompressor, RateMatching):
    """Maximise log P(output) + λ Σ I(x_i)."""

    constraints: bool = True
    """Apply the paper's linguistic constraints, C1 to C13."""
    significance: float | None = None
    """The weight λ of the words' significance. 0 leaves the language model alone. By default it is tuned on dev."""
    lm: Path | None = None
    """An ARPA file, plain or `.gz`, read up to order 3. By default a model is estimated from the corpus."""

    deterministic = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lm is not None and not Path(self.lm).is_file():
            raise CompsuiteError(f"the language model {self.lm} does not exist; give lm= an ARPA file's path")
        needs = {"parse"} if self.constraints or self.significance != 0 else set()
        self.needs = needs | ({"train", "text"} if self.lm is None or self.significance != 0 else {"no-fit"})
        # With λ = 0 no frequencies are counted, and an open λ is tuned with or without the constraints.
        if self.significance != 0:
            self.decode_options |= {"significance"}
        if self.significance is not None:
            self.decode_options |= {"constraints"}
        RateMatching.__post_init__(self)
        self._text: Sequence[Sequence[str]] = ()
        self._model: LanguageModel | None = None
        self._frequencies: dict[str, int] = {}
        self._topic_words = 1.0
        self.weight = self.significance or 0.0

    def pretrain(self, text: Sequence[Sequence[str]]) -> None:
        self._text = text

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        text, self._text = [*self._text, *(example.sentence.words for example in train)], ()
        if self.lm is None:
            self._model = estimate(text)
        if self.significance != 0:
            self._frequencies = Counter(word.lower() for words in text for word in words)
            # The extra text is not tagged, so F_a takes the training split's share of nouns and verbs.
            share = fmean(is_topic_word(tag) for example in train for tag in example.sentence.tags)
            self._topic_words = max(1.0, share * sum(self._frequencies.values()))
        if self.significance is None:
            sample = (dev or train)[:TUNING_SENTENCES]
            outputs = partial(self._at_gold_length, sample)
            self.weight = best_on_dev(WEIGHTS, outputs, sample, ngrams_up_to(3), "significance")

    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        return self._problems(sentence, budget, self.weight)

    def _problems(self, sentence: Sentence, budget: Budget, weight: float) -> Iterator[Problem]:
        n = len(sentence)
        bigrams, trigrams = self._language_model().scores(sentence.words)
        tokens = np.full(n, self.bias(budget))
        if weight:
            tokens += weight * significance_scores(sentence, self._frequencies, self._topic_words)
        for constraints in constraint_stages(sentence) if self.constraints else [Constraints()]:
            problem = Problem(tokens, {}, bigrams, trigrams, constraints, min_length=length_floor(n))
            problem = problem.within(sentence, budget, fill=True)
            yield problem
        if budget.requires:  # guards can rule out every output that fills the limit
            yield replace(problem, min_length=1)

    def _at_gold_length(self, examples: Sequence[Example], weight: float) -> Iterator[Sequence[bool]]:
        for example in examples:
            length = max(1, example.gold_length)
            problems = self._problems(example.sentence, Budget(length, length), weight)
            yield solve_in_order(problems, DEFAULT_BACKEND, ILPCompressor.timeout).keep

    def _language_model(self) -> LanguageModel:
        if self._model is None:
            if self.lm is None:
                raise CompsuiteError("clarke-lapata has no language model: call fit first, or give it lm=")
            self._model = read_arpa(Path(self.lm))
        return self._model

    def warm_up(self) -> None:
        super().warm_up()
        self._language_model().scores(["warm"])

    def save(self, folder: Path) -> None:
        self._language_model().save(folder)
        state = {"weight": self.weight, "topic_words": self._topic_words, "frequencies": self._frequencies}
        (folder / "significance.json").write_text(json.dumps(state), encoding="utf-8")

    def load(self, folder: Path) -> None:
        self._model = LanguageModel.load(folder)
        state = json.loads((folder / "significance.json").read_bytes())
        self._topic_words, self._frequencies = state["topic_words"], state["frequencies"]
        if self.significance is None:
            self.weight = state["weight"]
        if self.weight and not self._frequencies:
            raise CompsuiteError(
                f"{folder} was fitted with significance=0, so significance={self.weight} cannot run; train it again"
            )
