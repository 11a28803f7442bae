"""SEAM's result files: one for a model or, in the first release, one for each task and mode."""

import re
from collections.abc import Iterator
from dataclasses import replace

from scotoma.core.items import Item
from scotoma.datasets.dataset import BadRow, quote
from scotoma.datasets.names import normalise
from scotoma.datasets.published.seam import item_id
from scotoma.datasets.table import Record
from scotoma.datasets.values import without_decimals
from scotoma.features.imports.entries import AT_BASELINE, Entry, Format, Place, Sheet

_TASKS = {
    "chess": ("fork", "legal", "puzzle", "eval"),
    "chemistry": ("carbon", "hydrogen", "weight", "caption"),
    "music": ("notes", "measures", "forms", "rhythm"),
    "graph": ("path_counting", "path_existence", "shortest_path", "bfs_traversal"),
}
_DOMAINS = {task: domain for domain, tasks in _TASKS.items() for task in tasks}
_MODES = {"l": "l", "v": "v", "vl": "vl", "language": "l", "vision": "v", "vision-language": "vl"}
_LETTERS = ("A", "B", "C", "D")
_FILE_NAME = re.compile(r"(\w+)_(l|v|vl)")
_OPTIONS = re.compile(r"^A\. (.*)\nB\. (.*)\nC\. (.*)\nD\. (.*)", re.MULTILINE)
_NOTATION = re.compile(r"([A-Za-z_ ]{1,30}):\s(.+)", re.DOTALL)
_NO_PROMPT = "batch_processed"  # what stands in its place in the results of OpenAI's batches


def _fits(sheet: Sheet) -> bool:
    placed = all(map(sheet.column, ("task", "mode", "index"))) or _in_name(sheet)
    return bool(placed and sheet.column("answer") and (sheet.column("reply") or sheet.column("final_answer")))


def _in_name(sheet: Sheet) -> re.Match[str] | None:
    """The first release has no ids: the task and the mode name the file, and its lines count the items."""
    return None if sheet.column("id") else _FILE_NAME.fullmatch(sheet.stem)


def _read(sheet: Sheet, record: Record, number: int) -> Iterator[Entry]:
    sheet.refuse_corruption("SEAM's results")
    if not sheet.column("mode") and (name := _in_name(sheet)):
        task, written_mode = name.groups()
    else:
        task, written_mode = normalise(sheet.needed(record, "task")), sheet.needed(record, "mode")
    index = without_decimals(sheet.needed(record, "index")) if sheet.column("index") else number
    if not (mode := _MODES.get(written_mode.lower())):
        raise BadRow(f"the mode is {quote(written_mode)}, which is none of l, v and vl")
    if (key := sheet.needed(record, "answer").upper()) not in _LETTERS:
        raise BadRow(f"the answer is {quote(key)}, which is none of A to D")
    is_raw = sheet.has(record, "reply")
    if not is_raw and not sheet.has(record, "final_answer"):
        raise BadRow('there is no "output"')
    prompt = sheet.text(record, "question").replace(_NO_PROMPT, "")
    place: Place = ("modality", {"mode": mode})
    yield Entry(
        item_id(task, index),
        sheet.text(record, "reply" if is_raw else "final_answer"),
        (AT_BASELINE, place) if mode == "v" else (place,),
        is_raw=is_raw,
        model=sheet.text(record, "model") or _folder_name(sheet),
        prompt=prompt,
        shows_pictures=mode != "l",
        item=_item(item_id(task, index), task, key, prompt),
    )


def _folder_name(sheet: Sheet) -> str:
    return "" if sheet.column("model") else sheet.table.folder.absolute().name


def _item(own_id: str, task: str, key: str, prompt: str) -> Item:
    """The item without its image. Where the prompt is lost, the options are known only by letter."""
    domain = {"domain": _DOMAINS[task]} if task in _DOMAINS else {}
    # The id keeps apart the items that differ only in their images.
    item = Item(own_id, options=_LETTERS, answer=key, category=task, metadata=domain)
    if not (options := _OPTIONS.search(prompt)):
        return replace(item, question=f"({own_id})")
    before, _, question = prompt[: options.start()].rpartition("Question:")
    if notation := _NOTATION.fullmatch(before.strip()):
        item = replace(item, notation=notation[2].strip(), notation_kind=notation[1])
    question = question.strip() if notation else f"{question.strip()} ({own_id})"
    return replace(item, question=question, options=tuple(map(str.strip, options.groups())))


FORMAT = Format(
    "SEAM results",
    {"task": ("task_name", "task"), "reply": ("output",)},
    _fits,
    _read,
    others=("mode", "index", "question", "answer", "final_answer"),
)
