"""The probes' curves: for each kind of change, each metric along its steps, and an image at each step."""

from collections.abc import Iterator, Sequence

import numpy as np

from scotoma.core.trials import BASELINE
from scotoma.metrics.display import Curve
from scotoma.store.workspace import Workspace
from scotoma.web.focus import link
from scotoma.web.snapshot import Snapshot
from scotoma.web.trials import Level, ProbeTrials
from scotoma.web.views.cards import trial_cards
from scotoma.web.views.figures import Json, figure


def curve_sets(workspace: Workspace, snapshot: Snapshot) -> Iterator[Json]:
    """One for each pair of keys that a probe draws curves by. Its kinds come most harmful first."""
    for name, trials in snapshot.probes.items():
        sets: dict[tuple[str, str], list[Curve]] = {}
        for curve in trials.top.curves if "+" not in name else ():
            rows = snapshot.result.across(name, curve.metric, {}, curve.panels).values()
            if any(row.value is not None for row in rows):
                sets.setdefault((curve.panels, curve.along), []).append(curve)
        for (panels, along), curves in sets.items():
            kinds = [_kind(workspace, snapshot, trials, curves, kind) for kind in trials.levels(panels, {})]
            kinds.sort(key=lambda kind: -((kind["drop"] or {}).get("value") or 0))
            metrics = [{"metric": curve.metric, "label": curve.label} for curve in curves]
            yield {
                "title": trials.title,
                "panels": panels,
                "along": along,
                "metrics": metrics,
                "kinds": kinds,
            }


def _kind(
    workspace: Workspace, snapshot: Snapshot, trials: ProbeTrials, curves: Sequence[Curve], kind: Level
) -> Json:
    name, first = trials.name, curves[0]
    by = {first.panels: kind}
    steps = trials.levels(first.along, by)

    def points(metric: str) -> Iterator[Json]:
        places = [(0, BASELINE, {}), *((step, name, {**by, first.along: step}) for step in steps)]
        for step, probe, levels in places:
            row = snapshot.row(probe, metric, levels)
            if row and row.value is not None:
                yield {"step": step, **(figure(row, link(snapshot, probe, levels)) or {})}

    mark = snapshot.row(name, first.mark or "", by)
    return {
        "name": kind,
        "link": link(snapshot, name, by),
        "drop": figure(snapshot.row(name, "drop", by)),
        "mark": mark and mark.value,
        "lines": {curve.metric: list(points(curve.metric)) for curve in curves},
        "pictures": _pictures(workspace, snapshot, trials, by, first.along, steps),
    }


def _pictures(
    workspace: Workspace,
    snapshot: Snapshot,
    trials: ProbeTrials,
    by: dict[str, Level],
    along: str,
    steps: list[Level],
) -> list[Json]:
    """Of one item at every step, as far as one was asked at every step."""
    asked = np.bincount(trials.places[trials.members(by)], minlength=len(snapshot.items))
    chosen = []
    for step in steps:
        members = trials.members({**by, along: step})
        chosen.append(trials.table.iloc[members[np.argmax(asked[trials.places[members]])]])
    pairs = [(chosen[0]["item"], chosen[0].parent), *((row["item"], row.trial) for row in chosen)]
    cards = {card["trial"]: card for card in trial_cards(workspace, snapshot, pairs)}
    return [
        {"step": step, "picture": cards[trial]["picture"]}
        for step, (_, trial) in zip([0, *steps], pairs, strict=True)
        if trial in cards and cards[trial]["picture"]
    ]
