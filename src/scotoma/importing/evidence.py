"""Whether what a reply's record says of its item agrees with an item."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from scotoma.core.items import LETTERS, PICTURE_MARKER, Item, as_text
from scotoma.datasets.answers import read_answer
from scotoma.datasets.inline import split_inline
from scotoma.datasets.names import normalise
from scotoma.datasets.problems import BadRow, listing, quote
from scotoma.datasets.values import is_blank, without_decimals
from scotoma.importing.entries import Clues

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
