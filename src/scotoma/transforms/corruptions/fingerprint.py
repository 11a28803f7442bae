"""A hash of what a user's function does, so that an edit to it asks the model afresh."""

import functools
import hashlib
import inspect
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType

import numpy as np
from PIL import Image

from scotoma.core.hashing import content_key

_PLAIN = (str, bytes, int, float, complex, np.generic, PurePath, range, type(None))
_DEEPEST = 80


def fingerprint(function: object) -> str:
    """Covers its code, its defaults, and the values and functions of its own module that it names."""
    named = function.func if isinstance(function, functools.partial) else function
    return content_key(_describe(function, getattr(named, "__module__", None), {}, 0))[:12]


def _describe(value: object, home: str | None, seen: dict[int, object], depth: int) -> object:
    if isinstance(value, _PLAIN):
        return repr(value)
    if id(value) in seen or depth > _DEEPEST:
        return "..."
    if not isinstance(value, tuple | frozenset | CodeType):  # the compiler may or may not share these
        seen[id(value)] = value
    inner = functools.partial(_describe, home=home, seen=seen, depth=depth + 1)
    match value:
        case np.ndarray() | Image.Image():
            array = np.asarray(value)
            return array.shape, hashlib.sha256(array.tobytes()).hexdigest()
        case list() | tuple():
            return [inner(each) for each in value]
        case set() | frozenset():
            return sorted(str(inner(each)) for each in value)
        case dict():
            return inner(list(value.items()))
        case functools.partial():
            return inner([value.func, value.args, value.keywords])
        case MethodType():
            return inner([value.__func__, value.__self__])
        case CodeType():
            return inner([value.co_code, value.co_names, value.co_consts])
        case FunctionType() if value.__module__ == home:
            return inner([value.__code__, value.__defaults__, value.__kwdefaults__, list(_named(value))])
        case type() if value.__module__ == home:
            return inner({name: each for name, each in vars(value).items() if inspect.isfunction(each)})
    if callable(value) and hasattr(value, "__wrapped__"):
        return inner(value.__wrapped__)
    if type(value).__module__ == home:
        return inner([type(value), getattr(value, "__dict__", None)])
    return getattr(value, "__name__", type(value).__name__)


def _named(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not yet assigned
            yield cell.cell_contents
    yield from (
        function.__globals__[name] for name in _names(function.__code__) if name in function.__globals__
    )


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
