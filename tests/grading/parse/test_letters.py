import pytest

from scotoma.grading import read_choice

PETS = ["cat", "dog", "bird", "fish"]
TEN = [*PETS, "horse", "cow", "goat", "sheep", "duck", "frog"]


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("b", "B"),
        ("b.", "B"),
        ("[B]", "B"),
        ("Option B", "B"),
        ("option b", "B"),
        ("answer: a", "A"),
        ("The answer is a.", "A"),
        ("the answer is b because it barks", "B"),
        ("the answer is a dog", "B"),
        ("Answer: A dog", "B"),
        ("Answer: A Dog", "B"),
        ("The answer is A dog.", "B"),
        ("The answer is A since it purrs.", "A"),
        ("Answer: A because it purrs", "A"),
        ("A is correct.", "A"),
        ("A\nIt has whiskers.", "A"),
        ("A cat", "A"),
        ("A small brown animal.", None),
        ("Answer: A small brown animal", None),
        ("The answer is a horse.", None),
        ("It is rich in vitamin C.", None),
        ("The tune is in C major.", None),
        ("It is 20 °C.", None),
        ("We find f(a) and sin(B).", None),
        ("It was taken at 9 a.m. in Washington, D.C.", None),
        ("I'd rather look again.", None),
        ("The answer is E.", None),
        ("Z", None),
        ("Answer: A. Wait. Answer: E", None),
        ("Answer: B. Sorry. Answer: AC", None),
    ],
)
def test_letters_are_told_from_words(reply, letter):
    assert read_choice(reply, PETS) == letter


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("I", "I"),
        ("I. duck", "I"),
        ("The answer is I.", "I"),
        ("I think I is correct.", "I"),
        ("I think it is B.", "B"),
        ("Answer: I think it is a frog", "J"),
        ("Answer: I don't know", None),
        ("I'm sorry, I can't tell.", None),
        ("I see nothing.", None),
        ("The answer is, I believe, C.", "C"),
    ],
)
def test_the_pronoun_is_not_the_ninth_option(reply, letter):
    assert read_choice(reply, TEN) == letter
