"""Graders that other packages add, or that are named as python:MODULE:FUNCTION.

One is a function of an item and a reply's text.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import LETTERS, Item
from scotoma.core.messages import Reply, Status
from scotoma.core.text import shorten
from scotoma.core.trials import Verdict
from scotoma.grading.captions.replies import visible_text, why_unread
from scotoma.grading.parse.markup import plain
from scotoma.grading.parse.open_answers import normalise
from scotoma.grading.parse.readers import read_letter


@dataclass(frozen=True)
class Grade:
    """What a grader read from a reply."""

    choice: str  # the answer, written one way: two replies agree if their choices are equal
    correct: bool | None = None
    score: float | None = None  # 0 to 1; by default, 1 if it is correct and 0 if it is not


Function = Callable[[Item, str], Grade | bool | float | None]


def check_grader(name: str, function: Any) -> None:
    try:
        inspect.signature(function).bind("item", "reply")
    except (TypeError, ValueError) as error:
        raise InputError(f'the grader "{name}" must be a function of (item, reply): {error}') from error


def plugged_verdict(
    name: str, function: Function, item: Item, reply: Reply, order: tuple[int, ...]
) -> Verdict:
    text = visible_text(reply.text)
    found = (
        None
        if reply.status is Status.REFUSED or not text
        else _call(name, function, _shown(item, order), text)
    )
    if found is None:
        # No answer counts against the model, wherever an answer could have counted for it.
        correct = None if item.answer is None else False
        score = 0.0 if item.answer is not None or item.references else None
        status = why_unread(reply.text, reply.status is Status.TRUNCATED)
        return Verdict(name, reply.status if reply.status is Status.REFUSED else status, None, score, correct)
    choice = found.choice
    if item.options:
        if choice not in tuple(LETTERS[: len(item.options)]):
            raise InputError(
                f'the grader "{name}" must give Grade(LETTER, ...) for item {item.id}, which has options'
            )
        choice = LETTERS[order[LETTERS.index(choice)]] if order else choice
    correct = None if found.correct is None else bool(found.correct)
    if correct is None and found.score is not None and item.answer is not None:
        correct = bool(found.score == 1)  # or accuracy would count only the replies with no answer
    score = correct if found.score is None else found.score
    return Verdict(name, Status.ANSWERED, choice, None if score is None else float(score), correct)


def _shown(item: Item, order: tuple[int, ...]) -> Item:
    """The item with its options in the order shown, so that a grader need know of no other."""
    if not order:
        return item
    letters = {LETTERS[index]: LETTERS[place] for place, index in enumerate(order)}
    answer = letters.get(item.answer) if isinstance(item.answer, str) else item.answer
    return replace(item, options=tuple(item.options[index] for index in order), answer=answer)


def _call(name: str, function: Function, item: Item, text: str) -> Grade | None:
    try:
        given: Any = function(item, text)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f'the grader "{name}" failed on item {item.id}: {cause}') from error
    found, words = given, normalise(plain(text).lower()) or text
    if item.options and (_is_truth(given) or (isinstance(given, Real) and 0 <= float(given) <= 1)):
        if not (letter := read_letter(text, item.options, item.question).answer):
            return None
        words = letter
    if _is_truth(given):
        found = Grade(words, given)
    elif isinstance(given, Real):
        found = Grade(words, score=float(given))
    if found is None or (isinstance(found, Grade) and _is_sound(found)):
        return found
    raise InputError(
        f'the grader "{name}" must return True or False, a score from 0 to 1, a Grade or None; '
        f"for item {item.id} it returned {shorten(repr(given), 100)}"
    )


def _is_truth(value: object) -> bool:
    return type(value).__name__ in ("bool", "bool_")  # NumPy has its own


def _is_sound(grade: Grade) -> bool:
    scored = grade.score is None or (isinstance(grade.score, Real) and 0 <= grade.score <= 1)
    return scored and isinstance(grade.choice, str) and (grade.correct is None or _is_truth(grade.correct))
