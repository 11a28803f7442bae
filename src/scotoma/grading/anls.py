"""ANLS, the score of ST-VQA and DocVQA (Biten et al., 2019): partial credit for a misread text."""

from collections.abc import Sequence

from scotoma.core.items import Item
from scotoma.core.messages import Status
from scotoma.grading.captions.replies import why_unread
from scotoma.grading.parse.markup import plain
from scotoma.grading.parse.open_answers import normalise
from scotoma.grading.parse.readers import Reading
from scotoma.grading.parse.refusals import refuses
from scotoma.grading.parse.spans import answer_span
from scotoma.grading.short_answers import keys_of, texts_of
from scotoma.grading.specs import spec_of

THRESHOLD = 0.5


def anls(answer: str, keys: Sequence[str], threshold: float = THRESHOLD) -> float:
    """The best 1 - NL over the keys, where NL is edits per character; 0 unless NL is under the threshold."""
    given, best = _lower(answer), 0.0
    for key in map(_lower, keys):
        longest = max(len(given), len(key), 1)
        if abs(len(given) - len(key)) / longest < threshold:  # else no need to count
            distance = _edits(given, key) / longest
            best = max(best, 1 - distance if distance < threshold else 0.0)
    return best


def read(item: Item, reply: str, cut_off: bool, order: Sequence[int] = ()) -> Reading:
    lower = plain(answer_span(reply, item.question)).lower()
    if not lower or cut_off or refuses(lower):
        return Reading(why_unread(reply, cut_off))
    return Reading(Status.ANSWERED, normalise(lower) or lower)


def mark(item: Item, reply: str, choice: str) -> tuple[float, bool]:
    """Right is an exact match in normalised form, which ANLS's papers report beside it."""
    score = anls(answer_span(reply, item.question), keys_of(item), spec_of(item).threshold or THRESHOLD)
    return score, choice in texts_of(item)


def _lower(text: str) -> str:
    return " ".join(text.lower().split())


def _edits(one: str, other: str) -> int:
    """Levenshtein's distance, a row at a time."""
    import numpy as np

    letters, steps = np.array([ord(letter) for letter in other]), np.arange(len(other) + 1)
    row = steps
    for letter in one:
        row = np.concatenate([row[:1] + 1, np.minimum(row[1:] + 1, row[:-1] + (letters != ord(letter)))])
        row = np.minimum.accumulate(row - steps) + steps  # insertions
    return int(row[-1])
