"""One adapter per back end, chosen by the model's spec."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.model import Model, Ready
from scotoma.core.registry import Registry
from scotoma.models import hosted
from scotoma.models.diffusion.adapter import DiffusersModel
from scotoma.models.local.adapter import LocalModel
from scotoma.models.options import Options
from scotoma.models.python import PythonModel

ModelSource = str | Path | Callable[..., Any] | Ready

HOSTED = {
    "openai": hosted.open_openai,
    "anthropic": hosted.open_anthropic,
    "google": hosted.open_google,
    **dict.fromkeys(("azure", "vertex", "bedrock"), hosted.open_cloud),
    "stability": hosted.open_stability,
}
BACK_ENDS: Registry[Callable[[str, Options], Model]] = Registry(
    "scotoma.models", {**HOSTED, "diffusers": DiffusersModel, "python": PythonModel.from_spec}
)


def open_model(source: ModelSource, options: Mapping[str, Any] | None = None) -> Model:
    """The model for a spec or a function. Its options are checked, but nothing is loaded."""
    if (place := (options or {}).get("fix")) is not None:
        from scotoma.models.fixed.adapter import open_fixed
        from scotoma.models.fixed.fix import read_fix

        others = {name: value for name, value in (options or {}).items() if name != "fix"}
        return open_fixed(read_fix(place), partial(open_model, source), others, callable(source))
    if isinstance(source, Ready):
        return source.opened(options or {})
    if callable(source):
        return PythonModel.from_function(source, Options(options))
    if not isinstance(source, str | Path) or not str(source).strip():
        raise InputError(f"a model is a function, {_forms()}, not {source!r}")
    spec = str(source)
    prefix, colon, rest = spec.partition(":")
    if colon and prefix in BACK_ENDS:
        if prefix in BACK_ENDS.own:
            return BACK_ENDS[prefix](spec, Options(options))
        return _open_plugged(prefix, spec, Options(options))
    module = prefix.removesuffix(".py")
    if (colon or module != prefix) and os.path.isfile(f"{module}.py"):  # noqa: PTH113 (perhaps too long for Path)
        raise InputError(f"for a function of yours, write python:{module}:{rest or 'FUNCTION'}")
    if colon and len(prefix) > 1 and not Path(spec).exists():  # one letter is a Windows drive
        raise InputError(f'there is no back end "{prefix}:"; give {_forms()}')
    return LocalModel(spec, Options(options))


def _open_plugged(prefix: str, spec: str, options: Options) -> Model:
    advice = "put @scotoma.plugin.model above its function, or have it take (spec, options) and give a Model"
    try:
        model = BACK_ENDS[prefix](spec, options)
    except TypeError as error:
        raise InputError(f'the model plug-in "{prefix}" cannot be opened ({error}); {advice}') from error
    needed = ("spec", "temperature", "max_tokens", "identity", "runtime", "load", "ask", "close")
    if lacking := [name for name in needed if not hasattr(model, name)]:
        raise InputError(f'what the model plug-in "{prefix}" gives has no {", ".join(lacking)}; {advice}')
    return model


def _forms() -> str:
    named = ", ".join(f"{prefix}:NAME" for prefix in BACK_ENDS if prefix != "python")
    return f"a hub id, a model folder, {named} or python:MODULE:FUNCTION"
