"""Grades matched replies, and stores them as a new run or as more of an imported one."""

from __future__ import annotations

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.messages import Decoding, Part, Reply, Request, Turn
from scotoma.core.text import plural
from scotoma.core.trials import BASELINE, Trial
from scotoma.grading import grade
from scotoma.importing.matching import Match
from scotoma.store import imported, runs
from scotoma.store.replies import storable
from scotoma.store.runs import RunRecord
from scotoma.store.trials import save_trial
from scotoma.store.workspace import Workspace

_UNNAMED = "imported"


@dataclass(frozen=True)
class Import:
    model: str | None
    source: str  # of the items
    fingerprint: str
    items: Sequence[Item]
    trials: Mapping[str, Match]
    files: Mapping[str, str]  # each with the name of its format
    skipped_rows: Sequence[str]

    @property
    def definition(self) -> dict[str, Any]:
        """As a run's of our own. How the replies were asked for is not known."""
        return {
            "data": self.fingerprint,
            "model": {"imported": self.model or _UNNAMED},
            "decoding": {"temperature": None, "max_tokens": None},
            "prompt": {"style": None, "wording": None, "system": None},
            "seed": 0,
        }


def imported_run(workspace: Workspace, name: str) -> RunRecord | None:
    run = runs.find_run(workspace, name)
    if run and not run.is_imported:
        raise InputError(f'the run "{name}" was not imported, so it takes no imports; choose another --name')
    return run


def save(workspace: Workspace, name: str, job: Import, *, fresh: bool) -> RunRecord:
    """The trials are stored all or none. The caller is the run's sole writer."""
    run = imported_run(workspace, name)
    held = _held(workspace, run, job) if run and not fresh else {}
    # A raw reply takes the place of an answer that someone else had read from it.
    new = {
        own_id: each
        for own_id, each in job.trials.items()
        if own_id not in held or (held[own_id] is None and each.entry.is_raw)
    }
    trials = [_graded(own_id, each) for own_id, each in new.items()]
    if run and fresh:
        runs.delete_run(workspace, run)
    if not run or fresh:
        run = runs.create_run(workspace, name, job.model or _UNNAMED, job.definition)
    replied = {each.item.id for each in new.values()}
    runs.add_items(workspace, run, [each for each in enumerate(job.items) if each[1].id in replied])
    with workspace.transaction():
        reply_ids: dict[int, int | None] = {}
        for trial, each in zip(trials, new.values(), strict=True):
            shared = id(each.entry) in reply_ids
            if trial.reply and not shared:
                reply_ids[id(each.entry)] = imported.add_imported_reply(
                    workspace, run, trial.request, trial.reply
                )
            save_trial(workspace, run, replace(trial, cached=shared), reply_ids.get(id(each.entry)))
        _record(run, job)
        runs.save_run(workspace, run)
    return run


def _held(workspace: Workspace, run: RunRecord, job: Import) -> dict[str, str | None]:
    """The replies that the run has. What is to extend it must agree with them."""
    held = imported.held_replies(workspace, run)
    differing = [
        each.entry
        for own_id, each in job.trials.items()
        if each.entry.is_raw and held.get(own_id) not in (None, storable(each.entry.text))
    ]
    if run.definition["data"] != job.fingerprint:
        cause = "was made with other data"
    elif job.model and run.model not in (job.model, _UNNAMED):
        cause = f"holds the replies of {run.model}, not of {job.model} (--model names them)"
    elif differing:
        cause = (
            f"already holds another reply for {plural(len(differing), 'trial')}, such as that of "
            f"{differing[0].where}. Corrupted ones need --corruption and --severity"
        )
    else:
        return held
    raise InputError(f'the run "{run.name}" {cause}. Choose another --name, or replace the run with --fresh')


def _graded(own_id: str, match: Match) -> Trial:
    entry, item = match.entry, match.item
    reply = Reply(entry.text)
    verdict = grade(item, reply)
    if not entry.is_raw:
        return Trial(
            own_id, item, match.probe, match.condition, match.parent, replace(verdict, grader=_UNNAMED)
        )
    request = None
    if entry.prompt:
        # The corrupted pixels that the model saw are not at hand.
        shown = item.pictures if entry.shows_pictures and "corruption" not in match.condition else ()
        parts: tuple[Part, ...] = (*shown, entry.prompt)
        request = Request((Turn("user", parts),), Decoding(max_tokens=0))
    return Trial(own_id, item, match.probe, match.condition, match.parent, verdict, request, reply)


def _record(run: RunRecord, job: Import) -> None:
    state = run.state
    state.source = state.source or job.source
    probes = (each.probe for each in job.trials.values() if each.probe != BASELINE)
    state.probes = list(dict.fromkeys([*state.probes, *probes]))
    state.unfinished = []
    state.skipped_rows = list(dict.fromkeys([*state.skipped_rows, *job.skipped_rows]))
    environment = {
        "scotoma": version("scotoma"),
        "python": platform.python_version(),
        "files": dict(job.files),
    }
    if environment not in state.environments:
        state.environments.append(environment)
