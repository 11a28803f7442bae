"""One item: all its trials in brief, and one of them in full beside its parent."""

import json
from collections.abc import Sequence
from itertools import groupby

from scotoma.core.errors import InputError
from scotoma.core.items import LETTERS, Item, Kind, as_text
from scotoma.core.messages import Request
from scotoma.core.trials import Authority, Condition
from scotoma.features.correct.api import find_item
from scotoma.features.report.cards import marks
from scotoma.probes.registry import classes_of, describe, report_order
from scotoma.store.browsing import TrialRow, all_verdicts, find_request, trial_rows
from scotoma.store.corrections import overlays_of
from scotoma.store.trials import read_truth
from scotoma.store.workspace import Workspace
from scotoma.tasks.image_generation.questions import criterion
from scotoma.tasks.registry import task_of
from scotoma.web.images import address
from scotoma.web.snapshot import Snapshot
from scotoma.web.trials import title_of
from scotoma.web.views.cards import shown_pictures, spell, verdict
from scotoma.web.views.figures import Json
from scotoma.web.views.tuples import marked_tuples

_MOST_TEXT = 20_000


def item_view(workspace: Workspace, snapshot: Snapshot, item_id: str, trial_id: str | None) -> Json:
    overlay = overlays_of(workspace, snapshot.run.id).get(item_id)
    stored = find_item(workspace, snapshot.run, item_id)
    item = overlay.on(stored) if overlay else stored
    rows = sorted(trial_rows(workspace, snapshot.run, [item.id]), key=_in_order)
    by_id = {row.id: row for row in rows}
    if trial_id and trial_id not in by_id and not overlay:
        raise InputError(f'item {item.id} has no trial "{trial_id}"; a regrade may have replaced it')
    row = by_id.get(trial_id or "") or next(iter(rows), None)
    suspect = snapshot.suspects.get(item.id)
    parent = by_id.get(row.parent or "") if row else None
    return {
        "item": _about(snapshot, item),
        "review": None
        if snapshot.run.draws
        else {
            "excluded": bool(overlay and overlay.is_excluded),
            "was": spell(stored, stored.answer) or "none" if overlay and overlay.moves_truth else None,
            "suspect": suspect and {"answer": spell(item, suspect.answer), "runs": list(suspect.runs)},
            "kind": "set" if item.options and isinstance(item.answer, tuple) else item.kind.value,
        },
        "groups": _groups(item, rows),
        "trial": row and exchange(workspace, snapshot, item, row, parent),
        "parent": parent and exchange(workspace, snapshot, item, parent, None),
        "slider": row and _slider(rows, row),
    }


def _in_order(row: TrialRow) -> tuple[object, ...]:
    values = json.loads(row.condition).values()
    return report_order(row.probe), [
        (value, "") if isinstance(value, int) else (0, value) for value in values
    ]


def _about(snapshot: Snapshot, item: Item) -> Json:
    fields = {"category": item.category, "notation kind": item.notation_kind, **item.metadata}
    return {
        "id": item.id,
        "question": item.question,
        "options": [
            {"letter": letter, "text": text, "key": letter in (item.answer or ())}
            for letter, text in zip(LETTERS, item.options, strict=False)
        ],
        "key": spell(item, item.answer) or (str([round(at) for at in item.boxes[0]]) if item.boxes else None),
        "references": list(item.references),
        "pictures": list(map(address, item.pictures)),
        "fields": [[name, text[:300]] for name, value in fields.items() if (text := as_text(value))],
        "partners": [
            each.id for each in snapshot.items if item.pair and each.pair == item.pair and each.id != item.id
        ],
    }


def _groups(item: Item, rows: Sequence[TrialRow]) -> list[Json]:
    """By probe, and then by its leading keys, so that a sweep is a line of steps for each kind."""
    groups = []
    for probe, members in groupby(rows, lambda row: row.probe):
        trials = [(row, json.loads(row.condition)) for row in members]
        keys = [key for each in classes_of(probe) for key in _leading(each.keys, [own for _, own in trials])]
        lines: dict[str, list[Json]] = {}
        for row, condition in trials:
            mark = next((value for value in reversed(condition.values()) if isinstance(value, int)), "")
            cell = {
                "trial": row.id,
                "condition": describe(row.probe, condition),
                "mark": mark,
                **verdict(item, row),
            }
            lines.setdefault(" · ".join(str(condition[key]) for key in keys if key in condition), []).append(
                cell
            )
        groups.append(
            {
                "title": title_of(probe),
                "lines": [{"label": label, "trials": cells} for label, cells in lines.items()],
            }
        )
    return groups


def _leading(keys: Sequence[str], conditions: Sequence[Condition]) -> Sequence[str]:
    """The first key, and the second too if it has several names for levels."""
    names = {each[key] for key in keys[1:2] for each in conditions if isinstance(each.get(key), str)}
    return keys[: 2 if len(names) > 1 else 1]


def _slider(rows: Sequence[TrialRow], row: TrialRow) -> Json | None:
    """The trials that differ from this one only in their step along the probe's curves."""
    curves = classes_of(row.probe)[-1].curves
    condition = json.loads(row.condition)
    if not curves or (along := curves[0].along) not in condition:
        return None
    steps = [
        {"step": own[along], "trial": other.id}
        for other in rows
        if other.probe == row.probe
        and (own := json.loads(other.condition)) | {along: 0} == condition | {along: 0}
    ]
    return {"along": along, "steps": steps}


def exchange(
    workspace: Workspace, snapshot: Snapshot, item: Item, row: TrialRow, parent: TrialRow | None
) -> Json:
    request = find_request(workspace, row.request)
    shown = [item.options[LETTERS.index(letter)] for letter in row.order]
    names = dict(zip(LETTERS, shown, strict=False))
    shares = json.loads(row.probabilities or "{}")
    return verdict(item, row) | {
        "id": row.id,
        "probe": row.probe,
        "title": title_of(row.probe),
        "condition": json.loads(row.condition),
        "described": describe(row.probe, json.loads(row.condition)),
        "marks": _marks(item, row, request),
        "pictures": shown_pictures(workspace, item, row),
        "drawn": bool(row.drawn),
        "criterion": row.drawn and criterion(item, json.loads(row.condition)["prompt"]),
        "turns": request and _turns(request),
        "reply": row.reply and _clip(row.reply),
        "error": row.error,
        "grader": row.grader,
        "probabilities": [[label, names.get(label, ""), share] for label, share in shares.items()],
        "verdicts": [
            {
                "by": Authority(by).name.lower(),
                "status": status,
                "correct": None if right is None else bool(right),
            }
            for by, status, right in all_verdicts(workspace, snapshot.run, row)
        ],
        "fields": [] if row.drawn else [each._asdict() for each in task_of(item).fields(item, row.choice)],
        "tuples": marked_tuples(workspace, snapshot.run, item, row, parent),
    }


def _marks(item: Item, row: TrialRow, request: Request | None) -> list[Json]:
    """The true and the predicted box, on the first image as it was shown."""
    shown = request.pictures if request else item.pictures
    truth, located = read_truth(row.truth), task_of(item).boxes(item, row.choice)
    is_moved = truth is not None and bool(truth.boxes)
    if row.drawn or not shown or not (is_moved or shown[0] == item.pictures[0] or item.kind is Kind.LOCATION):
        return []
    located = (
        [each._replace(box=truth.frame.map(each.box)) for each in located] if truth and is_moved else located
    )
    return [each._asdict() for each in marks(shown[0], located)]


def _turns(request: Request) -> list[Json]:
    texts = request.turn_texts()
    return [{"role": turn.role, "text": _clip(text)} for turn, text in zip(request.turns, texts, strict=True)]


def _clip(text: str) -> str:
    """Long text loses its middle, since the answer is often at the end."""
    if len(text) <= _MOST_TEXT:
        return text
    cut = f"\n[… {len(text) - _MOST_TEXT:,} characters left out; `scotoma export` has them …]\n"
    return text[: _MOST_TEXT // 2] + cut + text[-_MOST_TEXT // 2 :]
