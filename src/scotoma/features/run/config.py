"""`--config`: a run's flags, kept in a file."""

import difflib
import functools
import inspect
import json
import re
import sys
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, time
from os.path import lexists
from pathlib import Path
from typing import Any, ParamSpec

from scotoma.core.errors import InputError
from scotoma.core.user_input import read_text
from scotoma.datasets.formats.sources import is_hub_name
from scotoma.features.run.names import HELPERS, label_models
from scotoma.models.options import FOR_DRAWING, KNOWN

P = ParamSpec("P")

_TEXT, _WHOLE, _SWITCH = "text in quotes", "a whole number", "true or false"
_NUMBER, _DURATION = "a number", "text in quotes, or a number of seconds"
_TEXTS = "text, or a list of texts"
_NAMED = "text, a list of texts, or a table"
_PRINTING = {"format": _TEXT, "full": _SWITCH}  # only the command line has these
KEYS = dict(_PRINTING)  # by each flag of `scotoma run`, what it takes; `configurable` adds the rest
# The keywords of `scotoma.run` that are not their flag's name. A file may use either.
_KEYWORDS = {"data": "items", "probe": "probes", "model-option": "model_options", "column": "columns"}
_ALIASES = {keyword.replace("_", "-"): key for key, keyword in _KEYWORDS.items()}
_ALIASES |= {"models": "model", "M": "model-option", "m": "model"}
_FOLDER = re.compile(r"((?:[\w.-]+=)?(?:diffusers:)?)(.*)", re.DOTALL)
_OWN_CODE = re.compile(r"\bpython:|kinds=[^:]*\.")


def configurable(run: Callable[P, Any]) -> Callable[P, Any]:
    """Fill the arguments that the caller left out from the file `config`."""
    signature = inspect.signature(run)
    KEYS.update(_keys_of(signature))

    @functools.wraps(run)
    def configured(*arguments: P.args, **keywords: P.kwargs) -> Any:
        given = signature.bind(*arguments, **keywords).arguments
        if given.get("config") is None:
            return run(*arguments, **keywords)
        settings = with_config(given["config"], given)
        for name in _PRINTING:
            settings.pop(name, None)
        return run(**settings)  # type: ignore[call-arg]

    return configured


def _keys_of(signature: inspect.Signature) -> dict[str, str]:
    """What each flag takes follows from its keyword's type, so that `run` is the one list of them."""
    flags = {keyword: flag for flag, keyword in _KEYWORDS.items()}
    plain = {
        bool: _SWITCH,
        int: _WHOLE,
        int | None: _WHOLE,
        float | None: _NUMBER,
        str | float | None: _DURATION,
    }
    plain[str | Sequence[str] | None] = _TEXTS
    keys = {
        flags.get(name, name.replace("_", "-")): plain.get(each.annotation, _TEXT)
        for name, each in signature.parameters.items()
        if name not in ("config", "progress")
    }
    return keys | dict.fromkeys(("model", "model-option", "column", "where"), _NAMED)


def with_config(path: str | Path, given: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of `scotoma.run`: those given, and the file's for the rest."""
    if not isinstance(path, str | Path):
        raise InputError(f"config is the path of a .toml, .json or .yaml file, not a {type(path).__name__}")
    own, folder = _read(Path(path)), Path(path).expanduser().parent
    given = {name: value for name, value in given.items() if value is not None and name != "config"}
    was, now = (set(label_models(each["model"])) if "model" in each else set() for each in (own, own | given))
    options = _flatten(own.get("model_options", {}), {*was, *now, *HELPERS})
    gone = was - now
    for name, value in list(options.items()):
        label, _, key = name.rpartition(".")
        if label in gone or (label in now and key in given.get("model_options", {})):
            del options[name]
        else:
            options[name] = _option(key, value, folder)
    kept = {name: _located(name, value, folder) for name, value in own.items() if name not in given}
    if any(_OWN_CODE.search(str(kept.get(name))) for name in ("model", "judge", "grader", "probes")):
        first = [str(folder.resolve()), str(Path.cwd())]  # the file's modules, before any of the same name
        sys.path[:] = dict.fromkeys([*first, *sys.path])
    merged = {
        "model_options": options | dict(given.get("model_options", {})),
        "columns": own.get("columns", {}) | dict(given.get("columns", {})),
    }
    return kept | given | merged


def _read(path: Path) -> dict[str, Any]:
    if path.suffix.lower() not in _PARSERS:
        raise InputError(f"--config takes a file that ends in {', '.join(_PARSERS)}, not {path}")
    text, settings = read_text(str(path), "--config"), {}
    try:
        found = _PARSERS[path.suffix.lower()](text)
        if not isinstance(found, dict):
            raise ValueError("it must hold flags by name, such as model and probe")
        for written, value in found.items():
            key = _key(str(written))
            keyword = _KEYWORDS.get(key, key.replace("-", "_"))
            if keyword in settings:
                raise ValueError(f"{key} is set twice")
            if value is not None:
                settings[keyword] = _checked(key, value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error
    return settings


def _parse_yaml(text: str) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            _once((str(key.value), None) for key, _ in node.value)
            return super().construct_mapping(node, deep)

    try:
        return yaml.load(text, Loader)
    except yaml.MarkedYAMLError as error:  # its own message quotes the line, which may hold a secret
        raise ValueError(f"{error.problem} (at line {error.problem_mark.line + 1})") from error
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error


def _once(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for name, value in pairs:
        if name in table:
            raise ValueError(f"{name} is set twice")
        table[name] = value
    return table


_PARSERS: dict[str, Callable[[str], Any]] = {
    ".toml": tomllib.loads,
    ".json": functools.partial(json.loads, object_pairs_hook=_once),
    ".yaml": _parse_yaml,
    ".yml": _parse_yaml,
}


def _key(written: str) -> str:
    key = written.lstrip("-").replace("_", "-")
    if (key := _ALIASES.get(key, key)) in KEYS:
        return key
    if key == "config":
        raise ValueError("one config file cannot name another")
    if key.replace("-", "_") in (*KNOWN, *FOR_DRAWING, "input_price", "output_price"):
        raise ValueError(f'"{written}" is an option of the model; put it in the table model-option')
    near = difflib.get_close_matches(key.lower(), KEYS, n=1, cutoff=0.65)
    hint = f'did you mean "{near[0]}"?' if near else f"the keys are {', '.join(sorted(KEYS))}"
    raise ValueError(f'there is no key "{written}"; {hint}')


def _checked(key: str, value: Any) -> Any:
    """The value as its keyword takes it. A wrong one is not quoted, since it may be a secret."""
    wanted = KEYS[key]
    are_texts = isinstance(value, list) and all(isinstance(each, str) for each in value)
    fits = {
        _TEXT: isinstance(value, str),
        _WHOLE: type(value) is int,
        _NUMBER: type(value) in (int, float),
        _DURATION: type(value) in (str, int, float),
        _SWITCH: isinstance(value, bool),
        _TEXTS: isinstance(value, str) or are_texts,
        _NAMED: isinstance(value, str | dict) or are_texts,
    }
    if not fits[wanted]:
        raise ValueError(f"{key} must be {wanted}, not {_kind_of(value)}")
    if isinstance(value, dict):
        value = {str(name): each for name, each in value.items()}
        for name, each in value.items():
            # In TOML, a key below a table's heading belongs to that table.
            if key == "model-option" and name.replace("_", "-") in KEYS and not isinstance(each, dict):
                raise ValueError(
                    f"{name} is a flag, so move it above the table model-option. "
                    f'If the model has such an option, write model-option = ["{name}=VALUE"]'
                )
            if key in ("model", "column") and not isinstance(each, str):
                raise ValueError(f"{key}.{name} must be {_TEXT}, not {_kind_of(each)}")
    elif key in ("model-option", "column"):
        pairs = [text.partition("=") for text in ([value] if isinstance(value, str) else value)]
        if not all(name.strip() and text for name, _, text in pairs):
            raise ValueError(f"each text in {key} must have the form NAME=VALUE")
        return {name.strip(): text for name, _, text in pairs}
    if key == "format" and value.lower() not in ("table", "json"):
        raise ValueError('format must be "table" or "json"')
    if key in ("model", "data") and not value:
        raise ValueError(f"{key} is empty")
    return value


def _kind_of(value: Any) -> str:
    if isinstance(value, list):
        return "a list" + "".join([f" that holds {_kind_of(e)}" for e in value if not isinstance(e, str)][:1])
    names = {str: "text", bool: "true or false", int: "a number", float: "a decimal", dict: "a table"}
    return names.get(type(value), f"a {type(value).__name__}")


def _flatten(options: Mapping[str, Any], labels: set[str]) -> dict[str, Any]:
    """A table under a model's label holds that model's options. Any other table is one option's value."""
    flat: dict[str, Any] = {}
    for name, value in options.items():
        is_label = name in labels and isinstance(value, dict)
        flat |= {f"{name}.{key}": each for key, each in value.items()} if is_label else {name: value}
    return {name: value for name, value in flat.items() if value is not None}


def _option(key: str, value: Any, folder: Path) -> str:
    """As text, which is how `-M` gives it."""
    if not isinstance(value, str):
        try:
            return value.isoformat() if isinstance(value, date | time) else json.dumps(value, default=str)
        except (ValueError, TypeError) as error:
            raise InputError(f"the model option {key} is not valid JSON: {error}") from error
    return _located(key, value, folder) if key in ("adapter", "schema") else value


def _located(name: str, value: Any, folder: Path) -> Any:
    """The value, with any path in it starting at the file's folder."""

    def beside(path: str) -> str:
        return path if folder == Path() or path.startswith("~") else str(folder / path)

    def if_beside(spec: str) -> str:
        """A folder, unless it is a hub id or a provider's model."""
        prefix, rest = _FOLDER.fullmatch(spec).groups()  # type: ignore[union-attr]
        is_path = rest.startswith(".") or (rest and lexists(folder / rest))
        return prefix + beside(rest) if is_path else spec

    if name in ("images", "workspace"):
        return beside(value)
    if name in ("prompt", "system", "rubric", "schema"):
        if isinstance(value, list):
            return [_located(name, each, folder) for each in value]
        return f"@{beside(value[1:])}" if value.startswith("@") else value
    if name == "items" and not lexists(folder / value):
        if match := re.fullmatch(r"(\w{2,}:)(.*)", value):  # a plug-in's reader
            return match[1] + if_beside(match[2])
        if is_hub_name(value) and not lexists(folder / value.partition("/")[0]):
            return value
    if name == "items":
        return beside(value)
    if name not in ("model", "judge", "checker", "adapter") or value == "none":
        return value
    if isinstance(value, dict):
        return {label: if_beside(spec) for label, spec in value.items()}
    return if_beside(value) if isinstance(value, str) else list(map(if_beside, value))
