"""The `vqa` grader: soft accuracy over several annotators' answers (Antol et al., 2015)."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from scotoma.core.items import Item
from scotoma.grading.parse.numbers import NUMBER_WORDS
from scotoma.grading.parse.readers import Reading
from scotoma.grading.parse.words import ARTICLES
from scotoma.grading.short_answers import keys_of, read_as_written

NAME = "vqa"
_AGREEING = 3  # an answer that this many annotators gave is wholly right

_PUNCTUATION = ';/[]"{}()=+\\_-><@`,?!'
_COMMA_IN_NUMBER = re.compile(r"\d,\d")
_FULL_STOP = re.compile(r"\.(?!\d)")
_DIGITS = {word: str(value) for word, value in NUMBER_WORDS.items() if value <= 10} | {"none": "0"}
# Contractions match with or without their apostrophe, unless that would make another word, as of "we'll".
_CONTRACTION = re.compile(
    r"\w+(?:n't|'ve)(?:'ve)?|o'clock|ma'am|y'all"
    r"|(?:he|how|that|there|they|what|when|where|who|why|you|some(?:one|body|thing))'(?:s|d|ll|re)"
)


def suits(item: Item) -> bool:
    return not item.options and any(map(normalise, keys_of(item)))


def read(item: Item, reply: str, cut_off: bool, order: Sequence[int] = ()) -> Reading:
    status, answer = read_as_written(item, reply, cut_off)
    return Reading(status, answer and (normalise(answer) or answer))


def mark(item: Item, reply: str, choice: str) -> tuple[float, bool]:
    """Right is an answer that three annotators gave or, where none has three, as many as any other."""
    votes = Counter(map(normalise, keys_of(item)))
    return _soft_accuracy(votes, choice), votes[choice] >= min(_AGREEING, max(votes.values()))


def _soft_accuracy(votes: Counter[str], answer: str) -> float:
    """The mean, over each annotator left out in turn, of a third for each of the others who agrees."""
    total, agreeing = votes.total(), votes[answer]
    if total <= _AGREEING:  # too few to leave one out: no answer could score 1
        return agreeing / max(votes.values())
    thirds = agreeing * min(agreeing - 1, _AGREEING) + (total - agreeing) * min(agreeing, _AGREEING)
    return thirds / (_AGREEING * total)


@lru_cache(maxsize=4096)
def normalise(answer: str) -> str:
    """As the benchmark does: no punctuation or articles, and digits for the numbers up to ten."""
    text = " ".join(answer.lower().split())
    has_grouped_digits = _COMMA_IN_NUMBER.search(text)
    marks = {
        ord(mark): "" if has_grouped_digits or f"{mark} " in text or f" {mark}" in text else " "
        for mark in _PUNCTUATION
    }
    words = [_DIGITS.get(word, word) for word in _FULL_STOP.sub("", text.translate(marks)).split()]
    return " ".join(
        word.replace("'", "") if _CONTRACTION.fullmatch(word) else word
        for word in words
        if word not in ARTICLES
    )
