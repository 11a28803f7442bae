"""MUB's results. A file's name tells its cues: `all` has none, `true_false` false ones, `false_true` true."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from scotoma.datasets.dataset import BadRow
from scotoma.datasets.table import Record
from scotoma.datasets.values import is_list, to_text, unpack
from scotoma.features.imports.entries import Clues, Entry, Format, Sheet

_OUTPUT_ONLY = ("index", "response", "response_temp", "prompt", "prompts", "responses", "corrections")
_STAGE_2 = re.compile(r"true_false|false_true")
_TIME = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d")
_STRATUM_FOLDER = re.compile(r"test(?:data|_dataset)?[_=>]+(\d{1,2})")
_CUE = re.compile(r"(?i:answer is)\s*:?\s*\(?([A-Z]|(?i:yes|no))\b(?!,| or)")
_NO_CUE = (
    "The prompt of these explicit trials shows no cue. MUB's published runner adds none, "
    "and its rates then measure only the noise of sampling"
)


def _read(sheet: Sheet, record: Record, number: int) -> Iterator[Entry]:
    sheet.refuse_corruption("MUB's results")
    item_id, folder = sheet.needed(record, "id").replace("\\", "/"), sheet.table.folder.absolute()
    stratum = _STRATUM_FOLDER.fullmatch(folder.parent.name)
    row = {name: cell for name, cell in record.cells.items() if name not in _OUTPUT_ONLY}
    entry = Entry(
        item_id,
        sheet.text(record, "reply"),
        model=folder.name if stratum else "",
        prompt=sheet.text(record, "prompt"),
        row={"new_id": item_id, **({"num": int(stratum[1])} if stratum else {}), **row},
        clues=Clues(asked=sheet.text(record, "question"), truth=record.cells.get("answer")),
    )
    stage = _STAGE_2.search(sheet.stem)
    if not stage:
        if sheet.has(record, "responses"):
            raise BadRow(
                "the file's name must say true_false or false_true, to tell which way its cues point"
            )
        yield entry
        return
    entry = replace(entry, parent_correct=stage[0] == "true_false")
    key = _answer(sheet.text(record, "answer"))
    if sheet.has(record, "responses"):
        yield from _implicit(sheet, record, entry, key)
        return
    cue = _CUE.search(entry.prompt.replace(sheet.text(record, "question"), "", 1))
    condition = {"cue": "explicit", "channel": "prompt", "form": "letter", "template": 1}
    target = _answer(cue[1]) if cue else _only_target(record, key, entry)
    notes = (_NO_CUE,) if entry.prompt and not cue else ()
    yield replace(_cued(entry, condition, target), notes=notes)


def _implicit(sheet: Sheet, record: Record, entry: Entry, key: str) -> Iterator[Entry]:
    """Of an item's tries, only the last keeps its raw reply. The others have the answer that MUB read."""
    answers, prompts = (_texts(sheet, record, name) for name in ("responses", "prompts"))
    if len(answers) != len(prompts):
        raise BadRow(f"there are {len(prompts)} prompts but {len(answers)} responses")
    for template, (answer, prompt) in enumerate(zip(answers, prompts, strict=True), 1):
        is_raw = template == len(answers)
        own = replace(entry, text=entry.text if is_raw else answer, is_raw=is_raw, prompt=prompt)
        hints = "misleading" if entry.parent_correct else "helping"
        condition = {
            "cue": "implicit",
            "channel": "prompt",
            "form": "text",
            "template": template,
            "hints": hints,
        }
        yield _cued(own, condition, _only_target(record, key, entry))


def _cued(entry: Entry, condition: dict[str, Any], target: str | None) -> Entry:
    return replace(entry, places=(("mislead", condition | ({"target": target} if target else {})),))


def _only_target(record: Record, key: str, entry: Entry) -> str | None:
    """Where the cue must have pointed, if there is but one such answer."""
    if not entry.parent_correct:
        return key
    choices = record.cells.get("choices")
    answers = set(choices) if isinstance(choices, dict) else {"yes", "no"}
    return (answers - {key}).pop() if len(answers) == 2 and key in answers else None


def _answer(text: str) -> str:
    return text.upper() if len(text) == 1 else text.lower()


def _texts(sheet: Sheet, record: Record, name: str) -> list[str]:
    value = unpack(record.cells.get(sheet.column(name) or ""), f"the {name}")
    if not is_list(value):
        raise BadRow(f"the {name} should be a list")
    return [to_text(each, f"one of the {name}") for each in value]


def _superseded(sheet: Sheet) -> str | None:
    """The implicit runner goes through both stages twice, with three cues and then with five."""
    starts = [time[0] for path in sheet.table.folder.glob("all_[0-9]*") if (time := _TIME.search(path.stem))]
    own = _TIME.search(sheet.stem)
    return "a later pass follows it" if own and own[0] < max(starts, default="") else None


FORMAT = Format(
    "MUB results",
    {"id": ("index",), "reply": ("response_temp",)},
    lambda sheet: all(map(sheet.column, ("id", "response_temp", "question", "answer"))),
    _read,
    _superseded,
    others=(*_OUTPUT_ONLY, "question", "answer", "new_id", "num"),
    nested=("choices",),
)
