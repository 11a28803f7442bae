"""A row per trial, as a DataFrame or a file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.core.items import Item
from scotoma.core.messages import Request
from scotoma.core.safe_csv import to_csv
from scotoma.core.trials import Authority
from scotoma.probes.registry import report_order
from scotoma.store.drawings import load_drawings
from scotoma.store.runs import get_run, load_items
from scotoma.store.tables import exchange_table, verdict_table
from scotoma.store.workspace import Workspace
from scotoma.tasks.image_generation.prompts import EXPLICIT
from scotoma.tasks.image_generation.questions import has_own_question

COLUMNS = (
    *("trial", "parent", "item", "probe", "condition", "prompt", "reply", "status", "grader", "answer"),
    *("choice", "score", "correct", "category", "pair", "option_order", "probabilities", "error"),
    *("input_tokens", "output_tokens", "details"),
)
_OF_DRAWINGS = {"picture": "string", "judge_correct": "boolean", "person_correct": "boolean"}
_NESTED = ("condition", "probabilities", "details")


def trial_table(workspace: Workspace, name: str) -> pd.DataFrame:
    with workspace.transaction(write=False):
        run = get_run(workspace, name)
        items = {item.id: item for item in load_items(workspace, run)}
        table = verdict_table(workspace, run).join(exchange_table(workspace, run), on="trial")
        drawings = {each.trial: each for each in load_drawings(workspace, run)}
    owners = [items[item_id] for item_id in table["item"]]
    columns: dict[str, list[Any]] = {
        "condition": [json.loads(text) for text in table.condition],
        "prompt": [request and request.transcript() for request in table.request],
        "answer": [_answer_text(item) for item in owners],
        "correct": [None if pd.isna(value) else bool(value) for value in table.correct],
        "category": [item.category for item in owners],
        "pair": [item.pair for item in owners],
        "details": list(map(_details, table.request, table.details)),
        "option_order": [order or None for order in table.option_order],
    }
    if drawings:
        own = [drawings[trial] for trial in table.trial]
        columns |= {
            "answer": [
                answer if each.condition["prompt"] == EXPLICIT and has_own_question(item) else "yes"
                for each, item, answer in zip(own, owners, columns["answer"], strict=True)
            ],
            "picture": [each.picture and str(each.picture.source) for each in own],
            "judge_correct": [each.grade_by(Authority.JUDGE) for each in own],
            "person_correct": [each.grade_by(Authority.PERSON) for each in own],
        }
    table = table.assign(**{name: pd.Series(values, dtype=object) for name, values in columns.items()})
    positions = {item_id: position for position, item_id in enumerate(items)}
    ranks = {probe: report_order(probe) for probe in set(table.probe)}
    keys = [
        (positions[item_id], ranks[probe], [str(value).zfill(6) for value in condition.values()])
        for item_id, probe, condition in zip(table["item"], table.probe, table.condition, strict=True)
    ]
    table = table.iloc[sorted(range(len(keys)), key=keys.__getitem__)].reset_index(drop=True)
    table = table[[*COLUMNS, *(_OF_DRAWINGS if drawings else ())]]
    # Where every trial has a grade the column is plain booleans, which pandas can filter and negate by.
    return table.astype({"correct": bool}) if table.correct.notna().all() else table


def write_trials(table: pd.DataFrame, out: Path) -> None:
    suffix = out.suffix.lower()
    if suffix not in (".jsonl", ".csv", ".parquet"):
        raise InputError(f"{out}: trials are exported as .jsonl, .csv or .parquet")
    rows = table.astype(object).where(table.notna(), None)
    if suffix == ".jsonl":
        write_file(out, (json.dumps(row, ensure_ascii=False) + "\n" for row in rows.to_dict("records")))
        return
    for name in _NESTED:
        texts = [None if value is None else json.dumps(value, ensure_ascii=False) for value in rows[name]]
        rows[name] = pd.Series(texts, dtype=object)
    if suffix == ".csv":
        write_file(out, to_csv(list(rows), rows.itertuples(index=False)))
    else:
        types = dict.fromkeys(COLUMNS, "string") | {"score": "Float64", "correct": "boolean"}
        types |= dict.fromkeys(("input_tokens", "output_tokens"), "Int64")
        types |= _OF_DRAWINGS if "picture" in rows else {}
        write_file(out, rows.astype(types).to_parquet(index=False))


def _details(request: Request | None, of_reply: dict[str, Any] | None) -> dict[str, Any] | None:
    """What the provider said besides, and how each corrupted image was made."""
    recipes = [
        picture.recipe.to_dict() for picture in (request.pictures if request else ()) if picture.recipe
    ]
    return (of_reply or {}) | ({"recipes": recipes} if recipes else {}) or None


def _answer_text(item: Item) -> str | None:
    if item.answer is None or isinstance(item.answer, str):
        return item.answer
    return json.dumps(
        dict(item.answer) if isinstance(item.answer, Mapping) else item.answer, ensure_ascii=False
    )
