"""The metrics that run a model, on tiny ones with random weights, and batched plug-in metrics."""

import shutil
import sqlite3
from contextlib import closing
from functools import partial
from importlib import util

import numpy as np
import pytest
import torch
import transformers

import compsuite
from compsuite import CompsuiteError, Pair, Sentence
from compsuite.neural.judges.bertscore import BERTScore
from compsuite.neural.judges.entailment import Entailment
from compsuite.neural.judges.fluency import Fluency
from compsuite.neural.judges.judge import as_prose
from tests.reports.runs import sheet

WORDS = tuple("the council said the new bridge will open in may".split())
PAIRS = [Pair(Sentence(WORDS), WORDS[:n], WORDS[3:], None, ()) for n in (3, 10, 0, 6)]


@pytest.fixture(scope="module")
def models(encoder, tmp_path_factory):
    nli, lm = (shutil.copytree(encoder, tmp_path_factory.mktemp("judges") / name) for name in ("nli", "lm"))
    torch.manual_seed(0)
    labels = dict(enumerate(["neutral", "ENTAILMENT", "contradiction"]))
    config = transformers.BertConfig.from_pretrained(encoder, id2label=labels, initializer_range=0.5)
    config.max_position_embeddings = 512
    transformers.BertForSequenceClassification(config).save_pretrained(nli)
    sizes = {
        "vocab_size": config.vocab_size,
        "n_embd": 16,
        "n_layer": 1,
        "n_head": 2,
        "initializer_range": 0.5,
    }
    transformers.GPT2LMHeadModel(transformers.GPT2Config(**sizes)).save_pretrained(lm)
    transformers.AutoTokenizer.from_pretrained(encoder, bos_token="[CLS]", mask_token=None).save_pretrained(
        lm
    )
    return {Entailment: str(nli), Fluency: str(lm), BERTScore: str(nli)}


@pytest.mark.parametrize("kind", [Entailment, Fluency, BERTScore])
def test_a_batch_scores_as_its_members_do_and_the_cache_spares_the_model(kind, models, monkeypatch):
    judge = partial(kind, models[kind], **{"layer": "2"} if kind is BERTScore else {})
    alone = [judge(cache=False)([pair])[0] for pair in PAIRS]
    assert (alone[2], len(set(alone))) == (0, 4)
    assert judge()(PAIRS) == pytest.approx(alone, abs=1e-3)
    monkeypatch.setattr(kind, "score", None)
    assert judge()(PAIRS) == pytest.approx(alone, abs=1e-3)


def _change(statement):
    def damage(file):
        with closing(sqlite3.connect(file)) as store, store:
            store.execute(statement)

    return damage


DAMAGE = {
    "not a database": lambda file: file.write_bytes(b"damaged " * 600),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:5000]),
    "a page of noise": lambda file: file.write_bytes(file.read_bytes()[:4096] + b"\xa5" * 8192),
    "no value": _change("UPDATE scores SET value = NULL"),
    "text for a value": _change("UPDATE scores SET value = 'x'"),
    "another value": _change("UPDATE scores SET value = value + 1"),
    "another table": _change("ALTER TABLE scores RENAME COLUMN value TO other"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_computed_again_and_mended(damage, models, tmp_path, monkeypatch):
    monkeypatch.setenv("COMPSUITE_CACHE", str(tmp_path))
    judge = Entailment(models[Entailment])
    whole = judge(PAIRS)
    [file] = tmp_path.rglob("*.sqlite")
    DAMAGE[damage](file)
    assert judge(PAIRS) == whole
    monkeypatch.setattr(Entailment, "score", None)
    assert judge(PAIRS) == whole


def test_each_follows_its_formula(models):
    judge = Entailment(models[Entailment], cache=False)
    inputs = judge.tokeniser(as_prose(WORDS), as_prose(WORDS[:3]), return_tensors="pt")
    assert judge(PAIRS[:1]) == pytest.approx(
        [100 * judge.model(**inputs).logits.softmax(1)[0, 1].item()], abs=1e-3
    )

    judge = Fluency(models[Fluency], cache=False)
    [slor] = judge(PAIRS[:1])
    ids = judge.tokeniser("The council said", return_tensors="pt").input_ids[:, :-1]
    expected = -judge.model(ids, labels=ids).loss - judge._unigrams[ids[0, 1:]].mean()
    assert (slor, judge._unigrams.exp().sum().item()) == pytest.approx((expected.item(), 1), abs=1e-3)

    same = Pair(Sentence(WORDS), WORDS, WORDS, None, ())
    assert BERTScore(models[BERTScore], layer="1", cache=False)([same]) == pytest.approx([100], abs=1e-3)


def test_another_revision_is_not_served_from_the_cache(models, tmp_path):
    folder = str(shutil.copytree(models[Entailment], tmp_path / "nli"))
    judge = Entailment(folder)
    before = judge(PAIRS[:1])
    judge.model.classifier.bias.data[1] += 3
    judge.model.save_pretrained(folder)
    assert Entailment(folder)(PAIRS[:1]) > before


def test_a_named_metric_joins_the_usual_columns_and_the_signature(models, cli, tmp_path):
    name = f"entailment:model={models[Entailment]}"
    assert (
        cli("run", "--system", "lead", "--limit", 3, "--metric", name, "--device", "cpu", "--out", "r")[0]
        == 0
    )
    row = sheet(tmp_path / "r", slices=["all"]).loc["lead"]
    assert 0 < float(row[name]) < 100
    assert row["ngram1_f1"]
    assert f"by {models[Entailment]}@" in row["signature"]
    assert not any("entailment" in column for column in compsuite.run(systems="lead", limit=3).scores)
    outputs = compsuite.Run.load(tmp_path / "r").outputs["text"].tolist()
    scored = compsuite.score("demo", {"mine": outputs}, limit=3, metrics=name)
    assert scored.table(name).iloc[0, 0] == pytest.approx(float(row[name]), abs=0.01)


def test_what_is_missing_is_refused_before_any_work(models, tmp_path, monkeypatch):
    def refusal(metric):
        with pytest.raises(CompsuiteError) as error:
            compsuite.run(systems="no-such-system", metrics=metric)
        return str(error.value)

    assert "cannot open the pretrained model" in refusal(f"fluency:model={tmp_path}")
    assert "no weights for score.weight" in refusal(f"entailment:model={models[Fluency]}")
    unlabelled = shutil.copytree(models[Entailment], tmp_path / "other")
    transformers.BertConfig.from_pretrained(unlabelled, id2label=dict(enumerate("abc"))).save_pretrained(
        unlabelled
    )
    assert "no label 'entailment'" in refusal(f"entailment:model={unlabelled}")
    assert "add layer=N" in refusal(f"bertscore:model={models[BERTScore]}")
    assert "has no layer 9" in refusal(f"bertscore:model={models[BERTScore]},layer=9")
    assert "unknown fluency option" in refusal("fluency:size=3")
    assert "Did you mean 'entailment'" in refusal("entailmnet")
    monkeypatch.setattr(util, "find_spec", lambda name: None)
    assert "needs the transformers extra" in refusal("bertscore")


def test_a_plug_in_can_be_batched_and_opt_in(demo):
    batches = []

    @compsuite.register_metric("words", batched=True, opt_in=True)
    def words(pairs):
        batches.append(len(pairs))
        return [len(pair.output) for pair in pairs]

    compsuite.register_metric("broken", batched=True)(lambda pairs: [1.0])
    outputs = {
        name: [" ".join(e.sentence.words[:n]) for e in demo.test()]
        for name, n in [("a", 2), ("b", 2), ("c", 5)]
    }
    assert "words" not in compsuite.score("demo", outputs).scores
    run = compsuite.score("demo", outputs, metrics=["words"])
    assert run.table("words")["words"].tolist() == [2, 2, 5]
    assert batches == [2 * sum(len(example.references) for example in demo.test())]
    assert np.isnan(run.scores["broken"]).all()
    assert "gave 1 values" in compsuite.report(run)
