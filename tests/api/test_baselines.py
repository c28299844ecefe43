import io
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from statistics import fmean

import pandas as pd
import pytest

import compsuite
from compsuite import CompsuiteError, Run
from compsuite.corpora.google import SLAHAN, TEST_SOURCES, Google
from compsuite.matrix.baselines import baseline_store
from compsuite.matrix.data import Dataset
from compsuite.metrics.ngrams import positional_f1
from compsuite.tokens.parsing import Parser
from tests.helpers import means, write

SLAHAN_ROW, PUZIKOV_ROW = "kamigaito2020/slahan_w_syn", "puzikov2021/bert-uni"


def rows(*runs, **options):
    sheet = pd.read_csv(io.StringIO(compsuite.report(*runs, format="csv", slices=["all"], **options)))
    return sheet[sheet["kind"] != "published"].fillna({"note": ""}).set_index(["table", "system"])


@pytest.fixture
def own_store(tmp_path, monkeypatch):
    monkeypatch.setattr(baseline_store, "FOLDER", shutil.copytree(baseline_store.FOLDER, tmp_path / "store"))
    return baseline_store.FOLDER


@pytest.fixture
def test_files_alone(mirror, tmp_path, monkeypatch):
    """A mirror that has only Google's test set."""
    for name in ("input.txt", "gold.txt"):
        text = Path(mirror, SLAHAN, "google", name).read_text(encoding="utf-8")
        (folder := tmp_path / "mirror" / SLAHAN / "google").mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="")
    monkeypatch.setenv("COMPSUITE_MIRROR", str(tmp_path / "mirror"))
    return folder


def test_what_is_stored_is_listed_with_its_runs(cli):
    listing = compsuite.baselines().set_index(["corpus", "budget", "system"]).sort_index()
    assert listing.loc["nw", "gold", "mcdonald"].tolist() == ["stored", 3]
    assert listing.loc["broadcast", "free", "annotator"].tolist() == ["authors", 3]
    code, out, _ = cli("baselines")
    heading = f"--corpus google --budget free: {len(listing.loc['google', 'free'])} systems"
    assert (code, heading in out, f"{SLAHAN_ROW}×3" in out) == (0, True, True)


@pytest.mark.parametrize(
    ("corpora", "budget", "systems", "tables"),
    [
        (["nw", "gigaword"], None, ["lead"], ["gold", "mean-tokens=8"]),
        (["google"], None, ["lead", SLAHAN_ROW], ["free"]),
        (["nw"], "mean-rate", ["lead"], [f"mean-rate=0.{n}" for n in range(1, 10)]),
    ],
)
def test_no_budget_is_one_table_and_mean_rate_is_every_rate(mirror, corpora, budget, systems, tables):
    rows = compsuite.baselines(corpora, budget, systems=systems).manifest.rows
    assert [(row.budget, row.name) for row in rows] == [(each, name) for each in tables for name in systems]


def test_a_length_that_is_not_stored_is_refused_with_the_limit(cli, mirror):
    assert cli("baselines", "--corpus", "duc2004", "--budget", "exact=20", "--system", "copy")[0] == 0
    code, _, error = cli("baselines", "--corpus", "duc2004", "--budget", "exact=21", "--system", "lead")
    assert code == 2
    assert "stored up to 20 tokens" in error
    assert "first 21 tokens in sentence 1;" in error
    assert "--budget exact=21 --system lead`" in error


def test_repaired_outputs_share_a_table_with_baselines_at_the_repaired_lengths(mirror):
    sources = compsuite.baselines("nw", "free", systems="copy").sentences["words"]
    file = write(Path("llm.txt"), "".join(f"Zzz {' '.join(words[:3])}\n" for words in sources))
    mine = compsuite.score("nw", file, budget=f"like={file}", repair=True)
    stored = compsuite.baselines("nw", f"like={file}", systems="lead", repair=True)
    assert not mine.scores["off_budget"].any()
    assert list(stored.outputs["keep"].map(sum)) == list(mine.outputs["keep"].map(sum))
    assert "(2)" not in compsuite.report(stored, mine)
    with pytest.warns(UserWarning, match="--repair to all or none"):
        compsuite.report(compsuite.baselines("nw", f"like={file}", systems="lead"), mine)


def test_a_row_has_the_command_of_each_seed(mirror):
    [row] = compsuite.baselines("nw", "mean-gold", systems="random").manifest.rows
    assert [command[-6:] for command in row.provenance["command"].split(" && ")] == [
        "seed=0",
        "seed=1",
        "seed=2",
    ]


def test_each_annotator_is_scored_against_the_other_two_and_is_never_best(mirror):
    run = compsuite.baselines("broadcast", "gold", systems=["annotator", "lead", "compact"])
    examples = compsuite.load_corpus("broadcast")
    expected = fmean(100 * positional_f1(*pair) for e in examples for pair in permutations(e.references, 2))
    assert means(run, "annotator")["token_f1"] == pytest.approx(expected)
    alone = compsuite.baselines("broadcast", "gold", systems="lead")
    assert means(run, "lead") == pytest.approx(means(alone, "lead"), nan_ok=True)
    [line, *_] = [line for line in compsuite.report(run).splitlines() if line.startswith("annotator ")]
    assert "*" not in line


def test_a_scored_file_is_tested_against_slahans_own_outputs(cli, mirror):
    flags = ["--corpus", "google", "--budget", "free"]
    command = [sys.executable, "-X", "importtime", "-m", "compsuite", "baselines", *flags, "--out", "b"]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert imported & {"pandas", "torch", "spacy"} == {"pandas"}
    run = Run.load("b")
    assert run.manifest.systems == list(
        compsuite.baselines().query("corpus == 'google' and budget == 'free'")["system"]
    )
    assert len(run.sentences.query("depth >= 8")) == 410
    held = run.scores[run.scores["system"] != "copy"]
    assert held[["failed", "off_budget"]].sum().sum() == 0
    assert means(run, SLAHAN_ROW)["token_f1_membership"] == pytest.approx(85.51, abs=0.01)
    assert means(run, PUZIKOV_ROW)["token_f1_membership"] == pytest.approx(86.5, abs=0.05)

    write(Path("mine.txt"), "\n".join(" ".join(line.split()[:9]) for line in TEST_SOURCES.lines()))
    assert cli("score", *flags, "mine.txt", "--parser", "none", "--out", "mine")[0] == 0
    found = rows("b", "mine", baseline=SLAHAN_ROW, metrics=["token_f1_membership"], resamples=1000)
    assert found.loc[("differences", "mine"), "token_f1_membership:p"] < 0.05
    assert found.loc["scores", "note"][
        ["mine", "hisan", "transformer-ilp@210k", "copy", SLAHAN_ROW]
    ].tolist() == [
        "",
        "Stored",
        "Stored, trained on restored text",
        "Not held to the budget (stored)",
        "Authors' outputs: Kamigaito and Okumura 2020",
    ]


@pytest.mark.parametrize("format", ["text", "latex"])
def test_a_table_says_which_row_was_trained_again_after_a_look_at_test(mirror, format):
    run = compsuite.baselines("google", "free", systems=["hisan@210k", "transformer-ilp@210k"])
    for name, trained_again in [("hisan@210k", False), ("transformer-ilp@210k", True)]:
        text = " ".join(compsuite.report(run, systems=[name], format=format).split())
        assert ("lossy copy" in text, "second training" in text) == (True, trained_again)


def test_the_authors_broadcast_outputs_have_their_published_figure(mirror):
    run = compsuite.baselines("broadcast", "free", systems=SLAHAN_ROW)
    assert means(run, SLAHAN_ROW)["token_f1_membership"] == pytest.approx(69.36, abs=0.02)
    assert "github.com/kamigaito/SLAHAN" in compsuite.report(run)


@pytest.mark.parametrize("fault", ["absent", "changed"])
def test_without_the_authors_files_the_stored_rows_come_with_a_note(test_files_alone, fault):
    if fault == "changed":
        write(test_files_alone / "slahan_w_syn_0.comp", "other")
    run = compsuite.baselines("google", "free", systems=["lead", SLAHAN_ROW])
    assert run.manifest.systems == ["lead"]
    cause = "cannot get" if fault == "absent" else "has the wrong hash"
    assert "Kamigaito and Okumura 2020 are left out" in (text := " ".join(compsuite.report(run).split()))
    assert cause in text
    with pytest.raises(CompsuiteError, match=cause):
        compsuite.baselines("google", "free", systems=SLAHAN_ROW)


def test_a_fresh_run_takes_the_place_of_a_stored_row_only_if_it_repeats_all_of_it(mirror):
    systems = ["lead", "random", "mcdonald"]
    stored = compsuite.baselines("nw", "gold", systems=systems)
    fresh = compsuite.run(corpora="nw", systems=systems[:2], parser="none")
    for runs in ((stored, fresh), (fresh, stored)):
        found = rows(*runs, metrics=["seconds", "ngram1_f1"]).loc["scores"]
        origins = {"lead": "run", "random (run)": "run", "random (stored)": "stored", "mcdonald": "stored"}
        assert found["origin"].to_dict() == origins
        assert found["seconds"].notna().to_dict() == {
            name: origin == "run" for name, origin in origins.items()
        }
        assert found["ngram1_f1:sd"].notna()[["random (run)", "random (stored)"]].tolist() == [False, True]
        assert "deep (271)" in compsuite.report(*runs)


def test_corpora_and_budgets_add_up(cli, mirror):
    flags = "--corpus nw --corpus bnc --budget gold-max --budget free --system lead"
    assert cli("baselines", *flags.split())[0] == 0
    found = [row.key[:2] for row in Run.load("runs/baselines").manifest.rows]
    assert found == [("nw", "gold-max"), ("nw", "free"), ("bnc", "free")]


def test_a_run_with_another_parser_and_teacher_merges_and_its_depths_count(mirror):
    stored = compsuite.baselines("nw", "free", systems="lead")
    fresh = compsuite.run(
        corpora="nw", budgets="free", systems="lead", train_corpus="demo", parser="none", out="mine"
    )
    fresh.manifest.corpora["nw"] = fresh.manifest.corpora["nw"].but(parser="another")
    fresh.sentences["depth"] = [9] * 3 + [1] * 600
    for runs in ((stored, fresh), (fresh, stored)):
        assert "deep (3)" in compsuite.report(*runs)
        assert sorted(rows(*runs)["note"]) == ["", "Stored"]


def test_score_takes_the_stored_depths_only_from_the_same_parser(mirror, parser, own_store, monkeypatch):
    file, stored = (
        write(Path("mine.txt"), "\n".join(TEST_SOURCES.lines())),
        baseline_store.read_store("google"),
    )
    monkeypatch.setattr(Parser, "parse", lambda self, examples, *_, **__: list(examples))
    for identity, deep in [(parser.identity, 410), ("another", 0)]:
        baseline_store.write_store("google", stored._replace(parser=identity))
        sentences = compsuite.score("google", file).sentences
        assert len(sentences.query("depth >= 8")) == deep
        assert sentences[["tags", "relations"]].notna().all(axis=None) == bool(deep)


@pytest.mark.parametrize("corpus", baseline_store.checksums())
def test_the_stored_tags_and_relations_are_the_parsers(mirror, parser, corpus):
    examples = Dataset(corpus, parser).split("test")
    stored, fresh = (
        baseline_store.read_store(corpus).labelled(examples)[::40],
        Dataset(corpus, parser).parser.parse(examples[::40]),
    )
    labels = [[(e.sentence.tags, e.sentence.deps) for e in each] for each in (stored, fresh)]
    assert labels[0] == labels[1]


def test_baselines_carry_tags_and_relations_with_no_parser(mirror, monkeypatch):
    monkeypatch.delattr(Parser, "parse")
    run = compsuite.baselines("nw", "gold", systems="lead")
    sentences = run.sentences
    assert "negation" not in compsuite.report(run)
    for column in ("tags", "relations"):
        assert sentences[column].map(len).equals(sentences["length"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "--corpus demo --budget gold",
            "`compsuite run --corpus demo --system lead --system compact --system hisan",
        ),
        (
            "--corpus nw --budget rate=0.4 --system lead",
            "`compsuite run full --corpus nw --budget rate=0.4 --system lead`",
        ),
        ("--corpus nw --system hisan:beam=4", "`compsuite run full --corpus nw --system hisan:beam=4`"),
        ("--corpus bnc --budget mean-rate=0.5", "`compsuite run full --corpus bnc --budget mean-rate=0.5`"),
        ("--corpus nww", "unknown corpus"),
        ("--corpus nw --budget half", "unknown budget"),
        (f"--corpus google --budget gold --system {SLAHAN_ROW}", "is stored at free, and not at gold"),
        (
            "--corpus duc2004 --system hyun2022/msrp --system baziotis2019/seq3",
            "seq3 is stored at free, and not at mean-tokens=13",
        ),
        ("--corpus google --system kamigaito2020/none", "unknown baseline"),
        ("--budget gold", "give --corpus"),
    ],
)
def test_what_is_not_stored_is_refused_with_the_command_that_computes_it(cli, arguments, message):
    code, out, error = cli("baselines", *arguments.split())
    assert (code, out, message in error) == (2, "", True), error


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("nw.jsonl", lambda path: path.write_bytes(path.read_bytes()[:-9]), "nw.jsonl .its hash is not"),
        ("nw.jsonl", Path.unlink, "nw.jsonl .FileNotFoundError"),
        ("index.json", lambda path: path.write_text("{"), "index.json .JSONDecodeError"),
        ("index.json", lambda path: path.write_text('{"format_version": 2}'), "format version 2"),
    ],
)
def test_a_damaged_store_is_refused_with_the_cause(own_store, file, damage, cause):
    damage(own_store / file)
    with pytest.raises(CompsuiteError, match=cause):
        compsuite.baselines("nw", "gold")


def test_another_test_set_is_refused_with_the_cause(test_files_alone, monkeypatch):
    first, *others = Google().test()
    with monkeypatch.context() as patch:
        patch.setattr(
            Google, "test", lambda self: [replace(first, references=[[True] * len(first.sentence)]), *others]
        )
        with pytest.raises(
            CompsuiteError, match=r"the test set of google has the hash \w+, and the stored one is"
        ):
            compsuite.baselines("google", "gold")
    shutil.rmtree("cache")
    write(test_files_alone / "gold.txt", "other")
    with pytest.raises(CompsuiteError, match=r"gold\.txt has the wrong hash"):
        compsuite.baselines("google", "gold")
