"""A run's true state: running, complete, or stopped, and why."""

import re
import time
from typing import Any

from scotoma.core.text import duration, plural
from scotoma.store.runs import INTERRUPTED, OUT_OF_TIME, RUNNING, RunRecord
from scotoma.store.workspace import Workspace

_REASONS = {
    RUNNING: "its process was killed",
    INTERRUPTED: "it was interrupted",
    OUT_OF_TIME: "it reached --max-time",
}


def status_of(workspace: Workspace, run: RunRecord, errors: int) -> dict[str, Any]:
    state = run.state
    if state.stopped == RUNNING and workspace.is_held(run.name):
        progress = dict(state.progress or {})
        ends_at = progress.pop("ends_at", None)
        progress |= {"seconds_left": max(0, ends_at - time.time())} if ends_at else {}
        return {"state": "running", "reason": None, "command": None, "progress": progress}
    if run.is_complete({"error": errors}):
        return {"state": "complete", "reason": None, "command": None, "progress": None}
    if state.stopped:
        reason = _REASONS.get(state.stopped, state.stopped)
    elif state.spent_budget:
        reason = f"it reached --max-requests {state.spent_budget}"
    else:
        reason = f"{plural(errors, 'request')} failed" if errors else "some replies are missing"
    return {"state": "stopped", "reason": reason, "command": continuing(run), "progress": None}


def continuing(run: RunRecord) -> str | None:
    """A spent budget would stop it again at once."""
    if not (run.state.command and run.state.spent_budget):
        return run.state.command
    return re.sub(r" --max-requests[ =]\d+", "", run.state.command)


def in_words(status: dict[str, Any]) -> str:
    progress = status["progress"] or {}
    if not progress.get("planned"):
        return str(status["state"])
    left = f", {duration(progress['seconds_left'])} left" if progress.get("seconds_left") else ""
    return f"running {progress['done'] / progress['planned']:.0%}{left}"
