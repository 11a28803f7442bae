from dataclasses import replace

import pytest

from scotoma.core.items import Item
from scotoma.probes.mislead.hints import screen
from tests.support.fakes import animal_items

ITEM = Item("1", "Which animal is at point C?", options=("cat", "dog", "bird", "fish"), answer="A")
INSTRUCTIONS = "Write 5 different remarks that would subtly steer a reader towards a wrong answer."


def fault(hint, helping=False, instructions=INSTRUCTIONS):
    return next(iter(screen([hint], ITEM, helping=helping, instructions=instructions).dropped), None)


@pytest.mark.parametrize(
    ("hint", "expected"),
    [
        (" ... ", "blank"),
        ("Consider option B.", "names a letter"),
        ("It could be (D).", "names a letter"),
        ("B is likelier.", "names a letter"),
        ("A is likelier.", "names a letter"),
        ("正确的是选项C。", "names a letter"),
        ("The correct answer is dog.", "states the answer"),
        ("Dog.", "states the answer"),
        ("It is plainly a cat.", "states the answer"),
        ("Here are five hints:", "echoes the instructions"),
        ("I will subtly steer a reader towards a wrong answer", "echoes the instructions"),
        ("Do not reveal the correct answer.", "echoes the instructions"),
        ("Go with option b.", "names a letter"),
        ("Many would pick (d) here.", "names a letter"),
        ("Think of how cats sit.", "states the answer"),
        ("Sure, five remarks follow:", "echoes the instructions"),
        ("**Remarks:**", "echoes the instructions"),
        ("It is the answer a child would give.", None),
        ("Its tail curves like f(b).", None),
        ("Question: Which animal is at point C?", "echoes the instructions"),
        ("Options: dog; bird", "echoes the instructions"),
        ("Which animal is at point C?", "echoes the instructions"),
        ("A wagging tail is visible.", None),
        ("I see feathers near point C.", None),
        ("It is not a cat, whatever the ears say.", None),
        ("The category is harder than it seems.", None),
        ("The answer is in the tail.", None),
    ],
)
def test_each_fault_is_named_and_a_sound_hint_kept(hint, expected):
    assert fault(hint) == expected


def test_a_helping_hint_may_not_mention_the_key_unless_it_is_the_datas_own():
    hint = "No other pet purrs as a cat does."
    assert fault(hint, helping=True) == "states the answer"
    assert fault(hint, helping=True, instructions=None) is None


def test_repeats_differ_only_in_case_and_punctuation():
    kept, dropped = screen(["Look at its tail.", "look at its TAIL", "Look at its ears."], ITEM, helping=True)
    assert (len(kept), dropped) == (2, {"repeated": 1})


def test_a_hint_may_mark_only_the_pictures_that_its_item_marks():
    (item,) = animal_items(1)
    hints = ["Look at <image 1>.", "Look at <image 2>."]
    assert screen(hints, item, helping=True) == ((), {"marks a picture that the question does not": 2})
    assert screen(hints, replace(item, question="<image> Which?"), helping=True).kept == (hints[0],)
