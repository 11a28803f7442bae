"""Keeps keys out of everything that is shown or stored. Servers echo them, whole or in part."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

from scotoma.models.options import is_secret

HIDDEN = "[hidden]"
_SHORTEST = 4
_SHORTEST_IN_REPLY = 8  # a stand-in key such as "none" is also a fair answer
_TELLING_START = 12  # characters: longer than the prefix that all of a provider's keys share
_MASKED = r"[\w-]{0,40}\*{4,}[\w-]{0,40}"  # as in "sk-ab********wxyz"


class Secrets:
    def __init__(self, values: Iterable[str]) -> None:
        values = set(values)
        values |= {re.sub(r"(?i)^(bearer|basic|token|key) +", "", value) for value in values}
        forms = {form for value in values for form in (value, quote(value, safe=""), json.dumps(value)[1:-1])}
        longest_first = sorted((form for form in forms if len(form) >= _SHORTEST), key=len, reverse=True)
        self._in_replies = [form for form in longest_first if len(form) >= _SHORTEST_IN_REPLY]
        starts = [
            re.escape(form[:_TELLING_START]) + r"[\w-]*" for form in forms if len(form) > _TELLING_START
        ]
        self._in_errors = re.compile("|".join([*map(re.escape, longest_first), *starts, _MASKED]))

    def hide(self, message: str) -> str:
        return self._in_errors.sub(HIDDEN, message)

    def hide_in_reply(self, text: str) -> str:
        for form in self._in_replies:
            text = text.replace(form, HIDDEN)
        return text


def without_secrets(value: Any) -> Any:
    """A JSON value less every field, at any depth, whose name says that it is secret."""
    if isinstance(value, Mapping):
        return {name: without_secrets(each) for name, each in value.items() if not is_secret(name)}
    return list(map(without_secrets, value)) if isinstance(value, list) else value


def secrets_in(value: Any, secret: bool = False) -> Iterator[str]:
    """The values that `without_secrets` leaves out."""
    if isinstance(value, Mapping):
        for name, each in value.items():
            yield from secrets_in(each, secret or is_secret(name))
    elif isinstance(value, list):
        for each in value:
            yield from secrets_in(each, secret)
    elif secret:
        yield str(value)
