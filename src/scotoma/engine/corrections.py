"""Bring one item's stored trials in line with its corrections. The model is never asked."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.core.trials import Authority, GroundTruth, Verdict
from scotoma.engine.plan import Plan, Step
from scotoma.engine.regrade import stored_plan
from scotoma.grading import wants_judge
from scotoma.probes.registry import classes_of
from scotoma.store import trials
from scotoma.store.corrections import Overlay
from scotoma.store.requests import turn_texts
from scotoma.store.runs import RunRecord
from scotoma.store.trials import StoredTrial
from scotoma.store.workspace import Workspace
from scotoma.tasks.base import Asked
from scotoma.tasks.registry import task_of


class Restater:
    def __init__(self, workspace: Workspace, run: RunRecord) -> None:
        self._workspace, self._run = workspace, run
        self._plan = None if run.is_imported else stored_plan(run)
        if self._plan:
            self._plan.probabilities_of = partial(trials.reply_probabilities, workspace, run)

    def apply(self, item: Item, before: Overlay, after: Overlay) -> None:
        """`item` is as it is stored. Within the caller's transaction."""
        restated = self.restated(item, after)
        if not (after.moves_truth or after.readings or after.is_excluded):
            # What was asked under the undone correction alone has no place in the run.
            own = self._planned(before.on(item), before).keys() - self._planned(item, after).keys()
            restated = {key: each for key, each in restated.items() if key not in own}
        for trial in restated.values():
            trials.restate_trial(self._workspace, self._run, item.id, trial)
        trials.drop_trials_but(self._workspace, self._run, item.id, restated)

    def restated(self, item: Item, overlay: Overlay) -> dict[str, StoredTrial]:
        stored = trials.item_trials(self._workspace, self._run, item.id)
        if overlay.is_excluded:
            return {key: each._replace(is_aside=True) for key, each in stored.items()}
        now, found = overlay.on(item), dict[str, StoredTrial]()
        is_corrected, planned = overlay.moves_truth or overlay.readings, self._planned(now, overlay)
        for trial in sorted(stored.values(), key=lambda each: (bool(each.parent), each.probe.count("+"))):
            rests = trial.truth or any(each.uses_answer for each in classes_of(trial.probe))
            is_aside = bool(is_corrected and rests and trial.id not in planned)
            is_aside |= trial.parent in found and found[trial.parent or ""].is_aside
            truth = planned.get(trial.id, trial.truth)
            verdicts = None if is_aside else self._verdicts(now, overlay, trial._replace(truth=truth))
            found[trial.id] = (
                trial._replace(truth=truth, verdicts=verdicts, is_aside=False)
                if verdicts
                else trial._replace(is_aside=True)
            )
        return found

    def _planned(self, item: Item, overlay: Overlay) -> dict[str, GroundTruth | None]:
        """The stored trials that a new run on this item would make, each with its own ground truth."""
        stored = trials.item_trials(self._workspace, self._run, item.id)
        found: dict[str, GroundTruth | None] = {}

        def verdict_of(step: Step) -> Verdict | None:
            if plan is None or step.id not in stored:
                return None
            trial = stored[step.id]
            truth = plan.shown(step).truth if trial.truth or step.shown.truth else None
            if _is_worded_as(plan, step, stored):
                found[step.id] = truth
            verdicts = self._verdicts(item, overlay, trial._replace(truth=truth))
            return verdicts[max(verdicts)] if verdicts else None

        plan = self._plan
        for step in plan.walk(item, verdict_of) if plan else ():
            verdict_of(step)
        return found

    def _verdicts(self, item: Item, overlay: Overlay, trial: StoredTrial) -> dict[Authority, Verdict] | None:
        """None if only a judge, or whoever graded an import, could say what holds now."""
        task, conventions = task_of(item), self._run.state.conventions
        turns = turn_texts(trial.request) if trial.request else []

        def marked(choice: str | None, by: Authority, grader: str) -> Verdict:
            own = task.grade(Asked(item, (), (), trial.truth, conventions), Reply(choice or ""))
            return replace(own, authority=by, grader=grader)

        verdicts = {}
        for by, old in trial.verdicts.items():
            is_read_by_rule = by is Authority.RULE and old.grader != "imported" and not wants_judge(item)
            is_closed = (item.options or item.answer in ("yes", "no")) and not wants_judge(item)
            if old.status is Status.ERROR:
                verdicts[by] = old
            elif by is Authority.PERSON:
                continue
            elif is_read_by_rule and trial.reply:
                asked = Asked(item, trial.order, turns if len(turns) > 2 else (), trial.truth, conventions)
                verdicts[by] = task.grade(asked, trial.reply)
            elif old.choice is not None and is_closed:
                verdicts[by] = marked(old.choice, by, old.grader)
            elif overlay.moves_truth and old.status is Status.ANSWERED:
                return None
            else:
                verdicts[by] = old
        if trial.id in overlay.readings:
            verdicts[Authority.PERSON] = marked(overlay.readings[trial.id], Authority.PERSON, "person")
        return verdicts


def _is_worded_as(plan: Plan, step: Step, stored: Mapping[str, StoredTrial]) -> bool:
    """A probe draws its wording from the item, ground truth included, so one id may have two wordings."""

    def reply_to(item: str, trial: str) -> str:
        return reply.text if (reply := stored[trial].reply) else ""

    shown = plan.shown(replace(step, shown=replace(step.shown, corruption=None)), reply_to)
    body = stored[step.id].request
    return not body or turn_texts(json.dumps(plan.request(step, shown=shown).to_dict())) == turn_texts(body)
