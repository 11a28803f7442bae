import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import scotoma
from scotoma.core.errors import PictureError
from scotoma.core.pictures import Picture
from tests.support.fakes import Counting, always_a


def encoded(image, kind, **settings):
    buffer = io.BytesIO()
    image.save(buffer, kind, **settings)
    return buffer.getvalue()


def as_the_model_sees(source):
    model = Counting(always_a)
    scotoma.run([{"image": source, "question": "What?", "options": ["x", "y"]}], model, [])
    return model.calls[0][1][0]


@pytest.mark.parametrize("given", [bytes, lambda data: Image.open(io.BytesIO(data))])
def test_case_23_exif_rotation_is_applied_once(given):
    image = Image.new("RGB", (40, 20), "white")
    image.paste("red", (0, 0, 8, 20))
    exif = Image.Exif()
    exif[0x0112] = 6
    seen = as_the_model_sees(given(encoded(image, "JPEG", exif=exif, quality=95)))
    assert seen.size == (20, 40) and not seen.getexif()
    assert seen.getpixel((10, 2))[1] < 40 and seen.getpixel((10, 37))[1] > 220


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_case_24_black_lines_on_transparent_black_are_black_on_white(mode):
    image = Image.new(mode, (10, 10), 0)
    if mode == "P":
        image.putpalette([0, 0, 0, 0, 0, 0])
    ImageDraw.Draw(image).line((0, 5, 9, 5), {"RGBA": (0, 0, 0, 255), "LA": (0, 255), "P": 1}[mode])
    seen = as_the_model_sees(encoded(image, "PNG", **({"transparency": 0} if mode == "P" else {})))
    assert (seen.mode, seen.getpixel((3, 5)), seen.getpixel((3, 1))) == ("RGB", (0, 0, 0), (255, 255, 255))


def test_case_25_cmyk_is_evaluated_and_a_truncated_file_is_named():
    noisy = Image.effect_noise((64, 64), 50).convert("RGB")
    Path("rgb.jpg").write_bytes(encoded(Image.new("RGB", (8, 8), "red"), "JPEG"))
    Path("cmyk.jpg").write_bytes(encoded(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG"))
    Path("cut.jpg").write_bytes(encoded(noisy, "JPEG")[:900])
    rows = [
        {"image": name, "question": "Red?", "answer": "yes"} for name in ("rgb.jpg", "cmyk.jpg", "cut.jpg")
    ]
    run = scotoma.run(rows, lambda prompt, images: "yes" if images[0].getpixel((1, 1))[0] > 240 else "no", [])
    report = run.report().to_dict()
    assert list(run.trials().correct) == [True, True, None]
    assert not report["complete"] and any("cut.jpg is damaged" in note for note in report["notes"])
    assert "INCOMPLETE" in str(run.report())
    assert ["cut.jpg is damaged" in problem.cause for problem in scotoma.inspect(rows).problems] == [True]


def test_case_26_the_media_type_comes_from_the_bytes():
    Path("a.png").write_bytes(encoded(Image.new("RGB", (4, 4)), "JPEG"))
    assert Picture.from_path(Path("a.png")).media_type() == "image/jpeg"


@pytest.mark.parametrize(
    ("levels", "kind"),
    [
        (np.array([[0, 32896, 65535]], np.uint16), "PNG"),
        (np.array([[0, 32896, 65535]], np.int32), "TIFF"),
        (np.array([[0, 0.502, 1]], np.float32), "TIFF"),
    ],
)
def test_deep_grey_levels_are_scaled_and_not_clipped(levels, kind):
    image = Picture.from_bytes(encoded(Image.fromarray(levels), kind)).open()
    assert np.asarray(image)[0, :, 0].tolist() == [0, 128, 255]


@pytest.mark.parametrize("side", [17_000, 60_000])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_huge_picture_is_refused_from_its_header(side):
    data = encoded(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(PictureError, match="256 megapixels"):
        Picture.from_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def test_what_is_no_picture_is_refused():
    with pytest.raises(PictureError, match=r"notes\.png is not an image"):
        Picture.from_bytes(b"hello", "notes.png")


def test_a_file_that_changes_under_a_run_is_not_sent_under_its_old_key():
    Image.new("RGB", (4, 4), "red").save("x.png")
    picture = Picture.from_path(Path("x.png"))
    Image.new("RGB", (4, 4), "blue").save("x.png")
    with pytest.raises(PictureError, match="has changed"):
        picture.open()
