import numpy as np
import pytest

from scotoma.core.errors import InputError, PictureError
from scotoma.core.hashing import derive_seed
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from scotoma.features.align import study
from scotoma.features.align.metrics import Map
from scotoma.features.align.page import findings
from scotoma.features.align.pairs import Pair, by_category


class Reader:
    """Its states show a pair's category, and in the categories that it `knows`, the pair itself."""

    def __init__(self, knows=()):
        self.knows = knows

    def of_text(self, text):
        return self._states(text, "text")

    def of_picture(self, picture, text):
        if picture.name == "broken":
            raise PictureError("it is damaged")
        return self._states(picture.digest, "picture"), self._states(text, "both")

    def _states(self, name, kind):
        category = name.split()[0]
        parts = [(category,), (name, kind), *[(name,)] * 2 * (category in self.knows)]
        return sum(np.random.default_rng(derive_seed(*part)).normal(size=(4, 32)) for part in parts)


def pairs(category, count):
    return [Pair(name, Picture(name, b""), name) for name in (f"{category} {n}" for n in range(count))]


@pytest.fixture(autouse=True)
def _no_tsne(monkeypatch):
    monkeypatch.setattr(study, "project", lambda ids, states, seed: Map(ids, states[:, :, :2], 1))


def test_knowing_the_category_alone_is_not_alignment():
    found = study.measure(Reader(), {name: pairs(name, 15) for name in "abc"}, [], 0)
    assert found.overall.figures.layers[-1].mismatched.low > 0.3
    assert not any(group.aligned for group in found.groups)
    assert "Alignment is not shown" in findings(found)[0]
    assert found.to_dict()["overall"]["tests"]["gap"]["clearest_layer"] is None


def test_the_aligned_category_and_the_control_are_named():
    categories = {name: pairs(name, 15) for name in "ab"}
    found = study.measure(Reader(knows=("b", "cat")), categories, pairs("cat", 10), 0)
    assert [group.aligned for group in found.categories] == [False, True]
    text = " ".join(findings(found))
    assert "by themselves: b (clear)." in text and "natural images, alignment is clear" in text


def test_a_real_gap_that_never_picks_out_the_notation_is_only_faint():
    class Swamped(Reader):
        def of_text(self, text):  # one notation is nearest to every image
            return super().of_text(text) + 50 * (text == "a 0")

        def of_picture(self, picture, text):
            return [each + 50 for each in super().of_picture(picture, text)]

    found = study.measure(Swamped(knows="a"), {"a": pairs("a", 15)}, [], 0)
    assert found.to_dict()["overall"]["alignment"] == "faint"
    assert "But no layer is shown to pick out" in findings(found)[0]


def test_pairs_that_two_categories_share_count_once_overall():
    found = study.measure(Reader(), {"a": pairs("x", 6), "b": pairs("x", 8), "c": pairs("x", 4)}, [], 0)
    assert [group.figures.n for group in found.groups] == [8, 6, 8, 4]
    assert "omit 10 repeats" in found.notes[0]


def test_a_large_category_is_compared_in_parts_and_chance_follows(monkeypatch):
    monkeypatch.setattr(study, "LARGEST_GALLERY", 10)
    figures = study.measure(Reader(), {"a": pairs("a", 24)}, [], 0).overall.figures
    assert (figures.n, figures.chance) == (24, pytest.approx(1 / 8))


def test_a_broken_picture_fails_alone():
    broken = Pair("7", Picture("?", b"", "broken"), "a ?")
    found = study.measure(Reader(), {"a": [*pairs("a", 3), broken]}, [], 0)
    assert found.overall.figures.n == 3 and found.failures == ["Item 7: it is damaged"]
    with pytest.raises(InputError, match=r"too few items could be read\. Item 7"):
        study.measure(Reader(), {"a": [*pairs("a", 2), broken]}, [], 0)


def test_repeats_and_small_categories_are_left_out_and_said_to_be():
    rows = ["a 1 p", "a 2 q", "a 3 r", "a 4 p", "a 3 s", "b 5 t", "b 6 u"]
    items = [Item(row, pictures=(Picture(row[2], b""),), category=row[0], notation=row[4]) for row in rows]
    categories, notes = by_category(items)
    assert {name: [pair.id for pair in own] for name, own in categories.items()} == {"a": rows[:3]}
    assert "2 repeats" in notes[0] and notes[1].endswith(": b.")
    with pytest.raises(InputError, match="the largest has 2"):
        by_category(items[5:])
