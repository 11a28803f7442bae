"""Scenes with one coloured target, and models that decide from the pixels and the prompt, each with one
flaw.
"""

import hashlib
import random

import numpy as np
from PIL import Image, ImageDraw

from scotoma.core.items import LETTERS, Item
from scotoma.core.pictures import Picture
from tests.support.fakes import shown_options

COLOURS = {"red": (220, 30, 30), "green": (30, 180, 40), "blue": (30, 50, 220), "yellow": (225, 215, 30)}
LURE = (200, 30, 200)
CAUSES = (
    "noise",
    "unread",
    "position",
    "wording",
    "prior",
    "detail",
    "distraction",
    "exposure",
    "orientation",
)


def scene(cause, draw):
    """The image, the target's colour, and the box that matters."""
    width, height = draw.choice([(240, 240), (320, 200), (200, 280)])
    ground = draw.randrange(110, 150)
    texture = np.random.default_rng(draw.randrange(10**6)).integers(-6, 7, (height, width, 1))
    image = Image.fromarray((ground + texture).repeat(3, axis=2).astype(np.uint8))
    pen, colour = ImageDraw.Draw(image), draw.choice(list(COLOURS))
    cells = draw.sample([(x, y) for x in range(3) for y in range(1, 4)], 3)

    def square(cell, side, fill):
        left, top = (
            at * whole / count + draw.uniform(4, whole / count - side - 4)
            for at, whole, count in zip(cell, (width, height), (3, 4), strict=True)
        )
        pen.rectangle((left, top, left + side, top + side), fill)
        return left, top, left + side, top + side

    box = square(cells[0], draw.randint(7, 13) if cause == "detail" else 36, COLOURS[colour])
    square(cells[1], 20, (60, 60, 60))
    if cause == "distraction":
        box = square(cells[2], draw.randint(16, 34), LURE)
    if cause == "orientation":
        pen.rectangle((0, 0, width, height // 8), "white")
        image = image.rotate(draw.choice((90, 180, 270)), expand=True)
    if cause == "exposure":
        gain, lift = draw.choice([(0.15, 0), (0.25, 0), (0.15, 205), (0.12, 110)])
        image = image.point(lambda level: level * gain + lift)
    return image, colour, box


def planted_items(cause, count, seed=0):
    """The items, and by id the box that matters."""
    draw, items, boxes = random.Random(f"{cause} {seed}"), [], {}
    for number in range(count):
        image, colour, boxes[str(number)] = scene(cause, draw)
        answer = LETTERS[list(COLOURS).index(colour)]
        items.append(
            Item(
                str(number),
                "What colour is the marker?",
                (Picture.from_image(image),),
                tuple(COLOURS),
                answer,
            )
        )
    return items, boxes


def _hues(image):
    pixels = np.asarray(image, float)
    chroma = pixels - pixels.mean(axis=2, keepdims=True)
    strength = np.linalg.norm(chroma, axis=2)
    shares = {}
    for name, colour in (COLOURS | {"lure": LURE}).items():
        axis = np.array(colour) - np.mean(colour)
        shares[name] = ((strength > 12) & (chroma @ axis > 0.93 * strength * np.linalg.norm(axis))).mean()
    return shares


def flawed(cause):
    draw = random.Random(0)

    def model(prompt, images):
        letters = shown_options(prompt)
        shares = _hues(images[0]) if images else dict.fromkeys([*COLOURS, "lure"], 0)
        seen = max(COLOURS, key=shares.get)
        names = list(COLOURS)
        right, wrong = letters[seen], letters[names[(names.index(seen) + 1) % 4]]
        grey = np.asarray(images[0].convert("L"), float) if images else np.zeros((8, 8))
        if cause in ("unread", "position", "prior"):
            return {"unread": "Hmm.", "position": "B", "prior": letters["red"]}[cause]
        if not shares[seen]:
            return "I cannot tell."
        hashed = hashlib.sha256(prompt.encode() + np.asarray(images[0].resize((6, 6))).tobytes()).digest()[0]
        fails = {
            "noise": draw.random() < 0.4,
            "hash": hashed < 110,
            "wording": "letter only" in prompt,
            "detail": shares[seen] < 0.012,
            "distraction": shares["lure"] > 0.0005,
            "exposure": np.ptp(grey) < 45,
            "orientation": grey[: len(grey) // 10].mean() < 220,
            "unexplained": True,
        }
        return wrong if fails[cause] else right

    return model
