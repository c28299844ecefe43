from pathlib import Path

import pytest

import compsuite
from tests.reports.runs import every_kind, make_run


@pytest.mark.parametrize("name", ["table.tex", "table.csv"])
def test_a_rerun_keeps_a_table_that_was_edited_by_hand(tmp_path, name):
    make_run({"a": 0.1}).save(tmp_path / "run")
    written = (tmp_path / "run" / name).read_bytes()
    (tmp_path / "run" / name).write_bytes(written + b"% r\xe9vis\xe9")
    make_run({"a": 0.1}).save(tmp_path / "run")
    assert (tmp_path / "run.1" / name).read_bytes() == written + b"% r\xe9vis\xe9"
    assert (tmp_path / "run" / name).read_bytes() == written


def test_tables_that_nobody_edited_are_replaced(tmp_path):
    whole = every_kind()
    for run in (whole.only(whole.manifest.rows[:-1]), whole, whole):
        run.save(tmp_path / "run")
    assert not (tmp_path / "run.1").exists()


@pytest.mark.usefixtures("workspace")
def test_a_tilde_in_a_folders_name_is_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    texts = {"mine": [example.sentence.words[:3] for example in compsuite.load_corpus("demo")]}
    compsuite.score("demo", texts, out="~/run", parser="none")
    assert compsuite.Run.load("~/run").folder == tmp_path / "home" / "run"
    text = compsuite.report("~/run", out="~/table.txt")
    assert (tmp_path / "home" / "table.txt").read_text(encoding="utf-8") == text
    assert not Path("~").exists()
