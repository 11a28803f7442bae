"""Finds the JSON objects in a reply, bare, fenced or among prose. Nothing is repaired."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from scotoma.core.limits import MAX_JSON_DEPTH

# What sets out to be an object or a list of them, valid or not. Other braces are prose.
_OPENING = re.compile(r"""(?:\[\s*+)?\{\s*+(?:["'}]|/[/*]|\w[\w ]{0,60}:)""")
_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[{}\[\]]|```')


def find_objects(text: str) -> Iterator[dict[str, Any] | None]:
    """Each outermost object, or None for a broken one. A sound part of a broken one is never taken."""
    position = 0
    while opening := _OPENING.search(text, position):
        position, depth = _extent(text, opening.start())
        yield _parsed(text[opening.start() : position]) if depth <= MAX_JSON_DEPTH else None


def _extent(text: str, start: int) -> tuple[int, int]:
    """Where the brackets that open at `start` close, or else their fence does; and how deep they go."""
    depth = deepest = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        deepest = max(deepest, depth)
        if depth == 0 or token[0] == "```":
            return token.end(), deepest
    return len(text), deepest


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text, parse_float=Decimal, parse_int=Decimal, parse_constant=_refuse)
    except (ValueError, ArithmeticError):
        return None
    if isinstance(value, list):  # of several records, none is the answer more than another
        return value[0] if len(value) == 1 else None
    return dict(value)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")
