import pytest
import torch
import transformers

from scotoma.core.errors import ModelError
from scotoma.models.local import loader
from scotoma.models.local.devices import choose_placement, device_arguments, share_out, weight_bytes
from tests.support.asking import ask

GB = 10**9
SOURCE = {"revision": None, "trust_remote_code": False}


@pytest.mark.parametrize(
    ("weights", "free", "gpus"),
    [
        (16, [80, 80], [0]),
        (16, [10, 80, 80], [1]),
        (75, [80, 80], [0, 1]),  # it would load on one, and leave no room to work
        (144, [80, 80, 80, 80], [0, 1, 2, 3]),
    ],
)
def test_a_model_stays_on_one_gpu_if_any_has_room(weights, free, gpus):
    room = share_out(weights * GB, [size * GB for size in free])
    assert list(room) == gpus
    assert sum(room.values()) >= weights * GB and all(room[gpu] < free[gpu] * GB for gpu in room)


def test_a_model_too_large_for_all_is_refused_with_the_sizes():
    with pytest.raises(ModelError, match=r"take 144\.0 GB, and the 2 GPUs have room for 40\.8 GB"):
        share_out(144 * GB, [24 * GB] * 2)


def test_only_auto_with_several_gpus_may_spread(tiny, monkeypatch):
    parameters = transformers.AutoModelForImageTextToText.from_pretrained(tiny("llava")).num_parameters()
    assert weight_bytes(str(tiny("llava")), SOURCE, torch.float32) == 4 * parameters

    def device_map(device, *free):
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(free))
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda gpu: (int(free[gpu] * 2 * parameters), 0))
        return device_arguments(choose_placement(device, "float16"), str(tiny("llava")), SOURCE)["device_map"]

    assert device_map("auto", 0.9, 0.9) == "balanced"
    assert device_map("auto", 0.9, 2) == torch.device("cuda:1")
    assert device_map("auto", 0.9) == device_map("cuda", 0.9, 0.9) == torch.device("cuda")


@pytest.mark.parametrize("family", ["llava", "qwen2_5_vl"])
def test_a_spread_model_takes_the_general_path_and_replies_alike(
    family, tiny, loaded, mixed_requests, noise, monkeypatch, tmp_path
):
    whole = loaded(tiny(family))
    # The disk is the one other device that every machine has, and accelerate dispatches to it as to a GPU.
    modules = [name for name, _ in whole._generator.network.model.named_modules()]
    last = "model.language_model.layers.1"
    parents = {last.rsplit(".", depth)[0] for depth in range(1, 4)} | {""}
    rest = [name for name in modules if name.rpartition(".")[0] in parents and name not in parents]
    spread = {"device_map": dict.fromkeys(rest, "cpu") | {last: "disk"}, "offload_folder": tmp_path}
    monkeypatch.setattr(loader, "device_arguments", lambda *arguments: spread)
    model = loaded(tiny(family))
    assert model.facts["path"] == "general shared prefix"
    assert "spread over 2 devices" in model.facts["hardware"]
    assert ask(model, mixed_requests) == ask(whole, mixed_requests)
    here, there = (each.state_reader().of_picture(noise[0], "e4")[1] for each in (whole, model))
    assert there == pytest.approx(here, abs=1e-4)


def test_a_quantised_model_needs_only_the_memory_of_its_bits(tmp_path):
    text = {
        "hidden_size": 8192,
        "intermediate_size": 29568,
        "num_hidden_layers": 80,
        "num_attention_heads": 64,
    }
    config = transformers.Qwen2_5_VLConfig(text_config=text | {"num_key_value_heads": 8})
    config.quantization_config = {"quant_method": "awq", "bits": 4}
    config.save_pretrained(tmp_path)
    assert 40e9 < weight_bytes(str(tmp_path), SOURCE, torch.float16) < 50e9
