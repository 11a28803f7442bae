"""lmms-eval's samples. Some releases log each item as `doc`, and others only its prompt and key."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import LETTERS
from scotoma.datasets.dataset import BadRow, quote
from scotoma.datasets.inline import with_inline_options
from scotoma.datasets.names import normalise
from scotoma.datasets.published.vlmevalkit import ROTATION, unrotated
from scotoma.datasets.table import Record
from scotoma.datasets.values import is_list, scalar_text, to_text, unpack, without_decimals
from scotoma.features.imports import rules
from scotoma.features.imports.circular import as_rotated
from scotoma.features.imports.entries import Clues, Entry, Format, Sheet
from scotoma.features.imports.join import shown_order

_FILE_NAME = re.compile(r"(.*?)_?samples_(.+)")
_FAILURES = ("[LMMS_EVAL_REQUEST_FAILED", "[LMMS_EVAL_BUDGET_EXCEEDED")
_OPTIONS = {"options", "choices", "a", "choice_a"}
_IDS = ("id", "index", "lndex", "idx", "question_id", "questionid")
_TRUTHS = ("answer", "answers", "caption", "captions", "caption_str")
_PLACEHOLDERS = (*_TRUTHS, "None", "", "?", "hidden")


def _read(sheet: Sheet, record: Record, number: int) -> Iterator[Entry]:
    sheet.refuse_corruption("lmms-eval's samples")
    position = without_decimals(sheet.needed(record, "doc_id"))
    if not (position.isdecimal() and len(position) < 10):
        raise BadRow(f"the doc_id is {quote(position)}, which is no row's number")
    text, prompt = _reply(sheet, record), _prompt(sheet, record)
    name = _FILE_NAME.fullmatch(sheet.stem)
    benchmark, item_id = name[2] if name else sheet.stem, _item_id(sheet, record)
    row = _row(sheet, record, prompt)
    data_field = sheet.once(_id_field) or sheet.once(_metric_id_field)
    data_id = scalar_text(_told(record).get(data_field or "")) or ""
    entry = Entry(
        item_id,
        text,
        model=sheet.once(_model),
        prompt=prompt,
        failure=text if text.startswith(_FAILURES) else None,
        row=({} if sheet.once(_id_field) else {"id": item_id}) | row,
        clues=Clues(
            asked=scalar_text(_told(record).get("question")) or prompt,
            options=_lettered(record),
            truth=row.get("answer")
            if scalar_text(row.get("answer")) == sheet.glance(record, "target")
            else None,
            data_id=data_id,
            is_numbered=True,
            position=int(position),
        ),
        benchmark=benchmark,
        rule=rules.rule_of(benchmark),
        planned=sheet.once(_planned),
    )
    first = sheet.once(_by_index).get(unrotated(index := _index(record)), record)
    turn = int(index) // ROTATION if first is not record else 0
    if rotated := as_rotated(entry, shown_order(_lettered(first), _lettered(record)), turn):
        (original,) = _read(sheet, first, number)
        clues = replace(original.clues, options=entry.clues.options, truth=None)
        entry = replace(rotated, item_id=original.item_id, clues=clues)
    yield entry


def _item_id(sheet: Sheet, record: Record) -> str:
    if id_field := sheet.once(_id_field):
        return to_text(_doc(record).get(id_field), "the id")
    return without_decimals(sheet.glance(record, "doc_id"))


def _index(record: Record) -> str:
    return scalar_text(_told(record).get("index")) or ""


def _by_index(sheet: Sheet) -> dict[str, Record]:
    return {index: record for record in sheet.records if (index := _index(record))}


def _lettered(record: Record) -> tuple[str, ...]:
    told = _told(record)
    return tuple(text for each in LETTERS if (text := scalar_text(told.get(each))) and text != "nan")


def _planned(sheet: Sheet) -> int:
    """Every doc_id up to the last was asked. A circular benchmark's rows are more than its items."""
    if any(unrotated(index) != index for index in sheet.once(_by_index)):
        return 0
    places = (without_decimals(sheet.glance(record, "doc_id")) for record in sheet.records)
    return max((int(each) + 1 for each in places if each.isdecimal() and len(each) < 10), default=0)


def _placeholder(sheet: Sheet) -> str | None:
    """A task with no single ground truth logs a column's name as every target, and a hidden one logs None."""
    targets = {scalar_text(record.cells.get("target")) for record in sheet.records}
    return target if len(targets) == 1 and (target := targets.pop()) in _PLACEHOLDERS else None


def _reply(sheet: Sheet, record: Record) -> str:
    """`resps` is the raw reply, and is left out where the filters changed nothing."""
    if not (name := next((each for each in ("resps", "filtered_resps") if sheet.has(record, each)), None)):
        raise BadRow('there is no "resps" and no "filtered_resps"')
    value = record.cells[sheet.column(name) or ""]
    while is_list(value) and len(value) < 2:
        value = value[0] if len(value) else ""
    if is_list(value):
        raise BadRow("it holds several responses or likelihoods, and only one generated reply can be graded")
    return to_text(value, "the reply")


def _prompt(sheet: Sheet, record: Record) -> str:
    value = record.cells.get("input") or record.cells.get("arguments")
    while isinstance(value, list) and value:
        value = value[0]
    return "" if scalar_text(value) is None else to_text(value, "the prompt")


def _doc(record: Record) -> Mapping[str, Any]:
    return doc if isinstance(doc := record.cells.get("doc"), Mapping) else {}


def _told(record: Record) -> Mapping[str, Any]:
    """The doc. Where it is not logged, a task's metrics often carry what it said."""
    metrics = (each for each in record.cells.values() if isinstance(each, dict))
    return _doc(record) or {name: cell for each in metrics for name, cell in each.items()}


def _id_field(sheet: Sheet, fields_of: Callable[[Record], Mapping[str, Any]] = _doc) -> str | None:
    """The field that tells every doc apart, if there is one."""
    docs = {sheet.glance(record, "doc_id"): fields_of(record) for record in sheet.records}.values()
    fields = {normalise(field): field for doc in docs for field in doc}
    for field in (fields[name] for name in _IDS if name in fields):
        if len({scalar_text(doc.get(field)) for doc in docs} - {"", None}) == len(docs):
            return field
    return None


def _metric_id_field(sheet: Sheet) -> str | None:
    return _id_field(sheet, _told)


def _row(sheet: Sheet, record: Record, prompt: str) -> dict[str, Any]:
    doc, placeholder = _doc(record), sheet.once(_placeholder)
    target = record.cells.get("target") if placeholder is None else None
    fields = {normalise(field) for field in doc}
    if placeholder is not None and not sheet.given.has_data and not any(doc.get(each) for each in _TRUTHS):
        raise InputError(
            f"{sheet.table.source} does not hold the ground truth, as every target is {quote(placeholder)}: "
            "pass --data DATA, the items that these replies answer"
        )
    if "question" in fields:
        # Its images are never logged, but their columns tell the data set's layout.
        row = {**doc, "image_1" if fields & {"question_type", "sub_task"} else "image": None}
        is_position = (scalar_text(doc.get("answer")) or "").isdecimal() and target in tuple(LETTERS)
        row |= {"answer": target} if is_position or not fields & {"answer", "correct_answer"} else {}
        row |= (
            {"answer": doc["answers"]}
            if target is None and "answers" in doc and not row.get("answer")
            else {}
        )
        return row if fields & _OPTIONS else _with_options(row)
    written = target if placeholder is None else next(filter(None, map(doc.get, _TRUTHS)), None)
    if "caption" in prompt.lower() and is_list(references := unpack(written, "the target")):
        return {"references": references}
    said = _told(record)
    row = {"question": prompt, "answer": written, "category": scalar_text(said.get("category"))}
    row |= {"pair": pair + 1} if isinstance(pair := said.get("pair_index"), int) else {}
    if (options := _lettered(record)) and (question := scalar_text(said.get("question"))):
        hint = scalar_text(said.get("hint"))
        return row | {
            "question": f"Hint: {hint}\n{question}" if hint not in (None, "", "nan") else question,
            "options": options,
        }
    return _with_options(row)


def _with_options(row: Mapping[str, Any]) -> dict[str, Any]:
    return dict(with_inline_options(Record(0, row)).cells)


def _model(sheet: Sheet) -> str:
    """From the results that are written beside the samples, or else from their folder, OWNER__NAME."""
    folder, name = sheet.table.folder.absolute(), _FILE_NAME.fullmatch(sheet.stem)
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        results = json.loads((folder / f"{name and name[1]}_results.json").read_bytes())
        return scalar_text(results["model_name"]) or ""
    return folder.name.replace("__", "/") if name and "__" in folder.name else ""


FORMAT = Format(
    "lmms-eval samples",
    {},
    lambda sheet: bool(sheet.column("doc_id") and (sheet.column("filtered_resps") or sheet.column("resps"))),
    _read,
    others=("doc_id", "input", "target"),
    nested=("doc", "resps", "filtered_resps", "arguments"),
)
