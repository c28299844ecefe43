"""Where a network runs, and in which precision."""

import ctypes
import logging
import os
import platform
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from compsuite.core.errors import CompsuiteError, describe, unknown

DEVICES = ("auto", "cpu", "cuda", "mps")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def resolve_device(name: str) -> torch.device:
    """Return the device of this name. `auto` is a CUDA GPU that torch can run on, or else the CPU.

    MPS must be named, since torch has open faults in its gradients there.
    """
    if name not in DEVICES:
        raise unknown("device", name, DEVICES)
    if name == "auto":
        return _gpu_or_cpu()
    if name != "cpu" and not (torch.cuda if name == "cuda" else torch.backends.mps).is_available():
        raise CompsuiteError(
            f"torch {torch.__version__} finds no {name} device here; use --device cpu, "
            f"or install a build of torch with {name.upper()} support on a machine that has one"
        )
    return _tested_gpu() if name == "cuda" else torch.device(name)


@cache
def _gpu_or_cpu() -> torch.device:
    try:
        if torch.cuda.is_available():
            return _tested_gpu()
    except CompsuiteError as error:
        logging.getLogger("compsuite").warning("Networks run on the CPU, because %s", error)
    return torch.device("cpu")


@cache
def _tested_gpu() -> torch.device:
    """Return this process's GPU, once a small kernel has run on it. The runner's workers take the GPUs in turn."""
    worker = os.environ.get("COMPSUITE_WORKER")
    device = torch.device(f"cuda:{int(worker) % torch.cuda.device_count()}" if worker else "cuda")
    try:
        torch.ones(1, device=device).add(1).item()
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        raise CompsuiteError(
            f"torch {torch.__version__} cannot run on the GPU ({describe(error)[:200]}); "
            "use --device cpu, or install a build of torch that supports this GPU"
        ) from error
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 numbers itself, so that mixed precision saves time."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    flags = Path("/proc/cpuinfo")
    usable = device.type == "cpu" and torch.backends.mkldnn.is_available() and flags.is_file()
    return usable and b"avx512_bf16" in flags.read_bytes()


def autocast(device: torch.device, mixed: bool) -> torch.autocast:
    return torch.autocast(device.type if mixed else "cpu", torch.bfloat16, enabled=mixed)


@contextmanager
def repeatable(device: torch.device, threads: int) -> Iterator[None]:
    """Fix torch's thread count, which decides the order of sums, and treat denormal numbers as zero.

    On a GPU it also asks for deterministic kernels, and torch warns of any that it lacks.
    """
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        stack.callback(torch.set_flush_denormal, False)
        torch.set_num_threads(threads)
        torch.set_flush_denormal(True)
        if device.type != "cpu" and not torch.are_deterministic_algorithms_enabled():
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            lenient = torch.is_deterministic_algorithms_warn_only_enabled()
            stack.callback(torch.use_deterministic_algorithms, False, warn_only=lenient)
            torch.use_deterministic_algorithms(True, warn_only=True)
        if device.type == "cuda":
            stack.enter_context(torch.cuda.device(device))
            # Under warn_only, the fused attention kernels keep their non-deterministic backward pass.
            stack.enter_context(sdpa_kernel(SDPBackend.MATH))
        yield


def reuse_freed_memory() -> None:
    """Stop glibc from handing each batch's memory back to the system, to fault it in again for the next."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)


def describe_device(name: str) -> str:
    """Describe the device that a name resolves to here, and the precision that training can use on it."""
    device = resolve_device(name)
    return f"{device.type}, {'bfloat16' if has_bfloat16(device) else 'float32'}"
