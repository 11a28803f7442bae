"""VQA and OK-VQA: a file of questions, joined to the file of annotations beside it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scotoma.core.errors import InputError
from scotoma.datasets.dataset import listing, quote
from scotoma.datasets.formats import Wanted
from scotoma.datasets.formats.files import data_files, read_file
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import scalar_text, without_decimals

_IDS = ("question_id", "image_id")
_JOINED = ("answers", "answer_type", "question_type", "multiple_choice_answer")
# What tells a pair's files apart, as in OpenEnded_mscoco_val2014_questions and mscoco_val2014_annotations.
_ROLE = re.compile(r"openended|multiplechoice|questions?|annotations?|[\W_]")
_ANSWER_COLUMNS = ("answer", "answers", "label", "gt_answer")


def translate(table: Table, wanted: Wanted) -> Table | None:
    if not table.has(*_IDS) or any(map(table.has, ("id", "image", "text", "choices", "options"))):
        return None
    table = table.spelt(*_IDS, *_JOINED, "question", "multiple_choices", "category")
    if table.has("question", "answers"):
        questions, annotations = table, None
    elif table.has("answers"):
        if not (asked := _partner(table, "question", wanted)):
            raise InputError(
                f"{table.source} holds VQA annotations: put the file of their questions beside it"
            )
        questions, annotations = asked, table
    elif table.has("question") and not any(map(table.has, _ANSWER_COLUMNS)):
        questions, annotations = table, _partner(table, "annotation", wanted)
    else:
        return None
    records, notes = questions.records, questions.notes
    if annotations:
        records, told = _joined(questions, annotations)
        notes += told
    elif not table.has("answers"):
        notes += (
            "there is no ground truth: put the annotations file beside the questions, under its own name",
        )
    part = scalar_text(questions.beside.get("data_subtype")) or ""
    joined = questions.with_records(map(_native, records))
    return replace(joined, notes=notes, layout="VQA", image_folders=(part.replace("-dev", ""),))


def _id(record: Record, column: str = "question_id") -> str:
    return without_decimals(record.text(column))


def _partner(table: Table, word: str, wanted: Wanted) -> Table | None:
    """The other half: the list or file beside this one that has the same questions' ids."""
    column = "question" if word == "question" else "answers"
    ids = set(map(_id, table.records))
    fitting = [
        other.spelt(*_IDS, *_JOINED, "question", "multiple_choices")
        for other in _neighbours(table, word, wanted)
        if other.has(*_IDS, column) and not ids.isdisjoint(map(_id, other.spelt(*_IDS).records))
    ]
    if len(fitting) > 1:
        sources = listing([Path(each.source).name for each in fitting])
        raise InputError(f"{table.source} fits several files of {word}s; keep one of {sources} beside it")
    return fitting[0] if fitting else None


def _neighbours(table: Table, word: str, wanted: Wanted) -> Iterator[Table]:
    path = Path(table.source).expanduser()
    if isinstance(listed := table.beside.get(f"{word}s"), list):
        yield table.with_records(Record.of(number, each) for number, each in enumerate(listed, 1))
    elif path.is_file():
        named = [
            each for each in data_files(path.parent) if word in each.stem.lower() and each.name != path.name
        ]
        twins = [
            each for each in named if _ROLE.sub("", each.stem.lower()) == _ROLE.sub("", path.stem.lower())
        ]
        yield from (read_file(each, replace(wanted, split=None)) for each in twins or named)


def _joined(questions: Table, annotations: Table) -> tuple[list[Record], tuple[str, ...]]:
    by_id: dict[str, Record] = {}
    for annotation in annotations.records:
        if annotation.fault:
            raise InputError(
                f"{annotations.source}, {annotations.unit} {annotation.line}: {annotation.fault}"
            )
        if by_id.setdefault(_id(annotation), annotation).cells != annotation.cells:
            raise InputError(f"{annotations.source} annotates question {quote(_id(annotation))} twice")
    records, lacking = [], []
    for record in questions.records:
        if not (found := by_id.get(_id(record))):
            lacking += [] if record.fault else [_id(record)]
            records.append(record)
        elif (theirs := _id(found, "image_id")) != (ours := _id(record, "image_id")):
            raise InputError(
                f"{annotations.source} does not belong to {questions.source}: it has the image "
                f"{quote(theirs)} for question {quote(_id(record))}, whose image is {quote(ours)}"
            )
        else:
            records.append(
                record.having(**{name: found.cells[name] for name in _JOINED if name in found.cells})
            )
    note = f"{Path(annotations.source).name} has no answers for {len(lacking):,} of the questions: ids "
    return records, (note + listing(lacking, 3),) if lacking else ()


def _native(record: Record) -> Record:
    if "category" not in record.cells and "answer_type" in record.cells:
        record = record.having(category=record.cells["answer_type"])
    if "multiple_choices" not in record.cells:
        return record
    cells = {name: cell for name, cell in record.cells.items() if name not in ("multiple_choices", "answers")}
    cells |= {
        "options": record.cells["multiple_choices"],
        "answer": cells.pop("multiple_choice_answer", None),
    }
    return replace(record, cells=cells)
