"""A trial in brief: the image that it showed, and its answer beside its parent's."""

import json
from collections.abc import Sequence
from typing import Any

from scotoma.core.items import Item, Kind
from scotoma.core.text import shorten
from scotoma.grading import caption_text
from scotoma.probes.draw import DRAW
from scotoma.probes.registry import describe
from scotoma.store.browsing import TrialRow, find_request, trial_rows
from scotoma.store.trials import read_truth
from scotoma.store.workspace import Workspace
from scotoma.tasks.image_generation.prompts import prompt_of
from scotoma.tasks.registry import task_of
from scotoma.web.images import address, addresses
from scotoma.web.snapshot import Snapshot
from scotoma.web.views.figures import Json

_MOST_TEXT = 200


def trial_cards(workspace: Workspace, snapshot: Snapshot, trials: Sequence[tuple[str, str]]) -> list[Json]:
    """For each item and trial that is still there."""
    items = {item for item, _ in trials}
    rows = {row.id: row for row in trial_rows(workspace, snapshot.run, items, [trial for _, trial in trials])}
    wanted = [row.parent for row in rows.values() if row.parent]
    parents = {row.id: row for row in trial_rows(workspace, snapshot.run, items, wanted)}
    own = [rows[trial] for _, trial in trials if trial in rows]
    return [_card(workspace, snapshot.item(row.item), row, parents.get(row.parent or "")) for row in own]


def spell(item: Item, answer: Any) -> str | None:
    """An answer as its option's text, since its letter depends on the order shown."""
    return None if answer is None or isinstance(answer, float) else task_of(item).spell(item, answer)


def truth_of(item: Item, row: TrialRow) -> str | None:
    moved = read_truth(row.truth)
    boxes = moved.boxes if moved else item.boxes
    return spell(item, moved.answer if moved else item.answer) or (
        str([round(at) for at in boxes[0]]) if boxes else None
    )


def verdict(item: Item, row: TrialRow) -> Json:
    is_caption = item.kind is Kind.CAPTION and not row.drawn
    answer = caption_text(row.reply) if is_caption and row.reply else spell(item, row.choice)
    return {
        "status": row.status,
        "answer": None if row.drawn else answer and shorten(answer, _MOST_TEXT),
        "correct": None if row.correct is None else bool(row.correct),
        "score": row.score,
    }


def shown_pictures(workspace: Workspace, item: Item, row: TrialRow) -> list[str]:
    """What the model drew, or else saw. An imported trial has no request, and is taken to show its item's."""
    if row.drawn:
        return [address(workspace.picture(row.drawn))]
    if request := find_request(workspace, row.request):
        return addresses(row.request, request)
    return [] if row.parent or row.probe == DRAW else list(map(address, item.pictures))


def _card(workspace: Workspace, item: Item, row: TrialRow, parent: TrialRow | None) -> Json:
    own = [] if row.probe == DRAW else map(address, item.pictures)
    return {
        "item": item.id,
        "trial": row.id,
        "picture": next(iter([*shown_pictures(workspace, item, row), *own]), None),
        "question": shorten(_asked(item, row), _MOST_TEXT),
        "caption": item.kind is Kind.CAPTION,
        "category": item.category,
        "key": truth_of(item, row),
        "reply": shorten(row.error or row.reply or "", _MOST_TEXT),
        "condition": describe(row.probe, json.loads(row.condition))
        if row.parent or row.probe == DRAW
        else "",
        "now": verdict(item, row),
        "before": parent and verdict(item, parent),
    }


def _asked(item: Item, row: TrialRow) -> str:
    if row.probe == DRAW:
        return prompt_of(item, json.loads(row.condition)["prompt"]) or item.question
    return item.question or f"Item {item.id}"
