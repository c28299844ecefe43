"""References that are any text, and the built-in corpora that have them."""

import io
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

import pandas as pd
import pytest
from rouge_score.rouge_scorer import RougeScorer

import compsuite
from compsuite import CompsuiteError
from compsuite.corpora import headlines
from compsuite.matrix.data import open_dataset
from compsuite.matrix.data.training import TrainingSet
from compsuite.matrix.experiment import Experiment
from tests.helpers import means, write

GUIDE = Path(__file__).parents[2] / "docs" / "guides" / "corpus.md"
PAGE = GUIDE.read_text(encoding="utf-8").partition("## Use headlines as references")[2]
RECALL_75 = ["rouge1_r_75", "rouge2_r_75", "rougeL_r_75"]
ROUGE_F = ["rouge1_f", "rouge2_f", "rougeL_f"]
ROWS = """
    source,reference
    "On Monday, the council approved two new bridges.",Council approves Bridge plan
    Storm.,A great storm is coming to the coast
    It rained all day.,Wet weather
"""


@pytest.fixture
def file(tmp_path):
    return write(tmp_path / "own" / "test.csv", ROWS)


def sheet(run, **options):
    return pd.read_csv(io.StringIO(compsuite.report(run, format="csv", slices=["all"], **options)))


def test_a_reference_keeps_its_words_and_has_a_nearest_deletion_by_stems(file):
    council, storm, rain = compsuite.load_corpus(file, abstractive=True)
    assert council.targets[0] == (
        ("council", "approves", "Bridge", "plan"),
        None,
        "Council approves Bridge plan",
    )
    assert [e.sentence.text(e.references[0]) for e in (council, storm, rain)] == [
        "council approved bridges",
        "Storm",
        "",
    ]
    assert [example.gold_length for example in (council, storm, rain)] == [4, 2, 2]


def test_a_reference_with_no_word_of_its_source_is_not_taught(file):
    write(file.with_name("train.csv"), ROWS)
    dataset = open_dataset(file.parent, Experiment(abstractive=True), "test")
    assert [example.id for example in TrainingSet(dataset).data({"train"}).splits[0]] == ["1", "2"]


def test_an_exported_corpus_reads_back_the_same(file, tmp_path):
    compsuite.export_corpus(file, tmp_path / "out", abstractive=True)
    assert (
        (tmp_path / "out" / "references.txt").read_text("utf-8").startswith("Council approves Bridge plan\n")
    )
    first, again = (
        compsuite.load_corpus(p, abstractive=True) for p in (file, tmp_path / "out" / "test.jsonl")
    )
    assert [(e.targets, e.references) for e in again] == [(e.targets, e.references) for e in first]


@pytest.mark.parametrize(
    ("source", "reference", "reason"),
    [
        (
            "Our neighbours explain how to grow leeks in a pot!",
            "How to grow leeks.",
            "a full stop that its source lacks",
        ),
        ("Well , it grew tall .", "it grew , tall .", "moves or repeats words"),
        ("Well, it grew tall.", "It grew, tall.", "a comma that its source lacks there"),
        ("It grew tall !", "It grew .", "a full stop that its source lacks"),
    ],
)
def test_the_refusal_gives_the_true_reason_and_both_flags(source, reference, reason):
    with pytest.raises(CompsuiteError, match=rf"{reason}\).*--skip-bad.*--abstractive"):
        compsuite.load_corpus(pd.DataFrame({"source": [source], "reference": [reference]}))


def test_rouge_reads_texts_as_they_were_written_and_cuts_at_75_characters():
    source = (
        "The mayor, who didn't speak, said the town's bridges, roads and ferries won't be reopening soon."
    )
    references = ["Mayor won't reopen town's ferries soon", "Bridges, roads shut; reopening doesn't loom"]
    outputs = {
        "deletion": source,
        "text": "Mayor, unmoved, says: the town's bridges, roads, and its ferries won't be reopening",
    }
    corpus = pd.DataFrame({"source": [source], "references": [references]})
    run = compsuite.score(corpus, {k: [v] for k, v in outputs.items()}, abstractive=True, parser="none")
    plain = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    for name, text in outputs.items():
        for kind in plain.rouge_types:
            whole = [plain.score(reference, text)[kind].fmeasure for reference in references]
            cut = [plain.score(reference, text[:75])[kind].recall for reference in references]
            found = means(run, name)
            assert (found[f"{kind}_f"], found[f"{kind}_r_75"]) == pytest.approx(
                (50 * sum(whole), 50 * sum(cut))
            )
    assert list(run.outputs["text"]) == list(outputs.values())


def test_tables_leave_out_positions_and_every_format_shows_the_references(file):
    outputs = {"mine": ["the council approved bridges", "Storm.", "It rained"]}
    run = compsuite.score(file, outputs, abstractive=True, budget="gold", parser="none")
    assert (means(run, "mine")["delta_c"], run.scores["off_budget"].sum()) == (0, 0)
    assert set(ROUGE_F) < set(sheet(run))
    assert {"token_f1", "rouge1_r"} & set(sheet(run, metrics=["token_f1", "rouge1_r"])) == {"rouge1_r"}
    assert "council approves Bridge plan" in compsuite.report(run, examples=1)
    assert "council approves Bridge plan" in compsuite.report(run, format="html", resamples=100)


def test_the_table_says_who_got_nearest_deletions(file, parser, workers):
    write(file.with_name("train.csv"), ROWS)
    model = compsuite.train("lead", file.parent, "model", abstractive=True)
    systems = ["lead", "oracle-tree", f"lead:model={model}"]
    run = compsuite.run(corpora=file.parent, systems=systems, budgets="free", abstractive=True)
    [record] = run.manifest.corpora.values()
    assert [note.split()[0] for note in record.notes if "nearest deletion" in note] == [
        "Systems",
        "An",
        systems[2],
    ]
    assert not run.failed


def test_the_manuals_two_commands_give_a_table_with_significance_marks(cli, workers):
    Path("titles.csv").write_text(re.findall(r"(?s)```text\n(.*?)```", PAGE)[0], encoding="utf-8")
    run, report = (line.split()[1:] for line in re.findall(r"(?s)```sh\n(.*?)```", PAGE)[0].splitlines())
    assert cli(*run, "--parser", "none")[0] == 0
    code, out, _ = cli(*report)
    assert code == 0
    assert re.search(r"compact .*\d[†◊]", out)
    assert "up to 4 references" in out


@pytest.mark.parametrize(
    ("corpus", "budget", "expected"),
    [
        (
            "duc2004",
            "mean-tokens=13",
            {
                "copy": (22.67, 6.62, 19.93),
                "hyun2022/msrp": (28.01, 9.47, 24.66),
                "liu2022/naus": (27.10, 8.11, 23.48),
            },
        ),
        ("duc2004", "free", {"baziotis2019/seq3": (22.49, 6.43, 19.76)}),
        ("gigaword", "mean-tokens=8", {"hyun2022/msrp": (29.00, 11.40, 26.73)}),
        ("gigaword", "mean-tokens=10", {"hyun2022/msrp": (29.88, 11.84, 27.10)}),
        ("gigaword", "free", {"zhou2019/contextual-match": (26.49, 10.06, 24.43)}),
    ],
)
def test_rows_have_rouge_scores_figures_in_the_papers_columns(mirror, corpus, budget, expected):
    run = compsuite.baselines(corpus, budget, systems=list(expected))
    rows = sheet(run).set_index("system")
    for system, figures in expected.items():
        assert tuple(rows.loc[system, RECALL_75 if corpus == "duc2004" else ROUGE_F]) == pytest.approx(
            figures, abs=0.02
        )
    assert not run.scores.query("system != 'copy'")["off_budget"].any()


def test_gigawords_first_8_tokens_stand_beside_their_published_figures(mirror):
    run = compsuite.run(corpora="gigaword", systems="lead", budgets="tokens=8", parser="none")
    rows = sheet(run).set_index("system")
    assert tuple(rows.loc["lead", ROUGE_F]) == pytest.approx((21.30, 7.35, 19.95), abs=0.02)
    assert rows.loc["Lead-8", "rouge1_f"] == 21.40


def test_newsroom_is_all_deletions_and_prints_as_its_file_has_it(mirror):
    examples, records = headlines.Newsroom().test(), list(map(json.loads, headlines.NEWSROOM.lines()))
    assert [example.sentence.text() for example in examples] == [" ".join(r["text"].split()) for r in records]
    kept = ["".join(example.targets[0].words).casefold() for example in examples]
    assert kept == ["".join(record["summaries"][0].split()).casefold() for record in records]


def nearness(sources, others):
    """For each source, the greatest share of its token trigrams that one of the others has."""

    def trigrams(source):
        words = source.split()
        return set(zip(words, words[1:], words[2:])) or {tuple(words)}

    holders = defaultdict(list)
    for number, other in enumerate(others):
        for trigram in trigrams(other):
            holders[trigram].append(number)
    return [
        max(Counter(n for trigram in own for n in holders[trigram]).values(), default=0) / len(own)
        for own in map(trigrams, sources)
    ]


def test_headlines_shares_no_source_exact_or_near_with_the_test_sets(mirror):
    corpus, tested = (
        headlines.Headlines(),
        [*headlines.DUC_2004.sources(), *headlines.GIGAWORD_TEST.sources()],
    )
    train, dev = ([example.sentence.text() for example in split] for split in (corpus.train(), corpus.dev()))
    assert len(set(headlines.DUC_2003.sources()) & set(tested)) >= 34
    assert sum(share > 0.5 for share in nearness(headlines.DUC_2003.sources(), tested)) > 40
    assert (len(train), len(dev)) == (954, 106)
    assert not {*train, *dev} & set(tested)
    assert max(nearness(train + dev, tested)) <= 0.5
    assert max(nearness(train, dev)) <= 0.5
    with pytest.raises(CompsuiteError, match="give it to --train-corpus"):
        corpus.test()
