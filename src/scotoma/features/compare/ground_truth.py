"""Grade runs by one ground truth, so that a corrected item stays in the comparison. Nothing is stored."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from scotoma.core.items import Item
from scotoma.core.text import plural
from scotoma.engine.corrections import Restater
from scotoma.results.run_data import RunData
from scotoma.store.corrections import Overlay, overlays_of
from scotoma.store.runs import stored_items
from scotoma.store.trials import StoredTrial
from scotoma.store.trust import code_to_grade


class _Copy(NamedTuple):
    """An item as one of the runs has it."""

    side: int
    stored: Item
    overlay: Overlay

    @property
    def truth(self) -> dict[str, Any]:
        item = self.overlay.on(self.stored)
        return {"answer": item.answer, "box": item.boxes or None}


def share_ground_truth(runs: Sequence[RunData]) -> list[str]:
    """Changes what each run's data holds, and gives notes. The latest correction counts, or else the last
    run.
    """
    runs = [data for data in runs if not data.run.draws]
    overlays = [overlays_of(data.workspace, data.run.id) for data in runs]
    keys = [{item.key for item in data.items} for data in runs]
    if len(runs) < 2 or not (any(overlays) or any(each != keys[0] for each in keys)):
        return []
    changes: list[dict[str, tuple[Item, Overlay]]] = [{} for _ in runs]
    counts: Counter[str] = Counter()
    for copies in _copies(runs, overlays):
        if is_excluded := any(each.overlay.is_excluded for each in copies):
            differing = [each for each in copies if not each.overlay.is_excluded]
        else:
            labelled = [each for each in copies if any(value is not None for value in each.truth.values())]
            best = max(
                labelled or copies,
                key=lambda each: (each.overlay.updated * each.overlay.moves_truth, each.side),
            )
            differing = [
                each for each in copies if each.truth != best.truth and each.stored.kind is best.stored.kind
            ]
        for each in differing:
            fields = {} if is_excluded else each.overlay.fields | best.truth
            changes[each.side][each.stored.id] = (
                each.stored,
                replace(each.overlay, fields=fields, is_excluded=is_excluded),
            )
        counts["excluded" if is_excluded else "corrected" if best.overlay.moves_truth else "edited"] += bool(
            differing
        )
    for data, own in zip(runs, changes, strict=True):
        if own and not code_to_grade(data.workspace, data.run):
            _restate(data, own)
    words = {
        "excluded": "One run excludes {}, so all leave that out.",
        "corrected": "One run corrects the ground truth of {}, and all are graded by that correction.",
        "edited": (
            "The runs' files give different ground truths for {}, and all are graded by "
            "that of the last run named."
        ),
    }
    return [text.format(plural(counts[name], "item")) for name, text in words.items() if counts[name]]


def _copies(runs: Sequence[RunData], overlays: Sequence[dict[str, Overlay]]) -> list[list[_Copy]]:
    """Items that ask the same. Where a run has several such, their ids must agree too."""
    items = [stored_items(data.workspace, data.run) for data in runs]
    keys = [[replace(item, answer=None).key for item in own] for own in items]
    repeated = {key for own in keys for key, count in Counter(own).items() if count > 1}
    groups: dict[tuple[str, str], list[_Copy]] = {}
    for side, own in enumerate(items):
        for key, item in zip(keys[side], own, strict=True):
            copy = _Copy(side, item, overlays[side].get(item.id, Overlay()))
            groups.setdefault((key, item.id * (key in repeated or not item.pictures)), []).append(copy)
    return [copies for copies in groups.values() if len(copies) > 1]


def _restate(data: RunData, changes: dict[str, tuple[Item, Overlay]]) -> None:
    restater, found = Restater(data.workspace, data.run), dict[str, StoredTrial]()
    for item, overlay in changes.values():
        found |= restater.restated(item, overlay)
    own = ((item, changes.get(item.id)) for item in data.items)
    data.items = [
        each[1].on(each[0]) if each else item for item, each in own if not (each and each[1].is_excluded)
    ]
    table = data.verdicts[~data.verdicts.trial.isin([key for key, each in found.items() if each.is_aside])]
    table = table.reset_index(drop=True)
    for row in table.index[table.trial.isin(found)]:
        trial = found[table.trial.iat[row]]
        verdict = trial.verdicts[max(trial.verdicts)]
        cells = {"status": verdict.status.value, "choice": verdict.choice, "grader": verdict.grader}
        for name, value in cells.items():
            table.at[row, name] = value
        table.at[row, "facts"] = json.dumps(verdict.details) if verdict.details else None
        table.at[row, "truth"] = trial.truth and json.dumps(trial.truth.to_dict())
        for name, number in (("score", verdict.score), ("correct", verdict.correct)):
            table.at[row, name] = float("nan" if number is None else number)
    data.verdicts = table
