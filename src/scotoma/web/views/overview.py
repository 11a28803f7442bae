"""A run's findings and figures. All of it follows the probes' declarations, as the report does."""

from collections.abc import Iterator

from scotoma.features.report import summary
from scotoma.features.report.page import flatten, next_command
from scotoma.metrics.base import Scale
from scotoma.render import wording
from scotoma.render.page import Entry
from scotoma.results.findings import Check
from scotoma.store.corrections import overlays_of
from scotoma.store.tables import failed_requests
from scotoma.store.workspace import Workspace
from scotoma.web.focus import link, read_focus
from scotoma.web.outcomes import choose, outcomes_of
from scotoma.web.snapshot import Snapshot
from scotoma.web.views.cards import trial_cards
from scotoma.web.views.curves import curve_sets
from scotoma.web.views.figures import Json, linked, listing
from scotoma.web.views.tables import tables

_MOST_MESSAGE, _MOST_FAILURES = 300, 10


def overview(workspace: Workspace, snapshot: Snapshot) -> Json:
    result = snapshot.result
    sections = summary.probe_sections(result)
    heat_map = _heat_map(snapshot, [entry for section in sections for entry in section.entries])
    return {
        "run": result.run,
        "model": result.model,
        "data": result.data,
        "complete": result.complete,
        "headline": summary.headline(result),
        "lead": summary.lead(result),
        "failures": _failures(workspace, snapshot),
        "corrections": _corrections(workspace, snapshot),
        "suspects": len(snapshot.suspects),
        "usage": summary.usage(result),
        "notes": list(result.notes),
        "findings": [
            _finding(workspace, snapshot, check) | {"command": next_command(result, number, check)}
            for number, check in enumerate(result.findings, 1)
        ],
        "rest": summary.verdict_on_rest(result),
        "unproven": [[check.question, wording.evidence(check)] for check in result.other_checks],
        "curves": list(curve_sets(workspace, snapshot)),
        "sections": [
            {"title": section.title, "entries": [_entry(snapshot, entry) for entry in section.entries]}
            for section in (sections if heat_map else summary.all_sections(result))
        ],
        "categories": heat_map,
        "galleries": [
            {
                "title": title,
                "cards": trial_cards(
                    workspace, snapshot, [(result.cases[each].item.id, each) for each in trials]
                ),
            }
            for title, trials in result.galleries.items()
        ],
        "tables": list(tables(snapshot)),
        "listings": [
            listing(snapshot, each, {"probe": name})
            for name, own in snapshot.listings.items()
            for each in own
            if each.rows
        ],
        "provenance": flatten(result.provenance),
        "method": summary.METHOD,
    }


def _failures(workspace: Workspace, snapshot: Snapshot) -> list[Json]:
    """By message. Each leads to its items under each probe."""
    found: dict[str, Json] = {}
    for probe, message, count in failed_requests(workspace, snapshot.run):
        start = message[:_MOST_MESSAGE]
        own = found.setdefault(start, {"message": start, "count": 0, "probes": {}})
        own["count"] += count
        own["probes"][probe] = own["probes"].get(probe, 0) + count
    return sorted(found.values(), key=lambda each: -each["count"])[:_MOST_FAILURES]


def _corrections(workspace: Workspace, snapshot: Snapshot) -> list[Json]:
    return [
        {
            "item": item,
            "what": "excluded" if each.is_excluded else "reply read" if not each.fields else "corrected",
        }
        for item, each in overlays_of(workspace, snapshot.run.id).items()
    ]


def _finding(workspace: Workspace, snapshot: Snapshot, check: Check) -> Json:
    return {
        "text": check.text,
        "probe": check.probe,
        "evidence": wording.evidence(check),
        "link": _link_of(snapshot, check),
        "examples": trial_cards(workspace, snapshot, [(each.item, each.trial) for each in check.examples]),
    }


def _link_of(snapshot: Snapshot, check: Check) -> dict[str, str]:
    """To the trials with the finding's outcome. A claim that is about none, such as a bias, leads to all."""
    query = link(snapshot, check.probe, check.by, check.metric)
    focus = read_focus(snapshot, query)
    if chosen := choose(outcomes_of(snapshot, focus, query.get("task"), query["show"])[1], query["show"]):
        having = focus.trials.ids[focus.members[chosen.values > 0]]
        if having.isin([each.trial for each in check.examples]).sum() == len(check.examples):
            return query
    return link(snapshot, check.probe, check.by)


def _entry(snapshot: Snapshot, entry: Entry) -> Json:
    row = entry.row
    return {
        "label": entry.label,
        "detail": entry.is_detail,
        "control": entry.is_control,
        "chance": entry.chance,
        "figure": linked(snapshot, row),
    }


def _heat_map(snapshot: Snapshot, entries: list[Entry]) -> Json | None:
    """Each main figure in each category, with the weakest category first unless that order would be noise."""
    columns = list(_by_category(snapshot, entries))
    names = list(dict.fromkeys(name for _, cells in columns for name in cells))
    if len(names) < 2 or len(columns) < 2:  # a lone column is shown with the other figures
        return None
    first = columns[0][1]
    if not snapshot.result.is_at_chance:
        names.sort(key=lambda name: (first[name].row.value or 0) if name in first else 2)
    return {
        "columns": [{"label": entry.label, "under": entry.row.probe} for entry, _ in columns],
        "rows": [
            {
                "label": name,
                "cells": [
                    _entry(snapshot, cells[name])["figure"] if name in cells else None for _, cells in columns
                ],
            }
            for name in names
        ],
    }


def _by_category(snapshot: Snapshot, entries: list[Entry]) -> Iterator[tuple[Entry, dict[str, Entry]]]:
    for entry in entries:
        is_main = not (entry.is_control or entry.is_detail or summary.has_category_pivot(entry.row.probe))
        if is_main and entry.row.scale in (Scale.RATE, Scale.SCORE):
            cells = {each.label: each for each in summary.breakdown(snapshot.result, entry, "category")}
            if cells:
                yield entry, cells
