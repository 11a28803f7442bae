"""Ground truth for a yes/no question that is written Y/N, TRUE/FALSE or 1/0."""

from __future__ import annotations

import re
from collections.abc import Sequence

from scotoma.datasets.values import without_decimals

_MEANINGS = dict.fromkeys(("yes", "y", "true", "t", "1"), "yes")
_MEANINGS |= dict.fromkeys(("no", "n", "false", "f", "0"), "no")

_LONGEST_QUESTION = 2000
_OPENING = r"(?:\A|[.!?:,>\n])[ \t\"']*+"
_POLAR = re.compile(
    rf"{_OPENING}(?:is|are|was|were|do|does|did|can|could|has|have|had|will|would|should|am|must)(?:n't)? "
    r"(?!you (?!see\b|think\b|agree\b))|\byes[\"']?(?: or | ?/ ?)[\"']?no\b|\btrue(?: or | ?/ ?)false\b"
    r"|\bwhether\b|是否|吗"
)
_ASKS_FOR_MORE = re.compile(
    rf"(?:{_OPENING}|\band )(?:(?:what|which|who|whose|where|why|how|count|read|name|find|solve|calculate)\b"
    r"|number of\b)|\bhow (?:many|much)\b|多少|几"
)
# "Is the digit 0 or 1?" and "Answer 1 for yes" want the digit itself.
_NAMES_DIGITS = re.compile(
    r"\b(?:[01]|zero|one)[\"']?(?: or | ?/ ?)[\"']?(?:\d|zero\b|one\b|two\b)"
    r"|\b(?:answer|reply|output|respond|return)(?: with| only|:)* [\"']?[01]\b"
)


def meaning(key: str) -> str | None:
    """The yes or no that this may stand for."""
    return _MEANINGS.get(without_decimals(key.lower().removesuffix(".")))


def is_polar(question: str) -> bool:
    """Whether its wording asks for yes or no, and for nothing else."""
    return bool(_POLAR.search(_ending(question))) and not _asks_for_more(question)


def is_yes_no_column(rows: Sequence[tuple[str, str]]) -> bool:
    """Whether these questions and keys are all of yes and no, even those that are worded as statements."""
    if not rows or not all(meaning(key) for _, key in rows):
        return False
    is_lettered = not any(key[0].isdigit() for _, key in rows) and len({meaning(key) for _, key in rows}) > 1
    return is_lettered or 2 * sum(is_polar(question) for question, _ in rows) > len(rows)


def as_yes_no(key: str, question: str, *, in_yes_no_column: bool) -> str | None:
    """The yes or no that `key` stands for. A count's 1, or a letter to be read, stands for none."""
    if not (word := meaning(key)) or _asks_for_more(question):
        return None
    if key[0].isdigit() and _NAMES_DIGITS.search(_ending(question)):
        return None
    if (
        len(key) == 1
        and key.isalpha()
        and re.search(rf"(?<!\S)\(?{key}[.)] ", _ending(question), re.IGNORECASE)
    ):
        return None  # the letter of an option inside the question
    return word if in_yes_no_column or len(key) > 3 or is_polar(question) else None


def _asks_for_more(question: str) -> bool:
    return bool(_ASKS_FOR_MORE.search(_ending(question)))


def _ending(question: str) -> str:
    return question[-_LONGEST_QUESTION:].lower()
