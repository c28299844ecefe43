"""What the learned ILP methods share: weights on hashed features, learned online and averaged."""

import math
import random
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from compsuite.core.budget import Budget
from compsuite.core.errors import CompsuiteError
from compsuite.core.options import Within
from compsuite.core.progress import track
from compsuite.core.sentence import ROOT, Example, Mask, Sentence
from compsuite.solvers.ilp import ILPCompressor
from compsuite.solvers.linear.features import BITS
from compsuite.solvers.linear.parts import Parts, Vector
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.rates import RateMatching
from compsuite.solvers.solving import solve

WEIGHTS_FILE = "weights.safetensors"


class Violation(NamedTuple):
    """An output that rivals the reference: the feature vectors of both, and how many of its parts are wrong."""

    right: Vector
    wrong: Vector
    loss: float


@dataclass(kw_only=True, eq=False)
class LearnedILP(ILPCompressor, RateMatching):
    """The base class of an ILP method with learned weights. A subclass defines `features`.

    It is trained as an averaged structured perceptron, can be saved, and runs under every budget on any back end. If
    its constraints cannot be met within a budget, they are dropped, and the output is marked as relaxed.
    """

    epochs: Annotated[int, Within(ge=1, le=1000)] | None = None
    """The passes over the training data. By default there are 10, or fewer if fewer make 50,000 steps. For
    `thadani` those numbers are 3 and 25,000."""

    needs = frozenset({"parse", "train"})
    most_epochs: ClassVar[int] = 10
    enough_steps: ClassVar[int] = 50_000
    margin: ClassVar[float] = 1.0
    """The bonus for each wrong token when training looks for the rival, the output to move away from."""

    def __post_init__(self) -> None:
        super().__post_init__()
        RateMatching.__post_init__(self)
        self._weights: Scores | None = None

    @abstractmethod
    def features(self, sentence: Sentence) -> Parts:
        """Give the sentence's `Features`: those of each token, bigram, arc or concept, and any constraints."""

    def step_size(self, loss: float, lead: float, squared_norm: float) -> float:
        """The size τ of the update w += τΔ. Δ is the reference's features minus the rival's, and `lead` is w·Δ."""
        return 1.0

    def problem(self, sentence: Sentence, bias: float = 0.0) -> Problem:
        if self._weights is None:
            raise CompsuiteError(f"{type(self).__name__} has no weights yet; call fit or load first")
        return self._parts_and_problem(sentence, self._weights)[1].biased(bias)

    def _parts_and_problem(self, sentence: Sentence, weights: Scores) -> tuple[Parts, Problem]:
        parts = self.features(sentence)
        if not isinstance(parts, Parts) or len(problem := parts.problem(weights)) != len(sentence):
            raise CompsuiteError("features must return a Features, with an entry in tokens for each word")
        return parts, problem

    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        problem = self.problem(sentence, self.bias(budget))
        yield problem.within(sentence, budget)
        if problem.constraints:
            yield replace(problem, constraints=()).within(sentence, budget)

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        cases = [(example.sentence, mask) for example in train for mask in example.references if any(mask)]
        epochs = self.epochs or min(self.most_epochs, math.ceil(self.enough_steps / max(1, len(cases))))
        shuffler = random.Random(self.seed)
        steps = [case for _ in range(epochs) for case in shuffler.sample(cases, len(cases))]
        weights, average = np.zeros((2, 2**BITS))
        for step, (sentence, reference) in enumerate(track(steps, f"training {type(self).__name__}")):
            if violation := self.find_violation(sentence, reference, weights, step):
                where, change = _difference(violation.right, violation.wrong)
                lead, squared_norm = weights[where] @ change, max(1.0, float(change @ change))
                change *= self.step_size(violation.loss, lead, squared_norm)
                weights[where] += change
                average[where] += change * (1 - step / len(steps))
        self._weights = average

    def find_violation(
        self, sentence: Sentence, reference: Mask, weights: Scores, step: int
    ) -> Violation | None:
        """Find the reference's strongest rival, or return None if the reference wins by the margin."""
        parts, problem = self._parts_and_problem(sentence, weights)
        target = np.array(_nearest_allowed(problem, reference))
        rival = solve(replace(problem, tokens=problem.tokens + self.margin * (1 - 2 * target))).keep
        if rival is None or not (loss := (target != rival).sum()):
            return None
        return Violation(parts.vector(target.tolist(), problem), parts.vector(rival, problem), loss)

    def warm_up(self) -> None:
        super().warm_up()
        sentence = Sentence(("warm", "up"), tags=("VB", "RP"), heads=(ROOT, 0), deps=("ROOT", "prt"))
        with suppress(Exception):  # a subclass may need what only a real sentence has
            self.warm_up_on(self.features(sentence).problem(np.zeros(2**BITS)))

    def save(self, folder: Path) -> None:
        weights = np.zeros(0) if self._weights is None else self._weights
        where = np.flatnonzero(weights)
        save_file({"indices": where.astype(np.int32), "weights": weights[where]}, folder / WEIGHTS_FILE)

    def load(self, folder: Path) -> None:
        stored, self._weights = load_file(folder / WEIGHTS_FILE), np.zeros(2**BITS)
        self._weights[stored["indices"]] = stored["weights"]


def _nearest_allowed(problem: Problem, reference: Sequence[bool]) -> Sequence[bool]:
    """Return the reference or, where the constraints rule it out, the allowed mask with the fewest differences."""
    if problem.allows(reference):
        return reference
    return solve(Problem(np.where(reference, 1.01, -1.0), constraints=problem.constraints)).keep or reference


def _difference(plus: Vector, minus: Vector) -> Vector:
    where, places = np.unique(np.concatenate([plus[0], minus[0]]), return_inverse=True)
    return where, np.bincount(places, np.concatenate([plus[1], -minus[1]])).astype(float)
