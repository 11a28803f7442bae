import io
import random
from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageDraw

import scotoma
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from scotoma.features.repair.split import apart_from, copy_groups, split


def photograph(number):
    draw = np.random.default_rng(number)
    coarse = Image.fromarray(draw.integers(0, 256, (8, 8, 3), np.uint8)).resize((96, 96), Image.BICUBIC)
    return Image.fromarray(
        (np.asarray(coarse) + draw.normal(0, 6, (96, 96, 3))).clip(0, 255).astype(np.uint8)
    )


def invoice(number):
    draw, image = random.Random(number), Image.new("RGB", (200, 240), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, 200, 30), fill="navy")
    for top in range(60, 220, 32):
        pen.line((10, top, 190, top), fill="grey")
        pen.text((10, top + 8), "Screws", fill="black")
        pen.text((140, top + 8), f"{999 * draw.random():.2f}", fill="black")
    return image


def saved(image, kind="BMP"):
    buffer = io.BytesIO()
    image.save(buffer, kind)
    return Picture.from_bytes(buffer.getvalue())


COPIES = {
    "jpeg": lambda image: saved(image, "JPEG"),
    "resized": lambda image: saved(image.resize((image.width * 2 // 3, image.height * 2 // 3))),
    "noise": lambda image: saved(scotoma.corrupt(image, "gaussian_noise", 3)),
    "contrast": lambda image: saved(scotoma.corrupt(image, "contrast", 3)),
    "blur": lambda image: saved(scotoma.corrupt(image, "gaussian_blur", 2)),
}


def test_a_photograph_and_its_copies_stay_on_one_side():
    items = [
        Item(f"{number}/{kind}", f"What is {kind}?", (copy(photograph(number)),))
        for number in range(10)
        for kind, copy in {"own": saved, **COPIES}.items()
    ]
    training, held_out = split(items, 0.4, 0)
    sides = [{item.id.partition("/")[0] for item in side} for side in (training, held_out)]
    assert len(held_out) == 24 and not sides[0] & sides[1]
    assert apart_from(items[:12], items[1:2]) == items[6:12]


@pytest.mark.parametrize("kind", ["jpeg", "resized", "contrast"])
def test_documents_of_one_form_stay_apart_and_keep_their_copies(kind):
    originals, copies = ([copy(invoice(number)) for number in range(32)] for copy in (saved, COPIES[kind]))
    groups = copy_groups([*originals, *copies])
    assert [groups[each] for each in originals] == [groups[each] for each in copies]
    assert len(set(groups.values())) >= 20


def test_frames_of_a_fixed_camera_can_still_be_split():
    frames = [photograph(0) for _ in range(20)]
    for number, frame in enumerate(frames):
        frame.paste(photograph(number + 1).resize((12, 12)), (number % 5 * 16, number // 5 * 16))
    assert max(Counter(copy_groups(list(map(saved, frames))).values()).values()) == 1


def test_plain_and_unreadable_images_are_like_no_other():
    pictures = [saved(Image.new("RGB", (8, 8), (0, 0, level))) for level in range(3)]
    pictures += [Picture.from_bytes(b"\x89PNG" + bytes([number])) for number in range(2)]
    assert len(set(copy_groups(pictures).values())) == 5
