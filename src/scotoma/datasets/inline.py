"""Options that are written inside a question, as some published layouts have them."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from scotoma.datasets.answers import read_answer
from scotoma.datasets.dataset import BadRow
from scotoma.datasets.options import split_at_markers
from scotoma.datasets.table import Record
from scotoma.datasets.values import is_blank

_FIRST_OPTION = re.compile(r"(?<![^\s?:？：。])(?:\([Aa]\)|A[).:])")
_MOST_STARTS = 20
_LONGEST_QUESTION = 20_000
# How to reply. It is dropped, since it would contradict the run's own instruction.
_HOW_TO_REPLY = re.compile(
    r"(?:(?<=\n)|(?<=[^\s.])\.? ++\.? *+|(?<=\.)\.? ++)"
    r"(?:Please (?:answer|choose|select|output|respond)|Answer with|Answer:\s*+\Z).*",
    re.DOTALL,
)
_HOW_TO_REPLY_FIRST = re.compile(r"\AHint: Please answer the question[^\n]*+\n(?:Question: )?")
_HEADING = re.compile(r"(?:Options|Choices|Select from the following (?:choices|options))[:.]?\Z")


def split_inline(text: str) -> tuple[str, list[str]] | None:
    """The question without its options, and the options; or None if it lists none."""
    if len(text) > _LONGEST_QUESTION:
        return None
    # Those that open a line first, and from the end, since a question may itself speak of a point (A).
    starts = list(_FIRST_OPTION.finditer(text))[::-1][:_MOST_STARTS]
    for first in sorted(starts, key=lambda each: not text.endswith("\n", 0, each.start())):
        listed = _HOW_TO_REPLY.sub("", text[first.start() :]).strip()
        options = split_at_markers(listed)
        stem = _HOW_TO_REPLY_FIRST.sub("", _HEADING.sub("", text[: first.start()].strip())).strip()
        if not options or not all(options) or not stem:
            continue
        if "\n" in options[-1] and not any("\n" in option for option in options[:-1]):
            options[-1], after = (part.strip() for part in options[-1].split("\n", 1))
            stem += f"\n{after}"
        return stem, options
    return None


def with_inline_options(record: Record) -> Record:
    """The record with its options moved to their own field, if its key, where it has one, is among them."""
    question, answer = record.cells.get("question"), record.cells.get("answer")
    with suppress(BadRow):
        if isinstance(question, str) and (parts := split_inline(question)):
            read_answer(None if is_blank(answer) else answer, parts[1])
            return replace(record, cells={**record.cells, "question": parts[0], "options": parts[1]})
    return record
