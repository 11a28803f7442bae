"""Pictures whose corruption a fake model can see, as questions and as captioning jobs."""

import numpy as np
from PIL import Image

from scotoma.core.items import LETTERS, Item
from scotoma.core.pictures import Picture
from scotoma.transforms.corruptions import corruption
from tests.support.fakes import ANIMALS, shown_options

MARKS = ("smudge", "scratch", "stain", "speck", "streak")


def _mark(place):
    def mark(image, severity, rng):
        image = image.copy()
        image.putpixel((1, 0), (place + 1, severity, 0))
        return image

    mark.__name__ = mark.__qualname__ = MARKS[place]
    return corruption(mark)


for _place in range(len(MARKS)):
    _mark(_place)


def scene(number, size=(4, 4)):
    pixels = np.zeros((size[1], size[0], 3), np.uint8)
    pixels[0, 0] = (number % 4, number % 256, number // 256)
    return Picture.from_image(Image.fromarray(pixels))


def read(image):
    """The picture's number, its animal, and the mark on it with its severity."""
    (animal, low, high), (mark, severity, _) = image.getpixel((0, 0)), image.getpixel((1, 0))
    return low + 256 * high, ANIMALS[animal], MARKS[mark - 1] if mark else None, severity


def questions(count):
    return [Item(str(n), f"What is in view {n}?", (scene(n),), ANIMALS, LETTERS[n % 4]) for n in range(count)]


def caption_jobs(count):
    return [
        Item(
            str(n),
            pictures=(scene(n),),
            references=(f"A black {ANIMALS[n % 4]} sits on a bed.", f"A {ANIMALS[n % 4]} on a bed."),
        )
        for n in range(count)
    ]


def breaking(fails):
    """A model that is right unless `fails(number, mark, severity)`."""

    def model(prompt, images):
        number, animal, mark, severity = read(images[0])
        wrong = ANIMALS[ANIMALS.index(animal) - 1]
        return shown_options(prompt)[wrong if fails(number, mark, severity) else animal]

    return model
