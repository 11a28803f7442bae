"""Two runs side by side: their figures on the items that they share, and the items on which they part."""

import json
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.trials import BASELINE
from scotoma.features.compare.api import compare
from scotoma.features.compare.changes import Parting
from scotoma.features.report import summary
from scotoma.results.metrics import MetricRow
from scotoma.web.focus import Query, link
from scotoma.web.jobs import Job
from scotoma.web.run_cache import RunCache
from scotoma.web.snapshot import Snapshot
from scotoma.web.trials import title_of
from scotoma.web.views.figures import Json, figure

_MOST_KEPT = 8
_MOST_LISTED = 8
_MEASURED = ("value", "low", "high", "k", "n", "units", "counts")


class _Found(NamedTuple):
    view: Json
    partings: Mapping[str, Sequence[Parting]]  # by probe


class Comparisons:
    def __init__(self, library: RunCache) -> None:
        self._library = library
        self._jobs: dict[tuple[str, ...], tuple[list[str], Job[_Found]]] = {}
        self._lock = threading.Lock()

    def view(self, names: Sequence[str]) -> Json:
        return self._found(names).view

    def differences(self, names: Sequence[str], query: Query) -> Json:
        """Every trial on which the runs part, under one probe and perhaps some levels. Regressions come
        first.
        """
        found, probe = self._found(names), query.get("probe") or BASELINE
        wanted = {
            key.partition(".")[2]: value for key, value in query.items() if key.startswith(("at.", "is."))
        }
        second = self._library.snapshot(names[1])

        def is_wanted(each: Parting) -> bool:
            condition, item = json.loads(each.condition), second.item(each.items[1])
            return all(str(condition.get(key, item.text_of(key))) == value for key, value in wanted.items())

        return {
            "version": found.view["version"],
            "probe": probe,
            "probes": [[name, title_of(name)] for name in found.partings],
            "entries": [
                each._asdict() for each in found.partings.get(probe, ()) if not wanted or is_wanted(each)
            ],
        }

    def _found(self, names: Sequence[str]) -> _Found:
        if len(set(names)) != 2 or len(names) != 2:
            raise InputError("choose two different runs")
        snapshots = [self._library.snapshot(name) for name in names]
        versions, key = [each.version for each in snapshots], tuple(names)
        with self._lock:
            known, job = self._jobs.pop(key, (None, None))
            if job is None or (
                not job.is_running and (known != versions or (job.has_failed and job.age > 1))
            ):
                known, job = versions, Job("Comparing the runs", lambda _: self._compare(snapshots))
            self._jobs[key] = known or versions, job
            if len(self._jobs) > _MOST_KEPT:
                del self._jobs[next(iter(self._jobs))]
        return job.result()

    def _compare(self, snapshots: Sequence[Snapshot]) -> _Found:
        names = [each.run.name for each in snapshots]
        comparison = compare(names, workspace=self._library.folder)
        found, partings = comparison.to_dict(), comparison.partings
        view = {
            "version": "+".join(each.version for each in snapshots),
            "runs": [{"run": name, **found["about"][name]} for name in names],
            "changed": [
                each
                | {
                    "items": each["items"][:_MOST_LISTED],
                    "total": len(each["items"]),
                    "title": title_of(each["probe"]),
                }
                | Counter(own.direction for own in partings[each["probe"]])
                for each in found["changed"]
            ],
            "notes": found["notes"],
            "sections": list(_sections(snapshots, found)),
            "profile": found["profile"],
        }
        return _Found(view, partings)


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
            name: tested[name]
            for name in ("effect", "low", "high", "p", "significant", "better", "n", "value_a", "value_b")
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
