"""Run the manual's code blocks, page by page, with a few demo sentences in the place of each real corpus."""

import contextlib
import gzip
import importlib
import io
import json
import re
import runpy
import shlex
import shutil
import subprocess
import tomllib
from itertools import pairwise
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import compsuite
from compsuite.core.answer import Answer
from compsuite.corpora.demo import Demo
from compsuite.corpora.hashes import digest_examples
from compsuite.matrix.baselines import baseline_store, rows as stored_rows
from compsuite.neural.pretrained.llmlingua import LLMLingua2
from compsuite.neural.pretrained.transformer_ilp import TransformerILP
from compsuite.results.summary import KEYS
from compsuite.systems import catalogue
from compsuite.tokens.parsing import Parser
from tests.conftest import require
from tests.helpers import write

with mock.patch.dict("os.environ"):  # the benchmarks set thread counts as they are imported
    from benchmarks.chat_server import Reply, serving as serving_chat

AUTHORS_ROW = "kamigaito2020/slahan_w_syn"
CHAT_ENDPOINT = "http://localhost:8000/v1"
ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("CONTRIBUTING.md"), *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"(?:Save this as `(\S+)`[^`]*)?^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
SET_UP = re.compile(r"-m venv|pip install|^source |spacy download|bin/pytest|^dask |tcp://HOST|dask_jobqueue")


class Few(Demo):
    def train(self):
        return super().train()[:16]

    def dev(self):
        return super().dev()[:2]

    def test(self):
        return super().test()[:3]


@pytest.fixture
def small_world(cli, encoder, tmp_path, monkeypatch):
    """A scratch folder that has the examples, small corpora, and a tiny encoder under each hub name."""
    for name in ("demo", "nw", "google", "broadcast", "duc2004"):
        monkeypatch.setattr(catalogue.CORPORA[name][0].replace(":", "."), Few)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for name in (TransformerILP.encoder, LLMLingua2.classifier):
        shutil.copytree(encoder, tmp_path / name)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    paper = tmp_path / "examples/paper/paper.toml"
    write(paper, re.sub(r', "mean-rate=0.[678]"|seeds = 3|0.5, ', "", paper.read_text(encoding="utf-8")))
    store_small_baselines(tmp_path / "store", monkeypatch)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with serving_chat(lambda request: Reply(request["sentence"].split()[0])) as url:
        yield url


def store_small_baselines(folder, monkeypatch):
    """In the place of the real ones, and of SLAHAN's: each keeps the budget's or the reference's number of words."""
    monkeypatch.setattr(
        baseline_store, "FOLDER", write(folder / "index.json", '{"format_version": 1, "corpora": {}}').parent
    )
    monkeypatch.setattr(stored_rows, "releases", lambda corpus, budget: [])
    test, entries, record = Few().test(), [], {"provenance": {"command": ""}}
    longest = max(len(e.sentence) for e in test)
    for step, name in enumerate(["lead", "mcdonald", AUTHORS_ROW, "clarke-lapata", "hisan"], 1):

        def answer(example, length, step=step):
            order = sorted(range(len(example.sentence)), key=lambda token: token % step)
            return Answer(example.sentence.output(tuple(order.index(t) < length for t in range(len(order)))))

        every = [[answer(e, length) for e in test] for length in range(1, longest + 1)]
        entries += [
            baseline_store.Entry(
                f"exact=1..{longest}", name, 0, record, *baseline_store.encode_every_length(every)
            ),
            baseline_store.Entry(
                "free", name, 0, record, *baseline_store.encode([answer(e, e.gold_length) for e in test])
            ),
        ]
    labels = baseline_store.encode_labels([e.sentence.tags for e in test], [e.sentence.deps for e in test])
    small = baseline_store.CorpusStore(
        digest_examples(test), "the corpus's own", [8] * len(test), labels, entries
    )
    for corpus in ("nw", "google", "duc2004"):
        baseline_store.write_store(corpus, small)


def page_id(page):
    return page.relative_to(ROOT).as_posix()


def commands(block):
    """Each command's words, set-up aside."""
    for line in block.replace("\\\n", "").splitlines():
        for command in line.split("&&"):
            if command.strip() and not SET_UP.search(command.strip()):
                yield shlex.split(command, comments=True)


def write_outputs(path):
    """The outputs that a reader would bring."""
    outputs = {e.id: " ".join(e.sentence.words[:4]) for e in Few().test()}
    lines = [
        json.dumps({"id": id, "text": text}) if path.suffix == ".jsonl" else text
        for id, text in outputs.items()
    ]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def fill_in(sheet):
    """As a rater who likes long outputs would."""
    frame = pd.read_csv(sheet, dtype=str, keep_default_na=False)
    rating = np.ceil(5 * frame["output"].str.len().rank(pct=True)).astype(int)
    frame.assign(grammar=rating, meaning=rating).to_csv(sheet, index=False)


def values_of(flag, arguments):
    return [value for name, value in pairwise(arguments) if name == flag]


def check_run(run, arguments):
    """It has what the command asked for, within the budgets, and figures that can be worked out again."""
    for flag, column in {"--system": "system", "--corpus": "corpus", "--budget": "budget"}.items():
        found = set(run.outputs[column])
        assert set(values_of(flag, arguments)) <= found | {
            re.sub("@[^:]*|=[0-9.]+$", "", name) for name in found
        }
    for flag in ("--train-corpus", "--train-size"):
        if len(values := values_of(flag, arguments)) > 1:
            assert {name.partition("@")[2] for name in run.manifest.systems} >= set(values)
    held = [row.system for row in run.manifest.rows if row.honours_budget]
    assert run.scores[run.scores["system"].isin(held)]["off_budget"].sum() == run.failed == 0
    rows = run.outputs.merge(run.sentences).merge(run.scores, on=KEYS)
    for row in rows[rows["keep"].notna() & (rows["references"].map(len) == 1)].itertuples():
        ours, theirs = np.array(row.keep), np.array(row.references[0])
        assert row.token_f1 == pytest.approx(200 * (ours @ theirs) / (ours.sum() + theirs.sum()))


def check_result(arguments, out, err):
    command, written = arguments[0], [Path(path) for path in values_of("--out", arguments)]
    if folder := re.search("The run is in (.+)", err):
        check_run(compsuite.Run.load(folder[1]), arguments)
        assert out == compsuite.report(folder[1], slices=["all"])
    elif command == "report":
        systems = {
            name
            for path in filter(Path.is_dir, map(Path, arguments[1:]))
            if path not in written and str(path) not in values_of("--ratings", arguments)
            for name in compsuite.Run.load(path).manifest.systems
        }
        for layout in values_of("--layout", arguments):
            systems = re.findall(r'label = "(\w+)" }', Path(layout).read_text(encoding="utf-8"))
        if written and written[0].is_dir():
            assert {Path(line).read_bytes()[1:4] for line in out.split()} >= {b"PDF", b"PNG"}
            assert ("learning" in out) == any(re.search(r"@\d+$", name) for name in systems)
        else:
            text = written[0].read_text(encoding="utf-8") if written else out
            if "bibtex" in arguments:
                assert {"filippova2013", "mcdonald2006"} <= set(re.findall(r"@\w+{(\w+),", text))
            else:
                assert all(re.split(r"\W|_", name)[0] in text for name in systems)
            for flag, sign in {"--errors": "errors by", "--ratings": "Krippendorff's α"}.items():
                assert (sign in " ".join(text.split())) == (flag in arguments)
    elif command == "build":
        paper = tomllib.loads(Path(arguments[1]).read_text(encoding="utf-8"))
        for name in paper["tables"]:
            assert all("Ours" in (written[0] / f"{name}.{end}").read_text("utf-8") for end in ("tex", "csv"))
        assert {(written[0] / f"{name}.pdf").read_bytes()[1:4] for name in paper["figures"]} == {b"PDF"}
    elif command == "train":
        assert (
            json.loads((written[0] / "system.json").read_bytes())["system"] == arguments[1].partition(":")[0]
        )
    elif arguments[:2] == ["export", "problems"]:
        assert (written[0] / "index.csv").read_text("utf-8").count(",optimal\n") == len(Few().test())
    elif arguments[:2] == ["export", "ratings"]:
        *sheets, key = out.split()
        assert [str(len(sheets))] == values_of("--raters", arguments)
        assert set(pd.read_csv(key)["system"]) == {*values_of("--system", arguments), "reference"}
        for sheet in sheets:
            fill_in(sheet)
    elif command == "export":
        assert (written[0] / "sources.txt").read_text("utf-8").split("\n")[0].split() == list(
            Few().test()[0].sentence.words
        )
    elif arguments[:2] == ["list", "systems"]:
        named = [word for word in arguments[2:3] if not word.startswith("-")]
        names = [option.name for option in compsuite.system_options(*named)] if named else catalogue.SYSTEMS
        assert {*names} <= {*out.split()}
    elif command == "check":
        assert {line.split()[0] for line in out.splitlines()} == {"ok"}
    elif command == "compress":
        source, kept = (re.findall(r"\w+", text) for text in (arguments[1], out))
        assert 0 < len(kept) < len(source)
        assert compsuite.align(source, kept)
    else:
        pytest.fail(f"this test does not know what {command} should give")


def run_benchmark(name, arguments):
    """At a small size. Its figures are not for tests to judge, but what it writes is."""
    small = {"cuda": "cpu", "200000": "8", "512": "8"}
    module, few = importlib.import_module(name), Few()
    with (
        mock.patch("sys.argv", [name, *(small.get(word, word) for word in arguments)]),
        # This takes the real corpora, and has a test of its own.
        mock.patch(
            "benchmarks.restored_corpus.build", return_value={"train": few.train(), "test": few.test()}
        ),
        mock.patch("compsuite.core.progress._sink"),
        contextlib.redirect_stdout(io.StringIO()) as printed,
    ):
        assert not module.main()
    match name.partition(".")[2]:
        case "store_baselines":
            stored = compsuite.baselines("nw", "gold-max", systems="lead").outputs["keep"]
            assert list(map(sum, stored)) == [example.gold_length for example in few.test()]
        case "restored_corpus":
            assert len(compsuite.load_corpus(arguments[0], "train")) == len(few.train())
        case "neural_data":
            assert len(json.loads(gzip.decompress(Path(arguments[0]).read_bytes()))["test"]) == len(
                few.test()
            )
        case "neural_device":
            assert re.search(r"hisan: an epoch .*\n.*logits differ by 0.0e\+00", printed.getvalue())
        case _:
            pytest.fail(f"this test does not know what {name} should give")


def call(cli, words):
    program, *arguments = words
    if Path(program).name == "compsuite":
        if arguments[0] == "run" and "--seeds" not in arguments:
            arguments += ["--seeds", "1"]
        sizes = {size: str(4 * n) for n, size in enumerate(values_of("--train-size", arguments), 1)}
        arguments = [sizes.get(word, word) for word in arguments]
        if arguments[0] == "score":
            for name in filter(re.compile(r"\.(txt|jsonl|comp)$").search, arguments):
                write_outputs(Path(name))
        code, out, err = cli(*arguments)
        if not Parser().installed:
            require(
                "spacy download" not in err, "the page's earlier commands passed; this one needs a parser"
            )
        assert code == 0, f"{shlex.join(words)}\n{err}"
        check_result(arguments, out, err)
        return out
    assert words[:2] == ["python", "-m"], f"this test cannot run {shlex.join(words)}"
    with mock.patch("sys.argv", words[2:]), mock.patch.dict("os.environ"):
        if words[2].startswith(("benchmarks.", "release.")):
            run_benchmark(words[2], words[3:])
        else:
            runpy.run_module(words[2], run_name="__main__", alter_sys=True)


@pytest.mark.parametrize("page", [p for p in PAGES if "```" in p.read_text("utf-8")], ids=page_id)
@pytest.mark.filterwarnings("ignore:.*found in sys.modules:RuntimeWarning")
def test_the_commands_of_a_page_work_in_order(page, cli, small_world, capfd):
    latex, scope = [], {}
    for file, language, block in BLOCK.findall(
        page.read_text(encoding="utf-8").replace(CHAT_ENDPOINT, small_world)
    ):
        assert language in ("sh", "console", "python", "toml", "text"), f"name the language of:\n{block}"
        if file:
            Path(file).write_text(block, encoding="utf-8")
        elif language == "python" and not SET_UP.search(block):
            scope = {"__name__": "__main__"} | (scope if page.name in ("notebooks.md", "python.md") else {})
            exec(block, scope)
            capfd.readouterr()
            for run in (value for value in scope.values() if isinstance(value, compsuite.Run)):
                check_run(run, [])
        elif language == "toml":
            assert tomllib.loads(block)
        elif language == "console":
            command, shown = block.removeprefix("$ ").split("\n", 1)
            assert call(cli, shlex.split(command)) == shown
        elif language == "sh":
            for words in commands(block):
                latex.append(words) if words[0] == "pdflatex" else call(cli, words)
    for words in latex:
        require(shutil.which("pdflatex"), "the page's other commands passed; this one needs pdflatex")
        done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
        assert re.search(r"Output written on \S+\.pdf", done.stdout)


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_and_benchmarks_exist(page):
    text = page.read_text(encoding="utf-8")
    for link, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', text):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    for folder, name in re.findall(r"\b(benchmarks|release)\.([a-z_]+)", text):
        assert (ROOT / folder / f"{name}.py").is_file()


def test_each_answer_to_reviewers_takes_at_most_three_commands():
    sections = next(ROOT.glob("docs/**/reviewers.md")).read_text(encoding="utf-8").split("\n## ")[1:]
    counts = [sum(len(list(commands(block))) for *_, block in BLOCK.findall(each)) for each in sections]
    assert len(counts) == 5
    assert set(counts) <= {1, 2, 3}


def test_the_citation_names_this_version():
    assert f"\nversion: {compsuite.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
