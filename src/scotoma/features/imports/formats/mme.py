"""MME's results: a text file for each task, with no header, of image, question, ground truth and reply."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scotoma.core.encoding import decode
from scotoma.datasets.dataset import BadRow
from scotoma.datasets.images import SUFFIXES
from scotoma.datasets.table import Record, Table
from scotoma.features.imports.entries import Entry, Format, Sheet
from scotoma.features.imports.formats import replies

_LAYOUT = "MME"
_COLUMNS = ("image", "question", "answer", "reply")


def open_results(path: Path) -> Table | None:
    """The file's table, if it is of this kind. Its fields are never quoted, and a reply may hold a tab."""
    if path.suffix.lower() not in (".txt", ".tsv"):
        return None
    with path.open("rb") as file:
        if file.read(4096).count(b"\t") < len(_COLUMNS) - 1:
            return None
    text, notes = decode(path.read_bytes())
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines or not _is_row(first := _fields(lines[0][1])) or len(first) < len(_COLUMNS):
        return None
    rows: list[tuple[int, list[str]]] = []
    for number, line in lines:
        fields = _fields(line)
        if len(rows[-1][1] if rows else ()) < len(_COLUMNS) or (len(fields) > 1 and _is_image(fields[0])):
            rows.append((number, fields))
        else:  # the reply before it had a line break
            rows[-1][1][-1] += f"\n{line}"
    records = (Record(number, dict(zip(_COLUMNS, fields, strict=False))) for number, fields in rows)
    table = Table.of(records, "line")
    return replace(table, notes=notes, source=str(path), folder=path.parent, layout=_LAYOUT)


def _fields(line: str) -> list[str]:
    return line.split("\t", len(_COLUMNS) - 1)


def _is_image(name: str) -> bool:
    return name.strip().lower().endswith(SUFFIXES)


def _is_row(fields: list[str]) -> bool:
    return len(fields) > 2 and _is_image(fields[0]) and fields[2].strip().lower() in ("yes", "no")


def _read(sheet: Sheet, record: Record, number: int) -> Iterator[Entry]:
    if not sheet.has(record, "reply"):
        raise BadRow("a line should hold the image, question, ground truth and reply, with tabs between them")
    entry, task = replies.plain_entry(sheet, record, number), sheet.stem
    # Tasks use the same file names, and an image's two questions make a pair, which is MME's accuracy+.
    image = f"{task}/{entry.clues.image}"
    row = {"image": image, "question": entry.clues.asked, "answer": sheet.text(record, "answer")}
    yield replace(
        entry,
        item_id=f"{task}/{entry.item_id}",
        row=row | {"category": task, "pair": image},
        clues=replace(entry.clues, image=image, data_id=image, position=None, is_counted=False),
    )


FORMAT = Format("MME results", replies.FORMAT.names, lambda sheet: sheet.table.layout == _LAYOUT, _read)
