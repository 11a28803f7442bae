"""A model's options, given as text on the command line or as values in Python."""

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
    "device",
    "dtype",
    "max_side",
    "max_tokens",
    "revision",
    "shared_prefix",
    "temperature",
    "tiles",
    "trust_remote_code",
)
HOW_IT_RUNS = ("batch_size", "device", "shared_prefix")  # no part of which model it is
_SECRET = re.compile(
    r"(?i)(?:api|access)_?key$|(?:^|access_|api_|auth_|hf_)token$|secret|password|credential"
)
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

    def count(self, name: str) -> int | None:
        value = self.text(name)
        if value is not None and not (value.isdecimal() and int(value) > 0):
            raise _bad(name, value, "a whole number from 1 up")
        return None if value is None else int(value)

    def temperature(self) -> float:
        value = self.text("temperature") or "0"
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if not 0 <= number < math.inf:
            raise _bad("temperature", value, "a number from 0 up")
        return number


def is_secret(name: str) -> bool:
    """Whether an option's value must stay out of the workspace and reports."""
    return _SECRET.search(name) is not None


def report_unused(names: Collection[str], spec: str) -> None:
    """Refuse an option that nothing takes, and warn of one that only other back ends take."""
    for name in names:
        if name not in KNOWN:
            raise InputError(f'{spec} has no option "{name}"; the options are {", ".join(KNOWN)}')
        log.warning('%s does not use the option "%s"', spec, name)


def _bad(name: str, value: str, wanted: str) -> InputError:
    return InputError(f'the model option {name} must be {wanted}, not "{value}"')
