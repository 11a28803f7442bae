"""The command line that started the work, which a stopped run can show as the way to carry on."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from scotoma.core.signed_urls import without_queries

_TYPED: ContextVar[str | None] = ContextVar("command", default=None)


@contextmanager
def typed_as(words: Sequence[str]) -> Iterator[None]:
    token = _TYPED.set(without_queries(shlex.join(["scotoma", *words])))
    try:
        yield
    finally:
        _TYPED.reset(token)


def typed_command() -> str | None:
    return _TYPED.get()
