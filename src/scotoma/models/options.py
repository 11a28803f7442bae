"""A model's options, given as text on the command line or as values in Python."""

import json
import logging
import math
import re
from collections.abc import Collection, Mapping
from typing import Any

from scotoma.core.errors import InputError

log = logging.getLogger("scotoma")

# Options that some back end takes. One `-M` may serve several models, so these are no mistake elsewhere.
KNOWN = (
    "adapter",
    "api_key_env",
    "base_url",
    "batch_size",
    "chat_template_kwargs",
    "concurrency",
    "device",
    "dtype",
    "fix",
    "headers",
    "max_side",
    "max_tokens",
    "poll_seconds",
    "retries",
    "revision",
    "schema",
    "shared_prefix",
    "temperature",
    "tiles",
    "timeout",
    "trust_remote_code",
)
# Generators take these. A hosted model passes them on, like any option that is not `KNOWN`.
FOR_DRAWING = ("guidance_scale", "negative_prompt", "quality", "size", "steps")
# No part of which model it is.
HOW_IT_RUNS = ("batch_size", "concurrency", "device", "poll_seconds", "retries", "shared_prefix", "timeout")
_SECRET = re.compile(
    r"(?i)(?:api|access)[_-]?key$|(?:^|access_|api_|auth_|hf_)token$|secret|password|credential"
    r"|authorization|headers$"
)
_DAY = 86400
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Options:
    """Each read takes an option out, so that what is left over can be reported."""

    def __init__(self, given: Mapping[str, Any] | None = None) -> None:
        self.unread = {name: value for name, value in (given or {}).items() if value is not None}

    def text(self, name: str, choices: Collection[str] = ()) -> str | None:
        if name not in self.unread:
            return None
        value = str(self.unread.pop(name))
        if not value or (choices and value not in choices):
            raise _bad(name, value, f"one of {', '.join(choices)}" if choices else "some text")
        return value

    def flag(self, name: str, default: bool) -> bool:
        value = str(self.unread.pop(name, default))
        if value.lower() not in _FLAGS:
            raise _bad(name, value, "true or false")
        return _FLAGS[value.lower()]

    def count(self, name: str, least: int = 1, most: float = math.inf) -> int | None:
        value = self.text(name)
        if value is not None and not (value.isdecimal() and least <= int(value) <= most):
            raise _bad(
                name, value, f"a whole number from {least} {'up' if most == math.inf else f'to {most}'}"
            )
        return None if value is None else int(value)

    def seconds(self, name: str) -> float | None:
        value = self.text(name)
        if value is not None and not 0 < _number(value) <= _DAY:
            raise _bad(name, value, f"a number of seconds above 0, and at most {_DAY}")
        return None if value is None else float(value)

    def temperature(self) -> float:
        value = self.text("temperature") or "0"
        if not 0 <= _number(value) < math.inf:
            raise _bad("temperature", value, "a number from 0 up")
        return float(value)

    def value(self, name: str) -> Any:
        """Any JSON value. Text that is not JSON stands for itself, unless it was meant to be."""
        value = self.unread.pop(name, None)
        try:
            parsed = json.loads(value) if isinstance(value, str) else value
            return json.loads(json.dumps(parsed, allow_nan=False))
        except (ValueError, TypeError, RecursionError) as error:
            if isinstance(value, str) and not value.lstrip().startswith(("{", "[")):
                return value
            cause = error
        raise InputError(f"the model option {name} is not valid JSON: {cause}")  # unquoted: it may be secret

    def mapping(self, name: str) -> dict[str, Any]:
        value = self.value(name)
        if value is not None and not isinstance(value, dict):
            raise InputError(f'the model option {name} must be a JSON object, such as {{"name": "value"}}')
        return value or {}


def is_secret(name: str) -> bool:
    """Whether an option's value must stay out of the workspace and reports."""
    return _SECRET.search(name) is not None


def report_unused(names: Collection[str], spec: str) -> None:
    """Refuse an option that nothing takes, and warn of one that only other back ends take."""
    for name in names:
        if name not in (*KNOWN, *FOR_DRAWING):
            raise InputError(f'{spec} has no option "{name}"; the options are {", ".join(KNOWN)}')
        log.warning('%s does not use the option "%s"', spec, name)


def parse_size(value: Any) -> tuple[int, int] | None:
    """The width and height that a value such as "1024x768" gives."""
    match = re.fullmatch(r"([1-9]\d{0,4})[xX]([1-9]\d{0,4})", str(value), re.ASCII)
    return (int(match[1]), int(match[2])) if match else None


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _bad(name: str, value: str, wanted: str) -> InputError:
    return InputError(f'the model option {name} must be {wanted}, not "{value}"')
