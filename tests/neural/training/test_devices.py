import copy
import pickle
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import torch

from compsuite.core.budget import Budget
from compsuite.core.errors import CompsuiteError
from compsuite.neural.lstm.decoding import Limits, decode
from compsuite.neural.lstm.seq2seq import Seq2Seq
from compsuite.neural.training import devices
from compsuite.neural.training.batches import ParsedSequences
from compsuite.neural.training.compiling import CompiledIfPossible
from compsuite.neural.training.devices import has_bfloat16, repeatable, resolve_device
from compsuite.neural.training.layers import Encoder
from compsuite.neural.training.memory import split_until_it_fits

CPU = torch.device("cpu")
GPUS = [
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")),
    pytest.param(
        "mps", marks=pytest.mark.skipif(not torch.backends.mps.is_available(), reason="needs an Apple GPU")
    ),
]


def start_afresh():
    """A process looks at its GPU only once."""
    devices._gpu_or_cpu.cache_clear()
    devices._tested_gpu.cache_clear()


@pytest.fixture
def kernel(monkeypatch):
    """Two pretended GPUs. This mock gets the call that would run a kernel on one."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch, "ones", mock.Mock())
    start_afresh()
    yield torch.ones
    start_afresh()


def test_an_absent_or_unknown_device_is_a_clear_error(monkeypatch, build, train, kernel):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    assert resolve_device("auto") == CPU
    system = build("tagger")
    for system.device, message in [
        ("cuda", "no cuda device"),
        ("mps", "no mps device"),
        ("tpu", "use one of"),
    ]:
        with pytest.raises(CompsuiteError, match=message):
            system.fit(train, [])


def test_auto_takes_a_gpu_on_which_one_kernel_has_run(kernel, caplog):
    assert resolve_device("auto") == resolve_device("cuda") == torch.device("cuda")
    kernel.assert_called_once_with(1, device=torch.device("cuda"))
    assert not caplog.records


def test_a_gpu_with_no_kernels_leaves_auto_on_the_cpu_with_one_note_and_cannot_be_named(kernel, caplog):
    kernel.side_effect = RuntimeError("CUDA error: no kernel image is available for execution on the device")
    assert resolve_device("auto") == resolve_device("auto") == CPU
    [note] = caplog.messages
    assert "run on the CPU, because" in note
    assert "no kernel image" in note
    with pytest.raises(CompsuiteError, match=r"no kernel image.*--device cpu"):
        resolve_device("cuda")


def test_auto_passes_over_mps_which_can_still_be_named(monkeypatch, kernel):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert (resolve_device("auto"), resolve_device("mps").type) == (CPU, "mps")


def test_workers_take_the_gpus_in_turn(monkeypatch, kernel):
    for worker, gpu in enumerate([0, 1, 0]):
        monkeypatch.setenv("COMPSUITE_WORKER", str(worker))
        start_afresh()
        assert resolve_device("auto") == torch.device("cuda", gpu)


def test_a_network_leaves_its_device_to_be_pickled(fitted, monkeypatch):
    system, moved = fitted("tagger"), []
    monkeypatch.setattr(type(system.model.network), "cpu", lambda self: moved.append(self))
    pickle.dumps(system)
    assert moved == [system.model.network]


def test_a_gpu_is_asked_for_deterministic_kernels_only_while_it_works(monkeypatch):
    monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":16:8")
    with repeatable(torch.device("mps"), 1):
        assert torch.are_deterministic_algorithms_enabled()
    assert not torch.are_deterministic_algorithms_enabled()


def test_cuda_works_without_the_attention_kernels_whose_gradients_vary(monkeypatch):
    def kernels():
        names = ("math", "flash", "mem_efficient", "cudnn")
        return {name for name in names if getattr(torch.backends.cuda, f"{name}_sdp_enabled")()}

    monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":16:8")
    monkeypatch.setattr(torch.cuda, "device", nullcontext)
    before = kernels()
    with repeatable(torch.device("cuda"), 1):
        assert kernels() == {"math"}
    with repeatable(CPU, 1):
        assert kernels() == before != {"math"}


@pytest.mark.parametrize(
    "message",
    [
        "MPS backend out of memory (MPS allocated: 8.9 GB)",
        "Invalid buffer size: 14.41 GB",
        "DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes.",
        "DefaultCPUAllocator: not enough memory: you tried to allocate 9 bytes.",
    ],
)
def test_each_systems_message_for_a_lack_of_memory_halves_the_batch(message):
    def work(pieces):
        if len(pieces[0]) > 2:
            raise RuntimeError(message)
        return len(pieces)

    assert split_until_it_fits(work, np.arange(8)) == 4


def test_a_function_that_cannot_be_compiled_runs_as_it_is_with_one_note(caplog):
    def no_compiler(graph, inputs):
        raise OSError("no C compiler")

    double = CompiledIfPossible(lambda x: 2 * x, backend=no_compiler)
    assert [double(torch.ones(size)).sum() for size in (2, 3)] == [4, 6]
    [note] = [record.message for record in caplog.records if record.name == "compsuite"]
    assert "no C compiler" in note


def test_the_warm_up_compiles_every_graph_that_decoding_needs(fitted, sentences, monkeypatch):
    graphs = []
    step = CompiledIfPossible(Seq2Seq.step, backend=lambda graph, _: graphs.append(graph) or graph.forward)
    monkeypatch.setattr(Seq2Seq, "stepper", lambda self, device: step)
    system = copy.copy(fitted("hisan"))
    system.consensus = False
    system.warm_up()
    warmed = len(graphs)
    for some in (sentences, sentences[:1], sentences[1:4]):
        for budget in (Budget(0, 99, free=True), Budget(4, 4), Budget(0, 99, 30)):
            system.compress_batch(some, [budget] * len(some))
    torch.compiler.reset()
    assert len(graphs) == warmed > 0


def test_running_out_of_memory_halves_the_batch_and_changes_no_result(
    build, train, dev, sentences, monkeypatch
):
    def result():
        system = build("slahan", dropout=0, word_dropout=0, optimiser="adam")
        system.fit(train, dev)
        outputs = system.compress_batch(sentences, [Budget(5, 5)] * len(sentences))
        return system.model.dev_losses, [output.keep for output in outputs]

    def cramped(self, batch):
        if len(batch.words) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(self, batch)

    (losses, masks), forward, room = result(), Encoder.forward, 5
    monkeypatch.setattr(Encoder, "forward", cramped)
    assert result() == (pytest.approx(losses, abs=1e-5), masks)
    room = 0
    with pytest.raises(torch.OutOfMemoryError):
        result()


def test_a_batch_never_reads_from_the_device(fitted, name):
    """Meta tensors have no values, so anything that would make the host wait for a GPU raises here."""
    meta, system = torch.device("meta"), fitted(name)
    data = ParsedSequences(np.ones((5, 5), np.int32), np.array([3, 2]))
    network, batch = copy.deepcopy(system.model.network).to(meta), data.batch(np.arange(2), meta)
    network.train().losses(batch)[1].backward()
    if isinstance(network, Seq2Seq):
        limits = Limits(*torch.ones(3, 2, dtype=torch.long, device=meta), batch.words)
        found = decode(network.eval(), batch, torch.arange(2, device=meta), limits, beam=2)
        assert found.keep.shape == found.consensus().shape == (2, 3)


@pytest.mark.parametrize("name", ["bilstm", "attn", "hisan", "slahan"])
def test_the_decoder_step_compiles_whole_and_gives_the_same_logits(fitted, dev, monkeypatch, name):
    network = fitted(name).model.network
    batch = ParsedSequences.of_examples(dev, fitted(name).model.vocabulary).batch(np.arange(len(dev)), CPU)
    with torch.no_grad():
        expected = network(batch).logits
        step = torch.compile(Seq2Seq.step, backend="eager", fullgraph=True, dynamic=True)
        monkeypatch.setattr(Seq2Seq, "stepper", lambda self, device: step)
        torch.testing.assert_close(network(batch).logits, expected)
    torch.compiler.reset()


@pytest.mark.skipif(not has_bfloat16(CPU), reason="needs a CPU with bfloat16 instructions")
def test_mixed_precision_learns_as_float32_does(build, train, dev, name):
    mixed, plain = (build(name, learning_rate=0.02, mixed_precision=on) for on in (True, False))
    mixed.fit(train, dev)
    plain.fit(train, dev)
    assert mixed.model.dev_losses != plain.model.dev_losses
    assert mixed.model.dev_losses == pytest.approx(plain.model.dev_losses, abs=0.01)


@pytest.mark.parametrize("device", GPUS)
def test_a_gpu_gives_the_cpus_outputs(fitted, sentences, name, device):
    budgets = [Budget(0, len(sentence), 60) for sentence in sentences]
    system = copy.deepcopy(fitted(name))
    system.device = device
    pairs = zip(system.compress_batch(sentences, budgets), fitted(name).compress_batch(sentences, budgets))
    assert np.concatenate([np.equal(ours.keep, theirs.keep) for ours, theirs in pairs]).mean() > 0.97


@pytest.mark.parametrize("device", GPUS)
def test_a_gpu_trains_and_checkpoints(build, train, dev, tmp_path, name, device):
    system = build(name, epochs=4, learning_rate=0.03, mixed_precision=True)
    system.device, system.fit_checkpoint = device, tmp_path / "checkpoint"
    system.fit(train, dev)
    system.warm_up()
    assert min(system.model.dev_losses[1:]) < system.model.dev_losses[0]


@pytest.mark.usefixtures("heavy")
def test_the_device_benchmark_needs_only_torch_and_numpy(tmp_path):
    data, root = str(tmp_path / "demo.json.gz"), Path(__file__).parents[3]
    subprocess.run(
        [sys.executable, "-m", "benchmarks.neural_data", data, "--corpus=demo"], cwd=root, check=True
    )
    absent = [
        "numba",
        "pandas",
        "platformdirs",
        "pydantic",
        "regex",
        "rich",
        "rouge_score",
        "safetensors",
        "scipy",
        "spacy",
        "typer",
    ]
    script = (
        f"import runpy, sys; sys.modules.update(dict.fromkeys({absent})); "
        "runpy.run_module('benchmarks.neural_device', run_name='__main__')"
    )
    options = ["--device=cpu", "--system=hisan", "--sentences=16"]
    result = subprocess.run(
        [sys.executable, "-c", script, data, *options], cwd=root, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert "sentences/s" in result.stdout
