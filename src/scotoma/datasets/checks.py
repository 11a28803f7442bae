"""Faults that show only among several items, and signs that a sound item is not what was meant."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from scotoma.core.items import LETTERS, Item
from scotoma.datasets.dataset import Problem, listing, quote
from scotoma.datasets.markers import marked_numbers

ALL_ABSENT = "the images are absent for"

_DECIMAL_COMMA = re.compile(r"-?(?:\d+|\d{1,3}(?:[. ]\d{3})+),(?:\d{1,2}|\d{4,})")
_MOST_WORDS = 12
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_LOST_DIGITS = re.compile(r"\d[.,]\d+E\+\d\d")
_LOST_BACKSLASH = re.compile("[\b\f][a-z]")


class Collector:
    """Gathers a source's items and problems."""

    def __init__(self, source: str, unit: str) -> None:
        self.source = source
        self.unit = unit
        self.items: list[Item] = []
        self.absent: dict[str, Problem] = {}
        self._problems: list[Problem] = []
        self._lines: dict[str, int] = {}

    def add(self, line: int, item: Item, why_absent: str | None = None) -> None:
        if item.id in self._lines:
            cause = f"the id is already used at {self.unit} {self._lines[item.id]}"
            self.report(line, item.id, cause, skipped=True)
        else:
            self._lines[item.id] = line
            self.items.append(item)
            if why_absent:
                self.absent[item.id] = Problem(self.source, line, item.id, why_absent, False, self.unit)

    def report(self, line: int | None, item_id: str | None, cause: str, *, skipped: bool = False) -> None:
        self._problems.append(Problem(self.source, line, item_id, cause, skipped, self.unit))

    def problems(self) -> tuple[Problem, ...]:
        """All of them, in the source's order."""
        doubts = [
            Problem(self.source, self._lines[item.id], item.id, cause, False, self.unit)
            for item, cause in (*_doubtful_options(self.items), *_doubtful_pairs(self.items))
        ]
        for cause, shows in _SIGNS.items():
            if ids := [item.id for item in self.items if shows(item)]:
                named = f"{'ids' if len(ids) > 1 else 'id'} {listing(ids, 3)}"
                doubts.append(Problem(self.source, None, None, f"{cause} ({named})", False, self.unit))
        return tuple(sorted([*self._absences(), *self._problems, *doubts], key=lambda each: each.line or 0))

    def _absences(self) -> list[Problem]:
        """One for each row, or one for all where no image is at hand."""
        absent = list(self.absent.values())
        if len(absent) < 2 or any(item.pictures for item in self.items):
            return absent
        names = list(dict.fromkeys(name for item in self.items for name in item.absent_images))
        cause = f"{ALL_ABSENT} {len(absent):,} items: {listing(names, 3)}. For the first, {absent[0].cause}"
        return [Problem(self.source, None, None, cause, False, self.unit)]


def _open_key(item: Item) -> str:
    """The key, if it is one text and the item leaves the choice of its grader to it."""
    return item.answer if isinstance(item.answer, str) and not item.grader else ""


def _are_numbers(keys: tuple[str, ...]) -> bool:
    return all(map(_NUMBER.fullmatch, keys)) and len(set(map(float, keys))) > 1


def _hides_pictures(item: Item) -> bool:
    texts = [*(turn["content"] for turn in item.history), item.question, *item.options]
    return len(item.pictures) > 1 and 0 < len(marked_numbers(texts)) < len(item.pictures)


# What may hold for many items at once. Each is told once.
_SIGNS: dict[str, Callable[[Item], object]] = {
    "a list of different numbers is read as several accepted answers: if it is one, write it as a text": (
        lambda item: not item.grader and isinstance(item.answer, tuple) and _are_numbers(item.answer)
    ),
    "the ground truth is a long text, which a reply will hardly match word for word: pass --grader judge": (
        lambda item: len(_open_key(item).split()) > _MOST_WORDS and "<AND>" not in _open_key(item)
    ),
    "<image N> places only some of the item's images, so the others are not sent": _hides_pictures,
    "a key such as 1,5 is read as text: if it is a number, write 1.5 or pass --grader number:decimal=comma": (
        lambda item: _DECIMAL_COMMA.fullmatch(_open_key(item))
    ),
    "a spreadsheet has rounded long ids, which lost their last digits: format the column as text": (
        lambda item: _LOST_DIGITS.fullmatch(item.id)
    ),
    "JSON read a lone backslash, as in \\frac or \\beta, as a control character: write two": (
        lambda item: any(map(_LOST_BACKSLASH.search, (item.question, *item.options)))
    ),
}


def _doubtful_options(items: list[Item]) -> Iterator[tuple[Item, str]]:
    for item in items:
        if "nan" in item.options:
            yield item, 'the option "nan" is kept as written, but may be an empty cell saved by pandas'
        elif len(set(item.options)) < len(item.options):
            yield item, f"the option {quote(max(item.options, key=item.options.count))} is listed twice"


def _doubtful_pairs(items: list[Item]) -> Iterator[tuple[Item, str]]:
    pairs: dict[str, list[Item]] = {}
    for item in items:
        if item.pair is not None:
            pairs.setdefault(item.pair, []).append(item)
    for pair, members in pairs.items():
        ids = [member.id for member in members]
        if len(members) > 2:
            yield members[2], f"the pair {quote(pair)} has {len(ids)} items, not two: ids {listing(ids, 5)}"
        elif len(members) == 2 and members[0].answer is not None and _gist(members[0]) == _gist(members[1]):
            cause = "have the same question and the same answer, so one key may be wrong"
            yield members[1], f"ids {ids[0]} and {ids[1]} are a pair, but {cause}"
        elif len(members) == 2 and members[0].prompt_explicit == (members[1].prompt_explicit or ""):
            cause = "has one explicit prompt, which can fit only one of their keys"
            yield members[1], f"the pair of ids {ids[0]} and {ids[1]} {cause}"


def _gist(item: Item) -> tuple[str, object]:
    by_letter: dict[object, str] = dict(zip(LETTERS, item.options, strict=False))
    return item.question, by_letter.get(item.answer, item.answer) if item.options else item.answer
