"""Reads each attribute back from the pixels, with no help from the code that drew them."""

import colorsys
import re
from itertools import count, islice
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from scipy.spatial import ConvexHull

from scotoma.suites.patterns.pairs import make_pair
from scotoma.suites.patterns.scenes import TASKS

TASK_OF = {kind.__name__: name for name, task in TASKS.items() for kind in task.scenes}
NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
HUES = {"red": 0, "orange": 30, "yellow": 52, "green": 130, "blue": 220, "purple": 275, "pink": 335}


class Shot(NamedTuple):
    prompt: str
    rgb: np.ndarray
    changed: np.ndarray  # where it differs from its partner

    @property
    def grey(self):
        return self.rgb @ (0.3, 0.59, 0.11)

    def things(self):
        """A mask for each outlined thing, the largest first."""
        return blobs(ndimage.binary_fill_holes(ndimage.maximum_filter(self.grey < 140, 3)))

    def edges(self):
        return np.hypot(*np.gradient(self.grey)) * self.changed

    def near(self, colour, within):
        return np.abs(self.rgb - colour).max(axis=2) <= within


def kinds(task):
    return [kind for kind, name in TASK_OF.items() if name == task]


def shots(kind, having="", pairs=4):
    """Some pairs of a kind, from several seeds, whose explicit prompts match `having`."""
    made = (make_pair(number % 7, TASK_OF[kind], number) for number in count())
    fitting = (
        pair
        for pair in made
        if pair[0].fields["scene"] == kind and re.search(having, pair[0].fields["prompt_explicit"])
    )
    for pair in islice(fitting, pairs):
        pictures = [np.asarray(item.draw(), dtype=int) for item in pair]
        changed = (pictures[0] != pictures[1]).any(axis=2)
        prompts = [item.fields["prompt_explicit"] for item in pair]
        yield [Shot(prompt, rgb, changed) for prompt, rgb in zip(prompts, pictures, strict=True)]


def singles(kind, having=""):
    return [shot for pair in shots(kind, having) for shot in pair]


def said(shot, choices):
    (found,) = [choice for choice in choices if re.search(rf"\b{choice}\b", shot.prompt)]
    return found


def blobs(mask, smallest=40):
    labels, total = ndimage.label(mask)
    sizes = np.bincount(labels.ravel())
    largest_first = sorted(range(1, total + 1), key=lambda label: -sizes[label])
    return [labels == label for label in largest_first if sizes[label] >= smallest]


def cropped(values, mask=None):
    return values[ndimage.find_objects((values if mask is None else mask).astype(int))[0]]


def centre(weights):
    y, x = ndimage.center_of_mass(weights)
    return complex(x, y)


def height(shot):
    return cropped(shot.things()[0]).shape[0]


def width(shot):
    return cropped(shot.things()[0]).shape[1]


def top_leans_right(shot):
    thing = cropped(shot.things()[0])
    return centre(thing[:8]).real / thing.shape[1]


def broadest_at(shot, axis):
    return cropped(shot.things()[0]).sum(axis=axis).argmax()


def narrowest_thing(shot):
    return centre(min(shot.things(), key=lambda thing: cropped(thing).shape[1]))


def changed_to(colour, within):
    return lambda shot: (shot.near(colour, within) & shot.changed).sum()


def detail(shot):
    return shot.edges().sum()


def darkness(shot):
    return -shot.grey[shot.changed].mean()


def colourfulness(shot):
    return np.ptp(shot.rgb[shot.changed], axis=1).mean()


def mouth_sags(shot):
    mouth = cropped((shot.grey < 70) & shot.changed)
    middle = mouth.shape[1] // 2
    return centre(mouth[:, middle - 4 : middle + 4]).imag


def road_wanders(shot):
    return np.std([np.nonzero(row)[0].mean() for row in shot.grey < 110 if row.any()])


# For each kind: which of its pairs to take, a value, and a measure that is greater for that value.
GREATER = [
    ("arrow", "of an arrow pointing (left|right)", "right", lambda shot: broadest_at(shot, 0)),
    ("arrow", "of an arrow pointing (up|down)", "down", lambda shot: broadest_at(shot, 1)),
    ("animal_facing", "bird|duck", "right", top_leans_right),
    ("vehicle_heading", "", "left", top_leans_right),
    ("upside_down", "bottle|boat|car", "upright", lambda shot: centre(shot.things()[0]).imag),
    ("vertical_or_horizontal", "", "vertical", height),
    ("face_accessory", "hat", "with", height),
    ("face_accessory", "glasses", "with", detail),
    *((kind, "", "with", detail) for kind in kinds("presence") if kind != "face_accessory"),
    ("left_or_right", "with the bottle", "right of", lambda shot: narrowest_thing(shot).real),
    ("above_or_below", "with the bottle", "below", lambda shot: narrowest_thing(shot).imag),
    ("on_or_under", "", "under", lambda shot: centre(shot.edges()).imag),
    ("in_front_or_behind", "apple", "in front of", lambda shot: shot.near((224, 44, 44), 10).sum()),
    ("inside_or_outside", "", "outside", lambda shot: shot.near(255, 0).sum()),
    ("side_of_picture", "left|right", "right", lambda shot: centre(shot.edges()).real),
    ("side_of_picture", "top|bottom", "bottom", lambda shot: centre(shot.edges()).imag),
    ("door", "", "open", darkness),
    ("lamp", "", "switched on", colourfulness),
    ("candle", "", "lit", changed_to((250, 140, 28), 20)),
    ("glass", "", "full", colourfulness),
    ("umbrella", "", "open", width),
    ("padlock", "", "unlocked", width),
    ("mood", "", "happy", mouth_sags),
    ("eyes", "", "open", changed_to(255, 5)),
    ("road", "", "winding", road_wanders),
    ("clock", "", "square", lambda shot: cropped(shot.things()[0]).mean()),
    ("above_or_side", "cake", "above", height),
    ("front_or_side", "", "side", width),
    ("person_front_or_back", "", "front", changed_to(255, 5)),
    ("cat_front_or_back", "", "front", detail),
    ("close_or_far", "", "close up", width),
]


@pytest.mark.parametrize(("kind", "having", "value", "measure"), GREATER, ids=[row[0] for row in GREATER])
def test_the_pixels_tell_the_two_of_a_pair_apart(kind, having, value, measure):
    for pair in shots(kind, having):
        lesser, greater = sorted(pair, key=lambda shot: bool(re.search(rf"\b{value}\b", shot.prompt)))
        assert value in greater.prompt
        assert measure(greater) > measure(lesser), greater.prompt


@pytest.mark.parametrize("kind", TASK_OF)
def test_a_pair_differs_visibly_and_shares_its_background(kind):
    for first, _ in shots(kind, pairs=2):
        assert 400 < first.changed.sum() < 0.75 * first.changed.size
        border = np.concatenate([first.changed[0], first.changed[:, 0], first.changed[:, -1]])
        assert kind in ("close_or_far", "road") or not border.any()


@pytest.mark.parametrize("kind", kinds("colour"))
def test_the_changed_pixels_have_the_named_hue(kind):
    for shot in singles(kind):
        pixels = shot.rgb[shot.changed]
        hue = 360 * colorsys.rgb_to_hsv(*np.median(pixels[np.ptp(pixels, axis=1) > 70], axis=0))[0]
        assert min(HUES, key=lambda name: abs((HUES[name] - hue + 180) % 360 - 180)) == said(shot, HUES)


def candles(shot):
    return len(blobs(cropped(shot.things()[0])[:20]))


def dots(shot):
    face = ndimage.binary_erosion(shot.things()[0], iterations=8)
    return len(blobs(face & ~shot.near(np.median(shot.rgb[face], axis=0), 30)))


def patches_of(colour):
    return lambda shot: len(blobs(shot.near(colour, 2) & shot.things()[0], smallest=150))


@pytest.mark.parametrize(
    ("kind", "counted"),
    [
        ("scattered_things", lambda shot: len(shot.things())),
        ("die_dots", dots),
        ("cake_candles", candles),
        ("tree_apples", patches_of((224, 44, 44))),
        ("house_windows", patches_of((205, 234, 250))),
    ],
)
def test_counting_blobs_gives_the_number(kind, counted):
    for shot in singles(kind):
        assert counted(shot) == NUMBERS[said(shot, NUMBERS)], shot.prompt


def test_the_other_kind_is_as_many_in_both_pictures():
    for pair in shots("one_kind_of_two"):
        assert {len(shot.things()) - NUMBERS[said(shot, NUMBERS)] for shot in pair} in ({2}, {3})


def figure_of(mask):
    points = np.argwhere(mask)
    solidity = len(points) / ConvexHull(points).volume
    if solidity < 0.98:
        return "star" if solidity < 0.75 else "heart"
    roundness = len(points) / (np.pi * ((points - points.mean(axis=0)) ** 2).sum(axis=1).max())
    return "circle|round" if roundness > 0.85 else "square" if roundness > 0.55 else "triang"


@pytest.mark.parametrize(
    ("kind", "outline"),
    [
        ("plain_figure", lambda shot: shot.things()[0]),
        ("cookie", lambda shot: shot.things()[0]),
        ("house_window", lambda shot: blobs(shot.near((205, 234, 250), 2) & shot.things()[0])[0]),
        ("road_sign", lambda shot: blobs(shot.near(255, 0) & shot.things()[0])[0]),
    ],
)
def test_the_outline_has_the_named_shape(kind, outline):
    for shot in singles(kind):
        assert re.search(figure_of(ndimage.binary_fill_holes(outline(shot))), shot.prompt)


def typeset(shot):
    word = re.search(r'"(\w+)"|number (\d+)', shot.prompt)
    sheet, font = Image.new("L", (500, 150)), ImageFont.load_default(108)
    ImageDraw.Draw(sheet).text((250, 75), word[1] or word[2], 255, font, anchor="mm", stroke_width=3)
    return np.asarray(sheet) > 128


def lettering(shot, light):
    """The marks that lie wholly in the line where the pair differs, give or take a shared letter."""
    rows, columns = shot.changed.any(axis=1), shot.changed.any(axis=0)
    line = ndimage.maximum_filter(np.outer(rows, columns), (7, 2 * rows.sum()))
    marks = blobs(shot.grey > 225 if light else shot.grey < 110, smallest=60)
    return np.any([mark for mark in marks if not mark[~line].any()], axis=0)


@pytest.mark.parametrize("kind", kinds("text"))
def test_the_lettering_looks_more_like_its_own_word_than_its_partners(kind):
    def thumbnail(mask):
        return np.asarray(Image.fromarray(cropped(mask).astype(np.float32)).resize((48, 12))).ravel()

    for pair in shots(kind):
        for shot, partner in (pair, pair[::-1]):
            seen = thumbnail(lettering(shot, light=kind in ("book_title", "shirt_number")))
            own, other = (np.corrcoef(seen, thumbnail(typeset(each)))[0, 1] for each in (shot, partner))
            assert own > max(other, 0.7), shot.prompt
