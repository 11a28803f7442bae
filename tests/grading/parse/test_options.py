import pytest

from scotoma.grading import read_choice


@pytest.mark.parametrize(
    ("reply", "options", "letter"),
    [
        ("DOGS", ["cat", "dog"], "B"),
        ("dogs", ["dog", "dogs"], "B"),
        ("The catalogue is dogged.", ["cat", "dog"], None),
        ("It has cat-like eyes.", ["cat", "dog"], None),
        ("It is dark colored.", ["Pale", "Dark-colored"], "B"),
        ("It is grey.", ["gray", "green"], "A"),
        ("the bicycle", ["A car.", "A bicycle."], "B"),
        ("A bicycle.", ["A car.", "A bicycle."], "B"),
        ("dog", ["(a) cat", "(b) dog"], "B"),
        ("It is in St. Louis.", ["St. Paul", "St. Louis"], "B"),
        ("Aa", ["AA", "Aa", "aa"], "B"),
        ("C++", ["C", "C++", "C#"], "B"),
        ("x > 3", ["x < 3", "x > 3"], "B"),
        ("?", ["!", "?"], "B"),
        ("I don't know.", ["cat", "I don't know"], "B"),
        ("It cannot be determined.", ["cat", "Cannot be determined"], "B"),
        ("You're right, it faces left.", ["Left", "Right"], "A"),
        ("The right answer is left.", ["Left", "Right"], "A"),
        ("It is on the right.", ["Left", "Right"], "B"),
        ("The cup that is on the left is right.", ["cup", "plate"], "A"),
        ("None of them is easy to see.", ["cat", "None"], None),
        ("The door is not open.", ["Open", "Closed"], None),
        ("All the pears are ripe.", ["Some are green", "All are ripe"], "B"),
        ("All of them are not ripe.", ["Some are green", "All are ripe"], None),
        ("It lies on its side.", ["Upright", "On the side"], "B"),
        ("The price will fall.", ["It will rise", "It will fall"], "B"),
        ("Goose.", ["Duck eggs", "Goose eggs"], "B"),
        ("The eggs come from a goose.", ["Duck eggs", "Goose eggs"], "B"),
        ("A goose swims by.", ["Duck eggs", "Goose eggs"], None),
        ("The bird faces towards the camera.", ["Towards the camera", "Away from the camera"], "A"),
    ],
)
def test_option_texts(reply, options, letter):
    assert read_choice(reply, options) == letter


def test_twin_options_are_told_apart_by_letter_only():
    options = ["dog", "cat", "dog"]
    assert [read_choice(reply, options) for reply in ("dog", "C", "C. dog", "cat")] == [None, "C", "C", "B"]


@pytest.mark.parametrize(
    ("reply", "options", "letter"),
    [
        ("A", ["B", "C", "A"], "A"),
        ("The answer is A.", ["B", "C", "A"], "A"),
        ("A. B", ["B", "C", "A"], "A"),
        ("(C) A", ["B", "C", "A"], "C"),
        ("The missing piece is A.", ["B", "C", "A"], "C"),
        ("It is a square.", ["A", "B", "C"], None),
        ("A square fits.", ["A", "B", "C"], None),
        ("Y", ["X", "Y"], "B"),
        ("The answer is Y.", ["X", "Y"], "B"),
        ("Lamp A", ["Lamp B", "Lamp A"], "B"),
        ("(A) Lamp B", ["Lamp B", "Lamp A"], "A"),
        ("Lamp A gives more light than lamp B.", ["Lamp B", "Lamp A"], "B"),
        ("Tower A, which stands alone, is taller.", ["B is taller", "A is taller"], "B"),
        ("A is taller", ["B is taller", "A is taller"], "B"),
    ],
)
def test_options_that_are_or_hold_letters(reply, options, letter):
    assert read_choice(reply, options) == letter


@pytest.mark.parametrize(
    "reply", ["<image 3>", "B. <image 3>", "Image 3", "It is the third picture.", "image_3"]
)
def test_options_that_are_pictures(reply):
    assert read_choice(reply, ["<image 2>", "<image 3>"]) == "B"
