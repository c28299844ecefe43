import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.matrix.experiment_values import load_experiment
from compsuite.systems import catalogue
from compsuite.systems.specs import SystemSpec
from tests.helpers import write


@pytest.mark.parametrize("name", catalogue.EXPERIMENTS)
def test_built_in_experiments_name_real_systems_and_options(name):
    experiment = load_experiment(name, {})
    assert len([SystemSpec.parse(system).build() for system in experiment.members]) >= 4
    assert set(experiment.corpora) <= set(catalogue.CORPORA)
    assert experiment.cache == (name not in ("solvers", "hard"))


def test_grids_expand_and_flags_override(tmp_path):
    text = """
        seeds = 3
        corpora = ["demo", "mine.tsv"]
        plugins = "a.py"
        [[systems]]
        name = "x"
        loud = [true, false]
        size = [1, 0.5]
        [[systems]]
        name = "y"
        """
    folder = write(tmp_path / "paper" / "mine.tsv", "").parent
    write(folder / "a.py", "")
    (folder / "e.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    experiment = load_experiment("paper/e.toml", {"seeds": 2, "limit": None, "plugins": ["b.py"]})
    assert experiment.members == [
        "x:loud=true,size=1",
        "x:loud=true,size=0.5",
        "x:loud=false,size=1",
        "x:loud=false,size=0.5",
        "y",
    ]
    assert (experiment.seeds, experiment.corpora) == (2, ("demo", "paper/mine.tsv"))
    assert experiment.plugins == ("paper/a.py", "b.py")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('sytems = ["lead"]', "unknown key 'sytems' in .*e.toml; use one of: .*systems"),
        ('systems = ["lead"]\nseeds = 0', "bad seeds in"),
        ("seeds = 2", "bad systems in .*at least one"),
        ("systems = [{size = 2}]", "needs a system"),
        ('systems = [{name = "x", size = []}]', "'size' of x"),
        ('systems = ["lead"', "as TOML"),
        ('systems = ["lead"]\nparts = ["a"]', "bad parts in"),
        ('systems = ["lead"]\n[parts.a]\n[parts.b]', "give --part one of: a, b"),
        ('systems = ["lead"]\nbudgets = { nw = "gold" }', "has none for demo"),
        ('systems = ["lead"]\nbudgets = { demo = 3 }', "bad budgets in"),
        ("format_version = 2", "upgrade compsuite"),
        ('systems = ["lead"]\nseeds = 10001', "limit is 10,000"),
        (
            '[[systems]]\nname = "x"\n' + "".join(f"o{n} = [1, 2, 3, 4]\n" for n in range(30)),
            "limit is 10,000",
        ),
    ],
)
def test_bad_files_are_refused_by_name(tmp_path, text, message):
    with pytest.raises(CompsuiteError, match=message):
        load_experiment(write(tmp_path / "e.toml", text), {})


def test_a_part_replaces_the_files_keys_and_each_corpus_has_its_own_budgets(cli, tmp_path):
    write(tmp_path / "paper" / "mine.tsv", "source\treference\na b c\ta b\n")
    text = """
        systems = ["lead"]
        parser = "none"
        limit = 2
        budgets = { demo = ["gold", "tokens=2"], "mine.tsv" = "mean-gold" }
        [parts.both]
        corpora = ["demo", "mine.tsv"]
        [parts.other]
        systems = ["copy"]
        """
    write(tmp_path / "paper" / "e.toml", text)
    assert cli("run", "paper/e.toml", "--part", "both")[0] == 0
    assert [row.key for row in compsuite.Run.load("runs/e-both").manifest.rows] == [
        ("demo", "gold", "lead"),
        ("demo", "tokens=2", "lead"),
        ("paper/mine.tsv", "mean-gold", "lead"),
    ]
    other = compsuite.run("paper/e.toml", part="other", budgets="free")
    assert [row.key for row in other.manifest.rows] == [("demo", "free", "copy")]
    for source, message in [("paper/e.toml", "unknown part 'bath'.*both"), ("demo", "has no parts")]:
        with pytest.raises(CompsuiteError, match=message):
            compsuite.run(source, part="bath")


def test_a_system_whose_extra_is_missing_is_named_with_the_command(monkeypatch, capfd):
    monkeypatch.setattr(catalogue, "EXTRAS", dict.fromkeys(catalogue.SYSTEMS.keys() - {"lead"}, "absent"))
    advice = 'llmlingua-2 needs the absent extra; in the compsuite folder, run `pip install ".[absent]"`'
    run = compsuite.run("full", corpora=["demo"], train_corpus="demo", limit=2)
    assert set(run.summary["system"]) == {"lead"}
    assert advice in capfd.readouterr().err
    assert advice in " ".join(compsuite.report(run).split())
    with pytest.raises(CompsuiteError, match="llmlingua-2 needs the absent extra"):
        SystemSpec("llmlingua-2").build()


def test_full_has_every_system_and_trains_on_google_for_broadcast(mirror):
    assert set(load_experiment("full", {}).members) == set(catalogue.SYSTEMS) - {"llm"}
    run = compsuite.run("full", systems=["lead"], limit=2, parser="none")
    teachers = {name: record.train_corpus for name, record in run.manifest.corpora.items()}
    assert teachers == {"nw": "nw", "google": "google", "broadcast": "google"}
