import json
import shutil

import peft
import pytest
import torch
import transformers

import scotoma
from scotoma.core.errors import InputError, ModelError
from scotoma.core.messages import Decoding, Request, Turn
from scotoma.models import open_model
from scotoma.models.local.adapter import LocalModel
from scotoma.models.schemas import NOT_ENFORCED
from tests.support.asking import ask, request
from tests.support.commands import scotoma as command
from tests.support.commands import write_items
from tests.support.fakes import animal_items


def train_adapter(base, folder, seed):
    torch.manual_seed(seed)
    model = transformers.AutoModelForImageTextToText.from_pretrained(base)
    settings = peft.LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False, lora_alpha=64)
    peft.get_peft_model(model, settings).save_pretrained(folder)


def test_case_11_an_adapter_retrained_at_the_same_path_is_asked_afresh(tiny, tmp_path):
    def profile(**options):
        run = scotoma.run(animal_items(4), tiny("llava"), [], model_options={"max_tokens": 6, **options})
        assert run.report().to_dict()["replies"]["cached"] == 0
        return tuple(run.trials().reply)

    replies = {profile()}
    for seed in (1, 2):
        train_adapter(tiny("llava"), tmp_path / "adapter", seed)
        replies.add(profile(adapter=tmp_path / "adapter"))
    assert len(replies) == 3


def test_a_model_folder_is_known_by_its_bytes_and_not_its_path(tiny, tmp_path):
    copy = shutil.copytree(tiny("llava"), tmp_path / "copy")
    assert open_model(copy).identity() == open_model(tiny("llava")).identity()
    weights = bytearray((copy / "model.safetensors").read_bytes())
    weights[-1] ^= 1
    (copy / "model.safetensors").write_bytes(weights)
    assert open_model(copy).identity() != open_model(tiny("llava")).identity()


def test_a_new_run_that_the_cache_can_serve_loads_no_model(tiny, monkeypatch):
    def profile(name, **options):
        options |= {"max_tokens": 2}
        return scotoma.run(animal_items(3), tiny("llava"), [], name, model_options=options).report().to_dict()

    profile("first")
    assert profile("other dtype", dtype="float16")["replies"]["fresh"] == 3
    monkeypatch.setattr(LocalModel, "load", None)
    assert profile("second", batch_size=1)["replies"]["cached"] == 3


def test_case_14_a_finished_run_and_its_report_do_not_even_import_torch(tiny):
    arguments = ("run", write_items(3), "--model", tiny("llava"), "-M", "max_tokens=2", "--format", "json")
    arguments += ("--allow-unread",)
    first, again = (command(*arguments, PYTHONPROFILEIMPORTTIME="1") for _ in range(2))
    assert " torch\n" in first.stderr and " torch\n" not in again.stderr
    assert json.loads(again.stdout) == json.loads(first.stdout)


@pytest.mark.parametrize("family", ["idefics3", "smolvlm", "internvl"])
@pytest.mark.parametrize("shared_prefix", [True, False])
def test_tiles_1_stops_picture_splitting(family, shared_prefix, tiny, loaded, noise):
    whole, split = (
        ask(loaded(tiny(family), shared_prefix=shared_prefix, **options), [request(noise[1], "?")])[0]
        for options in ({"tiles": 1}, {})
    )
    assert whole.input_tokens <= split.input_tokens - 8


def test_tiles_1_is_refused_where_it_cannot_be_honoured(tiny, loaded):
    with pytest.raises(InputError, match="cannot be told not to split"):
        loaded(tiny("llava_next"), tiles=1)


@pytest.mark.parametrize("dropping", ["", "{{ raise_exception('no system') }}"])
def test_a_system_message_survives_a_template_that_drops_or_refuses_it(dropping, tiny, loaded, tmp_path):
    folder = shutil.copytree(tiny("llava"), tmp_path / "model")
    (folder / "chat_template.jinja").write_text(
        "{% for m in messages %}{% if m.role == 'system' %}" + dropping + "{% else %}"
        "{% for p in m.content %}{{ p.text }}{% endfor %}{% endif %}{% endfor %}"
    )
    asked = Request((Turn("system", ("Be brief.",)), Turn("user", ("Why?",))), Decoding(1))
    assert loaded(folder)._generator.network.prompt_text(asked) == "Be brief.\n\nWhy?"


def test_a_checkpoint_with_missing_weights_is_refused(tiny, loaded, tmp_path):
    folder = shutil.copytree(tiny("llava"), tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    config["text_config"]["num_hidden_layers"] = 3
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match="lacks weights"):
        loaded(folder)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dtype": "int3"}, "dtype must be one of"),
        ({"tiles": "4"}, "tiles can only be 1"),
        ({"max_tokens": "0"}, "max_tokens must be a whole number"),
        ({"temperature": "nan"}, "temperature must be a number"),
        ({"trust_remote_code": "maybe"}, "true or false"),
        ({"tile": "1"}, 'no option "tile"'),
        ({"device": "tpu"}, "device must be"),
        ({"device": "cuda:99"}, "no device cuda:99"),
    ],
)
def test_a_bad_option_is_named(options, cause, tiny):
    with pytest.raises(InputError, match=cause):
        open_model(tiny("llava"), options).runtime()


@pytest.mark.parametrize(("spec", "cause"), [("./nowhere", "no model folder"), (".", "has no config.json")])
def test_a_missing_model_is_named(spec, cause):
    with pytest.raises(ModelError, match=cause):
        open_model(spec).identity()


@pytest.mark.parametrize("shared_prefix", [True, False])
def test_case_28_a_thought_that_the_template_opened_and_the_reply_never_closed_is_truncated(
    shared_prefix, tiny, tmp_path
):
    folder = shutil.copytree(tiny("llava"), tmp_path / "model")
    with (folder / "chat_template.jinja").open("a") as template:
        template.write("<think>\n")
    options = {"max_tokens": 3, "shared_prefix": shared_prefix}
    trials = scotoma.run(animal_items(2), folder, [], model_options=options).trials()
    assert trials.reply.str.startswith("<think>").all() and set(trials.status) == {"truncated"}


def test_max_side_shrinks_pictures_and_is_part_of_the_models_identity(tiny, loaded, noise):
    whole, shrunk = loaded(tiny("qwen2_5_vl")), loaded(tiny("qwen2_5_vl"), max_side=24)
    before, after = (ask(model, [request(noise[0], "?")])[0].input_tokens for model in (whole, shrunk))
    assert before - after == 5 * 7 - 2 * 3  # one token for each 8 x 8 pixels
    assert whole.identity() != shrunk.identity()


def test_a_schema_changes_no_reply_and_is_said_to_be_unused(tiny, loaded):
    folder, asked = tiny("llava"), [request("Hi", max_tokens=2)]
    [plain], [shaped] = (ask(loaded(folder, schema=each), asked) for each in (None, {"type": "object"}))
    assert shaped.text == plain.text and shaped.notes == (*plain.notes, NOT_ENFORCED)
