import json

import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.corpora import hard
from compsuite.solvers import hard_problems, problems, solve

SYSTEMS = ["hard", "hard:backend=lagrangian,backend.steps=1"]


def test_each_best_known_mask_is_valid_and_has_its_objective():
    examples = compsuite.load_corpus("hard", fields=["objective", "bound"])
    for problem, example in zip(hard_problems(), examples, strict=True):
        [keep], known = example.references, example.sentence.fields
        assert problem.name == f"hard/{example.id}/free"
        assert problem.allows(keep)
        assert problem.score(keep) == known["objective"] <= known["bound"]
    assert (len(examples), len(list(hard_problems("fusion")))) == (90, 30)
    assert solve(next(hard_problems("articles"))).objective == examples[2].sentence.fields["bound"]


def test_gaps_are_from_the_best_known_and_a_run_says_what_it_beat(tmp_path, monkeypatch):
    stored = json.loads(hard.BEST_KNOWN.read_bytes())
    low, high = stored["fusion-01"], stored["articles-01"]
    changed = {
        "fusion-01": low | {"objective": low["objective"] - 1, "bound": low["bound"] + 1},
        "articles-01": high | {"objective": 2 * high["objective"], "bound": 2 * high["bound"]},
    }
    monkeypatch.setattr(hard, "BEST_KNOWN", tmp_path / "known.json")
    hard.BEST_KNOWN.write_text(json.dumps(changed))
    compsuite.run("hard", systems=SYSTEMS, out=tmp_path / "run")
    run = compsuite.Run.load(tmp_path / "run")
    own = run.scores[run.scores["system"] == "hard"]
    assert (list(own["gap"]), list(own["refuted"])) == ([0, pytest.approx(100 / 3)], [0, 1])
    text = " ".join(compsuite.report(run).split())
    assert "hard beat the best known objective of fusion-01." in text
    assert "hard beat the best known bound of fusion-01." in text


def test_a_methods_problems_are_those_that_its_run_solves():
    found = list(problems("filippova-altun:epochs=1", "demo", "tokens=1", limit=3))
    run = compsuite.run(systems="filippova-altun:epochs=1", budgets="tokens=1", limit=3)
    assert [solve(each).objective for each in found] == pytest.approx(list(run.outputs["objective"]))
    assert [each.name for each in found] == [f"demo/{id}/tokens=1" for id in run.outputs["id"]]
    with pytest.raises(CompsuiteError, match="states no problems"):
        next(problems("lead", "demo", "gold"))
