import base64
import io
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from scotoma.core.errors import InputError, ModelError
from scotoma.core.messages import Status
from scotoma.models import open_model
from scotoma.models.directions import check_direction
from tests.support.asking import ask, drawing, request
from tests.support.fakes import picture

RED = Image.new("RGB", (8, 6), "red")
PNG = picture("red").read()


def reply_of(function, asked=None, **options):
    model = open_model(function, options)
    model.load()
    return ask(model, [asked or drawing()])[0]


@pytest.mark.parametrize(
    "given",
    [
        RED,
        [RED],
        PNG,
        io.BytesIO(PNG),
        "red.png",
        Path("red.png"),
        "data:image/png;base64," + base64.b64encode(PNG).decode(),
        np.asarray(RED),
        np.asarray(RED) / 255,
        SimpleNamespace(images=[RED], nsfw_content_detected=[False]),
    ],
    ids=lambda given: type(given).__name__,
)
def test_a_function_may_give_its_picture_in_any_usual_form(given):
    Path("red.png").write_bytes(PNG)
    reply = reply_of(lambda prompt, images: given)
    Path("red.png").unlink()
    assert (reply.status, reply.notes) == (Status.ANSWERED, ())
    assert reply.picture.open().getpixel((0, 0)) == (255, 0, 0)


@pytest.mark.parametrize(
    "given", [None, [], "", b"", SimpleNamespace(images=[RED], nsfw_content_detected=[True])]
)
def test_no_picture_or_a_flagged_one_is_refused(given):
    reply = reply_of(lambda prompt, images: given)
    assert (reply.status, reply.picture) == (Status.REFUSED, None)


def test_words_in_place_of_a_picture_are_a_refusal_that_keeps_them():
    reply = reply_of(lambda prompt, images: "I cannot draw that.")
    assert (reply.status, reply.text) == (Status.REFUSED, "I cannot draw that.")
    assert "words and no image" in reply.notes[0]


def test_a_black_picture_is_kept_and_pointed_out():
    reply = reply_of(lambda prompt: Image.new("RGB", (8, 8)))
    assert reply.status is Status.ANSWERED and "wholly black" in reply.notes[0]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("missing.png", "cannot read missing.png"),
        (b"no image", "not an image"),
        (PNG[:-30], "damaged"),
        ([RED, RED], "list, not one image"),
        (3, "int, not one image"),
        (np.zeros((3, 8, 8)), "is no image"),
        (np.full((8, 8, 3), np.nan), "is no image"),
        (Image.new("RGB", (0, 0)), "no pixels"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_no_whole_picture_is_an_error(given, cause):
    reply = reply_of(lambda prompt, images: given)
    assert reply.status is Status.ERROR and cause in reply.error


@pytest.mark.parametrize(
    ("function", "options", "heard"),
    [
        (lambda prompt: prompt, {}, "A red kite"),
        (lambda prompt, seed: repr(seed), {}, "7"),
        (lambda prompt, images, seed: repr((images, seed)), {}, "([], 7)"),
        (lambda prompt, images=None: repr(images), {}, "[]"),
        (lambda prompt, steps=4, seed=0: repr((steps, seed)), {}, "(4, 7)"),
        (lambda prompt, steps: repr(steps), {"steps": "9"}, "9"),
        (lambda *given: repr(given), {}, "('A red kite', [])"),
    ],
)
def test_a_generator_gets_what_it_names(function, options, heard):
    assert reply_of(function, **options).text == heard


def test_a_generator_that_is_asked_a_question_says_so():
    assert "--probe draw" in reply_of(lambda prompt, images: RED, request("Why?")).error
    with pytest.raises(ModelError, match=r"must take \(prompt, images\)"):
        reply_of(lambda prompt, seed: RED, request("Why?"))


def test_a_local_model_cannot_be_asked_to_draw():
    check_direction(open_model("some/model"), draws=False)
    with pytest.raises(InputError, match="cannot draw"):
        check_direction(open_model("some/model"), draws=True)
