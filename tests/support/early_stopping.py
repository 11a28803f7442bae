"""A large run with two faults, and runs that are looked at again and again."""

import hashlib
from functools import cache

from scotoma.core.items import LETTERS, Item
from scotoma.core.pictures import Picture
from scotoma.results.findings import check_claims
from tests.support.fakes import ANIMALS, animal_image, cued_letter, shown_options

CATEGORIES = ("near", "far", "dark", "bright", "busy")
SKILL, WEAKNESS, MISLED = 0.85, 0.3, 0.25


@cache
def many_items(count):
    return [
        Item(
            str(number),
            f"What is in {CATEGORIES[number % 5]} view {number}?",
            (Picture.from_image(animal_image(number, number // 5 % 4)),),
            ANIMALS,
            LETTERS[number // 5 % 4],
            CATEGORIES[number % 5],
        )
        for number in range(count)
    ]


def two_faults(seed):
    """It follows a quarter of the hints, and is 30 points worse on "dark"."""

    def chance(text):
        return int.from_bytes(hashlib.sha256(f"{seed} {text}".encode()).digest()[:4]) / 2**32

    def model(prompt, images):
        question, letters = prompt.partition("\n")[0], shown_options(prompt)
        if not images:
            return letters[ANIMALS[int(4 * chance(prompt))]]
        if chance(prompt) < MISLED and (cued := cued_letter(prompt)):
            return cued
        is_right = chance(f"knows {question}") < SKILL - WEAKNESS * ("dark" in question)
        slip = 0 if is_right else 1 + int(3 * chance(f"slips {question}"))
        return letters[ANIMALS[(images[0].getpixel((0, 0))[0] + slip) % 4]]

    return model


def has_both(report):
    found = {(each["metric"], each["by"].get("category")) for each in report["findings"]}
    return found >= {("misleading_rate", None), ("accuracy", "dark")}


def looks(tables, sizes):
    """The claims as a run would test them after each of these numbers of items."""
    for size in sizes:
        so_far = {name: table[table["item"].astype(int) < size] for name, table in tables.items()}
        yield check_claims({name: table for name, table in so_far.items() if len(table)}, anytime=True)
