"""MUB's files: arrays that are cut off and repeat each record, with five cues joined in one field."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from scotoma.core.items import PICTURE_MARKER
from scotoma.core.text import plural
from scotoma.datasets.dataset import BadRow, listing
from scotoma.datasets.formats import Wanted
from scotoma.datasets.formats.cut_off import CUT_OFF
from scotoma.datasets.inline import with_inline_options
from scotoma.datasets.markers import as_words
from scotoma.datasets.options import parse_options
from scotoma.datasets.realign import straightened
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_blank, without_decimals

# `num` counts the models, out of twelve, that the item misled.
_STRATA = {"6": "low", "9": "medium", "12": "high"}
_CUES = {"closed_model_response_F": "cues_misleading", "closed_model_response_T": "cues_helping"}
_USED = ("new_id", "choices", "all_category", *_CUES)
_ASKED = ("question", "choices", "answer")
_NUMBER = r"\d{1,2}(?:[.)](?!\d)|、)"


def translate(table: Table, wanted: Wanted) -> Table | None:
    if not table.has("question") or not (table.has("new_id") or table.has("index", "question_type_CHorYN")):
        return None
    table = table.spelt(*_USED, *_ASKED, "index", "question_type_CHorYN", "num", "category", "id", "image")
    if "new_id" not in table.columns:  # results
        table = table.with_records(
            record.having(new_id=record.cells.get("index")) for record in table.records
        )
    if {"id", "image"} & set(table.columns):
        return None
    if not {"question_type_CHorYN", "all_category", "num", *_CUES} & set(table.columns):
        return None
    # The published files are cut off, so that is no reason to stop.
    cuts = [record.fault for record in table.records if (record.fault or "").startswith(CUT_OFF)]
    whole = [record for record in straightened(table) if not record.fault or record.fault not in cuts]
    records = [_native(record) for record in _distinct(whole)]
    notes = (*table.notes, *filter(None, cuts), *_account(len(whole), records))
    return replace(table.with_records(records), notes=notes, layout="MUB")


def _account(whole: int, records: list[Record]) -> Iterator[str]:
    if repeats := whole - len(records):
        yield (
            f"{plural(whole, 'whole record')} hold {plural(len(records), 'distinct item')}; "
            f"dropped: {plural(repeats, 'repeated record')}"
        )
    others = Counter(record.text("num") for record in records if "stratum" not in record.cells)
    if counts := [count for count in others if count]:
        yield (
            f"no stratum for {plural(sum(others[count] for count in counts), 'item')} with num "
            f"{listing(counts)}: only 6, 9 and 12 are low, medium and high"
        )


def _distinct(records: Iterable[Record]) -> list[Record]:
    """The first of each `new_id`. A later one that asks something else stays, to be named as a bad row."""
    firsts: dict[object, Record] = {}
    for number, record in enumerate(records):
        key = (not record.fault and record.text("new_id")) or number
        first = firsts.setdefault(key, record)
        if changed := [each for each in _ASKED if _spelt(first, each) != _spelt(record, each)]:
            fault = f"it repeats an earlier new_id, but differs in {listing(changed)}"
            firsts[number] = replace(record, fault=fault)
        else:
            firsts[key] = replace(first, cells={**record.cells, **first.cells})
    return list(firsts.values())


def _spelt(record: Record, column: str) -> object:
    value = record.cells.get(column)
    return value if isinstance(value, dict) else str(value)  # a DataFrame's NaN is not equal to itself


def _native(record: Record) -> Record:
    cells = record.cells
    native = {column: cell for column, cell in cells.items() if column not in _USED}
    path = record.text("new_id").replace("\\", "/")
    native |= {"id": path, "image": path, "options": cells.get("choices")}
    if "all_category" in cells:
        native["all_category" if "category" in cells else "category"] = cells["all_category"]
    native |= {field: split_cues(cells[column]) for column, field in _CUES.items() if column in cells}
    if stratum := _STRATA.get(without_decimals(record.text("num"))):
        native["stratum"] = stratum
    fault = record.fault or (None if path else "new_id, which names the image, is empty")
    record = replace(record, cells=native, fault=fault)
    try:
        if is_blank(native["options"]) and record.text("question_type_CHorYN") != "YN":
            record = with_inline_options(record)
            if is_blank(record.cells["options"]) and len(record.text("answer")) == 1:
                raise BadRow("the answer is a letter, but there are no choices, not even in the question")
        return _for_one_picture(record)
    except BadRow as error:
        return replace(record, fault=fault or str(error))


def split_cues(joined: Any) -> Any:
    """The writer of the cues sometimes gave more than three slashes, or numbered lines and no slashes."""
    if not isinstance(joined, str):
        return joined
    parts = re.split("/{3,}", joined)
    if len(parts) == 1 and re.match(_NUMBER, joined.lstrip()):
        parts = re.split(rf"\n(?=[ \t]*+{_NUMBER})", joined)
    return [as_words(re.sub(rf"\A{_NUMBER}", "", part.strip()).strip()) for part in parts]


def _for_one_picture(record: Record) -> Record:
    """MUB keeps one image an item, even where the source marks several. Those marks become plain words."""
    options = [] if is_blank(record.cells["options"]) else parse_options(record.cells["options"])
    texts = [record.text("question"), *options]
    numbers = {int(number or 1) for text in texts for number in PICTURE_MARKER.findall(text)}
    if numbers <= {1}:
        return record
    question, *options = map(as_words, texts)
    note = f"the text marks image {max(numbers)}, but MUB gives only one, so it may be unanswerable"
    cells = {**record.cells, "question": question, "options": options}
    return replace(record, cells=cells, notes=(*record.notes, note))
