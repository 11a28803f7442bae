"""The join: find the item that each reply is about, and check it against all that both sides hold."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.items import LETTERS, PICTURE_MARKER, Item, as_text
from scotoma.core.text import plural
from scotoma.datasets.answers import read_answer
from scotoma.datasets.dataset import BadRow, listing, quote
from scotoma.datasets.images import SUFFIXES
from scotoma.datasets.inline import split_inline
from scotoma.datasets.names import normalise
from scotoma.datasets.values import is_blank, without_decimals
from scotoma.features.imports.entries import Clues, Entry

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # scripts in which each character stands for a word
_WORD = re.compile(rf"[?{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_SENTENCE_END = re.compile(r"[\n。]|(?<=\?)|[.!:](?=\s)")
# Harnesses add, drop and reword the sentences that only say how to reply.
_HOW_TO_REPLY = re.compile(
    r" (?:(?:hint|question|context|options|choices|answer|user|assistant|[a-z]) $"
    r"|(?:please )?(?:answer (?:the|this) question |answer (?:with|in|using|only|directly|yes or no) "
    r"|(?:respond|reply) (?:with|in|using|only) "
    r"|select (?:the correct|from the following) )|请 (?:直 接|回 答))"
)
_ID_COLUMN = re.compile(r"(?:\w+_)?(?:id|uid|pid|key)")
_YES_NO = {"1": "yes", "y": "yes", "true": "yes", "0": "no", "n": "no", "false": "no"}

_PADDED_NUMBER = re.compile(r"(?:COCO_[a-z]+(?:-dev)?\d{4}_)?0*(\d+)")
_MOST_FOLDERS = 16
# Where the data's ids repeat, its items keep them among their metadata.
_WRITTEN_IDS = ("original_id", "question_id", "idx", "index", "id")

Name = tuple[str, ...]


@lru_cache(maxsize=2**16)
def words(text: str) -> str:
    """Its words and question marks, each between spaces, so that `in` never finds a cup in a cup holder."""
    plain = unicodedata.normalize("NFKC", PICTURE_MARKER.sub(" ", text)).casefold()
    return " ".join(["", *_WORD.findall(plain), ""])


@lru_cache(maxsize=2**16)
def sentences(text: str) -> tuple[str, ...]:
    """The words of each sentence that tells one question from another."""
    found = map(words, _SENTENCE_END.split(unicodedata.normalize("NFKC", text)))
    return tuple(
        each for each in found if each.strip(" ?") and ("?" in each or not _HOW_TO_REPLY.match(each))
    )


def other_question(clues: Clues, item: Item) -> str | None:
    """A prompt may add to its question, or leave out a hint. One that does both asks something else."""
    theirs, ours = sentences(clues.asked), sentences(item.question)
    if not theirs or all(each in words(clues.asked) for each in ours):
        return None
    stem = parts[0] if (parts := _inline(clues.asked)) else clues.asked
    if sentences(stem) and all(each in words(item.question) for each in sentences(stem)):
        return None
    return f"it answers {quote(clues.asked)}, but the item asks {quote(item.question)}"


def other_options(clues: Clues, item: Item) -> str | None:
    shown = shown_options(clues)
    if not shown or not item.options or shown_order(item.options, shown):
        return None
    listed = words(" ".join((clues.asked, *shown)))
    if all(words(option) in listed for option in item.options):
        return None
    return f"its options are {listing(shown, 5)}, but the item's are {listing(item.options, 5)}"


def other_ids(clues: Clues, item: Item) -> str | None:
    """Such as a `set_id` that both hold."""
    for name, theirs, ours in _shared(clues, item):
        if theirs != ours and _ID_COLUMN.fullmatch(name):
            return f"its {name} is {quote(theirs)}, but the item's is {quote(ours)}"
    return None


def likeness(clues: Clues, item: Item) -> tuple[bool, int, int]:
    """Ranks the items that all agree with a record."""
    equal = sum(theirs == ours for _, theirs, ours in _shared(clues, item))
    is_whole = item.question in clues.asked
    return is_whole, len(item.question) * is_whole, equal


def has_other_truth(clues: Clues, item: Item) -> bool | None:
    """None where either has no ground truth that can be compared."""
    if is_blank(clues.truth) or not isinstance(item.answer, str | tuple):
        return None
    order = shown_order(item.options, shown_options(clues)) or range(len(item.options))
    try:
        told = read_answer(clues.truth, [item.options[place] for place in order])
    except BadRow:
        return None
    if not isinstance(told, str | tuple):
        return None
    if item.options:
        return {LETTERS[order[LETTERS.index(letter)]] for letter in told} != set(item.answer)
    return _spellings(told).isdisjoint(_spellings(item.answer))


def shown_options(clues: Clues) -> tuple[str, ...]:
    return clues.options or (tuple(parts[1]) if (parts := _inline(clues.asked)) else ())


def shown_order(own: Sequence[str], shown: Sequence[str]) -> tuple[int, ...]:
    """For each option shown, its place among the item's own. Empty unless they are the same options."""
    places = list(range(len(own)))
    for form in (str, words):
        ours, theirs = [*map(form, own)], [*map(form, shown)]
        if sorted(ours) != sorted(theirs):
            continue
        # A rotation first, as an option may be listed twice.
        if (turn := next((n for n in places if theirs == ours[n:] + ours[:n]), None)) is not None:
            return tuple(places[turn:] + places[:turn])
        return tuple(places.pop([ours[each] for each in places].index(text)) for text in theirs)
    return ()


_inline = lru_cache(maxsize=2**12)(split_inline)


def _shared(clues: Clues, item: Item) -> list[tuple[str, str, str]]:
    held = {**item.metadata, "category": item.category} if clues.details else {}
    return [
        (key, without_decimals(theirs), without_decimals(ours))
        for name, value in held.items()
        if (theirs := clues.details.get(key := normalise(name))) and (ours := as_text(value))
    ]


def _spellings(answer: str | tuple[str, ...]) -> set[str]:
    texts = (
        words(without_decimals(each)).strip() for each in ([answer] if isinstance(answer, str) else answer)
    )
    return {_YES_NO.get(text, text) for text in texts}


class Join(NamedTuple):
    """An item, or else why the entry and the data disagree. With neither, the data lacks its item."""

    item: Item | None = None
    conflict: str | None = None


class Finder:
    def __init__(self, items: Sequence[Item], *, has_ids: bool = True, ids_only: bool = False) -> None:
        """Without `has_ids`, the items' ids are their row numbers. With `ids_only`, nothing is checked."""
        self._items, self._has_ids, self._ids_only = items, has_ids, ids_only
        self._exact = {item.id: item for item in items}
        self._whole: dict[Name, list[Item]] = {}
        self._inner: dict[Name, list[Item]] = {}
        self._written: dict[str, list[Item]] = {}
        self._pictured: dict[Name, dict[str, Item]] = {}
        self._described: dict[object, list[Item]] = {}
        for item in items:
            whole, *inner = _ends(item.id)
            self._whole.setdefault(whole, []).append(item)
            for end in inner:
                self._inner.setdefault(end, []).append(item)
            names = _WRITTEN_IDS[:1] if has_ids else _WRITTEN_IDS
            if written := next(filter(None, (item.text_of(n) for n in names if n in item.metadata)), None):
                self._written.setdefault(written, []).append(item)
            for end in (end for name in item.image_names for end in _ends(name)):
                self._pictured.setdefault(end, {})[item.id] = item

    def join(self, entries: Sequence[Entry]) -> list[Join]:
        sources: dict[str, list[Entry]] = {}
        for entry in entries:
            sources.setdefault(entry.source, []).append(entry)
        joins = {
            id(entry): join
            for listed in sources.values()
            for entry, join in zip(listed, self._join_file(listed), strict=True)
        }
        return [joins[id(entry)] for entry in entries]

    def _join_file(self, entries: Sequence[Entry]) -> list[Join]:
        if entries[0].clues.is_numbered:
            return self._join_without_ids(entries)
        named = [self._named(entry.item_id) for entry in entries]
        if not self._ids_only:
            if not any(named):  # the two sides number their items in different ways
                return [self._choose(entry, self._like(entry)) for entry in entries]
            self._refuse_shifted(entries)
        return [self._by_id(entry, items) for entry, items in zip(entries, named, strict=True)]

    def _by_id(self, entry: Entry, named: list[Item]) -> Join:
        join = self._choose(entry, named)
        if join.item or self._has_ids or self._written or self._ids_only:
            return join
        # The data has no ids of its own to contradict what the record describes.
        return Join(item) if (item := self._choose(entry, self._like(entry)).item) else join

    def _join_without_ids(self, entries: Sequence[Entry]) -> list[Join]:
        placed = [self._choose(entry, self._placed(entry)) for entry in entries]
        if self._ids_only:
            return placed
        # One record that belongs elsewhere shows that the rows have moved, so no place can be trusted.
        if any(not join.item and self._like(entry) for entry, join in zip(entries, placed, strict=True)):
            joins = [self._choose(entry, self._own(entry) or self._like(entry)) for entry in entries]
        else:
            self._refuse_uncounted(entries)
            joins = placed
        is_subset = len({join.item.id for join in joins if join.item}) == len(self._items)
        return [
            join if join.item else Join() if is_subset else Join(None, join.conflict or first.conflict)
            for join, first in zip(joins, placed, strict=True)
        ]

    def _choose(self, entry: Entry, candidates: Sequence[Item]) -> Join:
        conflicts = [self._conflict(entry, item) for item in candidates]
        agreeing = [item for item, conflict in zip(candidates, conflicts, strict=True) if not conflict]
        if len(agreeing) < 2:
            return Join(agreeing[0]) if agreeing else Join(None, next(iter(conflicts), None))
        ranks = [likeness(entry.clues, item) for item in agreeing]
        top = max(ranks)
        best = [item for item, rank in zip(agreeing, ranks, strict=True) if rank == top]
        if len(best) == 1:
            return Join(best[0])
        ids = listing([item.id for item in best], 3)
        return Join(None, f"it fits {len(best):,} items ({ids}), and holds nothing that tells them apart")

    def _conflict(self, entry: Entry, item: Item) -> str | None:
        if self._ids_only or (entry.item and entry.item.key == item.key and entry.item.id == item.id):
            return None
        clues = entry.clues
        return (
            other_question(clues, item)
            or other_options(clues, item)
            or self._other_image(entry, item)
            or other_ids(clues, item)
        )

    def _other_image(self, entry: Entry, item: Item) -> str | None:
        name = entry.clues.image
        if not name or not item.image_names or item.id in (showing := self._showing(name)):
            return None
        # A corrupted copy has a name of its own, and an image's id need not be its file's name.
        if not showing and (not _is_file(name) or entry.places[0][0] == "corrupt"):
            return None
        return f"its image is {quote(name)}, but the item's is {listing(item.image_names, 3)}"

    def _named(self, item_id: str) -> list[Item]:
        """The items with this id, or else one whose id differs only in padding, suffix or outer folders."""
        if written := self._written.get(item_id) or self._written.get(without_decimals(item_id)):
            return written
        if self._written and not self._has_ids:
            return []
        if item_id in self._exact:
            return [self._exact[item_id]]
        if _is_file(item_id):
            if showing := self._showing(item_id):
                return list(showing.values())
            if not self._has_ids:
                return []
        ends = _ends(item_id)
        # cats/1.jpg may be 1 or photos/cats/1.jpg, but never dogs/1.jpg.
        found = [*map(self._whole.get, ends), *map(self._inner.get, ends[:-1] or ends)]
        alike: list[Item] = next(filter(None, found), [])
        is_of_another_image = alike and _is_file(item_id) and alike[0].image_names
        return alike if len(alike) == 1 and not is_of_another_image else []

    def _showing(self, name: str) -> dict[str, Item]:
        """The items whose image's path ends most like this one. cats/1.jpg is never dogs/1.jpg."""
        ends = _ends(name)
        end = next((end for end in ends if end in self._pictured), ())
        showing = self._pictured.get(end, {})
        if len(end) > 1 or len(ends) == 1 or len({item.image_names for item in showing.values()}) == 1:
            return showing
        return {}

    def _own(self, entry: Entry) -> list[Item]:
        """The item that was made from the entry's own row, or that has the id which it gives for the data."""
        own = self._exact.get(entry.item_id)
        if own and entry.item and own.key == entry.item.key and entry.item_id != str(entry.clues.position):
            return [own]
        named = self._named(entry.clues.data_id) if entry.clues.data_id and self._has_ids else []
        return [item for item in named if not self._conflict(entry, item)]

    def _placed(self, entry: Entry) -> list[Item]:
        position = entry.clues.position
        if own := self._own(entry):
            return own
        if position is None:
            return []
        if not self._has_ids:  # a row that was skipped keeps its number
            return [self._exact[str(position + 1)]] if str(position + 1) in self._exact else []
        return list(self._items[position : position + 1])

    def _like(self, entry: Entry) -> list[Item]:
        """The items that the record describes by their question or image."""
        clues = entry.clues
        key = (clues.asked, clues.image, clues.options)
        if key not in self._described:
            near = list(self._showing(clues.image).values()) if clues.image else []
            near = near or [i for each in sentences(clues.asked) for i in self._asking.get(each, ())]
            self._described[key] = [
                item
                for item in {item.id: item for item in near}.values()
                if not other_question(clues, item) and not self._other_image(entry, item)
            ]
        return self._described[key]

    @cached_property
    def _asking(self) -> dict[str, list[Item]]:
        """Each item under the rarest sentence of its question."""
        counts = Counter(each for item in self._items for each in sentences(item.question))
        found: dict[str, list[Item]] = {}
        for item in self._items:
            if own := sentences(item.question):
                found.setdefault(min(own, key=counts.__getitem__), []).append(item)
        return found

    def _refuse_shifted(self, entries: Sequence[Entry]) -> None:
        """Ids from 0 against ids from 1 nearly all fit, and give every reply its neighbour's item."""
        theirs, ours = set(_numbers(e.item_id for e in entries)), set(_numbers(self._exact))
        if len(theirs) < 2 or len(ours) < len(self._items) or self._written or _vary(entries):
            return
        is_shifted = any({number + step for number in theirs} == ours for step in (1, -1))
        if is_shifted or (0 in theirs and not self._has_ids):
            raise InputError(
                f"the ids of {entries[0].source} start at {min(theirs)}, and the items' at {min(ours)}, so "
                "each reply may belong to its neighbour's item. Number them alike, or pass --ids-only "
                "if the ids are right"
            )

    def _refuse_uncounted(self, entries: Sequence[Entry]) -> None:
        """With nothing to check the places against, a lost row would move every reply after it."""
        first = entries[0]
        if not first.clues.is_counted or _vary(entries) or all(map(self._own, entries)):
            return
        if len(entries) != len(self._items):
            raise InputError(
                f"{first.source} has {plural(len(entries), 'reply', 'replies')} for "
                f"{plural(len(self._items), 'item')}, and no id, question or image that says which they "
                "answer. Name its ids with --column id=THEIRS"
            )


def _vary(entries: Sequence[Entry]) -> bool:
    """Whether the records say enough of their items to show a wrong join."""
    return len({(entry.clues.asked, entry.clues.image) for entry in entries}) > 1


def _numbers(ids: Iterable[str]) -> Iterator[int]:
    return (int(text) for text in map(without_decimals, ids) if text.isdecimal() and len(text) < 20)


def _is_file(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def _ends(item_id: str) -> list[Name]:
    """The id in parts and, if it names an image's file, the same without one folder after another."""
    text = unicodedata.normalize("NFC", item_id).replace("\\", "/")
    is_file = _is_file(text)
    *folders, name = (text.rpartition(".")[0] if is_file else text).rsplit("/", _MOST_FOLDERS)
    number = _PADDED_NUMBER.fullmatch(without_decimals(name))
    parts = (*folders, number[1] if number else name)
    return [parts[start:] for start in range(len(parts) if is_file else 1)]
