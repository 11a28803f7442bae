"""Trials as a sheet for review, with a column in which people can correct the ground truth."""

import io
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from scotoma.core.errors import InputError, PictureError
from scotoma.core.files import write_file
from scotoma.core.items import LETTERS, Item, as_text
from scotoma.core.pictures import Picture
from scotoma.core.safe_csv import to_csv
from scotoma.core.text import printable
from scotoma.datasets.native import write_native
from scotoma.probes.registry import describe
from scotoma.store.browsing import TrialRow, trial_rows
from scotoma.store.runs import RunRecord, load_items
from scotoma.store.tables import verdict_table
from scotoma.store.trials import read_truth
from scotoma.store.workspace import Workspace
from scotoma.tasks.registry import task_of

CORRECTED, EXCLUDE = "corrected_answer", "exclude"
_THUMBNAIL = 120  # pixels
_LONGEST_CELL = 32_000  # a spreadsheet's own limit is little more


class Sheet(NamedTuple):
    header: list[str]
    rows: list[list[Any]]
    pictures: list[Picture | None]  # row for row

    def beside(self, other: "Sheet", name: str) -> "Sheet":
        """With another run's answers and replies, row for row."""
        theirs, at = (
            [other.header.index(each) for each in ("model_answer", "reply")],
            self.header.index(CORRECTED),
        )
        header = [
            *self.header[:at],
            *(f"{other.header[each]} ({name})" for each in theirs),
            *self.header[at:],
        ]
        pairs = zip(self.rows, other.rows, strict=True)
        return self._replace(
            header=header,
            rows=[[*own[:at], *(row[each] for each in theirs), *own[at:]] for own, row in pairs],
        )

    def encoded(self, kind: str) -> bytes:
        """The mark at the start tells a spreadsheet that a CSV file is UTF-8."""
        return _workbook(self) if kind == "xlsx" else to_csv(self.header, self.rows).encode("utf-8-sig")


def review_sheet(
    workspace: Workspace, run: RunRecord, items: Sequence[Item], trials: Sequence[tuple[str, str]]
) -> Sheet:
    """A row for each item and trial."""
    by_id = {item.id: item for item in items}
    found = trial_rows(workspace, run, {item for item, _ in trials}, [trial for _, trial in trials])
    rows = {row.id: row for row in found}
    own = [(by_id[item], rows[trial]) for item, trial in trials if trial in rows]
    records = [_record(item, row) for item, row in own]
    for record, (item, _) in zip(records, own, strict=True):
        record |= {
            f"{name} (data)" if name in record else name: _cell(value)
            for name, value in item.metadata.items()
        }
    header = list(dict.fromkeys(name for record in records or [_record(Item(""), None)] for name in record))
    cells = [[record.get(name) for name in header] for record in records]
    return Sheet(header, cells, [next(iter(item.pictures), None) for item, _ in own])


def write_failures(workspace: Workspace, run: RunRecord, out: Path) -> None:
    kind = out.suffix.lower()[1:]
    if kind not in ("csv", "xlsx"):
        raise InputError(f"{out}: failures are exported as .csv or .xlsx")
    items, table = load_items(workspace, run), verdict_table(workspace, run)
    wrong = table[table.parent.isna() & (table.correct == 0)]
    places = {item.id: place for place, item in enumerate(items)}
    trials = sorted(zip(wrong["item"], wrong.trial, strict=True), key=lambda each: places[each[0]])
    write_file(out, review_sheet(workspace, run, items, trials).encoded(kind))


def write_corrected(workspace: Workspace, run: RunRecord, out: Path) -> None:
    if out.suffix.lower() != ".jsonl":
        raise InputError(
            f"{out}: corrected items are written as .jsonl, with their images in a folder beside it"
        )
    write_native(load_items(workspace, run), out, out.with_name(f"{out.stem}-images"))


def _record(item: Item, row: TrialRow | None) -> dict[str, Any]:
    def spelt(answer: Any) -> str | None:
        return None if answer is None else task_of(item).spell(item, answer)

    moved = read_truth(row and row.truth)
    truth = spelt(moved.answer if moved else item.answer) or (json.dumps(item.boxes) if item.boxes else None)
    return {
        "id": item.id,
        "image": "; ".join(item.image_names),
        "image_file": str(item.pictures[0].source) if item.pictures else None,
        "question": item.question,
        "options": "\n".join(
            f"{letter}. {text}" for letter, text in zip(LETTERS, item.options, strict=False)
        ),
        "ground_truth": truth or " / ".join(item.references),
        "model_answer": row and spelt(row.choice),
        "reply": row and (row.error or row.reply),
        CORRECTED: None,
        EXCLUDE: None,
        "status": row and row.status,
        "condition": row and describe(row.probe, json.loads(row.condition)),
        "category": item.category,
    }


def _cell(value: Any) -> Any:
    return (
        json.dumps(value, ensure_ascii=False)
        if isinstance(value, dict)
        else value
        if type(value) in (int, float)
        else as_text(value)
    )


def _workbook(sheet: Sheet) -> bytes:
    import openpyxl
    from openpyxl.drawing.image import Image
    from openpyxl.styles import Alignment, Font

    book = openpyxl.Workbook()
    page, top = book.active, Alignment(vertical="top", wrap_text=True)
    rows: list[list[Any]] = [["thumbnail", *sheet.header], *([None, *each] for each in sheet.rows)]
    for number, row in enumerate(rows, 1):
        for place, value in enumerate(row, 1):
            cell = page.cell(
                number, place, printable(value)[:_LONGEST_CELL] if isinstance(value, str) else value
            )
            cell.alignment, cell.font = top, Font(bold=number == 1)
            if not isinstance(value, int | float):  # so that none is a formula, and what is typed stays text
                cell.number_format = "@"
                cell.data_type = "s" if value else "n"
            page.column_dimensions[cell.column_letter].width = 24
    for number, data in _thumbnails(sheet.pictures):
        page.add_image(Image(io.BytesIO(data)), f"A{number + 2}")
        page.row_dimensions[number + 2].height = 0.8 * _THUMBNAIL
    page.freeze_panes, buffer = "C2", io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _thumbnails(pictures: Sequence[Picture | None]) -> Iterator[tuple[int, bytes]]:
    for number, picture in enumerate(pictures):
        with suppress(PictureError):
            if picture:
                image, buffer = picture.open(), io.BytesIO()
                image.thumbnail((_THUMBNAIL, _THUMBNAIL))
                image.save(buffer, "JPEG", quality=85)
                yield number, buffer.getvalue()
