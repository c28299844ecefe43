"""`compsuite.check`: try a system against the interface and the budgets, on the demo corpus."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from compsuite.api.keywords import takes_settings
from compsuite.core.answer import Answer
from compsuite.core.budget import BudgetRule
from compsuite.core.errors import unknown
from compsuite.core.progress import track
from compsuite.core.sentence import Example, Sentence
from compsuite.core.spec import OF_BACKEND
from compsuite.matrix.data.training import TrainingSet
from compsuite.matrix.experiment_values import validate
from compsuite.matrix.runner import Stage, staged
from compsuite.matrix.workers import answers, job, tasks
from compsuite.matrix.workers.messages import Item, System, TrainingData, WorkerError
from compsuite.systems import registry
from compsuite.systems.plugins import load_plugins
from compsuite.systems.specs import SystemSpec

_BUDGETS = ("free", "gold", "gold-max", "rate=0.4", "tokens=1", "chars=40")
_SENTENCES, _SECONDS_TO_COMPILE = 12, 60
_AWKWARD = {
    "one word": ["Yes"],
    "only punctuation": ["!", "?", "."],
    "a repeated word": ["no"] * 8,
    "other scripts": ["Мэр", "открыл", "café", "東京", "🙂", "."],
    "60 words": ["the", "long", "river", "rose", "and"] * 12,
}


class Finding(NamedTuple):
    """One check. `problem` is None if it passed, and otherwise says what is wrong and what to do."""

    check: str
    problem: str | None = None


@takes_settings("check")
def check(system: str, *, timeout: float = 10, **settings: Any) -> list[Finding]:
    """Look for faults in a system or a back end, and give a `(check, problem)` pair for each check.

    `problem` is None if the check passed. Checks that depend on a failed one, or that repeat its error, are left
    out. A back end is tried on `td-lambda-exact`'s problems, and its claims are compared with brute force.
    """
    experiment = validate({"timeout": timeout, "cache": False} | settings)
    load_plugins(experiment.plugins)
    spec = SystemSpec.parse(system)
    if is_backend := spec.name in registry.backends and spec.name not in registry.systems:
        options = {OF_BACKEND + key.removeprefix(OF_BACKEND): value for key, value in spec.options.items()}
        system = str(SystemSpec("td-lambda-exact", {"backend": spec.name} | options))
    elif (name := spec.name) not in registry.systems:
        raise unknown(
            "system or back end", name, [*registry.systems.summaries(), *registry.backends.summaries()]
        )
    with staged(replace(experiment, systems=((system,),))) as stage:
        # One thread owns one worker, so the whole check runs on one.
        try:
            findings = stage.local.submit(lambda: list(_Checker(stage).findings(is_backend))).result()
        except WorkerError as error:
            findings = [Finding("loads and fits", error.message)]
    return _each_error_once(findings)


def _each_error_once(findings: Sequence[Finding]) -> list[Finding]:
    """Errors are the same if they differ only in their sentence and their numbers."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        error = finding.problem and re.sub(r"^on (['\"]).*?\1: |(?<!line )\b\d+", "", finding.problem)
        groups.setdefault(error or finding, []).append(finding)
    return [
        first._replace(problem=f"{first.problem} (also in: {', '.join(each.check for each in more)})")
        if more
        else first
        for first, *more in groups.values()
    ]


class _Checker:
    def __init__(self, stage: Stage) -> None:
        [self._system], [demo] = stage.systems, stage.datasets
        needs = self._system.needs(BudgetRule("free"))
        self._parsed = "parse" in needs
        self._training = TrainingSet(demo).data(needs)
        self._dev = TrainingSet(demo).calibration(needs)
        self._examples = demo.examples[:_SENTENCES]
        self._hung = False

    def findings(self, of_backend: bool) -> Iterator[Finding]:
        traits = self._system.traits
        prepared = self._prepare("first", 0)
        yield Finding("loads and fits")
        has_answered = False
        for budget in track(_BUDGETS, "checking budgets"):
            yield (finding := Finding(f"budget {budget}", self._try(prepared, self._examples, budget)))
            has_answered |= finding.problem is None
            if self._hung:
                return
        if has_answered and (
            of_backend or not registry.backends.added.keys().isdisjoint(traits.backends[:1])
        ):
            yield Finding("its claims agree with brute force", self._false_claim(prepared))
        for name, words in track(_AWKWARD.items(), "checking awkward sentences"):
            yield Finding(f"a sentence of {name}", self._try(prepared, [_awkward(words)], "rate=0.5"))
            if self._hung:
                return

        items = self._items(self._examples, "rate=0.4")
        if any(output.error for output in tasks.compress(prepared, items)):
            return
        expected = _masks(self._prepare("reference", 0), items)

        def compare(check: str, advice: str, other: System, *, step: int = 1) -> Finding:
            differing = sum(a != b for a, b in zip(expected, _masks(other, items[::step])[::step]))
            return Finding(
                check, f"{differing} of {len(items)} outputs differ; {advice}" if differing else None
            )

        repeats = compare(
            "repeats in a new process, in another order",
            "draw random numbers from self.seed and the sentence alone, and keep no state between sentences",
            self._prepare("reversed", 0),
            step=-1,
        )
        yield repeats
        if repeats.problem:
            return
        if traits.deterministic:
            yield compare(
                "is deterministic, as it says", "set deterministic = False", self._prepare("reseeded", 1)
            )
        if traits.batch_size > 1:
            batched = replace(prepared, traits=traits)
            yield compare("compress_batch agrees with compress", "let no sentence affect another", batched)
        if traits.saves and any(self._training):
            try:
                model = tasks.call(self._prepare("saved", 0), job.fit)
                restored = replace(self._prepare("restored", 0), model=model, training=TrainingData())
                yield compare("load restores what save wrote", "save all that fit learns", restored)
            except WorkerError as error:
                yield Finding("load restores what save wrote", error.message)

    def _false_claim(self, prepared: System) -> str | None:
        """The first claim of the back end that brute force refutes."""
        patience = _SECONDS_TO_COMPILE + prepared.conditions.timeout
        try:
            return next(
                filter(None, tasks.ask(prepared, patience, answers.false_claims, prepared.traits)), None
            )
        except WorkerError as error:
            return error.message

    def _prepare(self, key: str, seed: int) -> System:
        """The system, to be fitted afresh and given one sentence at a time."""
        traits = replace(self._system.traits, batch_size=1)
        return replace(
            self._system, key=key, seed=seed, traits=traits, training=self._training, dev=self._dev
        )

    def _items(self, examples: Sequence[Example], budget: str) -> list[Item]:
        """Without the need `parse` a system gets no parse here, as on a machine with no parser."""
        given = self._system.items("demo", budget, examples, BudgetRule.parse(budget).limits(examples))
        items = [item._replace(keep_attention=False) for item in given]
        bare = (
            item._replace(sentence=Sentence(item.sentence.words, document=item.sentence.document))
            for item in items
        )
        return items if self._parsed else list(bare)

    def _try(self, prepared: System, examples: Sequence[Example], budget: str) -> str | None:
        """The first thing that goes wrong under this budget."""
        for item in self._items(examples, budget):
            [output] = tasks.compress(prepared, [item])
            self._hung = output.status == "timeout"
            if problem := self._problem(item, output):
                return f"on {item.sentence.text()[:50]!r}: {problem}"
        return None

    def _problem(self, item: Item, answer: Answer) -> str | None:
        if answer.error:
            unparsed = not self._parsed and ("IndexError" in answer.error or "keep has 0" in answer.error)
            return answer.error + ('; if it reads the parse, declare needs = {"parse"}' if unparsed else "")
        budget, tokens, chars = (
            item.budget,
            len(answer.output.words),
            len(item.sentence.printed(answer.output)),
        )
        if budget.fits(tokens, chars) or not self._system.traits.honours_budget:
            return None
        if tokens > budget.max_tokens:
            return f"kept {tokens} tokens; keep at most budget.max_tokens, here {budget.max_tokens}"
        if tokens < budget.min_tokens:
            return f"kept {tokens} tokens; keep at least budget.min_tokens, here {budget.min_tokens}"
        return f"printed {chars} characters; print at most budget.max_chars, here {budget.max_chars}"


def _masks(prepared: System, items: Sequence[Item]) -> list:
    return [answer.output for answer in tasks.compress(prepared, items)]


def _awkward(words: Sequence[str]) -> Example:
    """An example whose every word hangs from the first."""
    n = len(words)
    sentence = Sentence(
        tuple(words), tags=("NN",) * n, heads=(-1,) + (0,) * (n - 1), deps=("ROOT",) + ("dep",) * (n - 1)
    )
    return Example("awkward", sentence, ((True,) * n,))
