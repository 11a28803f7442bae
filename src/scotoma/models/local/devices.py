"""Where a model runs, in which dtype, and with how much room."""

import ctypes
import gc
import platform
from dataclasses import dataclass

import torch

from scotoma.core.errors import InputError

_LEAST_BUDGET = 512 * 2**20
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


@dataclass(frozen=True)
class Placement:
    device: torch.device
    dtype: torch.dtype
    may_spread: bool  # over several GPUs, should the model not fit on one


def choose_placement(device_name: str, dtype_name: str) -> Placement:
    device = _choose_device(device_name)
    dtype = _fastest_dtype(device) if dtype_name == "auto" else getattr(torch, dtype_name)
    return Placement(device, dtype, may_spread=device_name == "auto" and torch.cuda.device_count() > 1)


def _choose_device(name: str) -> torch.device:
    counts = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if name == "auto":
        name = next(kind for kind, count in counts.items() if count)
    kind, _, index = name.partition(":")
    if kind not in counts or not (index or "0").isdecimal():
        raise InputError(f'the model option device must be auto, cpu, cuda, cuda:N or mps, not "{name}"')
    if int(index or 0) >= counts[kind]:
        raise InputError(f"torch finds no device {name} on this machine")
    return torch.device(name)


def _fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is several times slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float16
    if device.type == "mps":
        return torch.bfloat16 if torch.backends.mps.is_macos_or_newer(14, 0) else torch.float16
    checks = ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    native = any(getattr(torch.cpu, check, lambda: False)() for check in checks)
    return torch.bfloat16 if native else torch.float32


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"{platform.machine()}, {torch.get_num_threads()} threads" if device.type == "cpu" else "Apple GPU"


def cache_budget(device: torch.device, weight_bytes: int) -> int:
    """The bytes that one batch's keys and values may take. As much again is kept between batches."""
    if device.type == "cuda":
        return int(torch.cuda.mem_get_info(device)[0] * 0.3)
    return max(_LEAST_BUDGET, weight_bytes // 8)


def is_out_of_memory(error: BaseException) -> bool:
    words = str(error).lower()
    return (
        isinstance(error, MemoryError | torch.OutOfMemoryError)
        or "out of memory" in words
        or "can't allocate memory" in words
    )


def release_memory(device: torch.device) -> None:
    gc.collect()
    if device.type == "cuda":
        torch.cuda.empty_cache()
    elif device.type == "mps":
        torch.mps.empty_cache()
    if glibc := _glibc():  # it keeps freed memory, on top of which the next model would load
        glibc.malloc_trim(0)


def reuse_freed_memory() -> None:
    """Stop glibc from giving each layer's activations back to the system, only to fault them in again.

    That costs a CPU a fifth of a picture's encoding. The setting holds for the whole process.
    """
    if glibc := _glibc():
        glibc.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        glibc.mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
