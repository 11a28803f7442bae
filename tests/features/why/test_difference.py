import hashlib
import random

import numpy as np
import pytest
from PIL import Image, ImageOps

import scotoma
from scotoma.core.items import Item
from scotoma.core.pictures import Picture


def photo(seed):
    blocks = np.random.default_rng(seed).integers(0, 256, (4, 6, 3), np.uint8)
    return Picture.from_image(Image.fromarray(blocks).resize((96, 64), Image.Resampling.BICUBIC))


ITEMS = [Item(str(n), f"Which is view {n}?", (photo(n), photo(n + 100)), tuple("wxyz")) for n in range(48)]


def reference(prompt, images):
    """The quarter in which the first image is most redder than the second."""
    if len(images) < 2:
        return "A"
    first, second = (np.asarray(each.resize((2, 2), Image.Resampling.BOX), int)[..., 0] for each in images)
    return "ABCD"[(first - second).argmax()]


SERVED = {
    "channel_order": lambda images: [Image.merge("RGB", each.split()[::-1]) for each in images],
    "orientation": lambda images: [each.rotate(270, expand=True) for each in images],
    "crop": lambda images: [ImageOps.fit(each, (64, 64)) for each in images],
    "image_dropped": lambda images: [],
    "image_order": lambda images: images[::-1],
    None: lambda images: images,
}


def cause_of(model):
    old, new = scotoma.run(ITEMS, reference, [], name="old"), scotoma.run(ITEMS, model, [], name="new")
    return scotoma.why(new, against=old, model=model, against_model=reference).to_dict()["cause"]


@pytest.mark.parametrize("fault", SERVED)
def test_a_servers_fault_is_named_with_no_ground_truth(fault):
    assert cause_of(lambda prompt, images: reference(prompt, SERVED[fault](images))) == fault


def test_sampling_is_told_from_a_fault():
    draw = random.Random(0)
    assert cause_of(lambda *asked: draw.choice([reference(*asked), *"ABCD"])) == "sampling"


def test_a_fault_is_found_behind_a_few_unsteady_answers():
    draw = random.Random(0)

    def served(prompt, images):
        is_close = int(prompt.split()[3].rstrip("?")) % 3 == 0 and draw.random() < 0.7
        return draw.choice("ABCD") if is_close else reference(prompt, SERVED["orientation"](images))

    assert cause_of(served) == "orientation"


def test_nothing_explains_another_model():
    assert (
        cause_of(lambda prompt, images: "ABCD"[hashlib.sha256(prompt.encode()).digest()[0] % 4]) == "unknown"
    )
