import io

import numpy as np
import pytest
from PIL import Image

import scotoma
from scotoma.core.pictures import to_rgb

GREY = Image.linear_gradient("L").resize((24, 16))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16", "I", "F"])
def test_any_mode_is_decoded_as_for_a_model_and_left_untouched(mode):
    image = GREY.convert(mode)
    before = image.tobytes()
    assert scotoma.corrupt(image, "snow", 2).tobytes() == scotoma.corrupt(to_rgb(image), "snow", 2).tobytes()
    assert (image.tobytes(), image.mode) == (before, mode)


def test_severity_0_is_a_clean_copy():
    image = GREY.convert("RGB")
    copy = scotoma.corrupt(image, "fog", 0)
    assert copy is not image
    assert copy.tobytes() == image.tobytes()


def test_numpy_numbers_and_negative_seeds_serve():
    expected = scotoma.corrupt(GREY, "fog", 2, -5).tobytes()
    assert scotoma.corrupt(GREY, "fog", np.int64(2), np.int32(-5)).tobytes() == expected


def cut_short():
    buffer = io.BytesIO()
    Image.effect_noise((64, 64), 50).save(buffer, "PNG")
    return Image.open(io.BytesIO(buffer.getvalue()[:500]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(((GREY, "fog", severity), "from 0 to 5") for severity in (6, -1, 2.5, "3", True, None)),
        ((GREY, "fog", 1, 0.5), "a seed is a whole number"),
        ((np.zeros((4, 4, 3)), "fog", 1), "Image.fromarray"),
        (("cat.png", "fog", 1), "Image.open"),
        ((Image.new("RGB", (0, 4)), "fog", 1), "no pixels"),
        ((cut_short(), "fog", 1), "damaged"),
        ((GREY, "fogg", 0), "did you mean fog"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(scotoma.InputError, match=message):
        scotoma.corrupt(*arguments)
