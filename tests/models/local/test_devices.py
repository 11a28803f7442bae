import pytest
import torch

from scotoma.models.local.devices import choose_placement
from tests.support.asking import ask


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_a_cpu_gets_bfloat16_only_if_it_has_the_instructions(native, dtype, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", lambda: False)
    assert choose_placement("cpu", "auto").dtype == dtype


@pytest.mark.parametrize(("generation", "dtype"), [(8, torch.bfloat16), (7, torch.float16)])
def test_a_gpu_is_preferred_with_the_half_type_that_it_has(generation, dtype, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (generation, 0))
    placement = choose_placement("auto", "auto")
    assert (placement.device.type, placement.dtype) == ("cuda", dtype)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
@pytest.mark.parametrize("shared_prefix", [True, False])
def test_half_types_give_mostly_the_same_first_tokens(dtype, shared_prefix, tiny, loaded, mixed_requests):
    exact = ask(loaded(tiny("qwen2_5_vl")), mixed_requests)
    rounded = ask(loaded(tiny("qwen2_5_vl"), dtype=dtype, shared_prefix=shared_prefix), mixed_requests)
    assert all(reply.error is None for reply in rounded)
    assert sum(one.text[:1] == other.text[:1] for one, other in zip(exact, rounded, strict=True)) >= 7


@pytest.mark.skipif(not (torch.cuda.is_available() or torch.backends.mps.is_available()), reason="no GPU")
@pytest.mark.parametrize("family", ["idefics3", "llava", "qwen2_5_vl", "qwen3_vl"])
def test_a_gpu_gives_the_same_replies_on_both_paths(family, tiny, loaded, mixed_requests):
    fast, plain = (loaded(tiny(family), device="auto", shared_prefix=each) for each in (True, False))
    replies = ask(fast, mixed_requests)
    assert all(reply.error is None for reply in replies)
    assert replies == ask(plain, mixed_requests)
