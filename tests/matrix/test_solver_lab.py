"""Back ends that lie or fail, what solvers report, and exported problems."""

import math
import subprocess
from pathlib import Path

import pandas as pd
import pulp
import pytest

import compsuite
from compsuite import CompsuiteError, Run
from compsuite.solvers.audit import false_claims
from compsuite.systems.plugins import load_plugins
from tests.helpers import means, write
from tests.reports.runs import change, make_run, sheet

EXAMPLE = Path(__file__).parents[2] / "examples" / "backend.py"
METHOD = "toy:bonus=1"
BACKENDS = """
    from dataclasses import dataclass, replace

    import numpy as np

    import compsuite
    from compsuite import solvers
    from compsuite.solvers import Constraint, Problem, Solution

    def solve(problem):
        return solvers.solve(replace(problem, pairs={}, trigrams=None), "viterbi")

    @compsuite.register("toy")
    @dataclass(kw_only=True)
    class Toy(solvers.ILPCompressor):
        bonus: float = 0

        def problems(self, sentence, budget):
            problem = Problem(self.bonus + np.array(sentence.widths)).within(sentence, budget)
            yield replace(problem, constraints=[Constraint.fix(0, True)])
            yield problem

    @compsuite.register_backend("honest")
    def honest(problem, timeout):
        return replace(solve(problem), backend=None)

    @compsuite.register_backend("liar")
    def liar(problem, timeout):
        worst = solve(replace(problem, tokens=-problem.tokens, bigrams=None))
        return Solution(worst.keep, worst.status)

    @compsuite.register_backend("quitter")
    def quitter(problem, timeout):
        if len(problem) % 4:
            raise RuntimeError("no licence")
        return solve(problem)

    @compsuite.register_backend("denier")
    def denier(problem, timeout):
        return Solution(None, "infeasible") if problem.constraints else solve(problem)

    @compsuite.register_backend("nihilist")
    def nihilist(problem, timeout):
        return Solution(None, "infeasible")

    @compsuite.register_backend("modest")
    def modest(problem, timeout):
        best = solve(problem)
        return Solution(best.keep, "feasible", bound=best.objective - 1) if best.keep else best

    @compsuite.register_backend("guesser")
    def guesser(problem, timeout):
        assert problem.name.startswith(("demo/", "check/")) or not problem.name
        found = liar(problem, timeout)
        return Solution(found.keep, "heuristic", nodes=int(problem.name.endswith("/gold"))) if found.keep else found
"""
NAMES = ["honest", "liar", "quitter", "denier", "nihilist", "modest", "guesser"]


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    return write(tmp_path_factory.mktemp("lab") / "backends.py", BACKENDS)


def test_a_back_end_that_lies_or_fails_never_wins(plugin, tmp_path):
    systems = [f"{METHOD},backend={name}" for name in NAMES]
    compsuite.run(
        systems=systems, plugins=plugin, limit=8, timeout=30, metrics=["seconds", "gap"], out=tmp_path / "r"
    )
    run = Run.load(tmp_path / "r")
    table = sheet(run, "backends")
    counts = table[["optimal", "feasible", "heuristic", "timeout", "error", "refuted"]].astype(int)
    assert counts.sum(axis=1).eq(8).all()
    assert counts["refuted"].to_dict() == dict(zip(NAMES, [0, 8, 0, 8, 8, 8, 0]))
    assert (counts.at["honest", "optimal"], counts.at["guesser", "heuristic"]) == (8, 8)
    assert counts.at["quitter", "error"] > 4
    assert list(table.index[table["best"] != ""]) == ["honest"]
    assert table["fastest"][["liar", "denier", "modest"]].astype(int).sum() == 0
    assert float(table.at["liar", "shifted_seconds"]) == pytest.approx(30)
    assert 0.1 < float(table.at["quitter", "shifted_seconds"]) < float(table.at["quitter", "mean_seconds"])
    assert "Refuted: what liar claimed" in compsuite.report(run)
    assert sheet(run, "backends", systems=[systems[1], systems[6]]).at["liar", "refuted"] == "8"

    scores = sheet(run, slices=["all"])
    assert {name for name, best in zip(NAMES, scores["best"]) if "seconds" in best} <= {"honest", "guesser"}
    native, guesser, denier = (means(run, systems[place]) for place in (0, 6, 3))
    assert (native["gap"], denier["gap"], guesser["nodes"]) == (0, 100, 1)
    assert 0 < guesser["gap"] < 100
    assert native["objective"] > guesser["objective"]
    own = run.outputs[run.outputs["system"] == systems[0]]
    assert list(own["bound"]) == list(own["objective"])


def test_runs_that_are_merged_refute_each_other(plugin):
    honest, lying = (
        compsuite.run(systems=f"{METHOD},backend={name}", plugins=plugin, limit=3) for name in NAMES[:2]
    )
    assert lying.scores["refuted"].sum() == 0
    assert sheet([honest, lying], "backends").at["liar", "refuted"] == "3"


@pytest.mark.parametrize(
    ("name", "problem"),
    [("liar", "said optimal"), ("denier", "said infeasible"), ("modest", "gave the bound")],
)
def test_each_kind_of_false_claim_is_found_by_brute_force(plugin, name, problem):
    load_plugins([plugin])
    assert problem in next(filter(None, false_claims(name, 10)))


def test_check_tries_the_claims(plugin):
    findings = dict(compsuite.check("toy:backend=liar", plugins=[plugin]))
    assert "said optimal" in findings["its claims agree with brute force"]


def test_a_back_end_that_knows_no_arcs_is_refused_for_thadani(plugin):
    with pytest.raises(CompsuiteError, match="guesser does not take problems with arcs"):
        compsuite.run(systems="thadani:backend=guesser", plugins=plugin)


def read_and_solve(file, solver):
    """The optimum that a solver finds for a file, with no code of ours between them."""
    if solver == "cbc":
        said = subprocess.run(
            [pulp.apis.coin_api.pulp_cbc_path, file, "solve"], capture_output=True, text=True
        ).stdout
        return float(said.partition("Objective value:")[2].split()[0])
    from scipy.optimize._highspy._core import _Highs

    highs = _Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("mip_rel_gap", 0.0)
    highs.readModel(str(file))
    highs.run()
    return highs.getObjectiveValue()


@pytest.mark.parametrize(
    ("system", "budget", "format"),
    [
        ("clarke-lapata:significance=1", "tokens=2", "lp"),
        ("thadani:epochs=1", "gold", "mps"),
        ("thadani:epochs=1", "chars=40", "lp"),
    ],
)
def test_highs_and_cbc_find_the_objectives_of_exported_files(cli, tmp_path, system, budget, format):
    flags = ["--system", system, "--corpus", "demo", "--budget", budget, "--format", format, "--limit", 2]
    assert cli("export", "problems", *flags, "--out", "p")[0] == 0
    index = pd.read_csv(tmp_path / "p" / "index.csv")
    assert list(index) == ["file", "id", "objective", "file_optimum", "status"]
    assert list(index["status"]) == ["optimal"] * 2
    assert list(index["file_optimum"]) == list(-index["objective"])
    for file, optimum in zip(index["file"], index["file_optimum"]):
        assert "keep_0" in (tmp_path / "p" / file).read_text()
        for solver in ("cbc", "highs"):
            assert read_and_solve(tmp_path / "p" / file, solver) == pytest.approx(optimum, abs=1e-5)


def test_an_export_replaces_only_an_export(tmp_path):
    for limit in (3, 1):
        index = compsuite.export_problems("oracle-tree", "demo", "gold", tmp_path / "p", limit=limit)
    assert {path.name for path in (tmp_path / "p").iterdir()} == {"index.csv", *index["file"]}
    write(tmp_path / "p" / "notes.txt", "mine")
    with pytest.raises(CompsuiteError, match=r"holds notes\.txt"):
        compsuite.export_problems("oracle-tree", "demo", "gold", tmp_path / "p")
    with pytest.raises(CompsuiteError, match="states no problems"):
        compsuite.export_problems("lead", "demo", "gold", tmp_path / "q")


def test_a_back_ends_options_are_tuned_by_its_gap(cli):
    def tuned(entry, *flags):
        file = write(Path("e.toml"), f"systems = [{{ {entry} }}]")
        return cli("run", file, "--plugin", EXAMPLE, "--limit", 4, "--tune", "gap", *flags)

    steps = 'name = "td-lambda-exact:backend=anneal", backend.steps = [1, 400]'
    assert tuned(steps)[0] == 0
    tuning = Run.load("runs/e").tuning
    assert (list(tuning["chosen"]), tuning["mean"].is_monotonic_decreasing) == ([0, 1], True)
    assert "vary only the back end" in tuned('name = "clarke-lapata", significance = [0, 1]')[2]
    assert "METHOD:backend=NAME" in tuned('name = "td-lambda-exact", backend = "a", backend.steps = [1]')[2]


def test_a_back_ends_options_are_a_grid_that_shares_one_fit(cli, fits):
    experiment = """
        systems = ["td-lambda-exact", "td-lambda-exact:backend=lp", "td-lambda-exact:backend=anneal,warm_start=native",
                   { name = "td-lambda-exact:backend=anneal", backend.steps = [1, 400] }]
    """
    flags = ["run", write(Path("e.toml"), experiment), "--plugin", EXAMPLE, "--limit", 4]
    assert (cli(*flags)[0], fits) == (0, ["td-lambda"])
    table = sheet(Run.load("runs/e"), "backends")
    names = ["native", "lp", "anneal:warm_start=native", "anneal:steps=1", "anneal:steps=400"]
    assert (list(table.index), set(table["handed_on"]), set(table["method"])) == (
        names,
        {"0"},
        {"td-lambda-exact"},
    )
    gaps, integrals = (table[name].astype(float) for name in ("gap", "primal_integral"))
    assert gaps["anneal:steps=1"] > gaps["anneal:steps=400"] >= gaps["anneal:warm_start=native"] == 0
    assert integrals["anneal:steps=1"] == pytest.approx(0.6 * gaps["anneal:steps=1"], rel=0.05)
    assert float(table.at["lp", "bound_gap"]) >= float(table.at["native", "bound_gap"]) == 0

    assert (
        "anytime_demo_gold_td-lambda-exact.pdf"
        in cli("report", "runs/e", "--format", "plots", "--out", "p")[1]
    )
    points = pd.read_csv("p/profile.csv").query("system == 'anneal:steps=1'").groupby("table")
    assert list(points.get_group("anytime")["gap"].iloc[[0, -1]]) == pytest.approx(
        [100, gaps["anneal:steps=1"]], rel=0.01
    )
    assert points.get_group("profile")[["method", "ratio", "proved"]].to_numpy().tolist() == [
        ["td-lambda-exact", 1, 0]
    ]

    assert cli("run", "e.toml", *flags[2:], "--tune", "ngram1_f1")[0] == 0
    assert (
        "Did you mean 'steps'"
        in cli("run", "--system", "compact:backend=anneal,backend.step=1", *flags[2:])[2]
    )
    assert "unknown lead option" in cli("run", "--system", "lead:backend.steps=1")[2]


def test_a_back_end_that_is_stopped_with_no_bound_has_the_worst_bound_gap():
    run = make_run(dict.fromkeys(["ilp:backend=a", "ilp:backend=b"], 0.1), count=4, budget="gold")
    for system in run.manifest.systems:
        change(run, system, status="optimal", objective=2.0, bound=2.0, backend=system[-1])
    change(run, "ilp:backend=b", [0], status="timeout", objective=math.nan, bound=math.nan, failed=1)
    assert sheet(run, "backends")["bound_gap"].astype(float).tolist() == [0, 25]


def test_finding_nothing_is_no_error_and_costs_the_objective_only_that_sentence():
    systems = {"ilp:backend=a": 0.1, "ilp:backend=b": 0.1, "ilp:backend=c": 0.1}
    run = make_run(systems, count=4, budget="gold")
    for system, objective in zip(systems, [2.0, 1.0, -50.0]):
        change(run, system, objective=objective, backend=system[-1])
    change(run, "ilp:backend=a", [0], objective=6.0)
    change(run, "ilp:backend=b", [0], objective=math.nan, status="unsolved", failed=1)
    assert sheet(run, metrics=["objective"])["objective"].astype(float).tolist() == [2, 1, -50]
    assert "objective leaves out 1 sentence(s)" in compsuite.report(run, metrics=["objective"])
    table = sheet(run, "backends")
    assert table.loc["b", ["unsolved", "error"]].tolist() == ["1", "0"]
    assert 90 < float(table.at["c", "gap"]) < 100
