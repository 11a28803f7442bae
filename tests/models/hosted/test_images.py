import io
import threading
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from scotoma.core.messages import Status
from scotoma.core.pictures import Picture
from scotoma.models.hosted.anthropic_api import Anthropic
from tests.support.asking import ask, request
from tests.support.fakes import picture


def noise(width, height):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))


def saved(image, kind, **settings):
    buffer = io.BytesIO()
    image.save(buffer, kind, **settings)
    return buffer.getvalue()


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return exif


def test_a_plain_jpeg_goes_as_it_is_whatever_its_name(server, connect, provider, tmp_path):
    data = saved(noise(40, 20), "JPEG")
    (tmp_path / "a.png").write_bytes(data)
    (reply,) = ask(connect(provider), [request(Picture.from_path(tmp_path / "a.png"), "?")])
    assert server.asked[0].files == [("image/jpeg", data)]
    assert "resized" not in reply.details and not reply.notes


@pytest.mark.parametrize(
    "data",
    [
        saved(noise(40, 20), "JPEG", exif=turned()),
        saved(noise(40, 20), "PNG", exif=turned()),
        saved(noise(40, 20).convert("CMYK"), "JPEG"),
        saved(Image.new("RGBA", (8, 8), (0, 0, 0, 0)), "PNG"),
        saved(Image.new("RGB", (8, 8)), "PNG", transparency=(0, 0, 0)),
        saved(Image.new("I;16", (8, 8), 30000), "PNG"),
        saved(noise(8, 8), "BMP"),
    ],
    ids=["exif", "png exif", "cmyk", "alpha", "colour key", "16-bit", "bmp"],
)
def test_a_file_that_decoders_differ_on_goes_as_the_pixels_that_we_see(server, connect, data):
    shown = Picture.from_bytes(data)
    ask(connect(), [request(shown, "?")])
    (asked,) = server.asked
    (image,) = asked.images
    assert (asked.files[0][0], image.mode, image.info) == ("image/png", "RGB", {})
    assert np.array_equal(image, shown.open())


def test_a_recipe_is_rendered_once_and_off_the_main_thread(server, connect):
    threads = []

    class Recipe:
        def render(self):
            threads.append(threading.current_thread())
            return noise(30, 30)

        def to_dict(self):
            return {}

    model, made = connect(), Picture("made", Recipe())
    for _ in range(2):
        ask(model, [request(made, str(number)) for number in range(8)])
    assert len(threads) == 1 and threads[0] is not threading.main_thread()
    assert np.array_equal(server.asked[-1].images[0], noise(30, 30))


def test_shrinking_is_recorded(server, connect):
    (reply,) = ask(connect(max_side=50), [request(picture("red"), picture("red", (200, 100)), "?")])
    assert [image.size for image in server.asked[0].images] == [(8, 8), (50, 25)]
    assert reply.details["resized"] == [{"picture": 2, "from": [200, 100], "to": [50, 25], "lossless": True}]
    assert "shrunk" in reply.notes[0]


def test_an_image_over_the_limit_in_bytes_is_shrunk_and_never_compressed_lossily(
    server, connect, monkeypatch
):
    monkeypatch.setattr(Anthropic, "limits", replace(Anthropic.limits, picture_bytes=20_000))
    (reply,) = ask(connect("anthropic"), [request(Picture.from_image(noise(200, 200)), "?")])
    (source, _), (image,) = server.asked[0].parts, server.asked[0].images
    assert len(source["source"]["data"]) <= 20_000 and image.format == "PNG"
    assert reply.details["resized"][0]["to"] == list(image.size) and "shrunk" in reply.notes[0]


def test_many_pictures_are_held_to_anthropics_smaller_side(server, connect):
    wide = picture("red", (4000, 10))
    ask(connect("anthropic", concurrency=1), [request(*[wide] * count, "?") for count in (20, 21)])
    assert [asked.images[0].size for asked in server.asked] == [(4000, 10), (2000, 5)]


def test_a_damaged_picture_is_an_error_and_is_not_sent(server, connect):
    damaged = Picture.from_bytes(saved(noise(200, 200), "JPEG")[:2000], "cut.jpg")
    (reply,) = ask(connect(), [request(damaged, "?")])
    assert reply.status is Status.ERROR and "cut.jpg" in reply.error and not server.asked
