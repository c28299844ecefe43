import pytest

import compsuite
from compsuite.systems import catalogue
from compsuite.systems.specs import SystemSpec
from tests.helpers import write

PLUGIN = '''
from dataclasses import dataclass
from typing import Annotated

import compsuite
from compsuite.solvers import ILPCompressor


@compsuite.register("keywords")
class Keywords(compsuite.Compressor):
    def __init__(self, path, size: Annotated[int, "How many words."] = 3):
        raise SystemExit("listing must not construct it")


@compsuite.register("fields")
@dataclass(kw_only=True)
class Fields(ILPCompressor):
    bonus: float = 0.5
    """What each
    word earns."""
'''


@pytest.mark.parametrize("system", catalogue.SYSTEMS)
def test_every_option_has_a_meaning_and_its_true_default(system):
    options = compsuite.system_options(system)
    assert [option.name for option in options if not option.meaning.endswith(".")] == []
    typed = {
        o.name: o.default for o in options if o.default not in ("unset", "required") and o.name != "weights"
    }
    assert SystemSpec(system, typed).plain_values() == SystemSpec(system).plain_values()


def test_the_command_shows_meanings_defaults_and_decode_options(cli):
    code, out, _ = cli("list", "systems", "slahan")
    assert code == 0
    assert "orders (default: 1+2+3+4)\n      The ancestors" in out
    assert "match_rate (default: false; needs no new training)" in out
    assert "model (default: unset)" in out
    assert "url (required)" in cli("list", "systems", "llm")[1]


def test_a_name_of_another_kind_gives_its_line_and_an_unknown_one_is_refused(cli):
    assert cli("list", "metrics", "exact")[:2] == (0, "exact  exact match\n")
    code, _, err = cli("list", "systems", "hisn")
    assert (code, "Did you mean 'hisan'?" in err) == (2, True)
    with pytest.raises(compsuite.CompsuiteError, match="unknown system"):
        compsuite.system_options("hisn")


def test_a_plugin_shows_its_options(cli, tmp_path):
    plugin = write(tmp_path / "mine.py", PLUGIN)
    assert compsuite.system_options("keywords", plugins=plugin) == [
        ("path", "required", "", False),
        ("size", "3", "How many words.", False),
    ]
    out = cli("list", "systems", "fields", "--plugin", plugin)[1]
    assert "bonus (default: 0.5)\n      What each word earns.\n" in out
    assert "backend (default: native; needs no new training)\n      The solver" in out
