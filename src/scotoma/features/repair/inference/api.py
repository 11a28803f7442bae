"""The steps of a repair with no training: split, choose, bound the error, and judge."""

import json
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean
from typing import Any, NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.core.hashing import content_key
from scotoma.core.items import Item, Kind
from scotoma.core.messages import Decoding, Reply, Request
from scotoma.core.model import Model, Ready, Resizing
from scotoma.core.trials import BASELINE
from scotoma.datasets.native import write_native
from scotoma.engine.plan import Plan
from scotoma.features.repair import setup
from scotoma.features.repair.arms import REPAIR
from scotoma.features.repair.evaluation import HELD_OUT, Evaluator, Paper, Variant
from scotoma.features.repair.inference import abstention
from scotoma.features.repair.inference.exam import Case, Examiner
from scotoma.features.repair.inference.search import FITTING, NAMES, Search
from scotoma.features.repair.recipes import Brief, sentences
from scotoma.features.repair.result import card, verdict_record
from scotoma.features.repair.samples import Wording
from scotoma.features.repair.setup import Setting
from scotoma.features.repair.verdict import BEFORE
from scotoma.features.runs.models import check_server, model_of
from scotoma.features.why.api import stored_explanation
from scotoma.grading import wants_judge
from scotoma.inference.cached_model import CachedModel, Reporter, ask_all
from scotoma.models import ModelSource
from scotoma.models.fixed.adapter import FixedModel, given_as
from scotoma.models.fixed.answers import REQUESTS, Ask
from scotoma.models.fixed.fix import CARRIED, Abstention, Fix, Owner, Remedies
from scotoma.models.stored import stored_options, with_tiles
from scotoma.probes.registry import parse_chain
from scotoma.render.progress import watching
from scotoma.results.findings import check_claims
from scotoma.results.run_data import RunData
from scotoma.store.runs import RunRecord, get_run
from scotoma.store.trials import reply_details
from scotoma.store.workspace import Workspace, open_workspace
from scotoma.tasks.prompt import Prompt
from scotoma.tasks.question_answering import cues
from scotoma.tasks.question_answering.yes_no import yes_choice

# By a cause that `why` has found, the remedies for it.
_FOR_CAUSE = {
    "position": ("prior", "vote"),
    "wording": ("instruction",),
    "prior": ("contrast", "threshold"),
    "detail": ("tiles",),
    "exposure": ("exposure",),
    "orientation": ("rotation",),
}
_TIMED = 6  # items, where the replies do not tell how long they took


@dataclass(frozen=True)
class Choices:
    remedies: Sequence[str]
    instructions: Sequence[str]
    systems: Sequence[str]
    max_error: float | None


class _Goal(NamedTuple):
    probe: str
    training_probes: Sequence[str]
    probes: Sequence[str]  # that measure the target on held-out items
    targets: Sequence[str]


def fit_fix(
    setting: Setting,
    choices: Choices,
    source: ModelSource | None,
    options: Mapping[str, Any],
    trust_code: bool,
) -> dict[str, Any]:
    run, folder, held_out = setting.record, setting.folder, setting.judged[HELD_OUT]
    graded = [item for item in setting.items if item.answer is not None or item.kind is Kind.LOCATION]
    _check(setting, choices, graded)
    with ExitStack() as stack:
        workspace = stack.enter_context(open_workspace(setting.source.workspace))
        model = model_of(workspace, run, source, options, trust_code)
        if isinstance(model, FixedModel):
            raise InputError(f'"{run.name}" ran with a fix, and fixes do not stack; repair a run without it')
        tiled = with_tiles(run.model, run.definition, run.state.model_options, source, None)
        for each in filter(None, (model, tiled)):
            stack.callback(each.close)
        stack.enter_context(folder.held())
        data, ids = RunData(workspace, run), {item.id for item in graded}
        training = [item for item in setting.chosen_training() if item.id in ids]
        goal = _goal(setting, data, training)
        with watching(setting.progress) as display:
            reporter = Reporter(run.name, display.update)
            check_server(workspace, run, model, reporter)
            examiner = _examiner(workspace, run, graded, goal, model, tiled, reporter)
            search = _search(examiner, data, training, goal, choices, tiled is not None, reporter)
            remedies, rule, bound = search.best(), None, None
            if choices.max_error is not None:
                unused = graded if remedies == Remedies() else [item for item in held_out if item.id in ids]
                rule, bound = abstention.fit_rule(examiner, remedies, unused, choices.max_error)
        fix = _fix(run, model, source, options, graded, remedies, rule)
        plan = {
            "fix": fix.key,
            "held-out items": content_key([item.key for item in held_out]),
            "model": fix.model.facts,
        }
        token = folder.claim(plan | {"target": goal.probe}, setting.fresh)
        write_native(held_out, folder.path / "held_out.jsonl", folder.path / "images")
        facts = setting.facts(run.model, goal.probe) | {
            "method": "inference",
            "training": {
                "samples": len(search.cases),
                "items": len(training),
                "made": "the run's own trials",
            },
            "remedies": list(remedies.in_words()),
            "tried": search.records,
            "has_probabilities": search.has_probabilities,
            "abstention": bound,
            "cost": None,
        }
        facts |= verdict_record([], {}) | {"notes": []}
        if remedies != Remedies() or rule:
            fixed = FixedModel(tiled if tiled and remedies.all_tiles else model, fix)
            facts |= _judged(setting, workspace, goal, model, fixed, token, examiner, facts)
            fix.save(folder.path)
        if remedies == Remedies():
            why = "was tried" if list(choices.remedies) == ["none"] else "helped on the training items"
            facts["sentences"] = [f"No remedy {why}, so the model's answers stay as they are."]
        folder.write("verdict", facts)
        write_file(folder.path / "README.md", card(facts))
        shutil.rmtree(folder.scratch, ignore_errors=True)
        if "runs" in facts:
            setting.evaluator(token).keep(facts)
    return facts


def _check(setting: Setting, choices: Choices, graded: Sequence[Item]) -> None:
    if unknown := set(choices.remedies) - {*NAMES, "none"}:
        raise InputError(f'--remedy takes {", ".join(NAMES)} or none, not "{min(unknown)}"')
    if not graded or any(map(wants_judge, graded)):
        raise InputError("--method inference needs questions with a ground truth that a rule can grade")
    if choices.max_error is not None:
        abstention.check_enough(graded, choices.max_error)


def _goal(setting: Setting, data: RunData, training: Sequence[Item]) -> _Goal:
    if not (tables := data.tables_of(training)):
        raise InputError(
            f'the run "{data.run.name}" has no replies on the training side; run more of it first'
        )
    findings = sorted((each for each in check_claims(tables) if each.holds), key=lambda each: -each.harm)
    found = (BASELINE if each.probe == "instruction" else each.probe for each in findings)
    spec = setting.probe or (setting.chosen and setting.chosen.probe)
    spec = spec or next((each for each in found if each in FITTING), BASELINE)
    name = BASELINE if spec == "instruction" else spec.partition(":")[0].strip()
    if name not in FITTING:
        raise InputError(f'--method inference takes --probe {", ".join(FITTING)}, not "{spec}"')
    if name == "order":
        return _Goal(name, [name], [name], ["order.accuracy", "order.flip_rate"])
    if name == BASELINE:
        within = f":category={','.join(setting.categories)}" * bool(setting.categories)
        has_both = len({item.answer == yes for item in training if (yes := yes_choice(item))}) == 2
        metrics = ["balanced_accuracy"] * has_both + ["accuracy"]
        return _Goal(name, [], [], [f"{BASELINE}.{metric}{within}" for metric in metrics])
    brief = Brief("", training, {}, Wording(Prompt()), setting.folder.scratch, setting.seed)
    recipe = setup.make_aim(setting.source, brief, spec, setting.chosen)
    probes = recipe.probes(setting.judged[HELD_OUT])
    if name == "corrupt":
        return _Goal(name, probes, probes, recipe.targets())
    free = [
        ",".join(str(number) for number in range(1, len(own) + 1) if number not in held)
        for own, held in ((cues.EXPLICIT, sentences.HELD_EXPLICIT), (cues.IMPLICIT, sentences.HELD_IMPLICIT))
    ]
    own = [f"mislead:cue=explicit,truthful:template={free[0]}", f"mislead:cue=implicit:template={free[1]}"]
    return _Goal(name, own, probes, recipe.targets())


def _examiner(
    workspace: Workspace,
    run: RunRecord,
    items: Sequence[Item],
    goal: _Goal,
    model: Model,
    tiled: Model | None,
    reporter: Reporter,
) -> Examiner:
    @cache
    def asker(all_tiles: bool) -> Ask:
        cached = CachedModel(workspace, run, tiled if tiled and all_tiles else model, reporter)
        known: dict[Request, Reply] = {}

        def ask(requests: Sequence[Request]) -> list[Reply]:
            new = [each for each in requests if each not in known]
            known.update(zip(new, ask_all(workspace, cached, new, reporter), strict=True))
            return [known[each] for each in requests]

        return ask

    definition = run.definition
    prompt, decoding = Prompt.stored(definition["prompt"], items), Decoding(**definition["decoding"])
    seen_size = model.seen_size if isinstance(model, Resizing) else None
    plan = Plan(list(map(parse_chain, goal.training_probes)), prompt, decoding, definition["seed"], seen_size)
    limit = run.state.token_limit or decoding.max_tokens
    return Examiner(plan, limit, run.state.conventions, lambda remedies: asker(remedies.all_tiles))


def _search(
    examiner: Examiner,
    data: RunData,
    training: Sequence[Item],
    goal: _Goal,
    choices: Choices,
    has_tiles: bool,
    reporter: Reporter,
) -> Search:
    ids = {item.id for item in training}
    causes = {each.cause for each in stored_explanation(data).items if each.item.id in ids}
    wanted = (
        {name for cause in causes for name in _FOR_CAUSE.get(cause, ())} if goal.probe == BASELINE else set()
    )
    given = ["instruction"] * bool(choices.instructions) + ["system"] * bool(choices.systems)
    names = {*(choices.remedies or FITTING[goal.probe]), *given} - (set() if has_tiles else {"tiles"})
    cases = examiner.clean_cases(training)
    cases += list(examiner.changed_cases(cases)) if names - {"none"} else []
    wanted |= set(choices.remedies)
    return Search(
        examiner, cases, goal.probe, names, wanted, choices.instructions, choices.systems, reporter.tell
    )


def _fix(
    run: RunRecord,
    model: Model,
    source: ModelSource | None,
    options: Mapping[str, Any],
    items: Sequence[Item],
    remedies: Remedies,
    rule: Abstention | None,
) -> Fix:
    identity, given = (
        model.identity(),
        stored_options(run.definition, run.state.model_options) | dict(options),
    )
    owner = Owner(
        run.model,
        json.loads(json.dumps(identity.facts, default=str)),
        {name: value for name, value in given.items() if name in CARRIED},
        {given_as(callable(source)): identity.source_code} if identity.source_code else {},
    )
    kinds = {item.kind for item in items if not item.options}
    return Fix(
        remedies=remedies,
        abstention=rule,
        model=owner,
        prompt={name: run.definition["prompt"][name] for name in ("style", "wording", "system")},
        max_tokens=run.state.token_limit or run.definition["decoding"]["max_tokens"],
        without_options="yes/no" if kinds == {Kind.YES_NO} else "open" if kinds == {Kind.OPEN} else "both",
    )


def _judged(
    setting: Setting,
    workspace: Workspace,
    goal: _Goal,
    model: Model,
    fixed: FixedModel,
    token: str,
    examiner: Examiner,
    facts: Mapping[str, Any],
) -> dict[str, Any]:
    """Nothing is held back in these runs, or the rule would hide the remedies' harm."""
    run, fix, scope = setting.record, fixed.fix, (setting.record.token, setting.record.reply_floor)
    rule, has_remedies = fix.abstention, fix.remedies != Remedies()
    answering = FixedModel(fixed.inner, replace(fix, abstention=rule and replace(rule, threshold=0.0)), scope)
    # Only through a fix can a model that has no revision share the run's replies.
    before = model if model.identity().verifiable else FixedModel(model, Fix(), scope)
    variants = [
        Variant(kind, kind, Ready(kind, lambda options, own=own: own), {})  # type: ignore[misc]
        for kind, own in ((BEFORE, before), (REPAIR, answering))
    ]
    stresses = [spec for spec in run.state.probes if rule and spec.startswith(("mislead", "corrupt"))]
    stresses = [spec for spec in stresses if "+" not in spec and not spec.startswith(goal.probe)]
    evaluator: Evaluator = setting.evaluator(token)
    papers = {
        name: Paper(own, goal.probes, [*(setting.guards(goal.probe, own) if has_remedies else ()), *stresses])
        for name, own in setting.judged.items()
    }
    found: dict[str, Any] = {"runs": {name: evaluator.run_name(name, "").rstrip("/") for name in papers}}
    if has_remedies:
        found |= verdict_record(evaluator.rows(papers, variants, goal.targets), {})
    else:
        evaluator.profile(HELD_OUT, papers[HELD_OUT], variants[1])
    after = RunData(workspace, get_run(workspace, evaluator.run_name(HELD_OUT, REPAIR)))
    if rule:
        found["abstention"] = facts["abstention"] | {"held_out": list(abstention.stress_rows(after, rule))}
    stored = setting.folder.read("cost") or _cost(after, examiner, setting.judged[HELD_OUT], model, answering)
    setting.folder.write("cost", stored)
    return found | {"cost": stored}


def _cost(
    after: RunData, examiner: Examiner, items: Sequence[Item], model: Model, fixed: Model
) -> dict[str, float]:
    details = reply_details(after.workspace, after.run)
    own = [details[each] for each in after.tables[BASELINE].trial if each in details]
    cases = examiner.clean_cases(items)
    seconds = [
        [each.seconds for each in examiner.replies(Remedies(), cases)],
        [each["seconds"] for each in own],
    ]
    known = [[each for each in side if each is not None] for side in seconds]
    before, now = (
        map(fmean, known) if all(known) else (_timed(each, cases[:_TIMED]) for each in (model, fixed))
    )
    requests = fmean(each[REQUESTS] for each in own)
    return {
        "requests": requests,
        "extra_requests": requests - 1,
        "seconds": now,
        "extra_seconds": max(0, now - before),
    }


def _timed(model: Model, cases: Sequence[Case]) -> float:
    """One item at a time, as in production, on a model that has seen none of the images."""
    model.load()
    try:
        times = []
        for case in cases:
            started = time.monotonic()
            list(model.ask([case.request]))
            times.append(time.monotonic() - started)
        return fmean(times[1:] or times)
    finally:
        model.close()
