"""The graders: which items each suits, and the verdict that it gives."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.items import LETTERS, Item, Kind
from scotoma.core.limits import MAX_OPTIONS
from scotoma.core.messages import Reply, Status
from scotoma.core.plugins import Registry
from scotoma.core.trials import Verdict
from scotoma.grading import readers
from scotoma.grading.captions.replies import caption_score, read_caption
from scotoma.grading.markup import plain
from scotoma.grading.numbers import Quantity, as_quantity
from scotoma.grading.open_answers import normalise, read_open
from scotoma.grading.plugins import Function, check_grader, plugged_verdict
from scotoma.grading.readers import Reading


class Grader(NamedTuple):
    needs: str  # completes "needs ...", for an item that it does not suit
    suits: Callable[[Item], bool]
    # Takes the item, the reply's text, whether that was cut off, and the order shown.
    read: Callable[[Item, str, bool, Sequence[int]], Reading]
    accepted: Callable[[Item], frozenset[str]] = lambda item: frozenset()  # written as `read` writes them
    # Scores a reply's text from 0 to 1, where no answer is simply right or wrong.
    score: Callable[[Item, str], float] | None = None


def read_choice(reply: str, options: Sequence[str]) -> str | None:
    """The capital letter of the option that `reply` chooses, or None if it makes no clear choice.

    With no options: "yes", "no", or the reply's short answer in normalised form.
    """
    if isinstance(options, str | Mapping):
        raise InputError("options must be a list of the options' texts")
    if len(options) > MAX_OPTIONS:
        raise InputError(f"{len(options)} options are over the limit of {MAX_OPTIONS}")
    if len(options) == 0:
        return readers.read(reply, readers.anything).answer
    return readers.read_letter(reply, [str(option) for option in options]).answer


def grade(item: Item, reply: Reply, order: Sequence[int] = ()) -> Verdict:
    """What `reply` answers, and whether that is right.

    `order[i]` is the index in `item.options` of the option shown in place i. The reply's letters refer to
    the order shown, and the verdict's to the item's own.
    """
    name = _grader_for(item)
    if name is None:
        raise InputError(f"item {item.id} cannot be graded: {ungradable(item)}")
    if reply.status is Status.ERROR:
        return Verdict(name, Status.ERROR)
    grader = GRADERS[name]
    if not isinstance(grader, Grader):
        return plugged_verdict(name, grader, item, reply, tuple(order))
    if reply.status is Status.REFUSED:
        status, choice = Reading(Status.REFUSED)
    else:
        status, choice = grader.read(item, reply.text, reply.status is Status.TRUNCATED, order)
    if grader.score:
        return Verdict(name, status, choice, grader.score(item, reply.text) if choice else 0.0)
    if item.answer is None:
        return Verdict(name, status, choice)
    correct = choice in grader.accepted(item)
    return Verdict(name, status, choice, float(correct), correct)


def ungradable(item: Item) -> str | None:
    """Why no grader fits `item`, or None if one does."""
    if _grader_for(item):
        return None
    if item.grader in _OWN:
        return f"the grader {item.grader!r} needs {_OWN[item.grader].needs}"
    if item.grader:
        return f"there is no grader named {item.grader!r}; the graders are {', '.join(GRADERS)}"
    if isinstance(item.answer, Mapping):
        return "its answer is a JSON object, and no grader compares those"
    return f"its answer {item.answer!r} is {'not the letter of an option' if item.options else 'empty'}"


def _grader_for(item: Item) -> str | None:
    if item.grader in _OWN:
        return item.grader if _OWN[item.grader].suits(item) else None
    if item.grader:
        if item.grader not in GRADERS:
            return None
        check_grader(item.grader, GRADERS[item.grader])
        return item.grader
    if item.kind is Kind.CAPTION:
        return "caption"
    names = ("number", "exact") if item.kind is Kind.OPEN and item.answer is not None else ("choice", "exact")
    return next((name for name in names if _OWN[name].suits(item)), None)


def _keys(item: Item) -> tuple[str, ...]:
    if isinstance(item.answer, str):
        return (item.answer,)
    return item.answer if isinstance(item.answer, tuple) else ()


def _suits_choice(item: Item) -> bool:
    if item.options:
        return item.answer is None or item.answer in tuple(LETTERS[: len(item.options)])
    return item.kind is Kind.YES_NO or (item.grader == "choice" and _is_keyless_question(item))


def _read_choice(item: Item, reply: str, cut_off: bool, order: Sequence[int]) -> Reading:
    if not item.options:
        return readers.read(reply, partial(readers.yes_or_no, question=item.question), cut_off)
    shown = [item.options[index] for index in order] or item.options
    status, letter = readers.read_letter(reply, shown, item.question, cut_off)
    return Reading(status, LETTERS[order[LETTERS.index(letter)]] if letter and order else letter)


def _is_keyless_question(item: Item) -> bool:
    return item.kind is Kind.OPEN and item.answer is None


def _quantities(item: Item) -> list[Quantity]:
    return [quantity for key in _keys(item) if (quantity := _key_as_quantity(key))]


@lru_cache(maxsize=1024)
def _key_as_quantity(key: str) -> Quantity | None:
    return as_quantity(plain(key).lower())


@lru_cache(maxsize=1024)
def _key_as_text(key: str) -> str:
    return normalise(plain(key).lower())


def _suits_number(item: Item) -> bool:
    numeric = item.kind is Kind.OPEN and 0 < len(_quantities(item)) == len(_keys(item))
    return numeric or _is_keyless_question(item)


def _read_number(item: Item, reply: str, cut_off: bool, order: Sequence[int]) -> Reading:
    return readers.read(
        reply, partial(readers.number, question=item.question, keys=_quantities(item)), cut_off
    )


def _texts(item: Item) -> frozenset[str]:
    return frozenset(map(_key_as_text, _keys(item))) - {""}


def _suits_exact(item: Item) -> bool:
    return _is_keyless_question(item) or (item.kind in (Kind.OPEN, Kind.YES_NO) and bool(_texts(item)))


def _read_exact(item: Item, reply: str, cut_off: bool, order: Sequence[int]) -> Reading:
    if item.answer is None:
        return readers.read(reply, partial(readers.anything, question=item.question), cut_off)
    accepted, question = _texts(item), plain(item.question).lower()
    return readers.read(reply, lambda text, cut: read_open(text.lower(), accepted, question, cut), cut_off)


_OWN = {
    "choice": Grader(
        "options and a letter as the answer, or yes or no",
        _suits_choice,
        _read_choice,
        lambda item: frozenset(_keys(item)),
    ),
    "exact": Grader("an open question with a text as the answer", _suits_exact, _read_exact, _texts),
    "number": Grader(
        "an open question with a number as the answer",
        _suits_number,
        _read_number,
        lambda item: frozenset(quantity.value for quantity in _quantities(item)),
    ),
    "caption": Grader(
        "reference captions",
        lambda item: bool(item.references),
        lambda item, reply, cut_off, order: read_caption(reply, cut_off),
        score=caption_score,
    ),
}
GRADERS: Registry[Grader | Function] = Registry("scotoma.graders", _OWN)
