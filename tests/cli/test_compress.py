import io
import json
import subprocess
import sys

import pytest

from tests.helpers import write

LINE = "The city council, which met in private on Tuesday, has approved a new bridge over the river."


@pytest.fixture
def piped(cli, monkeypatch):
    def call(data, *arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return cli("compress", *arguments)

    return call


def test_json_gives_the_kept_spans(cli):
    code, out, _ = cli("compress", LINE, "--budget", "chars=50", "--keep", "Tuesday", "--json", "--force")
    record = json.loads(out)
    assert (code, record["line"], record["error"]) == (0, 1, None)
    assert "Tuesday" in record["text"]
    assert len(record["text"]) <= 50
    assert "".join(LINE[a:b] for a, b in record["spans"]).replace(" ", "") == record["text"].replace(" ", "")


@pytest.mark.parametrize(("start", "end"), [("", "\r\n"), ("\ufeff", "\n"), ("", "\r")])
def test_a_byte_order_mark_and_line_ends_change_nothing(piped, start, end):
    clean = piped(f"{LINE}\n\n{LINE}\n".encode())
    assert [bool(line) for line in clean[1].splitlines()] == [True, False, True]
    assert piped((start + end.join([LINE, "", LINE])).encode()) == clean


def test_bad_lines_are_reported_by_number_and_the_rest_go_on(piped):
    lines = [LINE.encode(), b"caf\0 au lait", b"x" * 60, b"a " * 60_000, LINE.encode()]
    code, out, error = piped(b"\n".join(lines), "--budget", "chars=50", "--guards", "basic")
    assert code == 1
    assert [a.encode() == b for a, b in zip(out.splitlines(), lines)] == [False, True, True, True, False]
    causes = ["line 2: it is not text in UTF-8", "line 3: no word fits", "line 4: it has over 100,000"]
    assert all(cause in message for cause, message in zip(causes, error.splitlines(), strict=True))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--budget gold", "needs a reference"),
        ("--budget mean-gold", "a mean over a corpus"),
        ("--budget 30", "use free, rate=R, tokens=N, words=N or chars=N, as in chars=80"),
        ("--budget words=0", "as in words=20"),
        ("--strict --force", "give one of them"),
        ("--system copy", "cannot honour the guards"),
        ("--system td-lambda", "cannot honour the guards"),
        ("--system oracle-tree", "cannot honour the guards"),
        ("--system mcdonald", "compsuite train mcdonald"),
        ("--system compact:weights=nowhere", "cannot load nowhere"),
    ],
)
def test_bad_input_exits_2(cli, arguments, message):
    code, out, error = cli("compress", LINE, *arguments.split())
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert message in error


def test_an_output_that_breaks_the_guards_is_never_printed(cli, tmp_path):
    write(
        tmp_path / "careless.py",
        """
        import compsuite

        @compsuite.register("careless")
        class Careless(compsuite.Compressor):
            honours_guards = True

            def compress(self, sentence, budget):
                return compsuite.Compression([word != "not" for word in sentence.words])
        """,
    )
    code, out, error = cli(
        "compress", "Well, it is not safe.", "--system", "careless", "--plugin", "careless.py"
    )
    assert (code, out) == (1, "Well, it is not safe.\n")
    assert "breaks the budget or its guards" in error


def test_a_trained_system_compresses_raw_text(cli, parser):
    assert cli("train", "filippova-altun:epochs=2", "--corpus", "demo", "--out", "model")[0] == 0
    code, out, _ = cli("compress", LINE, "--system", "filippova-altun:model=model", "--budget", "chars=65")
    assert code == 0
    assert "approved" in out
    assert len(out.rstrip()) <= 65


def test_each_line_is_answered_before_the_next_is_read_and_nothing_heavy_is_loaded():
    command = [sys.executable, "-X", "importtime", "-m", "compsuite", "compress"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1, text=True) as process:
        process.stdin.write(LINE + "\n")
        process.stdin.flush()
        assert "approved" in process.stdout.readline()
        imported = {line.split()[-1] for line in process.communicate()[1].splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint({"torch", "spacy", "numba", "pandas", "transformers"})


def test_a_files_name_is_not_taken_for_text_and_a_dash_is_standard_input(cli, piped, tmp_path):
    write(tmp_path / "news.txt", LINE)
    code, _, error = cli("compress", "news.txt")
    assert code == 2
    assert "write < news.txt in its place" in error
    assert piped(LINE.encode(), "-") == cli("compress", LINE)


def test_a_stray_carriage_return_ends_a_line(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Our gate\rfell down.\nIt rained.\n")))
    assert cli("compress", "--budget", "chars=30")[1] == "Our gate\nfell down.\nIt rained.\n"
