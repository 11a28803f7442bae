"""Columns whose names only suggest a field. Each is taken only where its values bear that out."""

from __future__ import annotations

from typing import Any

from scotoma.datasets import answers
from scotoma.datasets.answers import read_answer
from scotoma.datasets.columns import Columns
from scotoma.datasets.dataset import BadRow
from scotoma.datasets.names import GUESSES, normalise
from scotoma.datasets.options import read_options
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_blank, without_decimals

_ROWS_SAMPLED = 200


def question_column(table: Table, columns: Columns) -> str | None:
    for column in _named("question", columns):
        texts = [text for record in table.records[:_ROWS_SAMPLED] if (text := record.text(column))]
        # Elsewhere `text` is a caption or a transcript, and in LLaVA's answer files it is the reply.
        asks = table.has("question_id") or 2 * sum("?" in text or "？" in text for text in texts) > len(texts)
        if texts and (normalise(column) != "text" or (asks and not table.has("prompt"))):
            return column
    return None


def answer_column(table: Table, columns: Columns) -> str | None:
    for column in _named("answer", columns):
        rows = [record for record in table.records if not is_blank(record.cells.get(column))][:_ROWS_SAMPLED]
        if rows and (normalise(column) != "label" or _labels_answer(rows, column, columns)):
            return column
    return None


def _named(field: str, columns: Columns) -> list[str]:
    return [column for name in GUESSES[field] for column in columns.metadata if normalise(column) == name]


def _labels_answer(rows: list[Record], column: str, columns: Columns) -> bool:
    """A `label` may instead be the image's class, or its number, or an option's position."""
    questions = [columns.text(record.cells, "question") for record in rows]
    labels = [without_decimals(record.text(column)) for record in rows]
    is_numbered = all(label.isdecimal() for label in labels)
    if "options" in columns.fields or columns.options:
        return not is_numbered and 2 * sum(
            _is_an_option(each, each.cells[column], columns) for each in rows
        ) > len(rows)
    polar = [label for question, label in zip(questions, labels, strict=True) if answers.is_polar(question)]
    if 2 * len(polar) > len(rows):
        return 2 * sum(bool(answers.meaning(label)) for label in polar) >= len(polar)
    is_one_task = len(set(questions)) == 1 and len(rows) > 1 and "how many" not in questions[0].lower()
    return any(questions) and not (is_numbered and is_one_task)


def _is_an_option(record: Record, label: Any, columns: Columns) -> bool:
    try:
        return read_answer(label, read_options(record.cells, columns)) is not None
    except BadRow:
        return False
