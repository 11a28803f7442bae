"""Two runs side by side: their figures on the items that they share, and the items on which they part."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from scotoma.core.errors import InputError
from scotoma.core.trials import BASELINE
from scotoma.features.compare.api import compare
from scotoma.features.compare.cohort import content_indexes
from scotoma.features.report import summary
from scotoma.results.metrics import MetricRow
from scotoma.store.workspace import open_workspace
from scotoma.web.focus import link, read_focus
from scotoma.web.jobs import Job
from scotoma.web.run_cache import RunCache
from scotoma.web.snapshot import Snapshot
from scotoma.web.views.explore import cards
from scotoma.web.views.figures import Json, figure

_MOST_KEPT = 8
_MOST_SHOWN = 12
_MOST_LISTED = 30
_MEASURED = ("value", "low", "high", "k", "n", "units", "counts")


class Comparisons:
    def __init__(self, library: RunCache) -> None:
        self._library = library
        self._jobs: dict[tuple[str, ...], tuple[list[str], Job[Json]]] = {}
        self._lock = threading.Lock()

    def view(self, names: Sequence[str]) -> Json:
        if len(set(names)) != 2 or len(names) != 2:
            raise InputError("choose two different runs")
        snapshots = [self._library.snapshot(name) for name in names]
        versions, key = [each.version for each in snapshots], tuple(names)
        with self._lock:
            known, job = self._jobs.pop(key, (None, None))
            # Of a run in progress, one that has only just ended is new enough.
            if job is None or (not job.is_running and job.age > 1 and (job.has_failed or known != versions)):
                known, job = versions, Job("Comparing the runs", lambda _: self._compare(snapshots))
            self._jobs[key] = known or versions, job
            if len(self._jobs) > _MOST_KEPT:
                del self._jobs[next(iter(self._jobs))]
        return job.result()

    def _compare(self, snapshots: Sequence[Snapshot]) -> Json:
        names = [each.run.name for each in snapshots]
        found = compare(names, workspace=self._library.folder).to_dict()
        return {
            "runs": [{"run": name, **found["about"][name]} for name in names],
            "changed": [
                each | {"items": each["items"][:_MOST_LISTED], "total": len(each["items"])}
                for each in found["changed"]
            ],
            "notes": found["notes"],
            "sections": list(_sections(snapshots, found)),
            "profile": found["profile"],
            "parted": list(self._parted(snapshots)),
        }

    def _parted(self, snapshots: Sequence[Snapshot]) -> Iterator[Json]:
        """As the items stand: those on which the second run does worse, and better. The widest gaps first."""
        if not all(BASELINE in each.probes for each in snapshots):
            return
        firsts, seconds = content_indexes([each.items for each in snapshots])
        twins = [(firsts[key].id, item.id) for key, item in seconds.items() if key in firsts]
        a, b = (
            each.probes[BASELINE].table.set_index("item").score.reindex([ids[side] for ids in twins])
            for side, each in enumerate(snapshots)
        )
        gains = b.to_numpy() - a.to_numpy()
        with open_workspace(self._library.folder) as workspace:
            for direction, gaps in (("fell", -gains), ("rose", gains)):
                total = int((gaps > 0).sum())
                shown = [twins[at] for at in np.argsort(-gaps, kind="stable")[: min(total, _MOST_SHOWN)]]
                before, after = (
                    cards(workspace, each, read_focus(each, {}), {}, [ids[side] for ids in shown])["cards"]
                    for side, each in enumerate(snapshots)
                )
                joined = [own | {"before": other["now"]} for other, own in zip(before, after, strict=False)]
                yield {"direction": direction, "total": total, "cards": joined}


def _key(row: Mapping[str, object]) -> tuple[object, ...]:
    assert isinstance(row["by"], Mapping)
    return row["probe"], row["metric"], frozenset(row["by"].items())


def _sections(snapshots: Sequence[Snapshot], found: Json) -> Iterator[Json]:
    """The summary's lines that both runs have, each followed by the parts of it that were compared."""
    rows = {(each["run"], *_key(each)): each for each in found["metrics"]}
    differences = {_key(each): each for each in found["differences"]}

    def line(label: str, own: MetricRow, is_detail: bool) -> Json | None:
        key = _key(vars(own))
        figures = [
            figure(
                replace(own, **{name: row[name] for name in _MEASURED}),
                link(each, own.probe, own.by, own.metric),
            )
            for each in snapshots
            if (row := rows.get((each.run.name, *key)))
        ]
        tested = differences.pop(key, None)
        if is_detail and not tested:  # some, such as a split at each run's own median, are not comparable
            return None
        gap = tested and {
            name: tested[name] for name in ("effect", "low", "high", "p", "significant", "better", "n")
        }
        return (
            {"label": label, "detail": is_detail, "figures": figures, "gap": gap}
            if len(figures) == 2
            else None
        )

    first = snapshots[0]
    sections = summary.probe_sections(first.result)
    named = {_key(vars(entry.row)) for section in sections for entry in section.entries}
    for section in sections:
        lines = []
        for entry in section.entries:
            whole = entry.row
            lines.append(line(entry.label, whole, entry.is_detail))
            for key, part in list(differences.items()):
                more = {name: level for name, level in part["by"].items() if name not in whole.by}
                is_part = key[:2] == (whole.probe, whole.metric) and part["by"] == {**whole.by, **more}
                if is_part and key not in named and (own := first.row(whole.probe, whole.metric, part["by"])):
                    lines.append(line(", ".join(map(str, more.values())), own, True))
        if any(lines):
            yield {"title": section.title, "lines": [each for each in lines if each]}
