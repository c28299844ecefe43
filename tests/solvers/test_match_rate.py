import math

import pytest

import compsuite
from compsuite import Budget, CompsuiteError
from compsuite.solvers.rates import find_zero
from compsuite.systems.specs import SystemSpec

TINY = "width=8,word_size=4,tag_size=4,relation_size=4,layers=1,epochs=2"


@pytest.mark.parametrize("root", [0, -0.3, 0.01, 7.7, -900])
def test_the_zero_is_found_at_any_scale(root):
    assert find_zero(lambda x: math.tanh(x - root)) == pytest.approx(root, abs=0.002)


def test_a_function_that_jumps_past_zero_gives_its_nearer_side():
    assert find_zero(lambda x: 0.1 if x >= 1.3 else -0.4) >= 1.3


def test_delta_c_on_dev_is_zero_and_limits_are_unchanged(encoder):
    plain = [
        *(f"{name}:{TINY}" for name in ("tagger", "tagger-ilp", "base")),
        *(f"{name}:epochs=1" for name in ("mcdonald", "filippova-altun")),
        "clarke-lapata:significance=1",
        "compact:backend=viterbi",
        f"transformer-ilp:encoder={encoder},epochs=1,threads=1",
        f"llmlingua-2:classifier={encoder}",
    ]
    matched = [f"{name},match_rate=true" for name in plain]
    run = compsuite.run(systems=plain + matched, budgets=["free", "tokens=9"], split="dev", parser="none")
    assert not run.failed
    figures = run.summary.query("budget == 'free' and slice == 'all' and metric == 'delta_c'")
    gaps = figures.set_index("system")["mean"].abs()
    assert gaps[matched].max() < 1.5 < gaps[plain].median()
    limited = run.outputs.query("budget == 'tokens=9'").groupby("system")["keep"].agg(list)
    assert list(limited[matched]) == list(limited[plain])


def test_without_dev_sentences_it_is_refused(tmp_path, demo):
    (tmp_path / "test.tsv").write_text("source\treference\nThe old boats sank .\tboats sank .\n")
    with pytest.raises(CompsuiteError, match="needs dev sentences"):
        compsuite.run(corpora=tmp_path / "test.tsv", systems="compact:match_rate=true", parser="none")
    with pytest.raises(CompsuiteError, match="calibrated on a corpus"):
        compsuite.compress("The old boats sank.", system="compact:match_rate=true")
    system = SystemSpec.parse("compact:match_rate=true").build()
    with pytest.raises(CompsuiteError, match="call calibrate"):
        system.compress(demo.test()[0].sentence, Budget(0, 5, free=True))
