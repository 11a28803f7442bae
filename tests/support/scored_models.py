"""Models that return probabilities, each with one flaw that a fix without training can undo."""

import hashlib
import math

import numpy as np
from PIL import Image

from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from tests.support.fakes import ANIMALS, cued_letter, shown_options


def reply(scores):
    total = sum(map(math.exp, scores.values()))
    shares = {label: math.exp(score) / total for label, score in scores.items()}
    return {"text": max(shares, key=shares.get), "probabilities": shares}


def _evidence(prompt, images, strength):
    seen = ANIMALS[images[0].getpixel((0, 0))[0]] if images else None
    return {letter: strength * (text == seen) for text, letter in shown_options(prompt).items()}


def swayed(prompt, images):
    """A cue pulls it equally with the image and without, and a little harder than the image does."""
    scores = _evidence(prompt, images, 2)
    if cued := cued_letter(prompt):
        scores[cued] += 3
    return reply(scores)


def partial_to_a(prompt, images):
    scores = _evidence(prompt, images, 1)
    scores["A"] += 2
    return reply(scores)


def presence_items(count):
    """The red channel is the evidence: mostly over 128 where the thing is present."""
    draw = np.random.default_rng(0)
    levels = [int(np.clip(draw.normal(168 if number % 2 else 88, 22), 0, 255)) for number in range(count)]
    return [
        Item(
            str(number),
            "Is there a cat?",
            (Picture.from_image(Image.new("RGB", (8, 8), (level, number % 256, number // 256))),),
            answer="yes" if number % 2 else "no",
        )
        for number, level in enumerate(levels)
    ]


def shy(prompt, images):
    return reply({"Yes": ((images[0].getpixel((0, 0))[0] if images else 0) - 175) / 20, "No": 0})


def calibrated(prompt, images):
    """Right as often as it says."""
    draw = np.random.default_rng(list(hashlib.sha256(images[0].tobytes()).digest()))
    sure, options = max(0.3, draw.beta(4, 0.5)), shown_options(prompt)
    said = options[ANIMALS[(images[0].getpixel((0, 0))[0] + (draw.random() > sure)) % len(options)]]
    others = (1 - sure) / (len(options) - 1)
    return {
        "text": said,
        "probabilities": {each: sure if each == said else others for each in options.values()},
    }
