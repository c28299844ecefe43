import json
import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.matrix.workers import pools
from tests.helpers import write
from tests.processes import decided, leftovers, wait_for


@pytest.fixture
def cluster(start, tmp_path):
    """A scheduler's address and two workers, on loopback, each with its own folder and cache."""
    import distributed

    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    contact = tmp_path / "scheduler.json"
    start("scheduler", *local, "--port", 0, "--scheduler-file", contact, module="dask")
    address = json.loads(wait_for(lambda: contact.exists() and contact.read_text()))["address"]
    workers = {}
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        env = os.environ | {"COMPSUITE_CACHE": str(tmp_path / name / "cache"), "TEST_WORKER": name}
        env |= {"PYTHONHASHSEED": "6640"}  # as Dask's nanny sets it
        flags = [*local, "--nthreads", 1, "--no-nanny"]
        workers[name] = start("worker", address, *flags, module="dask", cwd=tmp_path / name, env=env)
    with distributed.Client(address) as client:
        client.wait_for_workers(2, timeout=60)
    return address, workers


def test_one_job_two_jobs_and_a_cluster_that_loses_a_worker_agree(cluster, corpus, counting, tmp_path):
    address, workers = cluster
    write(counting.with_name("shipped_helper.py"), "")
    counting.write_text("import shipped_helper\n" + counting.read_text().replace("= shift", "= hash('text')"))
    model = compsuite.train("lead", "demo", "m")  # a path that the cluster's machines do not have
    settings = {"corpora": corpus, "train_corpus": "demo", "plugins": counting, "seeds": 2, "cache": False}
    settings |= {
        "systems": ["counting", "random", "td-lambda", f"lead:model={model}"],
        "budgets": ["gold", "free"],
    }
    expected = decided(compsuite.run(**settings))
    assert decided(compsuite.run(**settings, jobs=2)) == expected

    def sabotage():
        """Once the run is under way, take away the plug-in's folder and kill the worker that is busy with it."""
        try:
            name = wait_for(lambda: (tmp_path / "held").exists() and (tmp_path / "held").read_text())
            shutil.rmtree(counting.parent)
            workers[name].kill()
        finally:
            (tmp_path / "hold").unlink()

    (tmp_path / "hold").touch()
    with ThreadPoolExecutor() as threads:
        saboteur = threads.submit(sabotage)
        run = compsuite.run(**settings, scheduler=address)
        saboteur.result()
    assert run.failed == 0
    assert decided(run) == expected
    wait_for(lambda: len(leftovers()) == 2)  # the scheduler and the other Dask worker


def test_an_absent_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(pools, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(CompsuiteError, match="dask scheduler"):
            compsuite.run(systems="lead", scheduler=f"tcp://127.0.0.1:{not_listening.getsockname()[1]}")
