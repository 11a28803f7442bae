"""The guessers are only worth something if they catch the flaws that they are meant to."""

from random import Random
from types import SimpleNamespace

import pytest

from tests.support.guessers import best, ceiling, guess


def questions(make, count=240):
    rng = Random(0)
    made = []
    for _ in range(count):
        key, *decoys = map(str, make(rng))
        options = rng.sample([key, *decoys], 4)
        made.append(SimpleNamespace(text="Which?", options=options, key=options.index(key)))
    return made


def ladder(rng, key, step):
    rank = rng.randrange(4)
    return [key, *(key + (place - rank) * step for place in range(4) if place != rank)]


def step_is_a_fifth_of_the_key(rng):
    step = rng.randrange(20, 200)
    return ladder(rng, 5 * step, step)


def key_is_the_centre(rng):
    key = rng.sample("abcdefgh", 4)
    return [
        " ".join(key),
        *(" ".join([*key[:at], "wxyz"[at], *key[at + 1 :]]) for at in rng.sample(range(4), 3)),
    ]


@pytest.mark.parametrize(
    ("make", "guesser"),
    [
        (step_is_a_fifth_of_the_key, "classifier, trees"),
        (lambda rng: ladder(rng, rng.choice([11, 12, 13]), 3), "usual values"),
        (key_is_the_centre, "tokens shared with the others, best rank"),
    ],
)
def test_a_known_flaw_is_caught(make, guesser):
    assert guess(questions(make))[guesser] > 0.9


def test_a_fair_task_passes_and_a_trick_is_scored():
    tricks = {"first": lambda text, options: [1, 0, 0, 0], "tie": lambda text, options: [0, 0, 0, 0]}
    made = questions(lambda rng: rng.sample(range(40), 4))
    accuracies = guess(made, tricks)
    assert best(accuracies)[1] < ceiling(len(made))
    assert accuracies["first"] == sum(each.key == 0 for each in made) / len(made)
    assert accuracies["tie"] == 0.25
