"""`llm` against `transformers serve`, which answers one request at a time, with the model that the manual names."""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from importlib import util
from pathlib import Path

import psutil
import pytest

from compsuite import Run
from tests.conftest import require
from tests.helpers import write
from tests.processes import wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NOUNS = ["ferry", "train", "bus", "baker", "mayor", "judge", "nurse", "team"]


@pytest.fixture
def real_server(tmp_path, monkeypatch):
    present = all(map(util.find_spec, ["accelerate", "fastapi", "uvicorn", "transformers.cli"]))
    require(present, 'needs a chat server: pip install "transformers[serving]"')
    require(os.environ.get("COMPSUITE_TEST_ALL"), f"downloads {MODEL}: set COMPSUITE_TEST_ALL=1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    program, log = Path(sys.executable).with_name("transformers"), tmp_path / "server.log"
    options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with log.open("wb") as stream:
        server = psutil.Popen(
            [program, "serve", MODEL, *options],
            stdout=stream,
            stderr=subprocess.STDOUT,
            env=os.environ | {"OMP_NUM_THREADS": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"},
        )
    try:
        wait_for(lambda: server.poll() is not None or b"running on" in log.read_bytes(), 300)
        assert server.poll() is None, log.read_text(encoding="utf-8")
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [*server.children(recursive=True), server]:
                process.kill()
        server.wait()


def test_a_real_server_gives_a_table_with_no_failed_sentence(real_server, cli, tmp_path):
    rows = [f"The old {noun} left early .\tThe {noun} left .\n" for noun in NOUNS]
    corpus = write(tmp_path / "short.tsv", "".join(["source\treference\n", *rows]))
    flags = ["--corpus", corpus, "--budget", "free", "--parser", "none", "--out", "run"]
    code, out, error = cli("run", "--system", f"llm:url={real_server},name={MODEL},max_tokens=60", *flags)
    assert code == 0, error
    run = Run.load("run")
    assert (run.failed, MODEL in out) == (0, True)
    assert sum(noun in text for noun, text in zip(NOUNS, run.outputs["text"], strict=True)) >= 6

    code, out, error = cli("run", "--system", f"llm:url={real_server},name=another", *flags)
    assert (code, out, error.count("\n")) == (2, "", 1)
