"""Read a row's ground truth."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from scotoma.core.items import LETTERS, Answer
from scotoma.datasets.dataset import BadRow, quote
from scotoma.datasets.options import LETTER
from scotoma.datasets.values import (
    SHEET_ERROR,
    is_blank,
    is_list,
    scalar_text,
    to_json,
    to_text,
    to_texts,
    unpack,
    without_decimals,
)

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

_LETTER_AND_TEXT = re.compile(r"[(\[]?([A-Za-z])[)\].:]+\s*+(.+)", re.DOTALL)
_BETWEEN_LETTERS = re.compile(r"\s*+(?:,\s*+and |[,;|&+、]|and )\s*+|\s++")
_OR = re.compile(r"<OR>")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)")
_LOCATES = re.compile(
    r"\b(?:coordinates?|points?|box|bbox|locat\w+|position|click|pixel|range|interval|size|list|order)\b",
    re.IGNORECASE,
)
_FEWEST_ANNOTATORS = 7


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


@dataclass(frozen=True)
class AnswerColumn:
    """What a whole column tells about each of its keys, which one cell cannot."""

    is_yes_no: bool = False
    has_annotators: bool = False
    has_sets: bool = False

    @classmethod
    def of(cls, rows: Sequence[tuple[str, Any, bool]]) -> AnswerColumn:
        """From each row's question, its key, and whether it has options."""
        open_rows = [
            (question, key) for question, key, has_options in rows if not (has_options or is_blank(key))
        ]
        texts = [(question, scalar_text(key) or "-") for question, key in open_rows]
        return cls(
            is_yes_no_column(texts),
            2 * sum(_is_by_annotators(key, question) for question, key in open_rows) > len(open_rows),
            any(has_options and is_list(key) and len(key) > 1 for _, key, has_options in rows),
        )

    def read(self, value: Any, slots: list[str], question: str) -> tuple[Answer, str | None]:
        """The ground truth, and the grader that its form calls for."""
        if slots:
            answer = read_answer(value, slots)
            if self.has_sets and is_list(value) and isinstance(answer, str):
                answer = (answer,)
            return answer, "set" if isinstance(answer, tuple) else None
        listed = _listed(value)
        if _is_by_annotators(value, question) or (self.has_annotators and len(listed) > 2):
            votes = Counter(to_texts(listed, "an annotator's answer"))
            # Probes take the first as the true answer.
            return tuple(text for text, count in votes.most_common() for _ in range(count)) or None, "vqa"
        if is_list(value) and _is_one_value(listed, question):
            return _spelt(listed), None
        answer = read_answer(value, slots)
        if isinstance(answer, str):
            answer = as_yes_no(answer, question, in_yes_no_column=self.is_yes_no) or answer
        return answer, None


def read_answer(value: Any, slots: list[str]) -> Answer:
    """With options it is a letter, or a sorted tuple of them, counting only the filled ones among `slots`."""
    if value is None:
        return None
    if not slots:
        return _open_answer(value)
    positions = _positions(value, slots)
    if empty := [position for position in positions if not slots[position]]:
        raise BadRow(f"the answer points to option {LETTERS[empty[0]]}, which is empty")
    letters = tuple(LETTERS[sum(map(bool, slots[:position]))] for position in positions)
    return letters[0] if len(letters) == 1 else letters


def object_key(values: Mapping[str, Any]) -> dict[str, Any] | None:
    """The key that several cells make. A blank one is a field that should be null; all blank is no key."""
    key = {name: _field(value, f"the field {name}") for name, value in values.items()}
    return key if any(value is not None for value in key.values()) else None


def _field(value: Any, what: str) -> Any:
    if is_blank(value):
        return None
    if isinstance(value, str) and SHEET_ERROR.fullmatch(value.strip()):
        raise BadRow(f"{what} holds the spreadsheet error {value.strip()}")
    return to_json(unpack(value.strip(), what) if isinstance(value, str) else value, what, depth=2)


def _open_answer(value: Any) -> Answer:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    written = unpack(value, "the answer")
    if isinstance(written, Mapping):
        return to_json(written, "the answer")
    listed = _listed(value)
    # The text "[10, 20]" is a point or a range, not two accepted answers.
    if is_list(value) or (is_list(written) and all(isinstance(each, str) for each in listed)):
        if _is_one_value(listed, ""):
            return _spelt(listed)
        return _accepted(to_texts(listed, "an accepted answer"))
    text = to_text(value, "the answer")
    if _OR.search(text) and "<AND>" not in text:
        return _accepted([text])
    word = text.lower().removesuffix(".")
    return word if word in ("yes", "no") else text


def _accepted(written: Sequence[str]) -> Answer:
    parts = (part for text in written for part in ([text] if "<AND>" in text else _OR.split(text)))
    texts = tuple(filter(None, map(str.strip, parts)))
    spellings = {text.lower() for text in texts}
    return spellings.pop() if spellings in ({"yes"}, {"no"}) else texts or None


def _listed(value: Any) -> list[Any]:
    """The members of a key that is a list. VQA wraps each in an object, with its annotator's confidence."""
    written = unpack(value, "the answer")
    members = written if is_list(written) else ()
    return [each["answer"] if isinstance(each, Mapping) and "answer" in each else each for each in members]


def _is_by_annotators(value: Any, question: str) -> bool:
    try:
        listed = _listed(value)
    except BadRow:
        return False
    texts = [scalar_text(each) for each in listed]
    if len(texts) < _FEWEST_ANNOTATORS or None in texts or len(set(texts)) == len(texts):
        return False
    # Numbers with repeats may be a polygon or a sequence. Annotators write texts, or agree on a count.
    agree = 2 * Counter(texts).most_common(1)[0][1] > len(texts) and not _LOCATES.search(question)
    return agree or all(isinstance(each, str) for each in listed)


def _is_one_value(listed: Sequence[Any], question: str) -> bool:
    """Whether these are the numbers of a box, a point or a sequence, and not accepted answers."""
    if listed and all(map(is_list, listed)):
        return all(_is_one_value(each, "a point") for each in listed)
    texts = [scalar_text(each) or "" for each in listed]
    if len(texts) < 2 or not all(map(_NUMBER.fullmatch, texts)):
        return False
    if any(isinstance(each, str) for each in listed):
        return len(texts) == 4 and len(set(map(float, texts))) > 1
    return len(texts) > 3 or bool(_LOCATES.search(question))


def _spelt(value: Any) -> str:
    return f"[{', '.join(map(_spelt, value))}]" if is_list(value) else to_text(value, "the answer")


def _positions(value: Any, slots: list[str]) -> list[int]:
    if is_list(value):
        if not len(value):
            raise BadRow("the answer lists no option")
        return sorted({_position(each, slots) for each in value})
    try:
        return [_position(value, slots)]
    except BadRow:
        text = to_text(value, "the answer")
        parts = _listed(text) or [part for part in _BETWEEN_LETTERS.split(text) if part]
        if text.isalpha() and text.isupper() and list(text) == sorted(set(text)):
            parts = list(text)  # "AC"
        if _listed(text) or (len(parts) > 1 and all(map(LETTER.fullmatch, parts))):
            with suppress(BadRow):
                return _positions(parts, slots)
        raise


def _position(value: Any, slots: list[str]) -> int:
    text = to_text(value, "the answer")
    letter = LETTER.fullmatch(unicodedata.normalize("NFKC", text))
    lettered = LETTERS.index(letter[1].upper()) if letter else None
    if lettered is not None and lettered < len(slots) and slots[lettered]:
        return lettered
    word = None if text[:1].isdigit() else meaning(text)  # a digit may be a position
    spellings = [text, word, "true" if word == "yes" else "false"] if word else [text]
    for spelling in spellings:
        if (position := _position_of_text(spelling, slots)) is not None:
            return position
    if lettered is not None and lettered < len(slots):
        return lettered
    if both := _LETTER_AND_TEXT.fullmatch(text):
        position = LETTERS.index(both[1].upper())
        if position < len(slots) and _loosely(slots[position]) == _loosely(both[2]):
            return position
    cause = f"the answer {quote(text)} is not one of the {sum(map(bool, slots))} options"
    if without_decimals(text).isdecimal():
        cause += (
            "; a number is read as an option's text, never as a position, so give the letter "
            "(or, for positions from 0, --column answer_index=THEIRS)"
        )
    raise BadRow(cause)


def _position_of_text(text: str, slots: list[str]) -> int | None:
    for form in (str, _loosely):
        wanted = form(text)
        found = [position for position, option in enumerate(slots) if option and form(option) == wanted]
        if len(found) > 1:
            letters = " and ".join(LETTERS[position] for position in found)
            raise BadRow(f"the answer {quote(text)} is the text of options {letters}: give the letter")
        if found:
            return found[0]
    return None


def _loosely(text: str) -> str:
    return without_decimals(" ".join(text.casefold().split()))
