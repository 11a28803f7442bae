import functools

import numpy as np
import pytest
from PIL import Image

from scotoma.core.messages import Decoding, Request, Turn
from scotoma.core.pictures import Picture
from scotoma.models import open_model


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A family's tiny model folder."""
    from tests.support.tiny_models import save_tiny_model

    return functools.cache(lambda family: save_tiny_model(family, tmp_path_factory.mktemp(family)))


@pytest.fixture
def loaded():
    def load(source, **options):
        model = open_model(source, {"dtype": "float32", "device": "cpu"} | options)
        model.facts = model.load()
        return model

    return load


@pytest.fixture(scope="session")
def noise():
    """Three images of different shapes."""
    generator = np.random.default_rng(0)
    shapes = [(40, 56, 3), (64, 24, 3), (32, 32, 3)]
    return [
        Picture.from_image(Image.fromarray(generator.integers(0, 256, each, np.uint8))) for each in shapes
    ]


@pytest.fixture
def mixed_requests(noise):
    """Prompts that share an image, part of their text or nothing, with none to two images in any place."""
    first, second, third = noise
    users = [
        (first, "What is it?"),
        (first, "What is it? My guess is B."),
        (second, "What is it?"),
        ("What is it?",),
        (first, "What is it? " + "Look closely. " * 15),
        ("Is ", third, " darker than ", first, "?"),
        ("Is ", first, " darker than ", third, "?"),
        (second, third, "Hm"),
        ("Name this: ", second),
    ]
    turns = [(Turn("user", parts),) for parts in users]
    turns.append((Turn("system", ("Be brief.",)), Turn("user", (first, "What is it?"))))
    return [Request(each, Decoding(8 - number % 3)) for number, each in enumerate(turns)]
