"""The `json` grader: a reply's object, field by field. Its choice is those fields' values, as JSON."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from scotoma.core.items import Item
from scotoma.core.messages import Status
from scotoma.grading.captions.replies import visible_text, why_unread
from scotoma.grading.line_items import Matching, is_table, match_rows
from scotoma.grading.parse.objects import find_objects
from scotoma.grading.parse.readers import Reading
from scotoma.grading.specs import Spec, name_of, spec_of
from scotoma.grading.values import Value, canonical, field_name, field_names, matches, strict_name

NAME = "json"
Fields = Mapping[str, Value]  # a nested field is named by its path, as in "address.city"


def is_extraction(item: Item) -> bool:
    return name_of(item.grader) == NAME if item.grader else isinstance(item.answer, Mapping)


def suits(item: Item) -> bool:
    if item.options or item.references:
        return False
    return item.answer is None or bool(key_fields(item.answer, spec_of(item)))


def key_fields(key: object, spec: Spec) -> Fields:
    """What is graded of a key: all its fields, or those that `spec` names and what lies under them."""
    return {".".join(path): canonical(value, spec) for path, value in _leaves(key, spec).items()}


def _leaves(key: object, spec: Spec) -> dict[tuple[str, ...], Any]:
    if not isinstance(key, Mapping):
        return {}
    wanted = [_path(name) for name in spec.fields]
    return {
        path: value
        for path, value in _nodes(key)
        if _is_leaf(value)
        and (not wanted or any(_path(*path[: end + 1]) in wanted for end in range(len(path))))
    }


def asked_fields(item: Item) -> Sequence[str]:
    spec = spec_of(item)
    return list(key_fields(item.answer, spec)) or spec.fields


def asked_shape(item: Item) -> dict[str, Any]:
    """The asked fields as they nest. A plain value is None, and a list holds the one shape of its rows."""
    spec = spec_of(item)
    shape: dict[str, Any] = {}
    for path, value in (_leaves(item.answer, spec) or {(name,): None for name in spec.fields}).items():
        inner = shape
        for name in path[:-1]:
            inner = inner.setdefault(name, {})
        inner[path[-1]] = _shape_of([value])
    return shape


def _shape_of(values: Sequence[Any]) -> Any:
    """What these values have between them."""
    if records := [each for each in values if isinstance(each, Mapping) and each]:
        names = dict.fromkeys(name for record in records for name in record)
        return {name: _shape_of([record.get(name) for record in records]) for name in names}
    lists = [each for each in values if isinstance(each, list | tuple)]
    return [_shape_of([row for rows in lists for row in rows])] if lists else None


def _within(value: Any, shape: Any) -> Any:
    """`value` without the fields that no row of the ground truth has."""
    if isinstance(value, list) and isinstance(shape, list):
        return [_within(row, shape[0]) or row for row in value]  # one of other fields alone is still a row
    if not (isinstance(value, Mapping) and isinstance(shape, Mapping)):
        return value
    strictly = {strict_name(name): name for name in value}
    own = {name: name if name in value else strictly.get(strict_name(name)) for name in shape}
    loosely = {_path(name): name for name in value if name not in own.values()}
    given = {name: own[name] or loosely.get(_path(name)) for name in shape}
    return {name: _within(value[theirs], shape[name]) for name, theirs in given.items() if theirs}


def read(item: Item, reply: str, cut_off: bool, order: Sequence[int] = ()) -> Reading:
    """Of several objects, the last that has most of the fields, since an echo of the format comes first."""
    names, spec = asked_fields(item), spec_of(item)
    objects = list(find_objects(visible_text(reply)))
    readings = [_fields(each, names) for each in objects if each is not None]
    best = max(reversed(readings), key=lambda fields: len(fields) if names else bool(fields), default=None)
    shapes = {".".join(path): _shape_of([value]) for path, value in _leaves(item.answer, spec).items()}
    values = {name: canonical(_within(value, shapes.get(name)), spec) for name, value in (best or {}).items()}
    given = {name: value for name, value in values.items() if value is not None}
    # Before a broken object, a sound one that says nothing is an echo too.
    if best is None or (objects[-1] is None and not given):
        return Reading(why_unread(reply, cut_off))
    return Reading(Status.ANSWERED, json.dumps(given, ensure_ascii=False))


def mark(item: Item, reply: str, choice: str) -> tuple[float, bool]:
    """Each field counts alike. A list of objects earns the share of its cells that are right."""
    spec = spec_of(item)
    key = key_fields(item.answer, spec)
    scores = field_marks(key, choice, spec) | {
        name: each.score for name, each in table_matches(key, choice, spec).items()
    }
    return sum(scores.values()) / len(scores), all(each == 1 for each in scores.values())


def table_matches(key: Fields, choice: str | None, spec: Spec) -> dict[str, Matching]:
    given = fields_of(choice)
    return {name: match_rows(given.get(name), value, spec) for name, value in key.items() if is_table(value)}


def side_by_side(item: Item, choice: str | None) -> Iterator[tuple[str, str, str, bool]]:
    """Each field's name, its ground truth, the reply's value, and whether that is right."""
    spec, given = spec_of(item), fields_of(choice)
    key = key_fields(item.answer, spec)
    tables = table_matches(key, choice, spec)
    for name, is_right in field_marks(key, choice, spec).items():
        if (table := tables.get(name)) is None:
            yield name, _shown(key[name]), _shown(given.get(name)), is_right
            continue
        for number, ((row, other), marks) in enumerate(zip(table.pairs, table.marks, strict=True), 1):
            if other is None:
                yield f"{name} {number}", _shown(row), "(missing)", False
                continue
            for field, mark in zip(table.names, marks, strict=True):
                yield f"{name} {number}: {field}", _shown(row.get(field)), _shown(other.get(field)), mark
        yield from ((name, "(no such row)", _shown(row), False) for row in table.invented)


def _shown(value: Value) -> str:
    return (
        value if isinstance(value, str) else "–" if value is None else json.dumps(value, ensure_ascii=False)
    )


def field_marks(key: Fields, choice: str | None, spec: Spec) -> dict[str, bool]:
    """Whether each field is right. With no object, none is."""
    given = fields_of(choice)
    return {name: choice is not None and _is_right(given.get(name), key[name], spec, name) for name in key}


def same_field(one: Value, other: Value, spec: Spec) -> bool:
    return _is_right(one, other, spec) or _is_right(other, one, spec)


def _is_right(given: Value, key: Value, spec: Spec, name: str = "") -> bool:
    return match_rows(given, key, spec).score == 1 if is_table(key) else matches(given, key, spec, name)


@lru_cache(maxsize=4096)
def fields_of(choice: str | None) -> Fields:
    try:
        fields = json.loads(choice or "{}")
    except ValueError:  # a verdict that was imported may hold any text
        return {}
    return fields if isinstance(fields, dict) else {}


def _fields(found: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """The named fields that it has, or with no names all. A wrapper such as {"result": ...} is undone."""
    if not names:
        leaves = {".".join(path): value for path, value in _nodes(found, field_names) if _is_leaf(value)}
        return dict(sorted(leaves.items()))
    # Where "Tax" and "Tax %" are both asked for, each takes its own, and neither stands in for the other.
    nodes = {strict_name(".".join(path)): (path, value) for path, value in _nodes(found)}
    written = {".".join(path): (path, value) for path, value in _nodes(found)}
    asked = {name: written.get(name) or nodes.get(strict_name(name)) for name in names}
    taken = {node[0] for node in asked.values() if node}
    loosely = {_path(*node[0]): node for node in nodes.values() if node[0] not in taken}
    fields = {name: node[1] for name in names if (node := asked[name] or loosely.get(_path(name)))}
    inner = [value for value in found.values() if isinstance(value, Mapping)]
    return _fields(inner[0], names) if not fields and len(inner) == 1 else fields


def _nodes(
    record: Mapping[str, Any], naming: Callable[[Iterable[str]], list[str]] = list
) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in zip(naming(map(str, record)), record.values(), strict=True):
        yield (name,), value
        if isinstance(value, Mapping):
            yield from (((name, *path), inner) for path, inner in _nodes(value, naming))


def _is_leaf(value: object) -> bool:
    return not (isinstance(value, Mapping) and value)


def _path(*names: str) -> str:
    return "".join(field_name(name).replace("_", "") or name for name in names)
