"""Find a corruption by its name: ours, a plug-in's, or a function in the working directory."""

import difflib
import importlib
import inspect
import re
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, overload

from PIL import Image

from scotoma.core.errors import InputError
from scotoma.core.registry import Registry
from scotoma.transforms.corruptions.catalogue import CATALOGUE, IMAGENET_C
from scotoma.transforms.corruptions.fingerprint import fingerprint
from scotoma.transforms.corruptions.record import Corruption, Function

_BUILT_IN = {
    each.name: Corruption(each.name, each.family, str(each.version), True, each) for each in CATALOGUE
}
_GROUPS = {
    "standard": [each.name for each in IMAGENET_C if not each.extra],
    "extra": [each.name for each in IMAGENET_C if each.extra],
    "all": [each.name for each in IMAGENET_C],
    **{each.family: [kin.name for kin in CATALOGUE if kin.family == each.family] for each in CATALOGUE},
}
# Only ImageNet-C's names are reserved: a user's own `shadow` or `skew` stays theirs.
_FUNCTIONS: Registry[Function] = Registry("scotoma.corruptions", {each.name: each for each in IMAGENET_C})
# Kept, so that a function with a cache or a counter of its own does not change version during a run.
_FOUND: dict[str, Corruption] = {}


def corrupt(image: Image.Image, kind: str, severity: int, seed: int = 0) -> Image.Image:
    """A corrupted copy of an image, in RGB and of the same size.

    `severity` runs from 1 to 5, and 0 gives a clean copy. The same arguments always give the same pixels.
    """
    return find(kind).apply(image, severity, seed)


def find(kind: str) -> Corruption:
    if not isinstance(kind, str):
        raise InputError(f'a corruption is given by its name, such as "snow", not as {type(kind).__name__}')
    if kind in _FUNCTIONS.own or (kind in _BUILT_IN and kind not in _FUNCTIONS):
        return _BUILT_IN[kind]
    if kind in _FUNCTIONS:
        function = _FUNCTIONS[kind]
    elif re.fullmatch(r"\w+(\.\w+)+", kind):
        function = _import(kind)
    else:
        raise InputError(_unknown(kind))
    if kind not in _FOUND or _FOUND[kind].function != function:
        _check_signature(kind, function)
        _FOUND[kind] = Corruption(kind, "own", fingerprint(function), False, function)
    return _FOUND[kind]


def expand(names: str | Iterable[str] | None = None) -> list[str]:
    """The kinds behind names of kinds, families and presets: ours in their order, then others by name."""
    given = names.split(",") if isinstance(names, str) else names or ()
    wanted = [name.strip() if isinstance(name, str) else find(name).name for name in given]
    kinds = {
        kind
        for name in [*filter(None, wanted)] or ["standard"]
        for kind in _GROUPS.get(name) or [find(name).name]
    }
    return [kind for kind in _BUILT_IN if kind in kinds] + sorted(kinds - _BUILT_IN.keys())


@overload
def corruption(function: Function, /, *, name: str | None = None) -> Function: ...
@overload
def corruption(*, name: str) -> Callable[[Function], Function]: ...
def corruption(function: Function | None = None, /, *, name: str | None = None) -> Any:
    """Add `function(image, severity, rng)` as a kind, under its own name or `name`.

    It gets an RGB image, a severity from 1 to 5 and a seeded generator, and returns an image of that size.
    """
    if function is None:
        return partial(corruption, name=name)
    if not callable(function):
        raise InputError('use it as @corruption or @corruption(name="...")')
    name = name or getattr(function, "__name__", "")
    if not re.fullmatch(r"\w[\w-]*", name):
        raise InputError(f'"{name}" cannot name a corruption; give name= in letters, digits, "_" and "-"')
    if name in (*_GROUPS, "clean"):
        raise InputError(f'the name "{name}" has a meaning already; choose another')
    _check_signature(name, function)
    _FUNCTIONS.add(name, function)
    _FOUND.pop(name, None)
    return function


def _check_signature(name: str, function: Function) -> None:
    try:
        inspect.signature(function).bind("image", "severity", "rng")
    except (TypeError, ValueError) as error:
        raise InputError(f'the corruption "{name}" must take (image, severity, rng): {error}') from error


def _import(kind: str) -> Function:
    module_name, name = kind.rsplit(".", 1)
    if module_name not in sys.modules:
        if str(Path.cwd()) not in sys.path:
            sys.path.insert(0, str(Path.cwd()))
        importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f'cannot import "{module_name}" for the corruption "{kind}": {cause}') from error
    function: Function | None = getattr(module, name, None)
    if not callable(function):
        raise InputError(f'the module "{module_name}" has no function "{name}"')
    return function


def _unknown(kind: str) -> str:
    if kind in _GROUPS:
        return f'"{kind}" is a group of corruptions; name one of {", ".join(_GROUPS[kind])}'
    spelt = re.sub(r"[\s-]+", "_", kind.strip().lower())
    known = list(dict.fromkeys([*_BUILT_IN, *_FUNCTIONS, *_GROUPS]))
    near = [name for name in known if spelt and name.startswith(spelt)]
    near = near or difflib.get_close_matches(spelt, known, n=1)
    if near:
        return f'there is no corruption "{kind}"; did you mean {" or ".join(near)}?'
    return (
        f'there is no corruption "{kind}"; choose from {", ".join(known)}, or name yours as module.function'
    )
