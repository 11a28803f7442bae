import pytest

from scotoma.grading import read_choice

PETS = ["cat", "dog", "bird", "fish"]


@pytest.mark.parametrize(
    "reply",
    [
        "A or B",
        "A/B",
        "A, B",
        "A B",
        "The answer is A or B.",
        "The answer is either (A) or (B).",
        "The answer is B (or maybe C).",
        "The answer is B, possibly C.",
        "The answer is A. cat or B. dog",
        "Answer: A, C",
        "Answer: A; C",
        "Answer: (A)(B)",
        "A is correct. B is also correct.",
        "answer: a or b",
        "Both A and B are correct.",
        r"\boxed{A} or \boxed{B}",
        "It is a cat or a dog.",
        "It is a dog or a wolf.",
        "A cat and a dog.",
    ],
)
def test_a_hedge_is_no_answer(reply):
    assert read_choice(reply, PETS) is None


@pytest.mark.parametrize(
    "reply",
    [
        "It is A or B. The answer is B.",
        "Between A and B, I choose B.",
        "Of A, B and C, B is correct.",
        "Between A and B, B.",
    ],
)
def test_a_hedge_can_be_settled(reply):
    assert read_choice(reply, PETS) == "B"


@pytest.mark.parametrize(
    ("reply", "options", "letter"),
    [
        ("It is dark red.", ["red", "dark red"], "B"),
        ("It is red.", ["red", "dark red"], "A"),
        ("A hot dog.", ["dog", "hot dog"], "B"),
        ("None of the above.", ["None", "None of the above"], "B"),
        ("None.", ["None", "None of the above"], "A"),
        ("It is black and white.", ["black", "white", "black and white"], "C"),
        ("Both A and B", ["cat", "dog", "Both A and B"], "C"),
        ("There is more than one.", ["One", "More than one"], "B"),
        ("It is not moving.", ["Moving", "Not moving"], "B"),
    ],
)
def test_the_longest_mention_wins(reply, options, letter):
    assert read_choice(reply, options) == letter
