import json
import os
import string
from pathlib import Path

import pytest
from hypothesis import settings

from compsuite.cli import main
from compsuite.corpora.demo import Demo
from compsuite.systems import registry
from compsuite.tokens.parsing import Parser

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def require(present, reason):
    """Skip for want of something optional. With COMPSUITE_TEST_ALL set, that is a failure."""
    if not present:
        (pytest.fail if os.environ.get("COMPSUITE_TEST_ALL") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMPSUITE_CACHE", str(tmp_path_factory.mktemp("cache")))
        # Commands that tests start must run this checkout, whatever copy is installed.
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def mirror():
    location = os.environ.get("COMPSUITE_MIRROR")
    require(location, "needs the real corpora: set COMPSUITE_MIRROR")
    return location


@pytest.fixture(scope="session")
def parser():
    parser = Parser()
    require(parser.installed, "needs a parser: python -m spacy download en_core_web_sm")
    return parser


@pytest.fixture(scope="session")
def demo():
    return Demo()


@pytest.fixture(scope="session")
def encoder(tmp_path_factory, demo):
    """The folder of a tiny BERT with random weights, and room for 28 pieces."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    words = {word.lower() for example in demo.train()[:32] for word in example.sentence.words}
    pieces = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words | set(pieces))]
    (folder / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "BertTokenizer"}))
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 2}
    config = transformers.BertConfig(vocab_size=len(vocabulary), max_position_embeddings=32, **sizes)
    torch.manual_seed(0)
    transformers.BertForTokenClassification(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(autouse=True)
def _forget_plugins(monkeypatch):
    for each in (registry.systems, registry.backends, registry.corpora, registry.metrics):
        monkeypatch.setattr(each, "added", {})
        monkeypatch.setattr(each, "origins", {})


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Call the command in a scratch folder. Gives its exit code, output and error output."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, *capfd.readouterr()

    return call
