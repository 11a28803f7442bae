"""One number for each item: how badly the model did on it under the chosen condition."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import Item, Kind
from scotoma.core.text import plural
from scotoma.core.trials import BASELINE, Condition
from scotoma.metrics.agreement import is_one_answer
from scotoma.probes.registry import classes_of, report_order, unpooled_keys
from scotoma.store.outcomes import Outcome, outcomes
from scotoma.store.runs import RunRecord
from scotoma.store.tables import caption_replies
from scotoma.store.workspace import Workspace

_NEEDS = {
    "error": "graded items, with a key or references",
    "drop": "graded items, and a probe other than the baseline",
    "change": "answers that were read, and a probe other than the baseline",
    "unread": "replies",
}
_OF_READ_REPLIES = ("misleading_rate", "flip_rate")
_ALL_TASKS = "all"


class Scopes:
    def __init__(self, run_name: str, stored: Mapping[str, Sequence[str]]) -> None:
        """`stored` has each probe's conditions as JSON text."""
        if not stored:
            raise InputError(f'the run "{run_name}" has no trials yet')
        self._run_name = run_name
        self.conditions: dict[str, dict[str, Condition]] = {
            probe: {text: json.loads(text) for text in stored[probe]}
            for probe in sorted(stored, key=report_order)
        }

    def likely_probes(self, given: Mapping[str, Any]) -> list[str]:
        """Those that have the given keys. Corruption comes first, as it is what slices were made for."""
        probes = sorted(self.conditions, key=lambda probe: probe != "corrupt")
        return [
            p for p in probes if any(given.keys() <= each.keys() for each in self.conditions[p].values())
        ] or probes

    def narrow(self, probe: str, given: Mapping[str, Any]) -> tuple[Condition, dict[str, Condition]]:
        """`given` with the run's own values, so 3 for "3", and the conditions that it covers."""
        if probe not in self.conditions:
            raise InputError(
                f'the run "{self._run_name}" has no probe "{probe}"; it has {", ".join(self.conditions)}'
            )
        covered = self.conditions[probe]
        own: dict[str, str | int] = {}
        keys = list(dict.fromkeys(key for each in covered.values() for key in each))
        for key, value in given.items():
            if key not in keys:
                known = f"its keys are {', '.join(keys)}" if keys else "it has none"
                raise InputError(f'the probe {probe} has no key "{key}"; {known}')
            levels = {str(each[key]): each[key] for each in covered.values() if key in each}
            if str(value) not in levels:
                known = f"it has {', '.join(sorted(levels))}" if levels else "it has none"
                raise InputError(f"{describe(probe, own)} has no trials with {key}={value}; {known}")
            own[key] = levels[str(value)]
            covered = {text: each for text, each in covered.items() if each.get(key) == own[key]}
        return {key: own[key] for key in keys if key in own}, covered


def describe(probe: str, condition: Condition) -> str:
    """As `--probe` takes it."""
    return ":".join([probe, *(f"{key}={value}" for key, value in condition.items())])


def parse(probe: str | None, condition: Mapping[str, Any] | None) -> tuple[str | None, dict[str, Any]]:
    """A probe may bring its condition along, as in corrupt:corruption=snow:severity=3."""
    name, *pairs = (part.strip() for part in (probe or "").split(":"))
    given: dict[str, Any] = {}
    for pair in pairs:
        key, _, value = (part.strip() for part in pair.partition("="))
        if not (key and value):
            raise InputError(f'"{pair}" in "{probe}" should have the form key=value')
        given[_SETTINGS.get(key, key)] = value
    return name or None, given | dict(condition or {})


# People will write what they gave to `run`.
_SETTINGS = {"kinds": "corruption", "severities": "severity"}


@dataclass(frozen=True)
class Measured:
    probe: str
    condition: Condition
    measure: str
    errors: Mapping[str, float]  # by item id; if there are none, the first note says why
    notes: list[str]


class Measurer:
    def __init__(
        self, workspace: Workspace, run: RunRecord, scopes: Scopes, items: Sequence[Item], task: str | None
    ) -> None:
        self._workspace, self._run, self._scopes = workspace, run, scopes
        self._task_score = _task_scorer(workspace, run, items, task) if task else None
        self._captions = {item.id for item in items if item.kind is Kind.CAPTION}

    def measure(self, probe: str | None, given: Mapping[str, Any], measure: str | None) -> Measured:
        """What is left open is settled by what can be measured."""
        if measure is not None and measure not in _NEEDS:
            raise InputError(f'the measure must be {", ".join(_NEEDS)}, not "{measure}"')
        probes = [probe] if probe else self._scopes.likely_probes(given)
        for name in probes:
            for kind in [measure] if measure else ["error"] if self._task_score else ["error", "change"]:
                if found := self._worst_level(name, given, kind):
                    return found
        need = (
            _NEEDS[measure]
            if measure
            else "graded items, or a probe whose answers may differ from the baseline's"
        )
        subject = describe(probe, given) if probe else f'the run "{self._run.name}"'
        reason = f"there is no {measure or 'error'} to slice in {subject}: that takes {need}"
        return Measured(probes[0], self._scopes.narrow(probes[0], given)[0], measure or "error", {}, [reason])

    def _worst_level(self, probe: str, given: Mapping[str, Any], measure: str) -> Measured | None:
        own, covered = self._scopes.narrow(probe, given)
        levels: dict[tuple[tuple[str, str | int], ...], list[str]] = {}
        for text, each in covered.items():
            level = tuple(
                (key, each[key]) for key in sorted(unpooled_keys(probe)) if key in each and key not in own
            )
            levels.setdefault(level, []).append(text)
        parents = self._parents(probe) if measure in ("drop", "change") else {}
        found = {level: self._outcomes(probe, texts) for level, texts in levels.items()}
        read_only = measure in ("error", "drop") and _is_about_answers(probe)
        errors = {level: _errors(own, measure, parents, read_only) for level, own in found.items()}
        notes = []
        captions = self._captions & (ids := {item for own in errors.values() for item in own})
        if captions and captions != ids and measure != "unread":
            errors = {
                level: {item: error for item, error in own.items() if item not in captions}
                for level, own in errors.items()
            }
            notes.append(
                f"Captions and questions are never pooled, so this leaves out "
                f"{plural(len(captions), 'caption')}; --task {_ALL_TASKS} slices them."
            )
        measured = [level for level in errors if errors[level]]
        if not measured:
            return None
        worst = max(measured, key=lambda level: fmean(errors[level].values()))
        if read_only and (unread := sum(not each.is_read for each in found[worst])):
            notes.append(
                f"This leaves out {plural(unread, 'reply', 'replies')} with no answer; "
                "--measure unread slices them."
            )
        if len(measured) > 1 and worst:
            keys, shown = " and ".join(key for key, _ in worst), describe(probe, dict(worst))
            notes.append(f"Levels of {keys} are never pooled, so this is the worst one: {shown}.")
        return Measured(probe, {**dict(worst), **own}, measure, errors[worst], notes)

    def _parents(self, probe: str) -> dict[str, Outcome]:
        below = probe.rpartition("+")[0] or BASELINE
        return {each.trial: each for each in self._outcomes(below, self._scopes.conditions.get(below, ()))}

    def _outcomes(self, probe: str, conditions: Collection[str]) -> list[Outcome]:
        found = outcomes(self._workspace, self._run, probe, conditions)
        return [each._replace(score=self._task_score(each)) for each in found] if self._task_score else found


def _is_about_answers(probe: str) -> bool:
    """Whether the probe's main metric is about misled or flipped answers. An unread reply is neither."""
    return any(line.metric in _OF_READ_REPLIES for line in classes_of(probe)[-1].summary[:1])


def _errors(
    found: Sequence[Outcome], measure: str, parents: Mapping[str, Outcome], read_only: bool
) -> dict[str, float]:
    values: dict[str, list[float]] = {}
    for own in found:
        parent = parents.get(own.parent or "")
        if read_only and not (own.is_read and (parent is None or parent.is_read)):
            continue
        if (value := _value(measure, own, parent)) is not None:
            values.setdefault(own.item, []).append(value)
    return {item: fmean(each) for item, each in values.items()}


def _value(measure: str, own: Outcome, parent: Outcome | None) -> float | None:
    if measure == "unread":
        return float(not own.is_read)
    if measure == "error":
        return None if own.score is None else 1 - own.score
    if parent is None:
        return None
    if measure == "drop":
        return None if own.score is None or parent.score is None else parent.score - own.score
    if own.choice is None or parent.choice is None:
        return None
    return float(not is_one_answer(own.grader, own.choice, parent.choice, own.score, parent.score))


def _task_scorer(
    workspace: Workspace, run: RunRecord, items: Sequence[Item], task: str
) -> Callable[[Outcome], float | None]:
    """A caption's tuple F1 on one task. It has none if neither it nor its references touch the task."""
    from scotoma.grading.captions.claims import claims_of
    from scotoma.grading.captions.tuples import TASKS, reference_tuples, tasks_of

    if task not in (*TASKS, _ALL_TASKS):
        raise InputError(f'the task must be one of {", ".join(TASKS)} or {_ALL_TASKS}, not "{task}"')
    replies = {trial: text for _, trial, text in caption_replies(workspace, run)}
    if not replies:
        raise InputError(f'the run "{run.name}" has no captions, so it has no task "{task}"')
    references = {item.id: item.references for item in items if not item.question}

    def score(outcome: Outcome) -> float | None:
        if not (own := references.get(outcome.item)):
            return None
        if task == _ALL_TASKS:
            return outcome.score
        said, _, covered = claims_of(replies.get(outcome.trial, ""), own)
        counts = [
            sum(task in tasks_of(t) for t in tuples) for tuples in (covered, said, reference_tuples(own))
        ]
        return 2 * counts[0] / sum(counts[1:]) if any(counts) else None

    return score
