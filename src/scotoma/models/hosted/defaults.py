"""Settings that are scotoma's choice, not the user's. One that a model refuses is given up for the run."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from scotoma.core.messages import Request
from scotoma.models.hosted.errors import Fault
from scotoma.models.hosted.settings import Settings
from scotoma.models.schemas import NOT_ENFORCED


class Default(NamedTuple):
    fields: tuple[str, ...]  # as a refusal, or the user, would name it
    note: str


DEFAULTS = {
    "temperature": Default(
        ("temperature",),
        "The model refuses temperature settings, so it sampled at its own; the repeat probe shows the noise.",
    ),
    "seed": Default(("seed",), "The model refuses a seed, so its samples cannot be drawn again."),
    "logprobs": Default(
        ("logprobs", "top_logprobs", "response_logprobs", "output_text.logprobs"),
        "The model refuses logprobs, so the options have no probabilities.",
    ),
    "max_tokens": Default(
        ("max_tokens",), "The server refuses max_tokens, so the limit went as max_completion_tokens."
    ),
    "max_completion_tokens": Default(
        ("max_completion_tokens",),
        "The server refuses max_completion_tokens, so the limit went as max_tokens.",
    ),
    "cache": Default(
        ("cache_control", "prompt_cache_key"), "The server refuses cache hints, so none were sent."
    ),
    "breakpoint": Default(("prompt_cache_breakpoint", "prompt_cache_options"), ""),  # older models need none
    "base64": Default(("response_format",), "The server refuses response_format, so it chose the format."),
    # The user's choice, but a model that has no structured output is still worth asking.
    "schema": Default((), NOT_ENFORCED),
}
# A prompt that is too long is refused in words that name the token limit.
TOO_LONG = re.compile(
    r"context|too large|at most|max\w*tokens.{0,80}(exceed|less than|greater than|range|<=| > )"
    r"|(exceed|maximum).{0,40}tokens",
    re.IGNORECASE,
)
_SCHEMA_FIELDS = (
    *(
        "schema",
        "response_format",
        "response_json_schema",
        "response_mime_type",
        "output_config",
        "text.format",
    ),
    *("output format", "structured output", "structured outputs", "JSON mode"),
)
_LACKING = re.compile(
    r"not (\w+ )?(support|enabled|permitted|available|implemented)"
    r"|un(supported|known|expected|recogni|avail)",
    re.IGNORECASE,
)
_IN_THE_SCHEMA = re.compile(
    r"invalid (json )?schema|\.schema\b|in context=|keyword|\bproperties\b|schema (contains|has)|\beffort\b",
    re.IGNORECASE,
)


def objects_to_schema(fault: Fault) -> bool:
    return any(map(fault.names, _SCHEMA_FIELDS))


def _lacks_structured_output(fault: Fault) -> bool:
    """As against a fault in this one schema, which its author should hear of."""
    lacking = _LACKING.search(fault.words) and not _IN_THE_SCHEMA.search(fault.words)
    return bool(lacking) and objects_to_schema(fault)


class Defaults:
    def __init__(self, names: Iterable[str], settings: Settings) -> None:
        users = {*settings.passed, *(["temperature"] if settings.temperature is not None else [])}
        self._ours = [name for name in names if users.isdisjoint(DEFAULTS[name].fields)]
        if not settings.schema:
            self._ours = [name for name in self._ours if name != "schema"]
        self._accepted: set[str] = set()
        self.refused: set[str] = set()

    def wanted(self, request: Request, cached: bool) -> list[str]:
        """Those that bear on a request, refused or not."""
        idle = {
            "seed": request.decoding.seed is None,
            "logprobs": not request.labels,
            "cache": not cached,
            "breakpoint": not cached,
        }
        return [name for name in self._ours if not idle.get(name)]

    def accept(self, used: Collection[str]) -> None:
        self._accepted.update(used)

    def untried(self, used: Collection[str]) -> list[str]:
        return [name for name in used if name not in self._accepted]

    def give_up(self, fault: Fault, used: Collection[str]) -> bool:
        """Whether the fault is the refusal of one of `used`, which is then not used again."""
        # One that has passed before is not the cause, whatever the message happens to mention.
        blamed = [name for name in self.untried(used) if any(map(fault.names, DEFAULTS[name].fields))]
        if TOO_LONG.search(fault.words):
            blamed = [name for name in blamed if not name.endswith("_tokens")]
        if "schema" in self.untried(used) and _lacks_structured_output(fault):
            blamed.append("schema")
        self.refused.update(blamed)
        return bool(blamed)
