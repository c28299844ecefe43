"""Which systems share a fit, and which options may be given beside a saved model."""

import shutil
from pathlib import Path

import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.core.budget import BudgetRule
from compsuite.matrix.data.training import TrainingSet
from compsuite.matrix.dispatch import Dispatcher
from compsuite.matrix.experiment_values import validate
from compsuite.matrix.plan import job_for
from compsuite.matrix.runner import open_run
from compsuite.matrix.systems import inspect_systems
from compsuite.matrix.workers.process import Worker
from compsuite.systems import models
from compsuite.systems.specs import SystemSpec
from tests.helpers import write
from tests.processes import calls, decided

RELEASED = Path(__file__).parents[1] / "data" / "format-1" / "models"
TINY = "width=4,word_size=4,tag_size=4,relation_size=4,layers=1,epochs=1"
LEARNER = """
import compsuite

@compsuite.register("learner")
class Learner(compsuite.Compressor):
    decode_options = {"more"}
    depends_on = ["n.txt"]
    def __init__(self, size=1, more=0):
        self.size, self.more, self.needs = size, more, {"parse"}
    def fit(self, train, dev):
        print(f"{self.size}+{self.more}", file=open("calls", "a"), flush=True)
        self.learned = self.size + train[0].sentence.parsed
    def save(self, folder): (folder / "n").write_text(str(self.learned))
    def load(self, folder): self.learned = int((folder / "n").read_text())
    def compress(self, sentence, budget):
        return compsuite.Compression([token < self.learned + self.more for token in range(len(sentence))])
"""


@pytest.fixture(autouse=True)
def _declared_file(workers):
    Path("n.txt").touch()


def kept(text=LEARNER, **settings):
    run = compsuite.run(plugins=write(Path("p.py"), text), budgets="free", limit=1, **settings)
    return list(run.outputs["keep"].map(sum))


@pytest.mark.parametrize("cache", [True, False])
def test_systems_that_differ_in_decode_options_share_a_fit_made_with_their_defaults(cache):
    grid = {"name": "learner", "size": [1, 2], "more": [3, 6]}
    assert kept(systems=[grid], jobs=2, cache=cache) == [5, 8, 6, 9]
    assert sorted(calls()) == ["1+0", "2+0"]
    assert kept(systems="learner:more=1", cache=cache) == [3]
    assert calls() == ["1+0"] * (not cache)


def test_without_decode_options_every_option_decides_the_fit():
    assert kept(LEARNER.replace('{"more"}', "()"), systems=[{"name": "learner", "more": [3, 6]}]) == [5, 8]
    assert calls() == ["1+3", "1+6"]


def test_a_model_that_cannot_be_loaded_fails_its_sentences_and_is_tried_once():
    broken = LEARNER.replace(
        "self.learned = int(", "print('load', file=open('calls', 'a'), flush=True); int(1 / 0, "
    )
    run = compsuite.run(plugins=write(Path("p.py"), broken), systems=["learner", "lead"], limit=5)
    assert (run.failed, calls()) == (5, ["1+0", "load"])
    assert "could not be fitted or loaded" in run.outputs["error"][0]


def test_first_seeds_are_fitted_first_and_each_seed_has_its_own_model():
    seeded = LEARNER.replace("{self.more}", "{self.seed}").replace("self.size + train", "self.seed + train")
    assert kept(seeded, systems=["learner:size=1", "learner:size=2"], seeds=2) == [1, 2, 1, 2]
    assert calls() == ["1+0", "2+0", "1+1", "2+1"]


def test_a_system_that_declares_nothing_keeps_no_model_or_checkpoint():
    undeclared = LEARNER.replace('depends_on = ["n.txt"]', "").replace("{self.more}", "{self.fit_checkpoint}")
    assert (kept(undeclared, systems="learner"), calls()) == ([2], ["1+None"])
    assert not list(Path("cache").glob("models/*"))


def test_a_file_in_depends_on_is_part_of_the_fitted_model():
    reading = LEARNER.replace("self.size + train", "int(open('n.txt').read()) + train")
    for n, fits in [(1, 1), (1, 0), (4, 1)]:
        Path("n.txt").write_text(str(n))
        assert (kept(reading, systems="learner"), len(calls())) == ([n + 1], fits)


def test_six_decodings_of_a_network_fit_it_once_in_one_job(fits, monkeypatch):
    started, start = [], Dispatcher._run_job
    monkeypatch.setattr(Dispatcher, "_run_job", lambda *given: started.append(given[1]) or start(*given))
    beams = {"name": f"hisan:{TINY}", "beam": [1, 2, 3, 4, 5, 6]}
    pruned = {"name": f"tagger-ilp:{TINY}", "threshold": [0.1, 0.9], "backend": ["native", "viterbi"]}
    run = compsuite.run(systems=[beams, f"tagger:{TINY}", pruned], budgets=["free", "gold"], limit=3)
    assert fits == [f"hisan:{TINY}", f"tagger-ilp:{TINY}"]
    assert [len(job.systems) for job in started] == [6, 5]
    lengths = (
        run.outputs.query("budget == 'free'").groupby("system")["keep"].agg(lambda keep: sum(map(sum, keep)))
    )
    low, high = (lengths[f"tagger-ilp:{TINY},threshold={t},backend=native"] for t in (0.1, 0.9))
    assert (run.failed, low > 2 * high) == (0, True)

    # The key has the device that `auto` stands for, and values as they are meant, not as they are typed.
    device = next(row.device for row in run.manifest.rows if row.name == f"tagger:{TINY}")
    respelled = f"hisan:orders=4+2+1,clip=5,{TINY},beam=1"
    again = compsuite.run(systems=respelled, limit=3, device=device.partition(",")[0])
    assert (len(fits), again.manifest.outputs_from_cache) == (2, 3)
    assert not list(Path("cache/checkpoints").glob("*[!k]"))


def test_the_device_and_the_precision_are_in_the_key():
    with open_run(validate({"name": "keys", "systems": ["lead"]})) as context:

        def key(device):
            [system] = inspect_systems(
                ["tagger"], context.systems[0].conditions, context.local, lambda: device
            )
            return job_for(system, TrainingSet(context.datasets[0]), BudgetRule("free"), 0)[0].learner.key

        assert len(set(map(key, ["cpu, float32", "cpu, float32", "cpu, bfloat16", "cuda, bfloat16"]))) == 3


def test_a_shared_fit_gives_what_each_system_gives_when_it_is_fitted_alone(fits, demo):
    systems = ["td-lambda:episodes=3", "td-lambda-exact", "clarke-lapata", "clarke-lapata:significance=1.3"]
    run = compsuite.run(systems=systems, seeds=2, limit=4)
    assert fits == ["td-lambda", "clarke-lapata"]
    for typed, seed in [(systems[0], 1), (systems[3], 0)]:
        alone = SystemSpec.parse(typed).build(seed)
        alone.fit(demo.train(), demo.dev())
        budgets = [compsuite.Budget(e.gold_length, e.gold_length) for e in demo.test()[:4]]
        expected = alone.compress_batch([e.sentence for e in demo.test()[:4]], budgets)
        found = run.outputs.query("system == @typed and seed == @seed")["objective"]
        assert list(found) == [output.objective for output in expected]
    assert decided(compsuite.run(systems=systems, seeds=2, limit=4)) == decided(run)


@pytest.mark.parametrize(
    ("name", "option", "saved"),
    [
        ("hisan", "width=300", "width=4"),
        ("hisan", "head_weight=0", "head_weight=1.0"),
        ("hisan", "seed=3", "seed=0"),
        ("tagger-ilp", "batch=8", r"batch=\(unset\)"),
        ("clarke-lapata", "constraints=false", "constraints=true"),
    ],
)
def test_a_fit_option_that_differs_from_a_saved_models_is_refused_with_both_values(name, option, saved):
    with pytest.raises(CompsuiteError, match=f"fitted with {saved}, so {option} would not run"):
        models.construct(SystemSpec.parse(f"{name}:model={RELEASED / name},{option}"))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("hisan", {"beam": 3, "threads": 2, "width": 4, "learning_rate": 3e-3}),
        ("hisan", {"head_weight": 1, "dropout": 0.3, "optimiser": "adam", "consensus": True}),
        ("td-lambda", {"seed": 3, "episodes": 7}),
        ("clarke-lapata", {"backend": "highs", "significance": 0.7}),
        ("tagger-ilp", {"threshold": 0.9}),
    ],
)
def test_decode_options_and_equal_fit_options_are_taken_beside_a_saved_model(name, options):
    typed = {key: str(value) for key, value in options.items()}
    system, _, folder = models.construct(SystemSpec(name, {"model": str(RELEASED / name)} | typed))
    models.restore(system, folder)
    assert {key: getattr(system, key) for key in options} == options
    assert name != "tagger-ilp" or system.pruning.threshold == 0.9


def test_bundled_names_the_packages_model_unless_the_user_has_one_of_that_name():
    spec = SystemSpec.parse("hisan:model=bundled")
    assert models.construct(spec)[2].parts[-3:] == ("neural", "bundled", "hisan")
    with pytest.raises(CompsuiteError, match="only hisan and transformer-ilp have a bundled model"):
        models.construct(SystemSpec.parse("tagger:model=bundled"))
    shutil.copytree(RELEASED / "hisan", "bundled")
    assert models.construct(spec)[2] == Path("bundled")


def test_the_commands_refuse_a_fit_option_beside_a_model(cli):
    write(Path("p.py"), LEARNER)
    assert cli("train", "learner:size=2,more=1", "--plugin", "p.py", "--corpus", "demo", "--out", "m")[0] == 0
    assert kept(systems=["learner:model=m", "learner:model=m,more=4"]) == [4, 7]
    code, _, error = cli("run", "--plugin", "p.py", "--system", "learner:model=m,size=5")
    assert (code, "fitted with size=2, so size=5 would not run" in error) == (2, True)


def test_only_an_oracle_ever_receives_a_reference_of_a_scored_sentence(monkeypatch):
    """All that reaches a system's process passes through `Worker.request`."""
    sent, request = {}, Worker.request

    def spy(worker, kind, function, first, *more, **limits):
        sent.setdefault(worker.system.name, []).append(getattr(first, "training", first))
        return request(worker, kind, function, first, *more, **limits)

    monkeypatch.setattr(Worker, "request", spy)
    systems = ["lead", "learner", "oracle-tree"]
    run = compsuite.run(
        plugins=write(Path("p.py"), LEARNER), systems=systems, budgets=["free", "gold"], limit=3
    )
    scored = {tuple(words) for words in run.sentences["words"]}

    def references(system):
        items = [item for value in sent[system] if isinstance(value, list) for item in value]
        splits = [split for value in sent[system] for split in getattr(value, "splits", None) or ()]
        assert len(items) == 6
        taught = [example for split in splits for example in split if example.sentence.words in scored]
        return [
            [list(map(int, mask)) for mask in each.references]
            for each in (*items, *taught)
            if each.references
        ]

    assert references("lead") == references("learner") == []
    assert references("oracle-tree") == [own for own in run.sentences["references"] for _ in range(2)]
    assert [row.oracle for row in run.manifest.rows] == [False, False, True] * 2


def test_train_saves_a_model_without_warming_it_up():
    plugin = write(Path("p.py"), LEARNER + "    def warm_up(self): raise RuntimeError('it was warmed up')\n")
    assert (compsuite.train("learner:size=4", "demo", "model", plugins=plugin) / "n").read_text() == "5"
