"""Explain a run's failed items, from the trials that the search has stored."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from scotoma.core.boxes import Box
from scotoma.core.hashing import canonical_json, content_key
from scotoma.core.items import Item
from scotoma.core.messages import Decoding
from scotoma.core.trials import BASELINE
from scotoma.engine.plan import Plan, trial_id
from scotoma.features.report.examples import load_cases
from scotoma.features.why.result import Explained
from scotoma.probes.base import Outcome
from scotoma.probes.why import Why
from scotoma.probes.why.search import Diagnosis, Wanted
from scotoma.results.label_errors import Suspect
from scotoma.results.run_data import RunData
from scotoma.store import trials
from scotoma.store.tables import verdict_table
from scotoma.tasks.prompt import Prompt


def failed_items(data: RunData) -> list[Item]:
    """In a seeded order, so that any start of it is a fair sample."""
    baseline = data.verdicts[data.verdicts.probe == BASELINE]
    failed = set(baseline["item"][baseline.correct == 0])
    seed = data.run.definition["seed"]
    return sorted(
        (item for item in data.items if item.id in failed), key=lambda item: content_key(seed, item.id)
    )


def search_plan(data: RunData) -> Plan:
    definition = data.run.definition
    prompt = Prompt.stored(definition["prompt"], data.items)
    plan = Plan(
        [(Why({}, prompt, data.items),)], prompt, Decoding(**definition["decoding"]), definition["seed"]
    )
    plan.probabilities_of = partial(trials.reply_probabilities, data.workspace, data.run)
    return plan


def explained(data: RunData, items: Sequence[Item], suspects: Mapping[str, Suspect]) -> Iterator[Explained]:
    """Those whose search has come to its end."""
    plan = search_plan(data)
    found: dict[str, tuple[Diagnosis, Mapping[str, str]]] = {}
    for item in items:
        if item.id in suspects:
            found[item.id] = Diagnosis("label"), {}
        elif result := _replayed(data, plan, item):
            found[item.id] = result
    evidence = {
        key: [ids[canonical_json(each)] for each in diagnosis.evidence] or [trial_id(key, BASELINE, {})]
        for key, (diagnosis, ids) in found.items()
    }
    by_id, verdicts = {item.id: item for item in items}, verdict_table(data.workspace, data.run)
    cases = load_cases(data.workspace, data.run, verdicts, by_id, {own[0] for own in evidence.values()})
    for key, (diagnosis, ids) in found.items():
        item, own = by_id[key], list(dict.fromkeys(evidence[key]))
        agreeing = suspects[key].runs if key in suspects else ()
        yield Explained(
            item, diagnosis.cause, own, _in_pixels(item, diagnosis.region), len(ids), cases[own[0]], agreeing
        )


def searched(data: RunData) -> Collection[str]:
    """The items that have trials of the search."""
    table = verdict_table(data.workspace, data.run)
    return set(table["item"][table.probe == Why.name])


def _replayed(data: RunData, plan: Plan, item: Item) -> tuple[Diagnosis, dict[str, str]] | None:
    """Its diagnosis, and by condition the ids of the trials that the search made."""
    settled = trials.settled_verdicts(data.workspace, data.run, item.id)
    root, *steps = plan.walk(item, lambda step: settled.get(step.id))
    made = [step for step in (root, *steps) if step.id in settled]
    history = [
        Outcome(step.condition, settled[step.id], plan.probabilities_of(item.id, step.id)) for step in made
    ]
    (probe,) = plan.probes
    assert isinstance(probe, Why)
    diagnosis = probe.search(root.shown, history)
    return (
        None
        if isinstance(diagnosis, Wanted)
        else (diagnosis, {canonical_json(step.condition): step.id for step in made[1:]})
    )


def _in_pixels(item: Item, region: Box | None) -> Box | None:
    if region is None:
        return None
    left, top, right, bottom = (
        round(at * side) for at, side in zip(region, item.pictures[0].size() * 2, strict=True)
    )
    return left, top, right, bottom
