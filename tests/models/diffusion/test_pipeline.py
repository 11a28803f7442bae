import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from scotoma.core.errors import InputError, ModelError
from scotoma.core.messages import Status
from scotoma.models import open_model
from tests.support.asking import ask, drawing, request
from tests.support.tiny_pipelines import LONGEST_PROMPT, build_pipeline

diffusers = pytest.importorskip("diffusers")
torch = pytest.importorskip("torch")

PLAIN = {"steps": 2, "device": "cpu", "dtype": "float32"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return build_pipeline(tmp_path_factory.mktemp("pipeline"))


def draw(folder, *requests, **options):
    model = open_model(f"diffusers:{folder}", PLAIN | options)
    model.load()
    return ask(model, requests or [drawing()])


def test_it_draws_what_the_pipeline_itself_does(folder):
    [reply] = draw(folder, size="32x16", guidance_scale="3", negative_prompt="blur")
    expected = diffusers.StableDiffusionPipeline.from_pretrained(folder)(
        "A red kite",
        width=32,
        height=16,
        num_inference_steps=2,
        guidance_scale=3,
        negative_prompt="blur",
        generator=torch.Generator().manual_seed(7),
    ).images[0]
    assert expected.size == (32, 16) and np.array_equal(reply.picture.open(), expected)
    assert (reply.status, reply.notes) == (Status.ANSWERED, ())


def test_a_picture_depends_on_its_prompt_and_seed_alone(folder):
    first, seeded, worded, again = draw(
        folder, drawing(), drawing(seed=2**63 - 1), drawing("A cat"), drawing()
    )
    assert first.picture == again.picture and len({first.picture, seeded.picture, worded.picture}) == 3


def test_a_prompt_that_is_cut_short_is_pointed_out(folder):
    whole, cut = draw(folder, drawing("x" * (LONGEST_PROMPT - 2)), drawing("x" * (LONGEST_PROMPT - 1)))
    assert not whole.notes and f"{LONGEST_PROMPT} tokens" in cut.notes[0]


def test_the_safety_checkers_black_picture_is_refused():
    [reply] = draw(build_pipeline(Path("prudish").absolute(), prudish=True))
    assert (reply.status, reply.picture) == (Status.REFUSED, None)


def test_an_overflow_is_an_error_and_not_a_black_picture(folder):
    [reply] = draw(folder, guidance_scale=1e39)
    assert reply.status is Status.ERROR and "dtype" in reply.error


def test_a_lora_changes_the_picture_and_the_identity(folder):
    peft = pytest.importorskip("peft")
    unet = diffusers.UNet2DConditionModel.from_pretrained(folder / "unet")
    unet.add_adapter(peft.LoraConfig(r=2, target_modules=["to_v"], init_lora_weights=False))
    diffusers.StableDiffusionPipeline.save_lora_weights("lora", peft.get_peft_model_state_dict(unet))
    shutil.copy("lora/pytorch_lora_weights.safetensors", "style.safetensors")
    plain, *tuned = (draw(folder, adapter=each)[0].picture for each in (None, "lora", "style.safetensors"))
    assert plain != tuned[0] == tuned[1]
    assert open_model(f"diffusers:{folder}", {"adapter": "lora"}).identity().facts["adapter"]


def test_the_identity_is_the_bytes_of_every_part_and_the_options(folder):
    def identity(source, **options):
        return open_model(f"diffusers:{source}", options).identity()

    shutil.copytree(folder, "copy")
    assert identity(folder) == identity("copy", offload=True) != identity(folder, steps=3)
    with Path("copy/vae/diffusion_pytorch_model.safetensors").open("ab") as weights:
        weights.write(b" ")
    assert identity(folder) != identity("copy")


@pytest.mark.parametrize(
    ("options", "kind", "cause"),
    [
        ({"size": "wide"}, InputError, "WIDTHxHEIGHT"),
        ({"steps": "0"}, InputError, "from 1 up"),
        ({"seed": 1}, InputError, "sets itself"),
        ({"guidence": 1}, InputError, 'no option "guidence"'),
        ({"size": "30x30"}, ModelError, "cannot draw: .*divisible by 8"),
        ({"variant": "fp16"}, ModelError, "cannot load .*fp16"),
    ],
)
def test_a_bad_option_stops_the_run(folder, options, kind, cause):
    with pytest.raises(kind, match=cause):
        draw(folder, **options)


def test_a_question_a_wrong_folder_and_a_missing_extra_are_named(folder, monkeypatch):
    with pytest.raises(InputError, match="answers no questions"):
        draw(folder, request("Why?"))
    with pytest.raises(ModelError, match=r"no model_index\.json"):
        draw(folder / "unet")
    with pytest.raises(ModelError, match=f"diffusers:{folder}"):
        open_model(folder).identity()
    monkeypatch.setitem(sys.modules, "diffusers", None)
    with pytest.raises(InputError, match=r"\[diffusers\]"):
        draw(folder)


def test_a_worker_on_another_machine_opens_the_same_pipeline(folder, monkeypatch):
    pytest.importorskip("ray")
    from scotoma.models.ray.payload import pack

    monkeypatch.setattr(sys, "path", list(sys.path))
    shutil.copytree(folder, "near")
    driver = open_model("diffusers:near", PLAIN)
    parcel, identity = pack(driver, driver.spec, PLAIN, same_machine=False), driver.identity()
    monkeypatch.chdir("near/unet")
    assert parcel.open(Path("scratch"))[0].identity() == identity
