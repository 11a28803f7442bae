"""People's corrections. They lie over a run's stored items and verdicts, which stay as they were."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from scotoma.core.boxes import boxes_of
from scotoma.core.items import Item
from scotoma.store.workspace import Workspace

CORRECTABLE = ("answer", "box", "category", "pair", "metadata")  # no request depends on these


class Correction(NamedTuple):
    number: int  # those of one command share it
    item: str
    # Any of CORRECTABLE, `exclude`, or a `trial` with its `choice`. Its keys are stored.
    body: Mapping[str, Any]
    created: str


@dataclass
class Overlay:
    """What all of one item's corrections come to. The latest counts."""

    fields: dict[str, Any] = field(default_factory=dict)
    is_excluded: bool = False
    readings: dict[str, str | None] = field(default_factory=dict)  # by trial, what its reply answered
    updated: str = ""

    @property
    def moves_truth(self) -> bool:
        return "answer" in self.fields or "box" in self.fields

    def on(self, item: Item) -> Item:
        fields = dict(self.fields)
        if isinstance(fields.get("answer"), list):
            fields["answer"] = tuple(fields["answer"])
        if fields.get("box") is not None:
            fields["box"] = boxes_of(fields["box"])
        return replace(item, **fields) if fields else item


def list_corrections(workspace: Workspace, run: int) -> list[Correction]:
    query = "SELECT number, item, body, created FROM corrections WHERE run = ? ORDER BY number, item"
    rows = workspace.connection.execute(query, (run,))
    return [Correction(number, item, json.loads(body), created) for number, item, body, created in rows]


def overlays(corrections: Iterable[Correction]) -> dict[str, Overlay]:
    """By item."""
    found: dict[str, Overlay] = {}
    for _, item, body, created in corrections:
        own = found.setdefault(item, Overlay())
        own.fields |= {name: body[name] for name in CORRECTABLE if name in body}
        own.is_excluded, own.updated = bool(body.get("exclude", own.is_excluded)), created
        if "trial" in body:
            own.readings[body["trial"]] = body["choice"]
    return found


def overlays_of(workspace: Workspace, run: int) -> dict[str, Overlay]:
    return overlays(list_corrections(workspace, run))


def corrected(items: Iterable[Item], by_item: Mapping[str, Overlay]) -> list[Item]:
    """Without those that are excluded."""
    own = ((item, by_item.get(item.id)) for item in items)
    return [each.on(item) if each else item for item, each in own if not (each and each.is_excluded)]


def add_corrections(
    workspace: Workspace, run: int, bodies: Mapping[str, Mapping[str, Any]], now: str
) -> None:
    execute = workspace.connection.execute
    (number,) = execute(
        "SELECT coalesce(max(number), 0) + 1 FROM corrections WHERE run = ?", (run,)
    ).fetchone()
    rows = [(run, number, item, json.dumps(body, default=str), now) for item, body in bodies.items()]
    workspace.connection.executemany("INSERT INTO corrections VALUES (?,?,?,?,?)", rows)


def remove_corrections(workspace: Workspace, run: int, corrections: Iterable[Correction]) -> None:
    rows = [(run, each.number, each.item) for each in corrections]
    workspace.connection.executemany("DELETE FROM corrections WHERE (run, number, item) = (?,?,?)", rows)


def count_corrections(workspace: Workspace, run: int) -> dict[str, int]:
    found = overlays_of(workspace, run).values()
    kept = [each for each in found if not each.is_excluded]
    query = "SELECT count(*) FROM trials WHERE run = ? AND aside IS NOT NULL"
    return {
        "answers": sum(each.moves_truth for each in kept),
        "other_fields": sum(bool(each.fields) and not each.moves_truth for each in kept),
        "excluded": len(found) - len(kept),
        "replies": sum(len(each.readings) for each in kept),
        "trials_set_aside": workspace.connection.execute(query, (run,)).fetchone()[0] if found else 0,
    }
