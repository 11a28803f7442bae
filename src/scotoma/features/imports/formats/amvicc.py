"""AMVICC's results: a model's answers to MMVP's questions, and people's grades of a generator's images."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from scotoma.core.messages import Status
from scotoma.core.trials import Authority, Verdict
from scotoma.datasets.dataset import BadRow, quote
from scotoma.datasets.table import Record
from scotoma.datasets.values import without_decimals
from scotoma.features.grades.sheet_reader import GRADE_WORDS, grade_word
from scotoma.features.imports.entries import Entry, Format, Sheet
from scotoma.features.imports.formats import replies
from scotoma.probes.draw import DRAW

_QUESTION_AND_OPTIONS = re.compile(r"(.*\S)\s*(\(a\).*\(b\).*)", re.DOTALL)
_RERUN = re.compile(r"(\d{1,9})-([1-9]\d?)")  # 81-2 is the second drawing of item 81
_MODEL = re.compile(r"(.+?)_(?:grades|normalab|randomness|wording)", re.IGNORECASE)
_KEYS = ("(a)", "(b)")
_VERDICTS = {
    "y": Verdict("person", Status.ANSWERED, "yes", 1.0, True, Authority.PERSON),
    "n": Verdict("person", Status.ANSWERED, "no", 0.0, False, Authority.PERSON),
    "": Verdict("person", Status.UNPARSED, None, 0.0, False, Authority.PERSON),
}
_LETTERS = {True: "y", False: "n", None: ""}


def _are_answers(sheet: Sheet) -> bool:
    has_fields = all(map(sheet.column, ("id", "prompt", "answer", "reply")))
    return has_fields and any(sheet.column(mark) for mark in ("answer_id", "gpt_grade"))


def _read_answer(sheet: Sheet, record: Record, number: int) -> Iterator[Entry]:
    entry = replies.plain_entry(sheet, record, number)
    entry = replace(entry, item_id=without_decimals(entry.item_id))
    row = {"Index": entry.item_id, "Question": entry.prompt, "Correct Answer": sheet.text(record, "answer")}
    if parts := _QUESTION_AND_OPTIONS.fullmatch(entry.prompt):
        row |= {"Question": parts[1], "Options": parts[2]}
    if (category := sheet.text(record, "category")) != "unknown":
        row["Category"] = category
    # Its runners write these in the reply's place.
    failure = entry.text if entry.text.startswith("Error: ") else None
    yield replace(entry, text=entry.text.removeprefix("No response generated"), failure=failure, row=row)


def _read_grades(sheet: Sheet, record: Record, number: int) -> Iterator[Entry]:
    sheet.refuse_corruption("grades of drawings")
    item_id = without_decimals(sheet.needed(record, "id"))
    item_id, drawing = rerun.groups() if (rerun := _RERUN.fullmatch(item_id)) else (item_id, "1")
    row: dict[str, Any] = {
        "id": item_id,
        "answer_choices": sheet.text(record, "options"),
        "answer": _key(sheet, record, item_id),
        "prompt_im": sheet.text(record, "implicit"),
        "prompt_ex": sheet.text(record, "explicit"),
        "category": sheet.text(record, "category"),
        "question": sheet.text(record, "question") or sheet.text(record, "explicit"),
    }
    model = _MODEL.match(sheet.stem)
    for kind in ("implicit", "explicit"):
        written = sheet.text(record, f"{kind}_grade")
        if (word := grade_word(written)) not in GRADE_WORDS:
            raise BadRow(f"the {kind} image's grade is {quote(written)}, which is none of Y, N and blank")
        grade = _LETTERS[GRADE_WORDS[word]]
        condition: dict[str, str | int] = {"prompt": kind}
        yield Entry(
            item_id,
            grade,
            ((DRAW, condition | ({"sample": int(drawing) - 1} if drawing != "1" else {})),),
            is_raw=False,
            model=model[1] if model else "",
            prompt=sheet.text(record, kind),
            row=row,
            verdict=_VERDICTS[grade],
        )


def _key(sheet: Sheet, record: Record, item_id: str) -> str:
    """A pair's keys are opposite. Where a file's are not, MMVP's order holds: (a), then (b)."""
    keys = sheet.once(_keys)
    if not (item_id.isdecimal() and len(item_id) < 10):
        return sheet.text(record, "answer")
    is_second = int(item_id) % 2 == 0
    own, mates = keys.get(item_id, ""), keys.get(str(int(item_id) + (-1 if is_second else 1)))
    is_damaged = own == mates or own == sheet.text(record, "options")
    return _KEYS[is_second] if own and is_damaged else sheet.text(record, "answer")


def _keys(sheet: Sheet) -> dict[str, str]:
    return {
        without_decimals(sheet.glance(each, "id")): sheet.glance(each, "answer") for each in sheet.records
    }


ANSWERS = Format(
    "AMVICC answers",
    {
        **replies.FORMAT.names,
        "id": ("question_id",),
        "reply": ("response", "model_response"),
        "prompt": ("prompt", "question"),
        "answer": ("answer", "correct_answer"),
    },
    _are_answers,
    _read_answer,
    others=("category",),
)
GRADES = Format(
    "AMVICC grades",
    {
        "options": ("answer_choices", "options"),
        "implicit": ("implicit_prompt", "prompt_im", "prompt_implicit"),
        "explicit": ("explicit_prompt", "prompt_ex", "prompt_explicit"),
        "implicit_grade": ("correct_im",),
        "explicit_grade": ("correct_ex",),
    },
    lambda sheet: all(map(sheet.column, ("id", "implicit_grade", "explicit_grade"))),
    _read_grades,
    others=("answer", "category", "question"),
)
