import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file, save_file

from scotoma.core.errors import InputError, ModelError
from scotoma.core.pictures import Picture
from scotoma.models.embedders import open_embedder
from tests.support.tiny_embedders import POSITIONS, save_tiny_embedder

FAMILIES = ("siglip", "siglip2", "clip")
TEXTS = ["a dog", "a photo of a red bus", "snow"]
NOISE = np.random.default_rng(0).integers(0, 256, (60, 60, 3), dtype=np.uint8)
# Three rows of pixels must not be taken for three channels.
IMAGES = [Image.fromarray(NOISE), Image.fromarray(NOISE[:20]), Image.fromarray(NOISE[:3])]
PICTURES = [Picture.from_image(image) for image in IMAGES]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {family: str(save_tiny_embedder(family, tmp_path_factory.mktemp(family))) for family in FAMILIES}


@pytest.mark.parametrize("family", FAMILIES)
def test_vectors_are_the_models_own_whatever_the_batch(folders, family):
    processor = transformers.AutoProcessor.from_pretrained(folders[family], backend="pil")
    inputs = processor.image_processor(IMAGES, return_tensors="pt")
    tokens = processor.tokenizer(
        TEXTS, padding="max_length", max_length=POSITIONS, padding_side="right", return_tensors="pt"
    )
    mask = tokens["attention_mask"] if family == "clip" else None
    with torch.inference_mode():
        model = transformers.AutoModel.from_pretrained(folders[family])
        theirs = model(input_ids=tokens["input_ids"], attention_mask=mask, **inputs)

    embedder = open_embedder(folders[family], {"batch_size": 2, "device": "cpu"})
    pictures, texts = (
        embedder.embed_pictures(PICTURES),
        embedder.embed_texts([text.upper() for text in TEXTS]),
    )
    assert pictures.dtype == texts.dtype == np.float32
    np.testing.assert_allclose(pictures, theirs.image_embeds, atol=1e-5)
    np.testing.assert_allclose(texts, theirs.text_embeds, atol=1e-5)
    assert not np.allclose(texts[0], texts[1], atol=1e-3)


def test_it_takes_long_texts_none_at_all_and_work_after_closing(folders):
    embedder = open_embedder(folders["siglip"], {"dtype": "bfloat16"})
    first = embedder.embed_texts(["dog " * 500, ""])
    embedder.close()
    np.testing.assert_array_equal(embedder.embed_texts(["dog " * 600, ""]), first)
    np.testing.assert_allclose(np.linalg.norm(first, axis=1), 1, atol=1e-5)
    assert len(embedder.embed_texts([])) == len(embedder.embed_pictures([])) == 0


def test_identity_follows_weights_and_dtype(folders, tmp_path):
    facts = open_embedder(folders["clip"]).identity().facts
    assert open_embedder(str(shutil.copytree(folders["clip"], tmp_path / "copy"))).identity().facts == facts
    assert (
        open_embedder(str(save_tiny_embedder("clip", tmp_path / "other", seed=1))).identity().facts != facts
    )
    assert open_embedder(folders["clip"], {"dtype": "float16"}).identity().facts != facts


def test_identity_needs_no_torch_and_embedding_no_torchvision(folders):
    script = f"""
import sys
from PIL import Image
from scotoma.core.pictures import Picture
from scotoma.models.embedders import open_embedder
embedder = open_embedder({folders["siglip"]!r})
embedder.identity()
assert "torch" not in sys.modules
sys.modules["torchvision"] = None
assert embedder.embed_pictures([Picture.from_image(Image.new("RGB", (9, 9)))]).shape == (1, 16)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_what_cannot_be_loaded_is_named(folders, tmp_path):
    def failure(folder):
        with pytest.raises(ModelError) as caught:
            open_embedder(str(folder)).embed_texts(["a dog"])
        return str(caught.value)

    assert "there is no model folder" in failure(tmp_path / "absent")
    folder = shutil.copytree(folders["clip"], tmp_path / "broken")
    weights = load_file(folder / "model.safetensors")
    del weights["text_projection.weight"]
    save_file({name: each.clone() for name, each in weights.items()}, folder / "model.safetensors")
    assert "lacks weights, such as text_projection.weight" in failure(folder)
    (folder / "model.safetensors").unlink()
    assert "cannot load" in failure(folder)
    (folder / "config.json").write_text('{"model_type": "bert"}')
    assert 'not a SigLIP or CLIP model: its type is "bert"' in failure(folder)


@pytest.mark.parametrize(
    ("spec", "options"), [(" ", {}), ("a/b", {"dtype": "int4"}), ("a/b", {"colour": "red"})]
)
def test_bad_options_are_refused_before_loading(spec, options):
    with pytest.raises(InputError):
        open_embedder(spec, options)
