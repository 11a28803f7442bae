"""Benchmarks' own ways to match a text, as settings of `exact`, and answers that have several parts."""

import re
from collections.abc import Sequence

from scotoma.core.items import Item
from scotoma.core.messages import Status
from scotoma.grading import short_answers as short
from scotoma.grading.captions.replies import visible_text, why_unread
from scotoma.grading.parse import readers
from scotoma.grading.parse.markup import plain
from scotoma.grading.parse.numbers import as_quantity, find_quantities
from scotoma.grading.parse.readers import Reading
from scotoma.grading.parse.refusals import abstains, refuses
from scotoma.grading.parse.stance import gives_own_answer
from scotoma.grading.parse.words import find_words, stem, words_of
from scotoma.grading.specs import spec_of

AND = "<AND>"
_DECLARED = re.compile(r"\banswer(?: is:?|:)(?=\s*+\S)")
_CHARTQA_TOLERANCE = 0.05
_MOST_WORDS = 40  # of a wrong reply that is kept as its answer


def read_exact(item: Item, reply: str, cut_off: bool, order: Sequence[int]) -> Reading:
    spec = spec_of(item)
    if spec.match:
        return _read_containing(item, reply, cut_off)
    if spec.relaxed:
        return short.read_as_written(item, reply, cut_off)
    if _has_parts(item):
        return readers.read(reply, _whole_statement, cut_off)
    return short.read_exact(item, reply, cut_off, order)


def mark_exact(item: Item, reply: str, choice: str) -> tuple[float, bool]:
    spec, keys = spec_of(item), short.keys_of(item)
    if spec.match:
        score = float(_contained_key(item, reply) is not None)
    elif spec.relaxed:
        score = float(any(_is_relaxed_match(choice, plain(key).lower().rstrip(".")) for key in keys))
    elif _has_parts(item):
        score = max(_share_of_parts(choice, key.split(AND)) for key in keys)
    else:
        return short.mark_exact(item, reply, choice)
    return score, score == 1


def _is_relaxed_match(answer: str, key: str) -> bool:
    """ChartQA's relaxed accuracy: within 5% of any number, a year too, and else the same text."""
    given, wanted = _chartqa_number(answer), _chartqa_number(key)
    if given is not None and wanted:
        return abs(given - wanted) / abs(wanted) <= _CHARTQA_TOLERANCE
    return answer == key


def _chartqa_number(text: str) -> float | None:
    try:
        return float(text.rstrip("%")) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return None


def _read_containing(item: Item, reply: str, cut_off: bool) -> Reading:
    """OCRBench's rule: the ground truth may stand anywhere in the reply."""
    if key := _contained_key(item, reply):
        return Reading(Status.ANSWERED, key)
    words = plain(visible_text(reply)).lower().split()
    if not words or cut_off or refuses(" ".join(words)):
        return Reading(why_unread(reply, cut_off))
    return Reading(Status.ANSWERED, " ".join(words[:_MOST_WORDS]).rstrip("."))


def _contained_key(item: Item, reply: str) -> str | None:
    def written(text: str) -> str:
        if spec_of(item).match == "formula":
            return "".join(text.split())
        return text.lower().strip().replace("\n", " ")

    text = written(visible_text(reply))
    return next((key for key in map(written, short.keys_of(item)) if key and key in text), None)


def _has_parts(item: Item) -> bool:
    return any(AND in key for key in short.keys_of(item))


def _whole_statement(text: str, cut_off: bool) -> str | None:
    lower = " ".join(_DECLARED.split(text.lower())[-1].split()).rstrip(".")
    return None if cut_off or refuses(lower) or abstains(lower) else lower


def _share_of_parts(answer: str, parts: Sequence[str]) -> float:
    """As MM-Vet scores them, each part of an answer earns its share."""
    parts = [lower for part in parts if (lower := plain(part).lower())]
    return sum(_gives(answer, part) for part in parts) / max(len(parts), 1)


def _gives(answer: str, part: str) -> bool:
    """Whether the answer has the part as a whole number or whole words, and does not deny it."""
    if wanted := as_quantity(part):
        starts = [each.start for each in find_quantities(answer) if each.fits(wanted)]
    else:
        phrase, found = list(map(stem, words_of(part))), list(find_words(answer))
        words = [stem(word[0]) for word in found]
        starts = [found[at].start() for at in range(len(words)) if words[at : at + len(phrase)] == phrase]
    return any(gives_own_answer(answer, start) for start in starts)
