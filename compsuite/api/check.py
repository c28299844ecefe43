"""`compsuite.check`: try a system against the interface and the budgets, on the demo corpus."""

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
from compsuite.matrix.runner import RunContext, open_run
from compsuite.matrix.workers import answers, building, tasks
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


class _Outcome(NamedTuple):
    """A check's result before errors are grouped, with the sentence that it failed on, if there is one."""

    check: str
    problem: str | None = None
    sentence: str | None = None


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
    with open_run(replace(experiment, systems=((system,),))) as context:
        # One thread owns one worker, so the whole check runs on one.
        try:
            outcomes = context.local.submit(lambda: list(_Checker(context).outcomes(is_backend))).result()
        except WorkerError as error:
            outcomes = [_Outcome("loads and fits", error.message)]
    return _each_error_once(outcomes)


def _each_error_once(outcomes: Sequence[_Outcome]) -> list[Finding]:
    """Report each error under the first check that met it. Errors that differ only in their numbers are one."""
    groups: dict[object, list[_Outcome]] = {}
    for outcome in outcomes:
        error = outcome.problem and re.sub(r"(?<!line )\b\d+", "", outcome.problem)
        groups.setdefault(error or outcome, []).append(outcome)
    findings = []
    for (name, problem, sentence), *more in groups.values():
        if sentence is not None:
            problem = f"on {sentence[:50]!r}: {problem}"
        if more:
            problem = f"{problem} (also in: {', '.join(each.check for each in more)})"
        findings.append(Finding(name, problem))
    return findings


class _Checker:
    """Runs the checks on one system, in their order."""

    def __init__(self, context: RunContext) -> None:
        [self._system], [demo] = context.systems, context.datasets
        needs = self._system.needs(BudgetRule("free"))
        self._parsed = "parse" in needs
        self._training = TrainingSet(demo).data(needs)
        self._dev = TrainingSet(demo).calibration(needs)
        self._examples = demo.examples[:_SENTENCES]
        self._hung = False

    def outcomes(self, of_backend: bool) -> Iterator[_Outcome]:
        traits = self._system.traits
        prepared = self._prepare("first", 0)
        yield _Outcome("loads and fits")
        has_answered = False
        for budget in track(_BUDGETS, "checking budgets"):
            yield (outcome := self._try(f"budget {budget}", prepared, self._examples, budget))
            has_answered |= outcome.problem is None
            if self._hung:
                return
        has_plugin_backend = any(name in registry.backends.added for name in traits.backends[:1])
        if has_answered and (of_backend or has_plugin_backend):
            yield _Outcome("its claims agree with brute force", self._false_claim(prepared))
        for name, words in track(_AWKWARD.items(), "checking awkward sentences"):
            yield self._try(f"a sentence of {name}", prepared, [_awkward(words)], "rate=0.5")
            if self._hung:
                return

        items = self._items(self._examples, "rate=0.4")
        if any(output.error for output in tasks.compress(prepared, items)):
            return
        expected = _masks(self._prepare("reference", 0), items)

        def compare(check: str, advice: str, other: System, *, step: int = 1) -> _Outcome:
            differing = sum(a != b for a, b in zip(expected, _masks(other, items[::step])[::step]))
            return _Outcome(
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
                model = tasks.call(self._prepare("saved", 0), building.fit)
                restored = replace(self._prepare("restored", 0), model=model, training=TrainingData())
                yield compare("load restores what save wrote", "save all that fit learns", restored)
            except WorkerError as error:
                yield _Outcome("load restores what save wrote", error.message)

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
        """The system's inputs. They have no parse unless it needs one, as on a machine with no parser."""
        given = self._system.items("demo", budget, examples, BudgetRule.parse(budget).limits(examples))
        items = []
        for item in given:
            bare = Sentence(item.sentence.words, document=item.sentence.document)
            items.append(
                item._replace(keep_attention=False, sentence=item.sentence if self._parsed else bare)
            )
        return items

    def _try(self, check: str, prepared: System, examples: Sequence[Example], budget: str) -> _Outcome:
        """Compress the examples under a budget, until something goes wrong."""
        for item in self._items(examples, budget):
            [output] = tasks.compress(prepared, [item])
            self._hung = output.status == "timeout"
            if problem := self._problem(item, output):
                return _Outcome(check, problem, item.sentence.text())
        return _Outcome(check)

    def _problem(self, item: Item, answer: Answer) -> str | None:
        if answer.error:
            unparsed = not self._parsed and ("IndexError" in answer.error or "keep has 0" in answer.error)
            return answer.error + ('; if it reads the parse, declare needs = {"parse"}' if unparsed else "")
        budget, tokens = item.budget, len(answer.output.words)
        chars = len(item.sentence.printed(answer.output))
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
