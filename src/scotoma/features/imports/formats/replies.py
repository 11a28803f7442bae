"""Replies in any table, with the corruption that each was made under, and whatever it says of their items."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from scotoma.core.items import LETTERS
from scotoma.datasets.dataset import BadRow, quote
from scotoma.datasets.images import picture_list
from scotoma.datasets.names import normalise
from scotoma.datasets.options import parse_options
from scotoma.datasets.table import Record
from scotoma.datasets.values import scalar_text, without_decimals
from scotoma.features.imports.entries import AT_BASELINE, Clues, Entry, Format, Place, Sheet

_UNSET = ("nan", "na", "n_a", "null", "none")  # as a table spells the cells that a clean row leaves empty
_CLEAN = ("", "clean", "original", *_UNSET)
_SEVERITIES = ("0", "1", "2", "3", "4", "5")
_OF_THE_REPLY = ("reply", "model", "corruption", "severity")
_REPLY_IDS = ("answer_id", "round_id", "run_id", "request_id", "response_id")
_LONGEST_NAME = 500  # anything longer is an image's bytes, or a text


def plain_entry(sheet: Sheet, record: Record, number: int) -> Entry:
    """The reply with its clues. Where a file has no ids, its rows are numbered from 1, as items are."""
    has_id = bool(sheet.column("id"))
    item_id = sheet.needed(record, "id") if has_id else str(number + 1)
    if not sheet.has(record, "reply"):
        raise BadRow(f"there is no {quote(sheet.column('reply') or 'reply')}")
    prompt, truth = sheet.text(record, "prompt"), sheet.column("truth")
    texts = ((name, scalar_text(record.cells.get(each))) for name, each in sheet.once(_details).items())
    clues = Clues(
        asked=sheet.glance(record, "question") or prompt,
        options=options_of(sheet, record),
        image=_image_name(sheet, record),
        truth=record.cells.get(truth) if truth and truth != sheet.column("reply") else None,
        details={name: text for name, text in texts if text and len(text) <= _LONGEST_NAME},
    )
    return Entry(
        item_id,
        sheet.text(record, "reply"),
        (_place(sheet, record),),
        model=sheet.text(record, "model"),
        prompt=prompt,
        clues=clues if has_id else replace(clues, is_numbered=True, position=number, is_counted=True),
    )


def options_of(sheet: Sheet, record: Record) -> tuple[str, ...]:
    if column := sheet.column("options"):
        try:
            return tuple(filter(None, parse_options(record.cells.get(column) or [])))
        except BadRow:
            return ()
    if not (sheet.column("a") and sheet.column("b")):
        return ()
    texts = (sheet.glance(record, letter) for letter in sheet.once(_letters))
    return tuple(text for text in texts if text not in ("", "nan"))


def _letters(sheet: Sheet) -> str:
    letters = LETTERS.lower()
    return letters[: next((place for place, each in enumerate(letters) if not sheet.column(each)), None)]


def _read(sheet: Sheet, record: Record, number: int) -> Iterator[Entry]:
    entry = plain_entry(sheet, record, number)
    # LLaVA's MMBench runner asks each question again for every rotation of its options.
    turn = without_decimals(sheet.glance(record, "round_id"))
    if re.fullmatch(r"[1-9]\d?", turn) and entry.clues.options and entry.places == (AT_BASELINE,):
        entry = replace(entry, places=(("order", {"rotation": int(turn)}),))
    yield replace(entry, row=_row(sheet, record)) if sheet.once(_holds_items) else entry


def _holds_items(sheet: Sheet) -> bool:
    has_truth = sheet.column("truth") not in (None, sheet.column("reply"))
    return bool(sheet.column("question") or (has_truth and sheet.column("prompt")))


def _row(sheet: Sheet, record: Record) -> dict[str, Any]:
    names = sheet.once(_item_columns)
    return {names[column]: cell for column, cell in record.cells.items() if column in names}


def _item_columns(sheet: Sheet) -> dict[str, str]:
    """Each column that tells of the item, with the name that data would have for it."""
    left_out = {sheet.column(name) for name in _OF_THE_REPLY}
    names = {column: column for column in sheet.table.columns if column not in left_out}
    for field, column in (
        ("question", sheet.column("question") or sheet.column("prompt")),
        ("answer", sheet.column("truth")),
    ):
        if column and column in names and normalise(column) not in _READ_AS_DATA:
            names |= {each: f"original_{each}" for each in names if normalise(each) == field}
            names[column] = field
    return names


def _details(sheet: Sheet) -> dict[str, str]:
    used = {sheet.column(name) for name in (*_OF_THE_REPLY, "id", "prompt", "question", "truth", "image")}
    named = {normalise(column): column for column in sheet.table.columns if column not in used}
    return {name: column for name, column in named.items() if name not in _REPLY_IDS}


def _image_name(sheet: Sheet, record: Record) -> str:
    if sheet.column("image") in (None, sheet.column("id")):
        return ""
    try:
        name = scalar_text(next(iter(picture_list(record.cells.get(sheet.column("image") or ""))), "")) or ""
    except BadRow:
        return ""
    return name if len(name) <= _LONGEST_NAME and not name.startswith("data:") else ""


def _fits(sheet: Sheet) -> bool:
    """With no id, question or image, any other column might be the id, and is not passed over."""
    if not sheet.column("reply"):
        return False
    return any(map(sheet.column, ("id", "question", "prompt", "image"))) or not _details(sheet)


def _may_be_data(sheet: Sheet) -> str | None:
    is_loose = normalise(sheet.column("reply") or "") in ("text", "caption")
    return "it holds no replies" if is_loose and not sheet.column("id") else None


def _place(sheet: Sheet, record: Record) -> Place:
    """What the record says, or else the flags."""
    given = sheet.given
    kind = normalise(sheet.text(record, "corruption") or given.corruption or "")
    severity = without_decimals(sheet.text(record, "severity"))
    if normalise(severity) in _UNSET:
        severity = ""
    if not severity and given.severity is not None and (not kind or kind not in _CLEAN):
        severity = str(given.severity)
    if severity and severity not in _SEVERITIES:
        raise BadRow(f"the severity is {quote(severity)}, which is none of 0 (clean) to 5")
    if severity == "0" or (kind in _CLEAN and not severity):
        return AT_BASELINE
    if kind in _CLEAN:
        raise BadRow(f"the severity is {severity}, but no corruption is named: pass --corruption KIND")
    if not severity:
        raise BadRow(
            f"the corruption {quote(kind)} has no severity: pass --severity 1 to 5, "
            "or --column severity=THEIRS"
        )
    if given.corruption and normalise(given.corruption) != kind:
        raise BadRow(f"the record's corruption is {quote(kind)}, but --corruption is {given.corruption}")
    if given.severity is not None and str(given.severity) != severity:
        raise BadRow(f"the record's severity is {severity}, but --severity is {given.severity}")
    return "corrupt", {"corruption": kind, "severity": int(severity)}


# The data's own reader knows these, and tells some layouts by them.
_READ_AS_DATA = ("question", "query", "answer", "answers", "correct_answer", "gt_answer")

FORMAT = Format(
    "replies",
    {
        "id": ("id", "question_id", "questionid", "item_id", "index", "idx", "pid", "qid", "image_id"),
        "reply": (
            *(
                "reply",
                "response",
                "prediction",
                "output",
                "completion",
                "text",
                "caption",
                "pred",
                "predict",
            ),
            *("model_prediction", "model_response", "model_output", "generated_text", "model_answer"),
            *("predicted_answer", "pred_answer"),
        ),
        "model": ("model", "model_id", "model_name"),
        "corruption": ("corruption", "corruption_type", "corruption_name"),
        "question": ("question", "query"),
        "options": ("options", "choices"),
        "image": (
            *("image", "image_path", "image_file", "image_name", "imagename", "imgname", "img"),
            *("file_name", "filename", "image_id"),
        ),
        "truth": (
            "ground_truth",
            "gt_answer",
            "gt_ans",
            "gt",
            "correct_answer",
            "answer",
            "answers",
            "label",
        ),
    },
    _fits,
    _read,
    _may_be_data,
)
