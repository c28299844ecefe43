from functools import partial
from itertools import chain, repeat
from pathlib import Path
from types import SimpleNamespace

import compsuite
from compsuite.matrix.backlog import Backlog
from tests.helpers import write
from tests.processes import calls


def job(system, seed, corpus="nw"):
    setup, teacher = SimpleNamespace(system=system, seed=seed), SimpleNamespace(label=corpus)
    return SimpleNamespace(setup=setup, teacher=teacher, needs=frozenset({"train"}))


def order(jobs, seconds):
    """The jobs as they are taken. A system that is not in `seconds` never ends its fit."""
    now, taken = 0, []
    backlog = Backlog(jobs, lambda: now)
    while backlog:
        taken.append(backlog.take())
        if taken[-1].setup.system in seconds:
            now += seconds[taken[-1].setup.system]
            backlog.fitted(taken[-1])
    return taken


def names(jobs):
    return " ".join(f"{each.setup.system}{each.setup.seed}" for each in jobs)


def test_first_seeds_go_first_and_then_the_slowest_fits():
    jobs = [job(system, seed) for system in "abc" for seed in range(3)]
    assert names(order(jobs, {"a": 5, "b": 1, "c": 80})) == "a0 b0 c0 c1 c2 a1 a2 b1 b2"


def test_a_system_that_is_still_fitting_counts_as_the_slowest():
    jobs = [job(system, seed) for system in "ab" for seed in range(2)]
    assert names(order(jobs, {"a": 1000})) == "a0 b0 b1 a1"


def test_every_corpus_gets_a_first_seed_before_any_gets_a_second():
    jobs = [job("a", seed, corpus) for corpus in ("nw", "google") for seed in range(2)]
    assert order(jobs, {"a": 1}) == [jobs[0], jobs[2], jobs[1], jobs[3]]


def test_a_fixed_seed_counts_as_a_first_one():
    assert names(order([job("a", 0), job("a", 1), job("b", 7)], {"a": 9, "b": 1})) == "a0 b7 a1"


def test_a_run_fits_in_that_order_and_gives_each_seed_its_own_outputs(monkeypatch):
    plugin = """
        import compsuite
        @compsuite.register("learner")
        class Learner(compsuite.Compressor):
            def __init__(self, name=""):
                self.name = name
            def fit(self, train, dev):
                print(f"{self.name}{self.seed}", file=open("calls", "a"), flush=True)
                self.size = self.seed + 1
            def compress(self, sentence, budget):
                return compsuite.Compression([token < self.size for token in range(len(sentence))])
        """
    # The first fit takes one second by this clock, and the second takes nine.
    clock = chain([0, 1, 1], repeat(10)).__next__
    monkeypatch.setattr("compsuite.matrix.dispatch.Backlog", partial(Backlog, clock=clock))
    systems = ["learner:name=a", "learner:name=b"]
    run = compsuite.run(
        systems=systems, plugins=write(Path("p.py"), plugin), seeds=3, budgets="free", limit=1
    )
    assert calls() == ["a0", "b0", "b1", "b2", "a1", "a2"]
    assert list(run.outputs["keep"].map(sum)) == [1, 2, 3] * 2
