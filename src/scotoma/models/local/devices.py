"""Where a model runs: its devices, its dtype, and how much room it has."""

import ctypes
import gc
import platform
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch.nn.attention import SDPBackend, sdpa_kernel

from scotoma.core.errors import InputError, ModelError

_LEAST_BUDGET = 512 * 2**20
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h

_WEIGHTS_SHARE = 0.85  # of a GPU's free memory; the rest is for activations, keys and values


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


def steady_attention(device: torch.device) -> AbstractContextManager[Any]:
    """Leaves out cuDNN's attention, which compiles again for every new length."""
    kinds = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    return sdpa_kernel(kinds) if device.type == "cuda" else nullcontext()


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"{platform.machine()}, {torch.get_num_threads()} threads" if device.type == "cpu" else "Apple GPU"


def cache_budget(device: torch.device, model_bytes: int) -> int:
    """The bytes that one batch's keys and values may take. As much again is kept between batches."""
    if device.type == "cuda":
        return int(torch.cuda.mem_get_info(device)[0] * 0.3)
    return max(_LEAST_BUDGET, model_bytes // 8)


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

    That costs a CPU a fifth of an image's encoding. The setting holds for the whole process.
    """
    if glibc := _glibc():
        glibc.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        glibc.mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_out(size_in_bytes: int, free: Sequence[int]) -> dict[int, int]:
    """The GPUs to use, each with the bytes of weights that it may take. One, if any has room."""
    room = {gpu: int(size * _WEIGHTS_SHARE) for gpu, size in enumerate(free)}
    for gpu, size in room.items():
        if size_in_bytes <= size:
            return {gpu: size}
    if size_in_bytes > sum(room.values()):
        raise ModelError(
            f"the weights take {size_in_bytes / 1e9:.1f} GB, and the {len(free)} GPUs have room for "
            f"{sum(room.values()) / 1e9:.1f} GB; free some memory, or use -M device=cpu"
        )
    return room


def device_arguments(placement: Placement, name: str, source: Mapping[str, Any]) -> dict[str, Any]:
    """What tells `from_pretrained` where the weights go."""
    if not placement.may_spread:
        return {"device_map": placement.device}
    free = [torch.cuda.mem_get_info(gpu)[0] for gpu in range(torch.cuda.device_count())]
    room = share_out(weight_bytes(name, source, placement.dtype), free)
    if len(room) == 1:
        return {"device_map": torch.device("cuda", *room)}
    return {"device_map": "balanced", "max_memory": room}


def weight_bytes(name: str, source: Mapping[str, Any], dtype: torch.dtype) -> int:
    """From the configuration alone. Quantisation shrinks the matrices of the decoder's layers."""
    config = transformers.AutoConfig.from_pretrained(name, **source)
    own = (getattr(each, "quantization_config", None) for each in (config, config.get_text_config()))
    bits = _quantised_bits(next(filter(None, own), {})) or 8 * dtype.itemsize
    with torch.device("meta"):
        model = model_class(name, source).from_config(config, trust_remote_code=source["trust_remote_code"])
    layers = getattr(model.get_decoder(), "layers", None)
    matrices = sum(each.numel() for each in (layers.parameters() if layers else ()) if each.ndim > 1)
    return int((model.num_parameters() - matrices) * dtype.itemsize + matrices * bits / 8)


def _quantised_bits(config: Mapping[str, Any]) -> float | None:
    """Of a weight, with its share of the scales."""
    groups = (config.get("config_groups") or {}).values()
    method = str(config.get("quant_method"))
    bits = (
        config.get("bits")
        or config.get("w_bit")
        or max(((each.get("weights") or {}).get("num_bits", 0) for each in groups), default=0)
        or 4 * bool(config.get("load_in_4bit") or "fp4" in method)
        or 8 * bool(config.get("load_in_8bit") or "fp8" in method)
    )
    return bits + 0.25 if bits else None


def model_class(name: str, source: Mapping[str, Any]) -> Any:
    kind = type(transformers.AutoConfig.from_pretrained(name, **source))
    # Phi-4-multimodal sees images, but is listed among the language models.
    is_listed = kind in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    return (
        transformers.AutoModelForCausalLM
        if not is_listed and kind in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        else transformers.AutoModelForImageTextToText
    )
