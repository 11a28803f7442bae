"""A mention: a place where a reply names a possible answer, whether or not it means to give it."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

# The value of a mention that is no single answer: a letter beyond the options, or "A or B".
UNCLEAR = ""

# A pattern for the end of a clause, straight after a mention.
CLAUSE_END = r"""(?=["')\]]* ?(?:[.,;:!?\n⟧(]|-(?!\w)|\Z|(?:because|since|as)\b))"""


class Form(Enum):
    LABEL = auto()  # a letter marked as an option's: "(B)", "B. dog", "option B"
    LETTER = auto()  # a letter that may as well name a point or a vitamin
    TEXT = auto()
    NUMBER = auto()
    YES_NO = auto()


class Mention(NamedTuple):
    start: int
    end: int
    value: str
    form: Form
    faint: bool = False  # so common in other senses that it counts only where plainly given as the answer


_ALTERNATIVE = re.compile(
    r"""[ ,("'⟦⟧]*(?:and/or|n?or|/|或者?|还是|(?<=[,(]\ )(?:maybe|perhaps|possibly))
        (?:[ ,"'⟦]|maybe|perhaps|possibly|probably|else|even|the|an?|it\ is|it's|是)*""",
    re.VERBOSE,
)
_SERIES = re.compile(r"""["'⟧]*(?:,? (?:and|&|to) |[,;] ?| ?[和与及~到] ?|-)(?:the |an? )?["'⟦]*""")
_CLOSED_SERIES = re.compile(r" (?:and|or) ")
_SERIES_GOES_ON = re.compile(rf"(?!\(){CLAUSE_END}| (?:and|n?or)\b|(?<=\b[a-z]) are\b|(?<=\)) are\b|[和或都]")
_BOX = re.compile("⟦([^⟦⟧]+)⟧")
_OWN_VERB = re.compile(r" ?(?:is|was|would|has|does|seems|looks)(?:n't)?\b|是|不|错")


def boxes_in(lower: str) -> list[tuple[int, int]]:
    """Where the content of each box starts and ends."""
    return [box.span(1) for box in _BOX.finditer(lower)]


def with_boxes(mentions: Iterable[Mention], boxes: Iterable[Mention]) -> list[Mention]:
    """In reading order, with each of `boxes` in place of the mentions that it holds."""
    boxes = list(boxes)
    held = {at for box in boxes for at in range(box.start, box.end)}
    return longest([*boxes, *(mention for mention in mentions if mention.start not in held)])


def longest(mentions: Iterable[Mention]) -> list[Mention]:
    """In reading order, without those that start inside another: "dark red" is no mention of "red"."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept


def join_series(lower: str, mentions: Iterable[Mention]) -> list[Mention]:
    """Makes one mention of "A or B" and of "A, B and C", so that they are hedged or denied together."""
    joined: list[Mention] = []
    for mention in mentions:
        if joined and _continues(lower, joined[-1], mention):
            first = joined.pop()
            value = first.value if first.value == mention.value else UNCLEAR
            mention = first._replace(end=mention.end, value=value, faint=first.faint and mention.faint)
        joined.append(mention)
    return joined


def _continues(lower: str, first: Mention, second: Mention) -> bool:
    gap = lower[first.end : second.start]
    if "⟦" in gap and "⟧" not in gap:
        return False  # "0.5, or ⟦1/2⟧": the box is the answer
    if _ALTERNATIVE.fullmatch(lower, first.end, second.start):
        return True
    if first.form is second.form is Form.LETTER and gap == " ":
        return True
    if (first.form is Form.YES_NO) != (second.form is Form.YES_NO):
        return False
    if _CLOSED_SERIES.search(lower, max(first.start, first.end - 40), first.end) and first.value == UNCLEAR:
        return False  # "Between A and B, B."
    # In "The answer is B, and A is wrong" and "B, cats are smaller", the second starts a clause of its own.
    if gap in (", ", "; ") and not _SERIES_GOES_ON.match(lower, second.end):
        return False
    return bool(_SERIES.fullmatch(lower, first.end, second.start)) and not _OWN_VERB.match(lower, second.end)
