"""`correct`: mend a run's ground truth or readings, with no new request."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from scotoma.core.boxes import boxes_of
from scotoma.core.errors import InputError
from scotoma.core.items import Item, Kind
from scotoma.core.trials import BASELINE
from scotoma.core.trust import require_trust
from scotoma.engine.corrections import Restater
from scotoma.engine.plan import trial_id
from scotoma.features.runs.api import Location, Run, open_run
from scotoma.grading import ungradable
from scotoma.grading.ground_truth import as_answer
from scotoma.results.label_errors import suspected_labels
from scotoma.store import corrections as stored
from scotoma.store.corrections import Correction, Overlay
from scotoma.store.runs import RunRecord, get_run, load_items, now, save_run, stored_items
from scotoma.store.trials import item_trials
from scotoma.store.trust import code_to_grade
from scotoma.store.workspace import Workspace, open_workspace
from scotoma.tasks.registry import task_of


def correct(
    run: Run | str,
    item: str | int | None = None,
    answer: Any = None,
    exclude: bool = False,
    *,
    answered: Any = None,
    trial: str | None = None,
    undo: bool = False,
    trust_code: bool = False,
    workspace: Location | None = None,
) -> Run:
    """Correct one item of a run. Its metrics follow at once, and the user's file is left alone.

    Args:
        answer: The right answer: an option's letter or text, a text, a list, a JSON object or a box.
        exclude: Leave the item out of every metric.
        answered: What a misread reply answered, or "" for nothing. `trial` names the reply, by default the
        first.
        undo: Take back the item's last correction, or with no item the run's last.
    """
    run = run if isinstance(run, Run) else open_run(run, workspace)
    if (answer is not None) + exclude + (answered is not None) + undo != 1:
        raise InputError("give one of --answer, --exclude, --answered and --undo")
    if item is None and not undo:
        raise InputError("name the item to correct")
    with correcting(run, trust_code) as (opened, record):
        if undo:
            _undo(opened, record, None if item is None else str(item))
            return run
        own = find_item(opened, record, str(item))
        if answered is not None:
            body = _reading(opened, record, own, trial, answered)
        else:
            body = {"exclude": True} if exclude else {"exclude": False, **truth_of(own, answer)}
        add(opened, record, {own.id: body})
    return run


def list_corrections(run: Run | str, workspace: Location | None = None) -> dict[str, list[dict[str, Any]]]:
    """A run's `corrections`, oldest first, and its `suspects`: items whose ground truth other models
    dispute.
    """
    run = run if isinstance(run, Run) else open_run(run, workspace)
    with open_workspace(run.workspace) as opened:
        record = get_run(opened, run.name)
        items = {item.id: item for item in load_items(opened, record)}
        made, suspects = (
            stored.list_corrections(opened, record.id),
            suspected_labels(opened, record, [*items.values()]),
        )

    def spelt(item: Item, answer: Any) -> str:
        return task_of(item).spell(item, answer)

    return {
        "corrections": [{"item": each.item, **each.body, "created": each.created} for each in made],
        "suspects": [
            {"item": key, "question": items[key].question, "answer": spelt(items[key], items[key].answer)}
            | {"suggested": spelt(items[key], each.answer), "runs": list(each.runs)}
            for key, each in suspects.items()
        ],
    }


@contextmanager
def correcting(run: Run, trust_code: bool) -> Iterator[tuple[Workspace, RunRecord]]:
    with open_workspace(run.workspace) as opened, opened.sole_writer(run.name):
        record = get_run(opened, run.name)
        if record.draws:
            raise InputError(
                f'"{run.name}" is a run of drawings; `scotoma grades` takes people\'s grades of them'
            )
        require_trust(f'the run "{run.name}"', code_to_grade(opened, record), trust_code)
        yield opened, record


def find_item(workspace: Workspace, run: RunRecord, item_id: str) -> Item:
    if not (found := item_id.isprintable() and stored_items(workspace, run, [item_id])):
        raise InputError(f'the run "{run.name}" has no item "{item_id}"')
    return found[0]


def truth_of(item: Item, given: Any) -> dict[str, Any]:
    """A ground truth as it was typed, in the form that the item holds it."""
    if item.kind is Kind.CAPTION:
        raise InputError(f"item {item.id} is to be captioned, so it has references and no answer")
    try:
        if item.kind is Kind.LOCATION:
            return {"box": boxes_of(_parsed(given) if str(given).lstrip().startswith("[") else given)}
        is_record = isinstance(item.answer, Mapping) or (str(given).startswith('["') and not item.options)
        answer = as_answer(item, _parsed(given) if is_record else given)
    except InputError:
        raise
    except ValueError as error:
        wanted = "a box, [x1, y1, x2, y2]" if item.kind is Kind.LOCATION else "JSON"
        raise InputError(f"item {item.id}: its ground truth must be {wanted} ({error})") from error
    if item.kind is Kind.YES_NO and answer not in ("yes", "no"):
        raise InputError(f'item {item.id} was asked as a yes/no question, so its answer cannot be "{given}"')
    if reason := "it is empty" if answer == "" else ungradable(Overlay({"answer": answer}).on(item)):
        raise InputError(f"item {item.id} cannot have that answer: {reason}")
    return {"answer": answer}


def add(workspace: Workspace, run: RunRecord, bodies: Mapping[str, Mapping[str, Any]]) -> None:
    """By item. They are one step, which one undo takes back."""
    with _restating(workspace, run, list(bodies)):
        stored.add_corrections(workspace, run.id, bodies, now())


def _parsed(given: Any) -> Any:
    return json.loads(given) if isinstance(given, str) else given


def _reading(
    workspace: Workspace, run: RunRecord, item: Item, trial: str | None, given: Any
) -> dict[str, Any]:
    trial = trial or trial_id(item.id, BASELINE, {})
    found = item_trials(workspace, run, item.id).get(trial)
    if found is None or found.reply is None:
        raise InputError(f'item {item.id} has no reply in the trial "{trial}"')
    choice = as_answer(item, given) if given != "" else None
    return {"trial": trial, "choice": ", ".join(choice) if isinstance(choice, tuple) else choice}


def _undo(workspace: Workspace, run: RunRecord, item_id: str | None) -> None:
    made = [each for each in stored.list_corrections(workspace, run.id) if item_id in (None, each.item)]
    if not made:
        raise InputError(
            f'there is no correction to undo in "{run.name}"' + f" for item {item_id}" * bool(item_id)
        )
    last: list[Correction] = [each for each in made if each.number == made[-1].number]
    with _restating(workspace, run, [each.item for each in last]):
        stored.remove_corrections(workspace, run.id, last)


@contextmanager
def _restating(workspace: Workspace, run: RunRecord, ids: Sequence[str]) -> Iterator[None]:
    with workspace.transaction():
        before = stored.overlays_of(workspace, run.id)
        yield
        after, restater = stored.overlays_of(workspace, run.id), Restater(workspace, run)
        for item in stored_items(workspace, run, ids):
            restater.apply(item, before.get(item.id, Overlay()), after.get(item.id, Overlay()))
        save_run(workspace, run)
