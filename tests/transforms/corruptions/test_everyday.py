import numpy as np
import pytest
from PIL import Image, ImageDraw

import scotoma
from scotoma.transforms.corruptions import SEVERITIES, corruption, expand, find, registry


@pytest.fixture(scope="module")
def page():
    image = Image.new("RGB", (240, 320), "white")
    ImageDraw.Draw(image).text((14, 14), "Total due 12.50 on 2024-01-31\n" * 15, "black", font_size=15)
    return image


def levels(image):
    return np.asarray(image, np.float32)


def test_the_families_are_outside_the_presets():
    assert expand("document") == ["skew", "shadow", "low_resolution", "faded_print"]
    assert expand("benign") == ["slight_resize", "reencode"]
    assert not set(expand("document,benign,framing")) & set(expand("all,standard,extra"))


@pytest.mark.parametrize("kind", ["shadow", "low_resolution", "faded_print", "slight_resize", "reencode"])
def test_each_severity_does_more_harm(page, kind):
    harm = [np.abs(levels(scotoma.corrupt(page, kind, each)) - levels(page)).mean() for each in SEVERITIES]
    assert 0 < harm[0] < harm[1] < harm[2] < harm[3] < harm[4]


def test_skew_loses_no_corner_and_turns_either_way():
    marked = Image.new("RGB", (200, 300), "white")
    for place, colour in {(2, 2): "red", (186, 2): "lime", (2, 286): "blue", (186, 286): "black"}.items():
        marked.paste(colour, (*place, place[0] + 12, place[1] + 12))
    red_is_higher = set()
    for seed in range(8):
        skewed = np.asarray(scotoma.corrupt(marked, "skew", 5, seed))
        rows = [
            np.nonzero((skewed == colour).all(axis=2))[0]
            for colour in [(255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)]
        ]
        assert all(len(each) > 10 for each in rows)
        red_is_higher.add(rows[0].mean() < rows[1].mean())
    assert red_is_higher == {True, False}


def test_a_shadow_only_darkens_and_fading_only_lightens(page):
    shaded, faded = (levels(scotoma.corrupt(page, kind, 5)) for kind in ("shadow", "faded_print"))
    assert (shaded <= levels(page)).all() and 0.2 < (shaded == 255).mean() < 0.4
    assert (faded >= levels(page)).all() and 195 < faded.min() < 240


@pytest.mark.parametrize("kind", expand("benign,framing"))
def test_a_benign_change_is_slight(kind):
    photo = Image.effect_mandelbrot((64, 48), (-2, -1, 1, 1), 12).resize((320, 240)).convert("RGB")
    before, after = levels(photo).ravel(), levels(scotoma.corrupt(photo, kind, 5)).ravel()
    assert np.corrcoef(before, after)[0, 1] > 0.75 and abs(before.mean() - after.mean()) < 4


def test_a_users_own_kind_of_the_same_name_stays_theirs(monkeypatch):
    monkeypatch.setattr(registry._FUNCTIONS, "_added", {})
    assert find("shadow").built_in

    @corruption
    def shadow(image, severity, rng):
        return Image.new("RGB", image.size, "red")

    assert scotoma.corrupt(Image.new("RGB", (2, 2)), "shadow", 1).getcolors() == [(4, (255, 0, 0))]
