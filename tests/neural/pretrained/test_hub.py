"""Which files a model's name stands for, and checkpoints that are not what a system needs."""

import json
import re
import shutil

import pytest
import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

from compsuite import CompsuiteError, Pair, Sentence
from compsuite.neural.judges.bertscore import BERTScore
from compsuite.neural.judges.grammar.build import ENCODER
from compsuite.neural.pretrained import hub
from compsuite.neural.pretrained.llmlingua import LLMLingua2
from compsuite.neural.pretrained.transformer_ilp import TransformerILP
from compsuite.systems import catalogue

DEFAULTS = [
    TransformerILP.encoder,
    LLMLingua2.classifier,
    *(ENCODER if model == "bundled" else model for _, model, _ in catalogue.MODEL_METRICS.values()),
]


def test_each_default_model_is_asked_for_under_one_name_at_a_pinned_commit(monkeypatch):
    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", lambda name, revision: (name, revision))
    asked = {hub.fetch("AutoModel", name) for name in DEFAULTS}
    assert asked == set(hub.REVISIONS.items())
    assert all(re.fullmatch("[0-9a-f]{40}", hub.revision_of(name)) for name in DEFAULTS)
    assert hub.fetch("AutoModel", "roberta-base", "saved") == ("FacebookAI/roberta-base", "saved")


def test_a_folder_with_a_hub_name_is_still_that_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "roberta-base").mkdir()
    assert hub.locate("roberta-base") == ("roberta-base", None)


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("BertModel", "no weights for classifier.bias, which would be random"),
        ("BertForSequenceClassification", "is a BertForSequenceClassification; name a model that"),
    ],
)
def test_a_classifier_without_its_own_head_is_refused(kind, message, encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "model")
    getattr(transformers, kind)(transformers.BertConfig.from_pretrained(encoder)).save_pretrained(folder)
    with pytest.raises(CompsuiteError, match=message):
        LLMLingua2(classifier=str(folder)).warm_up()


def test_bertscore_reads_robertas_first_word_with_a_space_at_its_authors_layer(tmp_path):
    (folder := tmp_path / "distilroberta-base").mkdir()
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet()), "Ġa", "Ġb", "Ġc"]
    (folder / "vocab.json").write_text(json.dumps({piece: id for id, piece in enumerate(pieces)}))
    (folder / "merges.txt").write_text("#version: 0.2\nĠ a\nĠ b\nĠ c\n", encoding="utf-8")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "num_hidden_layers": 6}
    torch.manual_seed(0)
    config = transformers.RobertaConfig(vocab_size=len(pieces), initializer_range=0.3, **sizes)
    (model := transformers.RobertaModel(config, add_pooling_layer=False).eval()).save_pretrained(folder)

    def vectors(words):
        ids = torch.tensor([[pieces.index(p) for p in ("<s>", *(f"Ġ{word}" for word in words), "</s>")]])
        return torch.nn.functional.normalize(model(ids, output_hidden_states=True).hidden_states[5][0])

    cosines = vectors("abc") @ vectors("bc").T
    recall, precision = cosines[1:-1].amax(1).mean().item(), cosines[:, 1:-1].amax(0).mean().item()
    pair = Pair(Sentence(tuple("abc")), tuple("bc"), tuple("abc"), None, ())
    judge = BERTScore(str(folder), cache=False)
    assert judge([pair]) == pytest.approx([200 * recall * precision / (recall + precision)], abs=1e-3)
    assert judge.identity.endswith("layer 5 prefix space")
