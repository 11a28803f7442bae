"""Open a stored run's model again."""

import inspect
import json
from collections.abc import Mapping
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.model import Model
from scotoma.models import ModelSource, open_model
from scotoma.models.options import HOW_IT_RUNS, is_secret

_SAME_AS_OPTIONS = (
    "dtype",
    "tiles",
    "max_side",
    "trust_remote_code",
    "base_url",
    "revision",
    "chat_template_kwargs",
)


def storable_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """No secret is kept, nor an address that may hold one. The run's definition has that in a safe form."""
    kept = {name: value for name, value in options.items() if not is_secret(name) and name != "base_url"}
    plain = {name: value for name, value in kept.items() if not any(map(is_secret, _names_in(value)))}
    return dict(json.loads(json.dumps(plain, default=str)))


def stored_options(definition: Mapping[str, Any], given: Mapping[str, Any] | None) -> dict[str, Any]:
    """`given` are those that the run has kept. Without them, its definition tells most."""
    facts = definition["model"]
    options = {name: facts[name] for name in _SAME_AS_OPTIONS if facts.get(name)}
    source, _, commit = str(facts.get("weights")).rpartition("@")
    options |= {"revision": commit} if source else {}
    if given is not None:
        return options | dict(given)
    temperature = definition["decoding"]["temperature"]
    return options | dict(facts.get("options") or {}) | ({"temperature": temperature} if temperature else {})


def reopen(
    name: str,
    spec: str,
    definition: Mapping[str, Any],
    kept: Mapping[str, Any] | None,
    source: ModelSource | None,
    options: Mapping[str, Any],
) -> Model:
    """The model of the run `name`. `source` and `options` are the user's, and must give the same one."""
    if "imported" in definition["model"]:
        raise InputError(f'the replies of "{name}" were imported, so it has no model to ask')
    is_at_hand = spec.startswith("python:") and ("<" in spec or ":__main__:" in spec)
    if source is None and (is_at_hand or "loaded" in definition["model"]):
        raise InputError(f'the model of "{name}" was a Python object; pass it again as model=')
    model = open_model(spec if source is None else source, stored_options(definition, kept) | dict(options))
    now, then = json.loads(json.dumps(model.identity().facts, default=str)), definition["model"]
    is_function = callable(source) and spec.startswith("python:")
    ignored = (*HOW_IT_RUNS, *(("spec", "code") if is_function else ()))
    if differing := [key for key in {*now, *then} if key not in ignored and now.get(key) != then.get(key)]:
        raise InputError(
            f'this is not the model that made "{name}": its {" and ".join(sorted(differing))} differ. '
            "Give the run's own --model and -M options"
        )
    return model


def _names_in(value: Any) -> list[str]:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        return value.split('"')[1::2]
    return (
        [name for key, each in value.items() for name in (str(key), *_names_in(each))]
        if isinstance(value, Mapping)
        else []
    )


def with_tiles(
    spec: str,
    definition: Mapping[str, Any],
    kept: Mapping[str, Any] | None,
    source: ModelSource | None,
    tiles: int | None,
) -> Model | None:
    """The same model at one tile, or at its own number. None if it has no such option, or has it so."""
    options = stored_options(definition, kept)
    if callable(source):
        has_option = "tiles" in inspect.signature(source).parameters
    else:
        has_option = bool({"weights", "loaded"} & set(definition["model"])) or "tiles" in options
    if not has_option or str(options.get("tiles")) == str(tiles):
        return None
    return open_model(spec if source is None else source, options | {"tiles": tiles})
