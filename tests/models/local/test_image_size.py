import json
import math
import shutil
import subprocess
import sys

import pytest
import torch
import transformers
from PIL import Image

from scotoma.core.model import Resizing
from scotoma.models import open_model
from tests.support.asking import SMOLVLM, request
from tests.support.fakes import picture

SIZES = [(640, 480), (427, 640), (500, 500), (33, 31), (12, 20), (300, 40), (64, 32), (50, 131)]


def really_seen(processor, size, monkeypatch, **options):
    """The largest size that the processor gives the whole picture, and all the pixels that it passes on."""
    pictures, resized = processor.image_processor, []
    resize = type(pictures).resize

    def watched(self, *arguments, **keywords):
        result = resize(self, *arguments, **keywords)
        resized.append((result.shape[-1], result.shape[-2]))
        return result

    with monkeypatch.context() as patch:
        patch.setattr(type(pictures), "resize", watched)
        text = processor.boi_token if "Gemma3" in type(processor).__name__ else str(processor.image_token)
        inputs = processor(text=[text], images=[[Image.new("RGB", size)]], return_tensors="pt", **options)
    if hasattr(pictures, "max_image_size"):  # Idefics's first step only fixes the proportions
        del resized[0]
    if not resized:  # these resize by other means, and give the grid of patches
        grid = (
            inputs["spatial_shapes"].flip(-1)
            if "spatial_shapes" in inputs
            else inputs["image_position_ids"].amax(1) + 1
        )
        patch = getattr(pictures, "encoder_patch_size", None) or pictures.patch_size
        tiles = (1, 1)
        if len(grid) > 1:
            shape = pictures(images=[[Image.new("RGB", size)]], return_row_col_info=True, return_tensors="pt")
            tiles = int(shape["image_cols"][0]), int(shape["image_rows"][0])
        resized.append(tuple(int(side) * patch * count for side, count in zip(grid[0], tiles, strict=True)))
    frames = getattr(pictures, "temporal_patch_size", 1)
    return max(resized, key=math.prod), inputs["pixel_values"].numel() // 3 // frames


@pytest.mark.parametrize(
    ("family", "switch"),
    [
        *((family, None) for family in ("idefics3", "smolvlm", "llava", "internvl", "gemma3")),
        *((family, None) for family in ("llava_next", "qwen2_vl", "qwen3_vl", "qwen3_5")),
        *(
            (family, None)
            for family in ("gemma4", "llama4", "mistral3", "llava_onevision", "glm4v", "lfm2_vl")
        ),
        ("lfm2_vl", "do_image_splitting"),
        ("idefics3", "do_image_splitting"),
        ("internvl", "crop_to_patches"),
    ],
)
def test_the_seen_size_is_what_the_real_processor_makes(family, switch, tiny, monkeypatch):
    processor = transformers.AutoProcessor.from_pretrained(tiny(family))
    model = open_model(tiny(family), {"tiles": 1} if switch else {})
    assert isinstance(model, Resizing)
    for size in SIZES:
        seen, pixels = really_seen(processor, size, monkeypatch, **({switch: False} if switch else {}))
        is_padded = family in ("gemma4", "lfm2_vl")  # with patches that its tower leaves out
        assert is_padded or model._preview._view(size).encoded_pixels == pixels
        if family in (
            "llava_next",
            "llava_onevision",
            "llama4",
        ):  # its overview tile can be larger than a thin picture on its canvas
            assert model.seen_size(size) == seen or seen == (32, 32)
        else:
            assert model.seen_size(size) == seen


def test_real_smolvlm_sees_one_tile_or_a_grid_of_them(monkeypatch):
    assert open_model(SMOLVLM, {"tiles": 1}).seen_size((640, 427)) == (512, 512)
    seen, _ = really_seen(transformers.AutoProcessor.from_pretrained(SMOLVLM), (640, 427), monkeypatch)
    assert open_model(SMOLVLM).seen_size((640, 427)) == seen == (2048, 1536)


def test_a_picture_that_is_padded_square_is_seen_at_its_own_share_of_the_frame(tiny, tmp_path):
    folder = shutil.copytree(tiny("llava"), tmp_path / "model")
    processor = transformers.AutoProcessor.from_pretrained(folder)
    processor.image_processor = transformers.LlavaImageProcessor(
        size={"shortest_edge": 32}, crop_size=32, do_pad=True, do_normalize=False, image_mean=[0, 0, 0]
    )
    processor.save_pretrained(folder)
    pixels = processor.image_processor(
        Image.new("RGB", (200, 100), "white"), return_tensors="pt"
    ).pixel_values
    lit = torch.nonzero(pixels[0, 0] > 0.5)
    assert open_model(folder).seen_size((200, 100)) == (len(lit[:, 1].unique()), len(lit[:, 0].unique()))


def test_max_side_bounds_the_seen_size_even_where_the_processor_enlarges_it_again(tiny):
    assert open_model(tiny("llava"), {"max_side": 20}).seen_size((200, 100)) == (20, 10)
    assert open_model(tiny("llava"), {"max_side": 100}).seen_size((200, 100)) == (64, 32)


@pytest.mark.parametrize("text", ['{"image_processor_type": "Novel"}', "{", "[1]", None])
def test_an_unknown_or_unreadable_processor_gives_no_size(text, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    if text:
        (tmp_path / "preprocessor_config.json").write_text(text)
    assert open_model(tmp_path).seen_size((640, 480)) is None


def test_the_older_file_layout_is_read_without_weights_or_torch(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    settings = {"image_processor_type": "BlipImageProcessor", "size": 384}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(settings))
    script = (
        "import sys; from scotoma.models import open_model;"
        "print(open_model('.').seen_size((640, 480)), 'torch' in sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "(384, 384) False"


@pytest.mark.parametrize("family", ["idefics3", "llava", "llava_next", "internvl", "qwen2_5_vl", "gemma3"])
def test_a_pictures_tokens_are_estimated_from_the_configuration(family, tiny):
    processor, model = transformers.AutoProcessor.from_pretrained(tiny(family)), open_model(tiny(family))
    token = transformers.AutoConfig.from_pretrained(tiny(family)).image_token_id
    text = getattr(processor, "boi_token", None) or str(processor.image_token)
    shown = picture("red", (120, 100))
    real = processor(text=[text], images=[[shown.open()]])["input_ids"][0].count(token)
    estimate = model.estimate_tokens(request(shown, "Why?")) - model.estimate_tokens(request("Why?"))
    assert estimate == pytest.approx(real, rel=0.2 if family == "llava_next" else 0)  # it drops padding


@pytest.mark.parametrize("tiles", [1, None])
def test_the_estimate_for_real_smolvlm_is_within_a_tenth(tiles):
    shown, question = picture("red", (640, 480)), "Which of these animals is nearest?\nA. a cat\nB. a dog"
    processor = transformers.AutoProcessor.from_pretrained(SMOLVLM, do_image_splitting=not tiles)
    turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": question}]}
    text = processor.apply_chat_template([turn], add_generation_prompt=True)
    real = len(processor(text=text, images=[shown.open()])["input_ids"][0])
    model = open_model(SMOLVLM, {"tiles": tiles} if tiles else {})
    assert model.estimate_tokens(request(shown, question)) == pytest.approx(real, rel=0.1)
