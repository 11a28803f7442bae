"""The graders `choice`, `number` and `exact`, whose answers are right or wrong."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial

from scotoma.core.items import LETTERS, Item, Kind
from scotoma.grading.amounts import is_near, plain_digits, read_amount, rounds_to, spelled_scales
from scotoma.grading.parse import readers
from scotoma.grading.parse.markup import plain
from scotoma.grading.parse.numbers import Quantity, as_quantity
from scotoma.grading.parse.open_answers import MAX_WORDS, boxed_answer, normalise, read_open
from scotoma.grading.parse.readers import Reading
from scotoma.grading.parse.refusals import refuses
from scotoma.grading.parse.topics import topic_of
from scotoma.grading.parse.yes_no import is_polar
from scotoma.grading.specs import name_of, spec_of

_SENTENCE = re.compile(r"\b(?:is|are|was|were|it's|says|reads|shows|answer)\b|^(?:yes|no)[,.]|[\n⟦]")


def asks_yes_no(item: Item) -> bool:
    """By its key, or with no ground truth by its question."""
    if item.kind is Kind.OPEN and item.answer is None and name_of(item.grader) in ("", "choice"):
        return bool(item.grader) or is_polar(plain(item.question).lower())
    return item.kind is Kind.YES_NO


def keys_of(item: Item) -> tuple[str, ...]:
    if isinstance(item.answer, str):
        return (item.answer,)
    return item.answer if isinstance(item.answer, tuple) else ()


def suits_choice(item: Item) -> bool:
    if item.options:
        return item.answer is None or item.answer in tuple(LETTERS[: len(item.options)])
    return asks_yes_no(item)


def read_choice(item: Item, reply: str, cut_off: bool, order: Sequence[int]) -> Reading:
    if not item.options:
        return readers.read(reply, partial(readers.yes_or_no, question=item.question), cut_off)
    shown = [item.options[index] for index in order] or item.options
    status, letter = readers.read_letter(reply, shown, item.question, cut_off)
    return Reading(status, LETTERS[order[LETTERS.index(letter)]] if letter and order else letter)


def mark_choice(item: Item, reply: str, choice: str) -> tuple[float, bool]:
    return _marked(choice in keys_of(item))


def suits_number(item: Item) -> bool:
    return _has_numbers(item) or _is_keyless_question(item)


def read_number(item: Item, reply: str, cut_off: bool, order: Sequence[int]) -> Reading:
    reader = partial(read_amount, question=item.question, keys=_quantities(item), spec=spec_of(item))
    return readers.read(reply, reader, cut_off, item.question)


def mark_number(item: Item, reply: str, choice: str) -> tuple[float, bool]:
    given, spec = as_quantity(choice), spec_of(item)
    if given is None:  # too many digits to read again
        return _marked(any(choice == key.value for key in _quantities(item)))
    if spec.precision:
        keys = [(_key_as_quantity(key, spec.decimal), _decimals(key, spec.decimal)) for key in keys_of(item)]
        return _marked(any(key and rounds_to(given, key, decimals) for key, decimals in keys))
    tolerance = spec.tolerance.about(item.question)
    return _marked(any(is_near(given, key, tolerance) for key in _quantities(item)))


def suits_exact(item: Item) -> bool:
    return _is_keyless_question(item) or (item.kind in (Kind.OPEN, Kind.YES_NO) and bool(texts_of(item)))


def read_exact(item: Item, reply: str, cut_off: bool, order: Sequence[int]) -> Reading:
    if _is_relaxed(item):
        return read_number(item, reply, cut_off, order)
    if item.answer is None:
        return readers.read(reply, partial(readers.anything, question=item.question), cut_off, item.question)
    accepted, question = texts_of(item), plain(item.question).lower()
    return readers.read(
        reply, lambda text, cut: read_open(text.lower(), accepted, question, cut), cut_off, item.question
    )


def mark_exact(item: Item, reply: str, choice: str) -> tuple[float, bool]:
    return mark_number(item, reply, choice) if _is_relaxed(item) else _marked(choice in texts_of(item))


def read_as_written(item: Item, reply: str, cut_off: bool) -> Reading:
    """For a benchmark's own rule. A short reply is the answer as it stands; a sentence is read for one."""

    def answer(text: str, cut: bool) -> str | None:
        lower = text.lower().rstrip(".")
        if not cut and _is_bare(lower):
            return lower
        boxed = boxed_answer(lower)
        if boxed and _is_bare(boxed) and not topic_of(item.question).share(boxed):
            return boxed
        return readers.anything(text, cut, item.question) or (
            None if cut or "\n" in lower else _if_short(lower)
        )

    return readers.read(reply, answer, cut_off, item.question)


def _is_bare(lower: str) -> bool:
    return not _SENTENCE.search(lower) and bool(_if_short(lower))


def _if_short(lower: str) -> str | None:
    return lower if len(lower.split()) <= MAX_WORDS and not refuses(lower) else None


def texts_of(item: Item) -> frozenset[str]:
    """The accepted answers, normalised."""
    return frozenset(map(_key_as_text, keys_of(item))) - {""}


def _decimals(key: str, decimal: str) -> int:
    """As written, so "1.50" has two."""
    digits = re.search(r"\.(\d+)", plain_digits(plain(key), decimal))
    return len(digits[1]) if digits else 0


def _marked(correct: bool) -> tuple[float, bool]:
    return float(correct), correct


def _is_keyless_question(item: Item) -> bool:
    return item.kind is Kind.OPEN and item.answer is None


def _is_relaxed(item: Item) -> bool:
    """Given a setting of `number`, `exact` leaves to it the items whose keys are numbers."""
    return ":" in (item.grader or "") and _has_numbers(item)


def _has_numbers(item: Item) -> bool:
    return item.kind is Kind.OPEN and 0 < len(_quantities(item)) == len(keys_of(item))


def _quantities(item: Item) -> list[Quantity]:
    # Only where numbers were asked for is a key such as "1,5" or "555 123" taken for one.
    decimal = spec_of(item).decimal if item.grader else None
    return [quantity for key in keys_of(item) if (quantity := _key_as_quantity(key, decimal))]


@lru_cache(maxsize=1024)
def _key_as_quantity(key: str, decimal: str | None) -> Quantity | None:
    text = plain_digits(plain(key), decimal) if decimal else plain(key)
    return as_quantity(spelled_scales(text).lower()) if decimal or as_quantity(text.lower()) else None


@lru_cache(maxsize=1024)
def _key_as_text(key: str) -> str:
    return normalise(plain(key).lower())
