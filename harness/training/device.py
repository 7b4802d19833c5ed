"""Where torch runs, and how it is kept repeatable there. torch is imported only where it must be asked."""

import ctypes
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from harness.core.errors import EnvironmentFault
from harness.core.types import Array


def resolve_device(wanted: str) -> str:
    """`auto` becomes `cuda` when there is a GPU, and `cpu` otherwise."""
    if wanted != "cpu" and has_gpu_driver():
        import torch

        if torch.cuda.is_available():
            return "cuda"
    if wanted == "cuda":
        raise EnvironmentFault(
            "--device cuda was asked for, but torch finds no GPU. "
            "Install the card's driver and a CUDA build of torch, or use --device cpu."
        )
    return "cpu"


def has_gpu_driver() -> bool:
    """torch reaches a card only through NVIDIA's library or AMD's device file, and takes seconds to ask."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()
    return True


def device_name(device: str) -> str:
    return str(import_module("torch").cuda.get_device_name()) if device == "cuda" else device


def precision(weights: Mapping[str, Array], device: str) -> str:
    """The weights' number formats, that of the largest first; and TF32, if the caller has switched it on."""
    by_size = sorted(weights.values(), key=lambda array: -array.size)
    formats = list(dict.fromkeys(array.dtype.name for array in by_size if array.dtype.kind == "f"))
    shortened = device == "cuda" and import_module("torch").backends.cuda.matmul.fp32_precision == "tf32"
    return " and ".join(formats) + (", with TF32 products" if shortened and "float32" in formats else "")


def usable_memory(device: str) -> int:
    """In bytes."""
    if device == "cuda":
        import torch

        # What torch holds for reuse does not count as free.
        torch.cuda.empty_cache()
        return torch.cuda.mem_get_info()[0]
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    # A container may be allowed less than the machine has.
    allowance = Path("/sys/fs/cgroup/memory.max")
    allowed = allowance.read_text().strip() if allowance.exists() else "max"
    return installed if allowed == "max" else min(installed, int(allowed))


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums round differently on different numbers of threads, and these networks gain little from more.

    It holds for torch only if that is imported already.
    """
    if not (torch := sys.modules.get("torch")):
        yield
        return
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
