"""`-M schema`: the JSON Schema that a model's replies are to follow."""

import json
import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.hashing import content_key
from scotoma.core.limits import MAX_JSON_DEPTH
from scotoma.core.messages import Reply
from scotoma.core.user_input import read_text
from scotoma.models.options import Options

log = logging.getLogger("scotoma")

Schema = dict[str, Any]

NOT_ENFORCED = "This model has no structured output, so its replies were not held to the schema."
_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
_SHAPING = ("type", "properties", "anyOf", "oneOf", "allOf", "$ref", "enum")
_NAMING = ("properties", "$defs", "definitions")  # each maps names to schemas
_NESTING = ("items", "prefixItems", "anyOf", "oneOf", "allOf")


def read_schema(options: Options) -> Schema | None:
    """From @FILE, JSON text, a mapping or a pydantic model."""
    given = options.unread.pop("schema", None)
    if given is None:
        return None
    if isinstance(given, Path) or (isinstance(given, str) and given.startswith("@")):
        given = read_text(str(given).removeprefix("@"), "schema")
    elif isinstance(given, str) and not given.lstrip().startswith("{"):
        raise InputError("the model option schema takes @FILE, or a JSON Schema itself")
    elif hasattr(given, "model_json_schema"):
        given = given.model_json_schema()
    try:
        parsed = json.loads(given) if isinstance(given, str) else given
        schema = json.loads(json.dumps(parsed, allow_nan=False))
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"the schema is not valid JSON: {error}") from error
    if _depth(schema) > MAX_JSON_DEPTH:
        raise InputError(f"the schema is nested over the limit of {MAX_JSON_DEPTH} deep")
    return _checked(schema)


def schema_facts(schema: Schema | None) -> dict[str, str]:
    """For a model's identity. The order of the fields counts, as a model fills them in that order."""
    return {"schema": content_key(json.dumps(schema))} if schema else {}


def parts_of(schema: Any) -> Iterator[Schema]:
    """A schema, and every schema within it."""
    if isinstance(schema, list):
        for each in schema:
            yield from parts_of(each)
    elif isinstance(schema, dict):
        yield schema
        named = [list(schema[key].values()) for key in _NAMING if isinstance(schema.get(key), dict)]
        yield from parts_of([*named, *map(schema.get, _NESTING)])


def warn_not_enforced(spec: str) -> None:
    log.warning("%s has no structured output, so the schema is not used; name the fields in the prompt", spec)


def not_enforced(reply: Reply) -> Reply:
    return replace(reply, notes=(*reply.notes, NOT_ENFORCED))


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while nested := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [inner for each in nested for inner in (each.values() if isinstance(each, dict) else each)]
    return depth


def _checked(schema: Any) -> Schema:
    for wrapper in ("json_schema", "schema"):  # as it is written for OpenAI
        if isinstance(schema, Mapping) and isinstance(schema.get(wrapper), dict):
            schema = schema[wrapper]
    if not isinstance(schema, dict) or not any(name in schema for name in _SHAPING):
        example = '{"type": "object", "properties": {"total": {"type": "number"}}}'
        raise InputError(f"the schema must be a JSON Schema, such as {example}, and not a sample reply")
    for part in parts_of(schema):
        kinds = part.get("type", [])
        for kind in kinds if isinstance(kinds, list) else [kinds]:
            if kind not in _TYPES:
                raise InputError(f"the schema has the type {json.dumps(kind)}; use {', '.join(_TYPES)}")
    return schema
