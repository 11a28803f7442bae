"""The fixed model as the engine sees it."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.messages import Reply, Request
from scotoma.core.model import Identity, Model, Resizing, Runtime
from scotoma.core.pictures import Size
from scotoma.models.fixed.answers import Ask, answer_all
from scotoma.models.fixed.fix import CARRIED, Fix, Remedies

_ITEMS_AT_A_TIME = 16  # blocks' worth of requests that are answered, and so stored, together


class FixedModel:
    only_answers = True

    def __init__(self, inner: Model, fix: Fix, scope: tuple[str, int] | None = None) -> None:
        self.inner, self.fix, self.scope = inner, fix, scope
        self.spec, self.temperature, self.max_tokens = inner.spec, inner.temperature, inner.max_tokens

    def identity(self) -> Identity:
        own = self.inner.identity()
        return replace(own, facts={**own.facts, "fix": self.fix.key})

    def runtime(self) -> Runtime:
        return self.inner.runtime()

    def seen_size(self, size: Size) -> Size | None:
        return self.inner.seen_size(size) if isinstance(self.inner, Resizing) else None

    def load(self) -> Mapping[str, Any]:
        return self.inner.load()

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        def ask(own: Sequence[Request]) -> list[Reply]:
            return [reply for _, reply in sorted(self.inner.ask(own), key=lambda each: each[0])]

        return self.ask_through(requests, ask)

    def ask_through(self, requests: Sequence[Request], ask: Ask) -> Iterator[tuple[int, Reply]]:
        """`ask` gives the inner model's replies, perhaps from a cache."""
        size = _ITEMS_AT_A_TIME * self.runtime().block_size
        for start in range(0, len(requests), size):
            block = requests[start : start + size]
            yield from enumerate(answer_all(self.fix.remedies, self.fix.abstention, block, ask), start)

    def close(self) -> None:
        self.inner.close()


def open_fixed(
    fix: Fix, open_with: Callable[[Mapping[str, Any]], Model], options: Mapping[str, Any], is_function: bool
) -> FixedModel:
    """`open_with` opens the user's model. The options that the fix was made under are its defaults."""
    options = {name: value for name, value in fix.model.options.items() if name in CARRIED} | dict(options)
    model = open_with(options)
    identity, then = model.identity(), fix.model.facts
    now = json.loads(json.dumps(identity.facts, default=str))
    differing = sorted(key for key in {*now, *then} if now.get(key) != then.get(key))
    if fix.model.source_code.get(given_as(is_function), identity.source_code) != identity.source_code:
        differing.append("code")
    if differing:
        raise InputError(
            f"this fix was made for another model, {fix.model.spec}: they differ in "
            f"{' and '.join(differing)}. "
            "Run `scotoma repair` on a run of this one"
        )
    return FixedModel(open_with(tuned(options, fix.remedies)) if fix.remedies.all_tiles else model, fix)


def given_as(is_function: bool) -> str:
    """A function's fingerprint is of less code than its module's."""
    return "function" if is_function else "spec"


def tuned(options: Mapping[str, Any], remedies: Remedies) -> dict[str, Any]:
    return {name: value for name, value in options.items() if not (remedies.all_tiles and name == "tiles")}
