"""Systems that return text, that are given as objects, or that have a version."""

from pathlib import Path

import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.systems import registry
from tests.helpers import means, write
from tests.processes import calls

PAID = """
import socket, compsuite

@compsuite.register("paid")
class Paid(compsuite.Compressor):
    version = 1
    def compress(self, sentence, budget):
        print("call", file=open("calls", "a"), flush=True)
        with socket.create_server(("127.0.0.1", 0)) as server:
            socket.create_connection(server.getsockname()).close()
        return "old boats have sunk"
"""


CELL = """
def last_word(sentence, budget):
    return sentence.words[-1]

class First(compsuite.Compressor):
    def __init__(self, n=1, seed=0):
        self.n, self.seed = n, seed
    def compress(self, sentence, budget):
        return " ".join(sentence.words[: self.n + self.seed])

boats = lambda sentence, budget: "boats"
"""


def test_functions_classes_and_instances_are_systems(corpus):
    exec(CELL, cell := {"__name__": "__main__", "compsuite": compsuite})
    last_word, First = cell["last_word"], cell["First"]
    named = {"two": First(2), "seeded": First(2, seed=1), "boats": cell["boats"]}
    run = compsuite.run(
        corpora=corpus, systems=[last_word, First, "copy", named], budgets="free", limit=1, seeds=2
    )
    assert run.outputs.groupby("system", sort=False)["text"].agg(list).to_dict() == {
        "last_word": ["sank"],
        "First": ["one", "one old"],
        "copy": ["one old boats sank"],
        "two": ["one old"],
        "seeded": ["one old boats"],
        "boats": ["boats"],
    }
    assert run.outputs["keep"][0] == [0, 0, 0, 1]
    assert registry.systems.added == {}
    with pytest.raises(CompsuiteError, match="two systems are called 'First'"):
        compsuite.run(corpora=corpus, systems=[First(1), First(2)])

    First.version = 1
    texts = [
        compsuite.run(corpora=corpus, systems=First(n), budgets="free", limit=1).outputs["text"][0]
        for n in (1, 2)
    ]
    assert texts == ["one", "one old"]


def test_a_version_stands_for_the_code_and_text_is_scored_cached_and_repaired(corpus):
    def run(text, **options):
        plugin = write(Path("p.py"), text)
        return compsuite.run(
            corpora=corpus, systems="paid", plugins=plugin, budgets="free", limit=2, **options
        )

    first = run(PAID)
    assert (len(calls()), list(first.scores["not_deletion"])) == (2, [1, 1])
    assert means(first, "paid")["ngram1_f1"] == pytest.approx(200 / 7)
    edited = PAID.replace("have sunk", "sank").replace("import socket", "import numpy, socket")
    assert (list(run(edited).outputs["text"]), calls()) == (["old boats have sunk"] * 2, [])
    repaired = run(edited, repair=True)
    assert (list(repaired.outputs["text"]), list(repaired.scores["repaired"]), calls()) == (
        ["old boats"] * 2,
        [1, 1],
        [],
    )
    assert list(run(edited.replace("version = 1", "version = 2")).outputs["text"]) == ["old boats sank"] * 2


def test_without_leaves_a_system_or_all_its_variants_out(cli):
    write(
        Path("e.toml"),
        'systems = ["copy", "lead", { name = "random", seed = [1, 2] }]\nlimit = 1\nformat_version = "1"',
    )
    assert cli("run", "e.toml", "--without", "random", "--without", "copy")[0] == 0
    assert list(compsuite.Run.load("runs/e").manifest.systems) == ["lead"]
    assert list(compsuite.run("e.toml", without="random:seed=1").manifest.systems) == [
        "copy",
        "lead",
        "random:seed=2",
    ]
    assert "Did you mean 'lead'?" in cli("run", "e.toml", "--without", "laed")[2]
    assert "no system is left" in cli("run", "--system", "lead", "--without", "lead")[2]


@pytest.mark.parametrize(
    ("arguments", "nearest"),
    [
        ("run --system HiSan", "hisan"),
        ("run --corpus gogle", "google"),
        ("check nativ", "native"),
        ("run --budget glod", "gold"),
    ],
)
def test_an_unknown_name_suggests_the_nearest(cli, arguments, nearest):
    assert cli(*arguments.split())[2].endswith(f"Did you mean '{nearest}'?\n")


def test_check_takes_a_back_end_alone_and_gives_its_error_once(cli):
    plugin = """
        import compsuite
        @compsuite.register_backend("broken")
        def broken(problem, timeout):
            raise KeyError("licence")
        """
    code, out, _ = cli("check", "broken", "--plugin", write(Path("p.py"), plugin))
    assert (code, out.count("licence"), out.count("FAIL")) == (1, 1, 1)
    assert "also in: budget gold, budget gold-max" in out
