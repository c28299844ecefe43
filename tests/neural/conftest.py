from dataclasses import replace

import pytest

from compsuite.systems.specs import SystemSpec

NETWORKS = ["tagger", "bilstm", "bilstm-dep", "attn", "base", "hisan", "slahan"]
TINY = {"word_size": 8, "tag_size": 6, "relation_size": 6, "width": 12, "min_count": 2, "epochs": 2}


@pytest.fixture(scope="session")
def build():
    """Build a tiny, unfitted system for the CPU."""

    def build(name, **options):
        typed = {key: str(value) for key, value in (TINY | {"mixed_precision": False} | options).items()}
        system = SystemSpec(name, typed).build()
        system.device = "cpu"
        return system

    return build


@pytest.fixture(scope="session")
def train(demo):
    return demo.train()[:32]


@pytest.fixture(scope="session")
def dev(demo):
    return demo.dev()[:8]


@pytest.fixture(scope="session")
def sentences(demo):
    return [example.sentence for example in demo.test()[:12]]


@pytest.fixture(scope="session")
def fitted(build, train):
    """A tiny fitted system, shared between tests: copy it before changing it."""
    # A rule that a few updates can learn, so that the outputs hold both labels.
    dropped = ("det", "amod", "compound", "prep", "punct", "aux")
    easy = [replace(e, references=[[dep not in dropped for dep in e.sentence.deps]]) for e in train]
    systems = {}

    def fitted(name):
        if name not in systems:
            systems[name] = build(name, epochs=6, learning_rate=0.08, dropout=0)
            systems[name].fit(easy, [])
        return systems[name]

    return fitted


@pytest.fixture(params=NETWORKS)
def name(request):
    return request.param
