"""The workspace's runs, and whether one of them has changed."""

from scotoma.core.errors import ScotomaError
from scotoma.core.hashing import content_key
from scotoma.features.runs.status import in_words, status_of
from scotoma.store.browsing import Stamp, count_errors, cover_pictures
from scotoma.store.runs import RunRecord, count_items, list_runs
from scotoma.store.tables import root_score
from scotoma.store.workspace import Workspace, open_workspace, workspace_exists
from scotoma.web.images import address
from scotoma.web.jobs import PendingError
from scotoma.web.run_cache import RunCache
from scotoma.web.views.figures import Json

_COVERS = 5
_LIVE = ("state", "running", "words", "trials", "reason", "command", "progress")


class RunList:
    def __init__(self, library: RunCache) -> None:
        self._library = library
        self._counted: dict[str, tuple[Stamp, Json]] = {}

    def names(self) -> list[str]:
        """The latest first."""
        if not workspace_exists(self._library.folder):
            return []
        with open_workspace(self._library.folder) as workspace:
            return [run.name for run in sorted(list_runs(workspace), key=lambda run: run.updated)[::-1]]

    def view(self) -> Json:
        runs = [self.line(name) for name in self.names()]
        return {"workspace": str(self._library.folder), "runs": runs, "version": content_key(runs)}

    def pulse(self, name: str | None, other: str | None = None) -> Json:
        """What the page asks every few seconds. It draws its view again when the version changes."""
        names = self.names()
        if name not in names:
            return {"runs": names, "version": None if name else self.view()["version"]}
        try:
            versions = [self._library.snapshot(each).version for each in (name, other) if each in names]
        except (PendingError, ScotomaError):  # the view's own request is told of these
            return {"runs": names, "version": None}
        line = self.line(name)
        return {"runs": names, "version": "+".join(versions), **{key: line[key] for key in _LIVE}}

    def line(self, name: str) -> Json:
        stamp = self._library.stamp(name)
        if self._counted.get(name, (None,))[0] != stamp:
            with self._library.reading(name) as (workspace, run):
                self._counted[name] = stamp, _describe(workspace, run, stamp)
        line = self._counted[name][1]
        with self._library.reading(name) as (workspace, run):
            status = status_of(workspace, run, line["errors"])
        return line | status | {"running": status["state"] == "running", "words": in_words(status)}


def _describe(workspace: Workspace, run: RunRecord, stamp: Stamp) -> Json:
    counts = {"error": count_errors(workspace, run)}
    specs = (spec.split("+") for spec in run.state.probes)
    return {
        "run": run.name,
        "model": run.model,
        "data": run.state.source,
        "complete": run.is_complete(counts),
        "imported": run.is_imported,
        "items": count_items(workspace, run),
        "trials": stamp.trials,
        "errors": counts["error"],
        "probes": list(dict.fromkeys("+".join(part.partition(":")[0] for part in spec) for spec in specs)),
        "updated": run.updated,
        "note": run.state.note,
        "headline": root_score(workspace, run),
        "covers": [address(workspace.picture(digest)) for digest in cover_pictures(workspace, run, _COVERS)],
    }
