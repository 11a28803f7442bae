import copy
import platform

import pytest
import torch
import transformers

from scotoma.models.local import kernels
from scotoma.models.local.prefix_cache import FAMILIES

pytestmark = pytest.mark.skipif(
    platform.machine().lower() not in ("x86_64", "amd64"), reason="the kernels are for x86 processors"
)


@pytest.fixture(autouse=True)
def capability(monkeypatch):
    """Either choice of kernels runs on any x86 processor, so each is tested wherever the tests run."""

    def claim(name):
        monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: name)

    claim("AVX512")
    return claim


def tower(size, amx, monkeypatch):
    """A SmolVLM with one vision layer over (size / 2) ** 2 patches, before and after."""
    monkeypatch.setattr(kernels, "_attends_well", lambda: amx)
    shape = {"hidden_size": 24, "intermediate_size": 40, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.Idefics3Config(
        vision_config=shape | {"image_size": size, "patch_size": 2, "initializer_range": 0.5},
        text_config=shape | {"model_type": "llama", "vocab_size": 16},
        pad_token_id=0,
    )
    torch.manual_seed(0)
    stock = transformers.Idefics3ForConditionalGeneration(config).eval().requires_grad_(False)
    for weight in stock.parameters():
        weight.normal_(std=0.3)
    fast = copy.deepcopy(stock)
    kernels.speed_up(fast, pack=True)
    return stock, fast


@pytest.mark.parametrize(
    ("size", "masked", "amx", "by_head"),
    [(32, False, False, True), (32, True, False, False), (8, False, False, False), (32, False, True, False)],
)
def test_a_tower_gives_the_same_features(size, masked, amx, by_head, monkeypatch):
    stock, fast = tower(size, amx, monkeypatch)
    pixels, mask = torch.randn(2, 3, size, size), torch.ones(2, size // 2, size // 2, dtype=torch.bool)
    mask[1, -3:] = not masked
    expected = stock.model.vision_model(pixels, mask).last_hidden_state

    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        features = fast.model.vision_model(pixels, mask).last_hidden_state

    torch.testing.assert_close(features, expected, atol=1e-4, rtol=1e-4)
    called = {event.key for event in profile.key_averages()}
    assert ("aten::scaled_dot_product_attention" not in called) == by_head
    assert not called & {"aten::linear", "aten::gelu"}


@pytest.mark.parametrize(("rows", "weight_first"), [(1, False), (3, True), (48, True), (49, False)])
def test_without_avx512_float32_stays_with_mkl_and_few_rows_go_second(
    rows, weight_first, capability, monkeypatch
):
    capability("AVX2")
    stock, fast = tower(32, False, monkeypatch)
    inputs = torch.randn(1, 24, rows).transpose(1, 2)
    assert kernels.kernels_of(fast) == "torch"
    for name in ("lm_head", "model.vision_model.encoder.layers.0.mlp.fc1"):  # without a bias, and with one
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
            result = fast.get_submodule(name)(inputs)
        torch.testing.assert_close(result, stock.get_submodule(name)(inputs))
        assert result.is_contiguous()
        assert ("aten::linear" not in {event.key for event in profile.key_averages()}) == weight_first


@pytest.mark.parametrize("processor", ["AVX2", "AVX512"])
def test_gradients_pass_through_the_kernels(processor, capability, monkeypatch):
    capability(processor)
    inputs, gradients = torch.randn(1, 5, 24, requires_grad=True), []
    for model in tower(8, False, monkeypatch):
        hidden = model.get_decoder()(inputs_embeds=inputs).last_hidden_state
        gradients += torch.autograd.grad(model.lm_head(hidden).square().sum(), inputs)
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_replies_as_without_the_kernels(family, tiny, loaded, mixed_requests, monkeypatch):
    monkeypatch.setattr(kernels, "_attends_well", lambda: False)
    monkeypatch.setattr(kernels, "_PATCHES", range(1, 2049))
    fast = loaded(tiny(family))
    monkeypatch.setattr(kernels, "has_kernels", lambda dtype: False)
    stock = loaded(tiny(family), shared_prefix=False)

    assert (fast.facts["kernels"], stock.facts["kernels"]) == ("oneDNN", "torch")
    replies = [{row: reply.text for row, reply in model.ask(mixed_requests)} for model in (fast, stock)]
    assert replies[0] == replies[1]
    assert len(set(replies[0].values())) > 1


def test_a_torch_without_the_operators_runs_as_it_is(tiny, loaded, mixed_requests, monkeypatch):
    def missing(*arguments):
        raise AttributeError("no such operator")

    monkeypatch.setattr(kernels, "product", missing)
    model = loaded(tiny("idefics3"))
    assert model.facts["kernels"] == "torch"
    assert all(reply.status != "error" for _, reply in model.ask(mixed_requests[:2]))
