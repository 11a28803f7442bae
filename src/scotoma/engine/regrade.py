"""Read a run's stored replies again, by today's rules or with a judge. The model is never asked."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from scotoma.core.fingerprints import function_fingerprint, module_fingerprint
from scotoma.core.items import Item
from scotoma.core.messages import Decoding, Status
from scotoma.core.text import plural
from scotoma.core.trials import BASELINE, Verdict
from scotoma.engine.plan import Plan, Step, trial_id
from scotoma.grading.graders import GRADERS
from scotoma.grading.judge import Case, needs_judge
from scotoma.grading.specs import PYTHON, name_of
from scotoma.inference.judge import Judge, Judgement
from scotoma.probes.registry import parse_chain
from scotoma.store import requests, runs, trials
from scotoma.store.runs import RunRecord
from scotoma.store.trials import Graded
from scotoma.store.workspace import Workspace
from scotoma.tasks.base import Asked, Task
from scotoma.tasks.prompt import Prompt
from scotoma.tasks.registry import task_of

log = logging.getLogger("scotoma")


def grader_fingerprints(items: Iterable[Item]) -> dict[str, str]:
    """By grader. Nothing is imported for one that is named as python:MODULE:FUNCTION."""
    found: dict[str, str | None] = {}
    for spec in sorted({item.grader.strip() for item in items if item.grader}):
        if spec.startswith(PYTHON):
            found[spec] = module_fingerprint(spec.split(":")[1])
        elif (name := name_of(spec)) not in GRADERS.own and name in GRADERS:
            found[name] = function_fingerprint(GRADERS[name])
    return {name: fingerprint for name, fingerprint in found.items() if fingerprint}


@dataclass
class Changes:
    read: int = 0
    changed: int = 0  # trials whose answer or grade is now another
    stale: int = 0  # trials that were planned on an answer that has changed, and have left the run


class OtherGrader(NamedTuple):
    """A new `--grader` for a stored run."""

    spec: str
    items: Sequence[Item]  # all the run's, with it set
    own: Mapping[str, str]  # by item, the graders that it leaves alone


def regrade_run(
    workspace: Workspace,
    run: RunRecord,
    judge: Judge | None,
    *,
    rules: bool,
    other: OtherGrader | None = None,
) -> Changes:
    """All or nothing. Without `rules`, only the judge reads, and only what it has not read yet."""
    new_judge = judge is not None and judge.record != run.state.judge
    read, items = 0, {item.id: item for item in runs.load_items(workspace, run)}
    altered = {item.id: item for item in other.items if item.grader != items[item.id].grader} if other else {}
    items |= altered
    regraded: list[tuple[Graded, Verdict, Judgement | None]] = []
    unjudged: list[tuple[Graded, Case]] = []
    conversations = requests.conversations(workspace, run)
    for each in trials.graded_replies(workspace, run, only_misses=not rules):
        read, item = read + 1, items[each.item]
        turns = conversations.get((each.item, each.trial), ())
        asked, task = Asked(item, each.order, turns, each.truth, run.state.conventions), task_of(item)
        by_rule = task.grade(asked, each.reply) if rules else each.by_rule
        case = Case(asked.as_shown, each.order, task.meant(asked, each.reply).text, by_rule)
        stands = each.by_judge if needs_judge(case) and each.by_judge and not _failed(each.by_judge) else None
        stands = None if each.item in altered else stands
        if judge and needs_judge(case) and (new_judge or not stands):
            unjudged.append((each, case))
        elif (by_rule, stands) != (each.by_rule, each.by_judge):
            regraded.append((each, by_rule, Judgement(stands) if stands else None))
    if judge:
        judgements = judge.judgements([case for _, case in unjudged])
        regraded += [(unjudged[index][0], unjudged[index][1].by_rule, each) for index, each in judgements]

    changed = 0
    touched: dict[str, set[str]] = {}
    with workspace.transaction():
        for each, by_rule, judgement in regraded:
            by_judge, error = judgement or (None, None)
            trials.save_verdict(workspace, run, each.item, each.trial, by_rule)
            trials.save_judgement(workspace, run, each.item, each.trial, by_judge, error)
            changed += _reading(by_judge or by_rule) != _reading(each.by_judge or each.by_rule)
            touched.setdefault(each.item, set()).add(each.trial)
        stale = _drop_stale(workspace, run, items, touched) if touched and not run.is_imported else 0
        if other:
            trials.change_grader(workspace, run, other.spec, altered.values())
            run.state.own_grader = dict(other.own)
        if rules:
            run.state.graders = grader_fingerprints(items.values())
        if judge:
            run.state.judge = judge.record
        runs.save_run(workspace, run)
    if rules:
        settle_conventions(workspace, run, set(map(task_of, items.values())))
    return Changes(read, changed, stale)


def settle_conventions(workspace: Workspace, run: RunRecord, tasks: Iterable[Task]) -> None:
    """A task reads all of a run's replies one way. If the replies so far show another, all are read again."""
    for task in tasks:
        if not (found := task.settle(workspace, run)).items() <= run.state.conventions.items():
            run.state.conventions |= found
            items = {item.id: item for item in runs.load_items(workspace, run) if task_of(item) is task}
            with workspace.transaction():
                for each in list(trials.graded_replies(workspace, run)):
                    if each.item in items:
                        asked = Asked(items[each.item], each.order, (), each.truth, run.state.conventions)
                        trials.save_verdict(
                            workspace, run, each.item, each.trial, task.grade(asked, each.reply)
                        )
                runs.save_run(workspace, run)


def _failed(verdict: Verdict) -> bool:
    return verdict.status is Status.ERROR


def _reading(verdict: Verdict) -> object:
    return verdict.status, verdict.choice, verdict.score


def _drop_stale(
    workspace: Workspace, run: RunRecord, items: Mapping[str, Item], regraded: Mapping[str, Collection[str]]
) -> int:
    """A cue is chosen by its parent's answer, so a new reading of that answer calls for other cues."""
    plan, dropped = stored_plan(run), 0
    for item_id, changed in regraded.items():
        links, planned = (
            requests.links(workspace, run, item_id),
            _planned(workspace, run, plan, items[item_id]),
        )
        kept = [each for each in links if each in planned or not _stands_on(each, changed, links)]
        dropped += trials.drop_trials_but(workspace, run, item_id, kept)
    if dropped:
        run.state.unfinished = list(dict.fromkeys([*run.state.unfinished, *run.state.probes]))
    return dropped


def drop_outdated(
    workspace: Workspace, run: RunRecord, asked: Plan, items: Sequence[Item], known: int
) -> None:
    """Remove the trials that a resumed run's probes no longer make, lest they be pooled with the new ones.

    `known` is how many stored trials the command's own plan accounts for.
    """
    names = {probe.name for probe in asked.probes if probe.is_correctable}
    if not names or requests.count_trials(workspace, run) == known:
        return
    plan, dropped = stored_plan(run, asked.specs), 0
    with workspace.transaction():
        for item in items:
            if links := requests.links(workspace, run, item.id):
                planned = _planned(workspace, run, plan, item)
                settled = trials.settled_verdicts(workspace, run, item.id).keys() & planned
                outdated = {
                    trial
                    for trial, (parent, probe) in links.items()
                    if trial not in planned and parent in settled and probe.rpartition("+")[2] in names
                }
                kept = [each for each in links if not (each in outdated or _stands_on(each, outdated, links))]
                dropped += trials.drop_trials_but(workspace, run, item.id, kept) if outdated else 0
    _tell_of_outdated(dropped)


def drop_reworded(workspace: Workspace, run: RunRecord, asked: Plan, items: Sequence[Item]) -> None:
    """Remove the trials that asked for another form of answer, lest one run hold two prompts."""
    dropped = 0
    with workspace.transaction():
        for item in items:
            stored = partial(requests.asked_text, workspace, run, item.id, trial_id(item.id, BASELINE, {}))
            if asked.task_of(item).is_outdated(item, asked.prompt, stored):
                dropped += trials.drop_trials_but(workspace, run, item.id, ())
        if dropped:
            run.state.unfinished = list(dict.fromkeys([*run.state.unfinished, BASELINE, *run.state.probes]))
            runs.save_run(workspace, run)
    _tell_of_outdated(dropped)


def _tell_of_outdated(dropped: int) -> None:
    if dropped:
        log.warning(
            "%s that this version of scotoma would not ask left the run; the replies stay in the cache",
            plural(dropped, "trial"),
        )


def stored_plan(run: RunRecord, more_specs: Sequence[str] = ()) -> Plan:
    prompt = Prompt.stored(run.definition["prompt"])
    chains = [parse_chain(spec) for spec in dict.fromkeys([*run.state.probes, *more_specs])]
    return Plan(chains, prompt, Decoding(**run.definition["decoding"]), run.definition["seed"])


def _planned(workspace: Workspace, run: RunRecord, plan: Plan, item: Item) -> set[str]:
    settled = trials.settled_verdicts(workspace, run, item.id)
    plan.probabilities_of = partial(trials.reply_probabilities, workspace, run)
    return {step.id for step in plan.walk(item, partial(_verdict_of, settled))}


def _stands_on(trial: str, others: Collection[str], links: Mapping[str, requests.Link]) -> bool:
    parent = links[trial].parent if trial in links else None
    return parent is not None and (parent in others or _stands_on(parent, others, links))


def _verdict_of(settled: Mapping[str, Verdict], step: Step) -> Verdict | None:
    return settled.get(step.id)
