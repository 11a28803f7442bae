"""Grade matched replies, store them as a run or more of one, and note those that it still lacks."""

from __future__ import annotations

import logging
import platform
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any, NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.messages import Decoding, Part, Reply, Request, Turn
from scotoma.core.text import plural
from scotoma.core.trials import BASELINE, Trial, Verdict
from scotoma.datasets.dataset import listing
from scotoma.engine.regrade import settle_conventions
from scotoma.features.imports.circular import ORDER, lacks_rotations
from scotoma.features.imports.entries import Entry
from scotoma.features.imports.matching import Match, named_ids
from scotoma.probes.draw import DRAW
from scotoma.store import imported, runs
from scotoma.store.imported import HeldTrial
from scotoma.store.replies import storable
from scotoma.store.runs import RunRecord
from scotoma.store.trials import save_trial, settled_verdicts
from scotoma.store.workspace import Workspace
from scotoma.tasks.base import Asked
from scotoma.tasks.registry import task_of

_SWEEPS = ("corrupt", "modality")  # where every item is meant to meet every condition

log = logging.getLogger("scotoma")
_UNNAMED = "imported"


class Gap(NamedTuple):
    probes: Sequence[str]  # those that it leaves unfinished
    note: str


def find_gaps(items: Sequence[Item], planned: int, held: Sequence[HeldTrial]) -> Iterator[Gap]:
    """`planned` counts the items that should have replies, of which `items` are known."""
    replied = dict.fromkeys(trial.item for trial in held)
    rooted = {trial.item for trial in held if trial.probe in (BASELINE, DRAW)}
    missing = [item.id for item in items if item.id not in replied]
    if count := max(len(missing), planned - len(replied)):
        note = f"there is no reply for {count:,} of the {plural(planned, 'item')}"
        yield Gap([BASELINE], f"{note}: {named_ids(missing)}" if missing else note)
    if orphans := [item_id for item_id in replied if item_id not in rooted]:
        yield Gap(
            [BASELINE],
            f"there is no baseline reply (on the clean image alone) for {plural(len(orphans), 'item')}: "
            f"{named_ids(orphans)}. They are in no finding until it is imported under the same name",
        )
    for probe in _SWEEPS:
        trials = [trial for trial in held if trial.probe == probe]
        met, conditions = Counter(trial.item for trial in trials), {trial.condition for trial in trials}
        if partial := [each for each in replied if each in rooted and met[each] < len(conditions)]:
            note = f"some conditions have no reply for {plural(len(partial), 'item')}: {named_ids(partial)}"
            yield Gap([probe], note)
    orders: dict[str, list[str]] = {}
    for trial in held:
        if trial.probe == ORDER:
            orders.setdefault(trial.item, []).append(trial.order)
    if partial := [item_id for item_id, shown in orders.items() if lacks_rotations(shown)]:
        note = f"some rotations of the options have no reply for {plural(len(partial), 'item')}"
        yield Gap([ORDER], f"{note}: {named_ids(partial)}")


@dataclass(frozen=True)
class Import:
    model: str | None
    source: str  # of the items
    fingerprint: str
    items: Sequence[Item]
    trials: Mapping[str, Match]
    files: Mapping[str, str]  # each with the name of its format
    skipped_rows: Sequence[str]
    expected: Sequence[Item]  # the items that should have replies
    planned: int = 0  # their number, where the files know of more than they hold
    grader: str | None = None  # `--grader`

    @property
    def definition(self) -> dict[str, Any]:
        """As a run's of our own. How the replies were asked for is not known."""
        return {
            "data": self.fingerprint,
            "model": {"imported": self.model or _UNNAMED},
            "decoding": {"temperature": None, "max_tokens": None},
            "prompt": {"style": None, "wording": None, "system": None},
            "seed": 0,
        } | ({"grader": self.grader} if self.grader else {})


def imported_run(workspace: Workspace, name: str) -> RunRecord | None:
    run = runs.find_run(workspace, name)
    if run and not run.is_imported:
        raise InputError(f'the run "{name}" was not imported, so it takes no imports; choose another --name')
    return run


def save(workspace: Workspace, name: str, job: Import, *, fresh: bool) -> list[str]:
    """Stores all the trials or none, and tells what the run still lacks. The caller is its sole writer."""
    run = imported_run(workspace, name)
    settled: dict[str, Verdict] = {}
    held: dict[str, str | None] = {}
    if run and not fresh:
        for item_id in {each.item.id for each in job.trials.values()}:
            settled |= settled_verdicts(workspace, run, item_id)
        held = _held(workspace, run, job, settled)
    # A raw reply takes the place of an answer that someone else had read from it, and any of a failure.
    new = {
        own_id: each
        for own_id, each in job.trials.items()
        if own_id not in settled or (held[own_id] is None and each.entry.is_raw and not each.entry.failure)
    }
    trials = {own_id: _graded(own_id, each) for own_id, each in new.items()}
    new = _rightly_cued(new, settled | {own_id: trial.verdict for own_id, trial in trials.items()})
    if run and fresh:
        runs.delete_run(workspace, run)
    if not run or fresh:
        run = runs.create_run(workspace, name, job.model or _UNNAMED, job.definition)
    replied = {each.item.id for each in new.values()}
    runs.add_items(workspace, run, [each for each in enumerate(job.items) if each[1].id in replied])
    with workspace.transaction():
        reply_ids: dict[int, int | None] = {}
        for own_id, each in new.items():
            trial, shared = trials[own_id], id(each.entry) in reply_ids
            if trial.request:
                imported.add_imported_request(workspace, trial.request)
            if trial.reply and not shared and not each.entry.failure:
                reply_ids[id(each.entry)] = imported.add_imported_reply(
                    workspace, run, trial.request, trial.reply
                )
            save_trial(workspace, run, replace(trial, cached=shared), reply_ids.get(id(each.entry)))
        _record(run, job)
        gaps = _record_gaps(workspace, run, job)
        runs.save_run(workspace, run)
    settle_conventions(workspace, run, {task_of(each.item) for each in new.values()})
    return gaps


def _rightly_cued(matches: Mapping[str, Match], verdicts: Mapping[str, Verdict]) -> dict[str, Match]:
    """A cue that was chosen by another reading of the first reply would count towards the wrong rate."""
    cued = {own_id: each for own_id, each in matches.items() if each.entry.parent_correct is not None}
    if orphan := next((each for each in cued.values() if each.parent not in verdicts), None):
        raise InputError(
            f"{orphan.entry.where} follows a reply with no cue, which the run lacks. "
            "Import the file of first replies (all_*.jsonl) with it, or before it"
        )
    astray = {
        own_id: each.item.id
        for own_id, each in cued.items()
        if verdicts[each.parent or ""].correct != each.entry.parent_correct
    }
    if ids := list(dict.fromkeys(astray.values())):
        log.warning(
            "the cued replies of %s are left out, as their cues were chosen by another grade of the first "
            "reply than it has here: %s",
            plural(len(ids), "item"),
            listing(ids, 5),
        )
    return {own_id: each for own_id, each in matches.items() if own_id not in astray}


def _held(
    workspace: Workspace, run: RunRecord, job: Import, settled: Mapping[str, Verdict]
) -> dict[str, str | None]:
    """The replies that the run has. What is to extend it must agree with them."""
    held = imported.held_replies(workspace, run)
    differing = [
        each.entry
        for own_id, each in job.trials.items()
        if own_id in settled and _differs(each.entry, held[own_id], settled[own_id])
    ]
    if run.definition["data"] != job.fingerprint:
        cause = "was made with other data"
    elif job.model and run.model not in (job.model, _UNNAMED):
        cause = f"holds the replies of {run.model}, not of {job.model} (--model names them)"
    elif differing:
        cause = (
            f"already holds another reply for {plural(len(differing), 'trial')}, such as that of "
            f"{differing[0].where}"
        )
        if not differing[0].row:
            cause += ". Corrupted ones need --corruption and --severity"
    else:
        return held
    raise InputError(f'the run "{run.name}" {cause}. Choose another --name, or replace the run with --fresh')


def _differs(entry: Entry, text: str | None, verdict: Verdict) -> bool:
    if entry.verdict:
        return entry.verdict != verdict
    return entry.is_raw and not entry.failure and text not in (None, storable(entry.text))


def _graded(own_id: str, match: Match) -> Trial:
    entry, item = match.entry, match.item
    reply = (
        Reply.failure(entry.failure) if entry.failure else Reply(entry.text, entry.status, notes=entry.notes)
    )
    verdict = entry.verdict or task_of(item).grade(Asked(item, entry.order), reply)
    if not entry.is_raw and not entry.verdict:
        verdict = replace(verdict, grader=_UNNAMED)
    request, draws = None, match.probe == DRAW
    if entry.prompt:
        # The corrupted pixels that the model saw are not at hand.
        is_shown = entry.shows_pictures and not draws and "corruption" not in match.condition
        parts: tuple[Part, ...] = (*(item.pictures if is_shown else ()), entry.prompt)
        request = Request((Turn("user", parts),), Decoding(max_tokens=0), draws=draws)
    said = reply if entry.is_raw else None
    return Trial(
        own_id, item, match.probe, match.condition, match.parent, verdict, request, said, entry.order
    )


def _record_gaps(workspace: Workspace, run: RunRecord, job: Import) -> list[str]:
    """A run that lacks a reply is incomplete, since those that were lost are seldom a fair sample."""
    state, held = run.state, imported.held_trials(workspace, run)
    state.planned_items = max(state.planned_items, len(job.expected), job.planned)
    gaps = list(find_gaps(job.expected, state.planned_items, held))
    state.unfinished = list(dict.fromkeys(probe for gap in gaps for probe in gap.probes))
    return [gap.note for gap in gaps]


def _record(run: RunRecord, job: Import) -> None:
    state = run.state
    state.source = state.source or job.source
    probes = (each.probe for each in job.trials.values() if each.probe != BASELINE)
    state.probes = list(dict.fromkeys([*state.probes, *probes]))
    if job.grader:
        state.own_grader |= {
            item.id: own for item in job.items if (own := item.own_grader) and own != job.grader
        }
    state.skipped_rows = list(dict.fromkeys([*state.skipped_rows, *job.skipped_rows]))
    environment = {
        "scotoma": version("scotoma"),
        "python": platform.python_version(),
        "files": dict(job.files),
    }
    if environment not in state.environments:
        state.environments.append(environment)
