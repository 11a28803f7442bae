"""The sheet that people grade drawings on: its rows, in a seeded order, as CSV or a workbook."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from scotoma.core.safe_csv import to_csv
from scotoma.core.text import printable
from scotoma.store.drawings import Drawing
from scotoma.tasks.image_generation.metrics import WORDING
from scotoma.tasks.image_generation.prompts import prompt_of, rewordings_of
from scotoma.tasks.image_generation.questions import criterion

# By name, each column's width in a workbook. None tells what the judge said.
COLUMNS = {"row": 6, "picture": 38, "prompt": 45, "check": 45, "correct": 10, "item": 18, "drawing": 28}
_THUMBNAIL = 256  # pixels
_POINTS_PER_PIXEL = 0.75
_LONGEST_CELL = 32_000


def sheet_order(drawings: Sequence[Drawing], seed: int) -> list[Drawing]:
    """Shuffled, with first drawings first. So the top rows, however many, are a random sample of those."""
    drawn = (each for each in drawings if each.picture)
    return sorted(drawn, key=lambda each: (not each.is_first, content_key("sheet", seed, each.trial)))


def drawing_name(drawing: Drawing) -> str:
    """It names the image too, since another run's trial has the same id. No spreadsheet sees a number."""
    return f"{drawing.trial}-{drawing.picture.digest[:8]}" if drawing.picture else drawing.trial


def write_sheet(out: Path, drawings: Sequence[Drawing], items: Mapping[str, Item]) -> None:
    suffix = out.suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise InputError(f"{out}: a sheet is a .csv or an .xlsx file")
    if out.exists():
        raise InputError(f"{out} is there already, and may hold grades; move it away, or choose another name")
    rows: list[list[object]] = []
    pictures = [each.picture for each in drawings if each.picture]
    for number, (each, picture) in enumerate(zip(drawings, pictures, strict=True), 1):
        item, prompt = items[each.item], str(each.condition["prompt"])
        name = f"{out.stem}-pictures/{number:04}-{picture.digest[:8]}.{_extension(picture)}"
        write_file(out.parent / name, picture.read())
        wording = int(each.condition.get(WORDING, 0))
        text = rewordings_of(item, prompt)[wording - 1] if wording else prompt_of(item, prompt)
        rows.append([number, name, text, criterion(item, prompt), None, item.id, drawing_name(each)])
    # The mark makes Excel read the file as UTF-8.
    write_file(out, "\ufeff" + to_csv(list(COLUMNS), rows) if suffix == ".csv" else _workbook(rows, pictures))


def _extension(picture: Picture) -> str:
    return picture.media_type().rpartition("/")[2]


def _workbook(rows: Sequence[Sequence[object]], pictures: Sequence[Picture]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.drawing.image import Image
    from openpyxl.styles import Alignment, Font
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "grades", "A2"
    letters = dict(zip(COLUMNS, "ABCDEFG", strict=True))
    sheet.append(list(COLUMNS))
    for name, letter in letters.items():
        sheet.column_dimensions[letter].width = COLUMNS[name]
        sheet[f"{letter}1"].font = Font(bold=True)
    for line, (row, picture) in enumerate(zip(rows, pictures, strict=True), 2):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(line, column, _xml_safe(value) if isinstance(value, str) else value)
            cell.data_type = "s" if isinstance(value, str) else cell.data_type  # never a formula
            cell.alignment = Alignment(wrap_text=True, vertical="center")
        sheet[f"{letters['picture']}{line}"].alignment = Alignment(vertical="bottom", shrink_to_fit=True)
        sheet.row_dimensions[line].height = (_THUMBNAIL + 24) * _POINTS_PER_PIXEL
        sheet.add_image(Image(_thumbnail(picture)), f"{letters['picture']}{line}")
    choices = DataValidation(type="list", formula1='"yes,no"', allow_blank=True)
    choices.add(f"{letters['correct']}2:{letters['correct']}{len(rows) + 1}")
    sheet.add_data_validation(choices)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _xml_safe(text: str) -> str:
    return printable(text[:_LONGEST_CELL]).replace("\ufffe", "").replace("\uffff", "")


def _thumbnail(picture: Picture) -> io.BytesIO:
    image, buffer = picture.open(), io.BytesIO()
    image.thumbnail((_THUMBNAIL, _THUMBNAIL))
    image.save(buffer, "JPEG", quality=88)
    return buffer
