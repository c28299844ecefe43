import json

import cloudpickle
import pytest

from compsuite.core.budget import Budget
from compsuite.core.errors import CompsuiteError
from compsuite.systems.specs import SystemSpec


def outputs(system, sentences):
    budgets = [Budget(len(s) // 2, len(s) // 2) for s in sentences]
    return [(c.keep, c.objective) for c in system.compress_batch(sentences, budgets)]


@pytest.mark.parametrize(
    "name", ["tagger", "tagger-ilp", "bilstm", "bilstm-dep", "attn", "base", "hisan", "slahan"]
)
def test_a_saved_or_sent_model_gives_the_same_outputs(fitted, sentences, tmp_path, name):
    expected = outputs(fitted(name), sentences)
    fitted(name).save(tmp_path)
    assert {file.suffix for file in tmp_path.iterdir()} == {".json", ".safetensors"}
    loaded = SystemSpec(name).build()
    loaded.device = "cpu"
    loaded.load(tmp_path)
    loaded.warm_up()
    assert outputs(loaded, sentences) == expected
    assert outputs(cloudpickle.loads(cloudpickle.dumps(fitted(name))), sentences) == expected


def edit_description(folder, **changes):
    path = folder / "network.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "network.json").unlink(), "cannot load"),
        (lambda folder: (folder / "network.json").write_text("[]"), "has format None"),
        (lambda folder: (folder / "network.safetensors").write_bytes(b"short"), "cannot load"),
        (lambda folder: edit_description(folder, format=99), "has format 99"),
        (lambda folder: edit_description(folder, network="HiSAN"), "holds a HiSAN network"),
        (lambda folder: edit_description(folder, settings={"width": 7}), "cannot load"),
    ],
)
def test_a_damaged_model_is_a_one_line_error(fitted, build, tmp_path, damage, message):
    fitted("tagger").save(tmp_path)
    damage(tmp_path)
    with pytest.raises(CompsuiteError, match=message) as raised:
        build("tagger").load(tmp_path)
    assert "\n" not in str(raised.value)


def test_an_unfitted_system_says_so(build, sentences):
    with pytest.raises(CompsuiteError, match="call fit or load"):
        outputs(build("hisan"), sentences)
