"""A workspace's runs, each analysed once for each state that it is seen in."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from scotoma.core.text import plural
from scotoma.features.report.build import analyse
from scotoma.results.label_errors import suspected_labels
from scotoma.store.browsing import Stamp, run_stamp
from scotoma.store.runs import RunRecord, get_run
from scotoma.store.workspace import Workspace, open_workspace
from scotoma.web.jobs import PATIENCE, Job, PendingError
from scotoma.web.snapshot import Snapshot

_MOST_TRIALS_KEPT = 1_000_000
_REST = 4  # a slow analysis is followed by a pause this many times as long, which leaves the run its CPU
_RETRY = 10  # seconds after a failure
_SETTLED = 2  # seconds, after which no further write can share a file's time of change


@dataclass
class _Watch:
    """What is known of one run."""

    files: object = None  # the database's state on disk when `stamp` was taken
    stamp: Stamp | None = None
    snapshot: Snapshot | None = None
    job: Job[Snapshot] | None = None
    job_stamp: Stamp | None = None
    used: float = 0
    lock: threading.RLock = field(default_factory=threading.RLock)


class RunCache:
    def __init__(self, folder: Path, prepare: Callable[[Workspace, Snapshot], object] | None = None) -> None:
        """`prepare` does, along with each analysis, slow work that a view would otherwise wait for."""
        self.folder, self._prepare = folder, prepare
        self._watches: dict[str, _Watch] = {}

    @contextmanager
    def reading(self, name: str) -> Iterator[tuple[Workspace, RunRecord]]:
        with open_workspace(self.folder) as workspace, workspace.transaction(write=False):
            yield workspace, get_run(workspace, name)

    def stamp(self, name: str) -> Stamp:
        files = self._files()
        watch = self._watches.get(name)
        if watch and watch.stamp and files is not None and files == watch.files:
            return watch.stamp
        with self.reading(name) as (workspace, run):
            stamp = run_stamp(workspace, run)
        watch = self._watches.setdefault(name, _Watch())
        watch.files, watch.stamp = files, stamp
        return stamp

    def forget(self, name: str) -> None:
        """After a change of the user's own, which the next view must show however long that takes."""
        if watch := self._watches.get(name):
            with watch.lock:
                watch.snapshot = watch.job = watch.job_stamp = watch.files = None

    def snapshot(self, name: str) -> Snapshot:
        """The run as it is, if that is quick to work out, and else as it last was."""
        stamp = self.stamp(name)
        watch = self._watches[name]
        with watch.lock:
            watch.used = time.monotonic()
            if self._is_due(watch, stamp):
                stage = f"Reading {plural(stamp.trials, 'trial')}"
                watch.job, watch.job_stamp = Job(stage, lambda _: self._read(name, stamp)), stamp
            job, last = watch.job, watch.snapshot
        assert job
        try:
            return job.result(0 if last and last.seconds > PATIENCE else PATIENCE)
        except PendingError:
            if last is None:
                raise
            return last

    def _is_due(self, watch: _Watch, stamp: Stamp) -> bool:
        job = watch.job
        if job is None:
            return True
        if job.is_running:
            return False
        if job.has_failed:
            return watch.job_stamp != stamp or job.age > _RETRY
        return watch.job_stamp != stamp and (job.seconds < PATIENCE or job.age > _REST * job.seconds)

    def _read(self, name: str, stamp: Stamp) -> Snapshot:
        started = time.monotonic()
        with open_workspace(self.folder) as workspace:
            snapshot = Snapshot(analyse(workspace, name), get_run(workspace, name), stamp)
            snapshot.suspects = suspected_labels(workspace, snapshot.run, snapshot.items)
            if self._prepare:
                self._prepare(workspace, snapshot)
        snapshot.seconds = time.monotonic() - started
        with self._watches[name].lock:
            if self._watches[name].job_stamp == stamp:  # else it was forgotten, and is already out of date
                self._watches[name].snapshot = snapshot
        self._forget_oldest()
        return snapshot

    def _forget_oldest(self) -> None:
        kept = 0
        latest_first = sorted(self._watches.values(), key=lambda watch: -watch.used)
        for place, watch in enumerate(latest_first):
            with watch.lock:
                kept += watch.snapshot.stamp.trials if watch.snapshot else 0
                # Two stay whatever their size, since two are compared.
                if kept > _MOST_TRIALS_KEPT and place > 1 and watch.job and not watch.job.is_running:
                    watch.snapshot = watch.job = None

    def _files(self) -> object:
        """The database's sizes and times of change, or None if a write could yet leave them the same."""
        states = []
        for path in (self.folder / "scotoma.db", self.folder / "scotoma.db-wal"):
            with suppress(OSError):
                if (state := path.stat()).st_size:  # a reader alone makes an empty log
                    states.append((state.st_size, state.st_mtime))
        return states if states and all(time.time() - changed > _SETTLED for _, changed in states) else None
