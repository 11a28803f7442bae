"""One item: all its trials in brief, and one of them in full beside its parent."""

import json
from collections.abc import Sequence
from itertools import groupby

from scotoma.core.errors import InputError
from scotoma.core.items import LETTERS, Item, as_text
from scotoma.core.messages import Request
from scotoma.core.trials import Authority, Condition
from scotoma.metrics.fields import KEY as FIELD
from scotoma.probes.registry import classes_of, report_order
from scotoma.render.wording import levels
from scotoma.store.browsing import TrialRow, all_verdicts, find_request, trial_rows
from scotoma.store.workspace import Workspace
from scotoma.tasks.image_generation.questions import criterion
from scotoma.web.images import address
from scotoma.web.snapshot import Snapshot
from scotoma.web.trials import Level, title_of
from scotoma.web.views.cards import shown_pictures, spell, verdict
from scotoma.web.views.figures import Json
from scotoma.web.views.tuples import marked_tuples

_MOST_TEXT = 20_000


def item_view(workspace: Workspace, snapshot: Snapshot, item_id: str, trial_id: str | None) -> Json:
    item = snapshot.item(item_id)
    rows = sorted(trial_rows(workspace, snapshot.run, [item.id]), key=_in_order)
    by_id = {row.id: row for row in rows}
    if trial_id and trial_id not in by_id:
        raise InputError(f'item {item.id} has no trial "{trial_id}"; a regrade may have replaced it')
    row = by_id[trial_id] if trial_id else next(iter(rows), None)
    parent = by_id.get(row.parent or "") if row else None
    return {
        "item": _about(snapshot, item),
        "groups": _groups(item, rows),
        "trial": row and _exchange(workspace, snapshot, item, row, parent),
        "parent": parent and _exchange(workspace, snapshot, item, parent, None),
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
            {"letter": letter, "text": text, "key": letter == item.answer}
            for letter, text in zip(LETTERS, item.options, strict=False)
        ],
        "key": spell(item, item.answer),
        "references": list(item.references),
        "pictures": list(map(address, item.pictures)),
        "fields": [[name, text[:300]] for name, value in fields.items() if (text := as_text(value))],
        "partners": [
            each.id for each in snapshot.items if item.pair and each.pair == item.pair and each is not item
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
            cell = {"trial": row.id, "condition": levels(condition), "mark": mark, **verdict(item, row)}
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


def _exchange(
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
        "fields": _marked_fields(snapshot, row),
        "tuples": marked_tuples(workspace, snapshot.run, item, row, parent),
    }


def _marked_fields(snapshot: Snapshot, row: TrialRow) -> list[tuple[Level, bool]]:
    """For a reply that is a record, whether each field is right."""
    trials = snapshot.probes.get(row.probe)
    metrics = [each for each in trials.metrics if each.name == "field_accuracy" and each.by] if trials else []
    if not (trials and metrics and row.id in trials.ids):
        return []
    marks = ((each.by[FIELD], trials.values(each)[trials.ids.get_loc(row.id)]) for each in metrics)
    return [(name, bool(mark)) for name, mark in marks if mark in (0, 1)]


def _turns(request: Request) -> list[Json]:
    texts = request.turn_texts()
    return [{"role": turn.role, "text": _clip(text)} for turn, text in zip(request.turns, texts, strict=True)]


def _clip(text: str) -> str:
    """Long text loses its middle, since the answer is often at the end."""
    if len(text) <= _MOST_TEXT:
        return text
    cut = f"\n[… {len(text) - _MOST_TEXT:,} characters left out; `scotoma export` has them …]\n"
    return text[: _MOST_TEXT // 2] + cut + text[-_MOST_TEXT // 2 :]
