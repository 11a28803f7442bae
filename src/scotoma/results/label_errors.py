"""Items whose ground truth is in doubt, because different models agree on another answer."""

from collections.abc import Sequence
from typing import NamedTuple

from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.store.runs import RunRecord, list_runs
from scotoma.store.tables import root_answers
from scotoma.store.workspace import Workspace

_FEWEST_OTHERS = 2
_LEAST_ACCURACY = 0.6  # a model that is mostly wrong is no witness


class Suspect(NamedTuple):
    answer: str  # as a verdict's choice
    runs: Sequence[str]  # the others that give it


def suspected_labels(workspace: Workspace, run: RunRecord, items: Sequence[Item]) -> dict[str, Suspect]:
    """By item. Every other model that answered it must give this run's wrong answer. Each model counts
    once.
    """
    own = {key: choice for key, choice, correct in root_answers(workspace, run) if correct == 0}
    others = {_model_key(each): each for each in list_runs(workspace) if not each.draws}
    others.pop(_model_key(run), None)
    votes: dict[str, dict[str, str]] = {}
    for other in others.values() if own and len(others) >= _FEWEST_OTHERS else ():
        answers = root_answers(workspace, other)
        if sum(correct == 1 for _, _, correct in answers) >= _LEAST_ACCURACY * len(answers):
            for key, choice, _ in answers:
                votes.setdefault(key, {})[other.name] = choice
    return {
        item.id: Suspect(own[item.key], list(cast))
        for item in items
        if len(cast := votes.get(item.key, {})) >= _FEWEST_OTHERS
        and set(cast.values()) == {own.get(item.key)}
    }


def _model_key(run: RunRecord) -> str:
    """Other settings, an adapter or a fix make no independent witness. Two functions may, whatever their
    names.
    """
    facts = run.definition["model"]
    if run.model.startswith("python:") and "<" in run.model:
        return run.token
    return content_key(facts.get("weights") or run.model, facts.get("base_url"), facts.get("revision"))
