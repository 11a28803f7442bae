import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from scotoma import InputError
from scotoma.core.registry import Registry
from scotoma.transforms.corruptions import corrupt, corruption, expand, find, registry

IMAGE = Image.new("RGB", (6, 4), (10, 20, 30))
MINE = "def dim(image, severity, rng):\n    return image.point(lambda level: level - severity)\n"


@pytest.fixture(autouse=True)
def _own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_FUNCTIONS", Registry("scotoma.corruptions", registry._FUNCTIONS.own))
    monkeypatch.setattr(sys, "path", list(sys.path))


def test_names_expand_in_one_order_without_repeats():
    assert expand([]) == expand(None) == expand(["standard"])
    assert [len(expand(name)) for name in ("standard", "extra", "all")] == [15, 4, 19]
    assert expand(["fog", "snow", "fog"]) == expand("snow, fog") == ["snow", "fog"]
    assert expand(["noise", "shot_noise"]) == [
        "gaussian_noise",
        "shot_noise",
        "impulse_noise",
        "speckle_noise",
    ]
    assert expand("digital,weather,blur,noise") == expand("all")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Gaussian Noise", "did you mean gaussian_noise"),
        ("gaussian", "gaussian_noise or gaussian_blur"),
        ("jpeg", "jpeg_compression"),
        ("blur", "is a group.*defocus_blur"),
        ("xyzzy", "choose from gaussian_noise"),
        ("no_such_module.dim", 'cannot import "no_such_module"'),
        ("json.nothing", 'no function "nothing"'),
        ("json.dumps", r"must take \(image, severity, rng\)"),
        (len, "by its name"),
    ],
)
def test_an_unknown_kind_gets_advice(name, message):
    with pytest.raises(InputError, match=message):
        find(name)


def test_opencv_is_not_imported_until_a_picture_is_corrupted():
    code = (
        "import sys, scotoma.transforms.corruptions as c; c.find(c.expand([])[0]); "
        "sys.exit('cv2' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_decorated_function_is_a_kind_with_a_seeded_generator():
    @corruption
    def dot(image, severity, rng):
        image.putpixel((0, 0), (int(rng.integers(256)), severity, 0))
        return image

    first, again, other = (corrupt(IMAGE, "dot", 4, seed).getpixel((0, 0)) for seed in (1, 1, 2))
    assert first == again != other
    assert first[1] == 4
    assert IMAGE.getpixel((0, 0)) == (10, 20, 30)
    assert (find("dot").family, find("dot").built_in) == ("own", False)
    assert expand(["dot", "fog"]) == ["fog", "dot"]
    assert "dot" not in expand("all")


def test_defining_it_again_changes_its_version():
    corruption(name="turn")(lambda image, severity, rng: ImageOps.mirror(image))
    before = find("turn").version
    corruption(name="turn")(lambda image, severity, rng: ImageOps.grayscale(image))
    assert find("turn").version != before
    assert corrupt(IMAGE, "turn", 1).mode == "RGB"


def test_a_function_is_found_in_the_working_directory():
    Path("corruptions_here.py").write_text(MINE)
    assert corrupt(IMAGE, "corruptions_here.dim", 3).getpixel((0, 0)) == (7, 17, 27)


def test_another_package_may_offer_one(monkeypatch):
    Path("site/dimmer-1.dist-info").mkdir(parents=True)
    Path("site/dimmer.py").write_text(MINE)
    Path("site/dimmer-1.dist-info/METADATA").write_text("Name: dimmer\nVersion: 1\n")
    Path("site/dimmer-1.dist-info/entry_points.txt").write_text("[scotoma.corruptions]\ndusk = dimmer:dim\n")
    monkeypatch.syspath_prepend(Path("site").absolute())
    assert corrupt(IMAGE, "dusk", 1).getpixel((0, 0)) == (9, 19, 29)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda image, severity, rng: None, "returned NoneType"),
        (lambda image, severity, rng: np.asarray(image), "Image.fromarray"),
        (lambda image, severity, rng: image.resize((2, 2)), "from 6x4 to 2x2"),
        (lambda image, severity, rng: 1 / 0, '"mine" at severity 2 failed: ZeroDivisionError'),
    ],
)
def test_a_wrong_result_is_explained(function, message):
    corruption(function, name="mine")
    with pytest.raises(InputError, match=message):
        corrupt(IMAGE, "mine", 2)


@pytest.mark.parametrize("name", ["fog", "blur", "all", "clean", "a,b", "../up", None])
def test_a_name_must_be_free_and_plain(name):
    with pytest.raises(InputError, match="name"):
        corruption(lambda image, severity, rng: image, name=name)
