"""Where a run parses, what it parses, and who is charged for it."""

import json
from pathlib import Path

import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.matrix.workers import tasks
from compsuite.matrix.workers.pools import DaskPool
from compsuite.tokens import parsing
from tests.helpers import write
from tests.processes import WORDS, calls

# It keeps the words in entities. Its fit logs whether it got any, and lets `counting` go on.
NAMES = """
from pathlib import Path
import compsuite

@compsuite.register("names")
class Names(compsuite.Compressor):
    needs = {"parse"}
    def fit(self, train, dev):
        Path("hold").unlink(missing_ok=True)
        Path("taught").write_text(str([any(e.sentence.entities) for e in (*train, *dev)]))
    def compress(self, sentence, budget):
        return compsuite.Compression(list(map(bool, sentence.entities)))
"""


@pytest.fixture
def settings(parser, tmp_path):
    """A corpus of 20 training pairs, 2 for dev and 8 for test, and no parse in the cache."""
    (tmp_path / "cache" / "parses").unlink()
    for split, firsts in {"train": range(20), "dev": range(20, 22), "test": WORDS}.items():
        rows = "".join(f"{first} boats sank near Lisbon .\tboats sank .\n" for first in firsts)
        write(Path("boats", f"{split}.tsv"), f"source\treference\n{rows}")
    return {"corpora": "boats", "budgets": "free", "plugins": write(Path("names.py"), NAMES)}


@pytest.fixture
def parsed_here(monkeypatch):
    """The size of each batch that this process parses, and whether it has entities."""
    batches, parse = [], parsing.ParserBatch.parse
    monkeypatch.setattr(
        parsing.ParserBatch, "parse", lambda b: batches.append((len(b.sentences), b.entities)) or parse(b)
    )
    return batches


@pytest.fixture
def only_in_workers(monkeypatch):
    monkeypatch.setattr(parsing, "_BATCH_SIZE", 1)
    monkeypatch.setattr(parsing, "_load", lambda *given: pytest.fail("the runner loaded the parser"))


def kept_names(run):
    return [keep[4] for keep in run.outputs.query("system == 'names'")["keep"]]


@pytest.mark.usefixtures("only_in_workers")
def test_a_worker_parses_the_training_pairs_while_another_is_held_by_a_system(settings, counting):
    Path("hold").touch()
    settings["plugins"] = [settings["plugins"], counting]
    run = compsuite.run(**settings, systems=["counting", "names"], jobs=2)
    assert (run.failed, sorted(calls()), kept_names(run)) == (0, sorted(WORDS), [1] * 8)


@pytest.mark.usefixtures("only_in_workers")
def test_a_cluster_parses(settings, monkeypatch):
    import distributed

    sent, submit = [], DaskPool.submit
    monkeypatch.setattr(
        DaskPool, "submit", lambda *given, **more: sent.append(given[1]) or submit(*given, **more)
    )
    alone = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(host="127.0.0.1", protocol="tcp://", **alone) as cluster:
        run = compsuite.run(**settings, systems="lead", scheduler=cluster.scheduler_address)
    assert (run.failed, sent.count(tasks.parse)) == (0, 8)


def test_a_worker_with_another_parser_is_refused(parser):
    batch = parsing.ParserBatch(parser.name, "another", [compsuite.Sentence(["Rain"])], entities=False)
    with pytest.raises(CompsuiteError, match="install the same one on every machine"):
        batch.parse()


def test_only_a_sample_is_parsed_and_no_pair_twice(settings, parsed_here):
    compsuite.run(**settings, systems="names", train_size=[4, 6])
    assert [size for size, _ in parsed_here] == [8, 4, 2, 2]
    compsuite.run(**settings, systems="names")
    assert [size for size, _ in parsed_here[4:]] == [14]


def test_entities_are_found_only_for_systems_that_may_read_them(settings, parsed_here):
    first = compsuite.run(**settings, systems=["lead", "clarke-lapata:significance=1,backend=highs"])
    assert parsed_here == [(8, False), (20, False), (2, False)]
    run = compsuite.run(**settings, systems=[*first.manifest.systems, "names"])
    assert parsed_here[3:] == [(8, True), (20, True), (2, True)]
    assert (kept_names(run), Path("taught").read_text()) == ([1] * 8, str([True] * 22))
    assert run.manifest.outputs_from_cache == 16


def test_a_plug_in_metric_gets_entities(settings, parsed_here):
    compsuite.register_metric("named")(lambda pair: any(pair.source.entities))
    run = compsuite.score("boats", {"mine": ["boats sank ."] * 8})
    assert (parsed_here, list(run.scores["named"])) == ([(8, True)], [1] * 8)


def test_no_system_that_is_said_to_ignore_entities_has_code_that_reads_them():
    root = Path(__file__).parents[2]
    files = [file for folder in ("solvers", "neural") for file in (root / folder).rglob("*.py")]
    readers = {file.relative_to(root).as_posix() for file in files if "entities" in file.read_text("utf-8")}
    assert readers == {"solvers/linear/columns.py", "solvers/methods/td_lambda.py"}, "see IGNORE_ENTITIES"


def test_each_system_that_needs_the_parse_is_charged_its_stored_time(settings):
    systems = ["copy", "oracle-tree:backend=highs", "names"]
    compsuite.run(**settings, systems=systems)
    for file in Path("cache", "parses").iterdir():
        rows = json.loads(file.read_text())
        assert all(row[-1] > 0 for row in rows)
        file.write_text(json.dumps([[*row[:-1], 500] for row in rows]))
    seconds = compsuite.run(**settings, systems=systems).outputs.groupby("system")["seconds"].mean()
    assert list(seconds[systems]) == pytest.approx([0, 500, 500], abs=5)
