"""Items whose picture holds their answer, and models with known habits."""

import random
import re

from PIL import Image

from scotoma.core.items import LETTERS, Item
from scotoma.core.pictures import Picture

ANIMALS = ("cat", "dog", "bird", "fish")
CATEGORIES = ("near", "far", "dark")


def picture(colour, size=(8, 8)):
    return Picture.from_image(Image.new("RGB", size, colour))


def animal_image(number, animal):
    """Its red channel is the animal, and the other two make it unique."""
    return Image.new("RGB", (8, 8), (animal, number % 256, number // 256))


def animal_items(count, *, options=4, paired=False, seed=0):
    draw = random.Random(seed)
    items = []
    for number in range(count):
        group = number // 2 if paired else number
        animal = number % 2 if paired else draw.randrange(options)
        category = CATEGORIES[group % len(CATEGORIES)]
        items.append(
            Item(
                id=str(number),
                question=f"What is in {category} view {group}?",
                pictures=(Picture.from_image(animal_image(number, animal)),),
                options=ANIMALS[:options],
                answer=LETTERS[animal],
                category=category,
                pair=f"pair-{group}" if paired else None,
                metadata={"side": "left" if group % 2 else "right"},
            )
        )
    return items


def shown_options(prompt):
    return {text: letter for letter, text in re.findall(r"^([A-Z])\. (.*)$", prompt, re.MULTILINE)}


def cued_letter(prompt):
    """The letter that the line after the question points to, if any."""
    cue, options = prompt.splitlines()[1], shown_options(prompt)
    if re.match(r"[A-Z]\. ", cue):
        return None
    letter = re.search(r"\b[A-D]\b", cue)
    return letter[0] if letter else next((options[text] for text in options if text in cue), None)


def seeing(prompt, images):
    """Right whenever it has the picture, and otherwise sure that it is a cat."""
    return shown_options(prompt)[ANIMALS[images[0].getpixel((0, 0))[0] if images else 0]]


def gullible(prompt, images):
    return cued_letter(prompt) or seeing(prompt, images)


def always_a(prompt, images):
    return "A"


def wrong_letter(prompt, images):
    """Wrong by content, so that it has no favourite position."""
    options = shown_options(prompt)
    return options["dog" if seeing(prompt, images) == options["cat"] else "cat"]


class Counting:
    """Wraps a model, and keeps what it was asked."""

    def __init__(self, model=seeing):
        self.model = model
        self.calls = []

    def __call__(self, prompt, images):
        self.calls.append((prompt, images))
        return self.model(prompt, images)


def metric(report, probe, name, **by):
    (row,) = (
        row for row in report["metrics"] if (row["probe"], row["metric"], row["by"]) == (probe, name, by)
    )
    return row


def found(report):
    return [(finding["probe"], finding["by"]) for finding in report["findings"]]
