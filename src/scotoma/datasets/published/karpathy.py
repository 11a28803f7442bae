"""Karpathy and Fei-Fei's splits of COCO and Flickr: a record an image, with its split and sentences."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scotoma.datasets.dataset import BadRow
from scotoma.datasets.formats import Wanted
from scotoma.datasets.names import normalise
from scotoma.datasets.published.coco import NO_CAPTIONS
from scotoma.datasets.realign import straightened
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_blank, is_list, unpack

_USED = ("sentences", "sentids", "filename", "filepath", "cocoid")


def translate(table: Table, wanted: Wanted) -> Table | None:
    if not table.has("sentences", "filename") or table.has("question"):
        return None
    table = table.spelt(*_USED, "split", "imgid", "image")
    records, notes = straightened(table), table.notes
    splits = list(dict.fromkeys(filter(None, map(_split, records))))
    if splits and not table.has_splits:
        split, told = wanted.choose(splits)
        records = [record for record in records if _split(record) in (split, "")]
        table = replace(table, name=f"{table.name}-{split}", notes=notes + told, has_splits=True)
    return replace(table.with_records(map(_native, records)), layout="Karpathy")


def _split(record: Record) -> str:
    return normalise(record.text("split"))


def _native(record: Record) -> Record:
    cells = record.cells
    try:
        sentences = unpack(cells.get("sentences"), "the list of sentences")
    except BadRow as error:
        return replace(record, cells={}, fault=str(error))
    references = [_raw(each) for each in (sentences if is_list(sentences) else [sentences])]
    folder, name = record.text("filepath"), record.text("filename")
    native = {
        # Result files name an image by COCO's id. Flickr has none, and there they use `imgid`.
        "id": cells.get("imgid") if is_blank(cells.get("cocoid")) else cells["cocoid"],
        "references": references,
    }
    if "image" not in cells:
        native["image"] = f"{folder}/{name}" if folder and name else name
    others = {column: cell for column, cell in cells.items() if column not in _USED}
    fault = record.fault or (NO_CAPTIONS if all(map(is_blank, references)) else None)
    return replace(record, cells=others | native, fault=fault)


def _raw(sentence: Any) -> Any:
    if not isinstance(sentence, Mapping):
        return sentence
    tokens = sentence.get("tokens")
    return sentence.get("raw") or (" ".join(map(str, tokens)) if isinstance(tokens, list) else None)
