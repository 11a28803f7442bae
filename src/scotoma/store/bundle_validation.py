"""What a run's rows shed before they leave a workspace, and what those from outside are held to."""

from __future__ import annotations

import json
import re
from typing import Any, get_args, get_origin, get_type_hints

from scotoma.core.hashing import content_key
from scotoma.core.items import LETTERS
from scotoma.core.messages import Status
from scotoma.core.signed_urls import bare_url, without_queries, without_signatures
from scotoma.core.trials import Authority
from scotoma.store.replies import read_request
from scotoma.store.rows import Rows, named_pictures, picture_digests
from scotoma.store.runs import RunRecord, RunState, load_items, stored_items
from scotoma.store.selections import list_selections
from scotoma.store.workspace import Workspace

DIGEST = re.compile(r"[0-9a-f]{64}")

_ROOT = r"(?:~?/(?!/)|[A-Za-z]:\\)"
_WORD = r"[^\s/\\\"',;:]+"
_FOLDERS = re.compile(rf"(?<![\w/\\.]){_ROOT}(?:{_WORD}(?: {_WORD}){{0,5}}[/\\])+")


def without_paths(rows: Rows) -> Rows:
    """Files keep their names and lose their folders. What a model was asked, or said, is left as it is."""
    (run,) = rows["runs"]
    definition = json.loads(run["definition"])
    run = run | {
        "token": "",
        "model": _bare(run["model"]),
        "definition": json.dumps(definition | {"model": _bare(definition["model"])}),
        "state": json.dumps(_bare(json.loads(run["state"]))),
    }
    return rows | {
        "runs": [run],
        "items": [row | {"body": _bare_item(row["body"])} for row in rows["items"]],
        "trials": [row | {"error": _bare(row["error"])} for row in rows["trials"]],
        "replies": [row | {"model_key": ""} for row in rows["replies"]],
    }


def _bare(value: Any) -> Any:
    if isinstance(value, dict):
        return {_bare(name): _bare(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_bare, value))
    return _FOLDERS.sub("", without_queries(value)) if isinstance(value, str) else value


def _bare_item(text: str) -> str:
    body = json.loads(text)
    for picture in named_pictures(body):
        picture[1] = _bare(bare_url(picture[1]) if "://" in picture[1] else picture[1])
    body["metadata"] = without_signatures(body["metadata"])
    return json.dumps(body)


def unknown_state(rows: Rows) -> list[str]:
    """The fields of the run's state that only a later scotoma has."""
    return sorted(set(json.loads(rows["runs"][0]["state"])) - set(get_type_hints(RunState)))


def vet(workspace: Workspace, run: RunRecord, rows: Rows) -> None:
    """Raises a ValueError, TypeError or LookupError for rows that no scotoma would have written."""
    # A digest becomes a file's name, and a request's key is trusted by every run in a workspace.
    _require(all(map(DIGEST.fullmatch, picture_digests(rows))), "an image is not named by its hash")
    for row in rows["requests"]:
        _require(row["key"] == content_key(json.loads(row["body"])), "a request does not fit its key")
        read_request(workspace, row["body"])
    _require(run.name.isprintable() and bool(run.name.strip()), "the run's name is not printable")
    _require(
        {"data", "model", "decoding", "prompt", "seed"} <= run.definition.keys(), "the run is not defined"
    )
    for name, kind in get_type_hints(RunState).items():
        _require(_is(getattr(run.state, name), kind), f"the run's {name} is of the wrong type")
    items = [*stored_items(workspace, run), *load_items(workspace, run)]
    for name, kind in get_type_hints(type(items[0])).items() if items else ():
        _require(all(_is(getattr(item, name), kind) for item in items), f"an item's {name} is unreadable")
    list_selections(workspace)
    ids = {item.id for item in items}
    for row in rows["trials"]:
        _require(row["item"] in ids, "a trial has no item")
        _require(isinstance(json.loads(row["condition"]), dict), "a trial's condition is no object")
        _require(set(row["option_order"]) <= set(LETTERS), "a trial's order of options is not in letters")
    for row in rows["verdicts"]:
        Status(row["status"]), Authority(row["authority"])
    for row in rows["replies"]:
        Status(row["status"])
        for name, kind in (("probabilities", dict), ("details", dict), ("notes", list)):
            _require(row[name] is None or isinstance(json.loads(row[name]), kind), f"unreadable {name}")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _is(value: Any, kind: Any) -> bool:
    """Whether a value has an annotated type, as far down as the members of lists and tuples."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any:
        return True
    if origin in (list, tuple):
        return isinstance(value, list | tuple) and all(_is(each, parts[0]) for each in value)
    if getattr(origin, "__name__", "").startswith("Union"):
        return any(_is(value, part) for part in parts)
    return isinstance(value, (int, float) if kind is float else origin or kind)
