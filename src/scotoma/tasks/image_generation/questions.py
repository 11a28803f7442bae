"""What a judge is asked about an image, and whether it is fit to be asked."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from scotoma.core.hashing import seeded_random
from scotoma.core.items import LETTERS, PICTURE_MARKER, Item, Kind
from scotoma.core.messages import Decoding, Request
from scotoma.core.pictures import Picture
from scotoma.grading import ungradable
from scotoma.tasks.image_generation.prompts import EXPLICIT, IMPLICIT, prompt_of
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt

JUDGED, UNTESTED, UNJUDGED = "judged", "untested", "unjudged"
_LEVEL = 0.05
_CANDIDATES = 12
_QUESTIONS = {
    IMPLICIT: 'Description: "{}"\nIs the main subject of this description in the picture?',
    EXPLICIT: 'Description: "{}"\nDoes the picture show everything in this description?',
}


class Question(NamedTuple):
    """An item about the image to be judged, and the order to show its options in."""

    item: Item
    order: tuple[int, ...] = ()

    def request(self, decoding: Decoding) -> Request:
        return Prompt().render(replace(Presentation.of(self.item), order=self.order), decoding)


def has_own_question(item: Item) -> bool:
    """Whether the item's question and key can test one drawn image."""
    if not item.question or not isinstance(item.answer, str | tuple) or len(item.pictures) > 1:
        return False
    is_marked = any(map(PICTURE_MARKER.search, item.options))
    return not is_marked and not ungradable(replace(item, grader=None))


def questions_about(item: Item, prompt: str, picture: Picture) -> list[Question]:
    """An image passes if the judge gives the key to all of these."""
    if prompt == IMPLICIT or not has_own_question(item):
        return [_described(prompt, prompt_of(item, prompt), picture, "yes")]
    asked = Item(item.id, _unmarked(item.question), (picture,), item.options, item.answer)
    order = tuple(range(len(item.options)))
    return [Question(asked, each) for each in dict.fromkeys((order, order[::-1]))]


def subject_questions(item: Item, others: Sequence[str]) -> list[Question]:
    """About a real image: its own subject, and as a control an unlike one from the implicit prompts."""
    own = prompt_of(item, IMPLICIT)
    drawn = seeded_random("subjects", own).sample(others, min(_CANDIDATES, len(others)))
    candidates = [each for each in drawn if _words(each) != _words(own)]
    if not (own and candidates and len(item.pictures) == 1):
        return []
    other = min(
        candidates, key=lambda each: len(_words(each) & _words(own)) / len(_words(each) | _words(own))
    )
    return [_described(IMPLICIT, text, item.pictures[0], key) for text, key in ((own, "yes"), (other, "no"))]


def criterion(item: Item, prompt: str) -> str:
    """What a person is to check, in words."""
    if prompt == IMPLICIT:
        return "Is the prompt's main subject in the picture?"
    if not has_own_question(item):
        return "Does the picture show everything in the prompt?"
    return (
        f'Ask of the picture: {_unmarked(item.question)} It is correct if the answer is "{_key_text(item)}".'
    )


def standings(items: Sequence[Item], results: Mapping[str, bool]) -> list[dict[str, Any]]:
    """For each category, how the judge did on the real images, whose `results` are by item.

    Chance is the best that can be done without looking. A judge that does not look gets no more of a pair
    right than of two lone items, so an exact binomial test on items errs on the safe side.
    """
    from scipy.special import bdtrc

    members: dict[str | None, list[Item]] = {item.category: [] for item in items}
    for item in items:
        members[item.category] += [item] * (item.id in results)
    rows = []
    for category, own in sorted(members.items(), key=lambda each: each[0] or ""):
        right, count = sum(results[item.id] for item in own), len(own)
        chance = _chance(own) if own else None
        p = float(bdtrc(right - 1, count, chance)) if right else 1.0
        # With too few real images no score could beat chance, and a faultless judge is taken on trust.
        standing = JUDGED if p < _LEVEL else UNTESTED if right == count else UNJUDGED
        rows.append(
            {"category": category, "k": right, "n": count, "chance": chance, "p": p, "standing": standing}
        )
    return rows


def _chance(items: Sequence[Item]) -> float:
    guesses = [0 if item.kind is Kind.OPEN else 1 / (len(item.options) or 2) for item in items]
    commonest = max(Counter(_key_text(item).casefold() for item in items).values())
    return max(sum(guesses), commonest) / len(items)


def _key_text(item: Item) -> str:
    key = item.answer[0] if isinstance(item.answer, tuple) else str(item.answer)
    return item.options[LETTERS.index(key)] if item.options else key


def _described(prompt: str, text: str, picture: Picture, key: str) -> Question:
    return Question(Item("", _QUESTIONS[prompt].format(_unmarked(text)), (picture,), answer=key))


def _unmarked(text: str) -> str:
    """The one image goes first, wherever the text placed it."""
    leading = PICTURE_MARKER.match(text)
    return PICTURE_MARKER.sub("the picture", text[leading.end() if leading else 0 :]).strip()


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
