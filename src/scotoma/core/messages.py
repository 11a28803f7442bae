"""What goes to a model, and what comes back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

from scotoma.core.hashing import canonical_json, key_of_json
from scotoma.core.pictures import Picture

Part = str | Picture
Role = Literal["system", "user", "assistant"]

# A model that can only caption takes this as an empty prompt.
CAPTION_INSTRUCTION = "Describe the picture in one short sentence."

# In a reply's details: the limit that it had, where the back end could give no more, or saw no use in more.
LAST_LIMIT = "max_tokens"
UNKNOWN_ENDING = {"finish_reason": "unknown"}  # likewise, from a model that does not say if it was cut off


class Status(StrEnum):
    ANSWERED = "answered"
    UNPARSED = "unparsed"
    REFUSED = "refused"
    TRUNCATED = "truncated"
    ERROR = "error"


@dataclass(frozen=True)
class Turn:
    role: Role
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Decoding:
    max_tokens: int
    temperature: float = 0.0
    seed: int | None = None  # set only when sampling, so that greedy replies are shared across seeds

    def to_dict(self) -> dict[str, Any]:
        """Part of every cache key."""
        return {"max_tokens": self.max_tokens, "temperature": self.temperature, "seed": self.seed}


@dataclass(frozen=True)
class Request:
    turns: tuple[Turn, ...]
    decoding: Decoding
    sample: int = 0  # tells a repeat from the first asking
    labels: tuple[str, ...] = ()  # the answers whose probabilities are wanted, such as "A" and "B"
    draws: bool = False  # the reply is to be an image, of what the one turn's text describes

    @cached_property
    def body(self) -> str:
        """As it is stored."""
        return canonical_json(self.to_dict())

    @cached_property
    def key(self) -> str:
        return key_of_json(f"[{self.body}]")

    @cached_property
    def pictures(self) -> tuple[Picture, ...]:
        return tuple(part for turn in self.turns for part in turn.parts if isinstance(part, Picture))

    def to_dict(self) -> dict[str, Any]:
        turns = [{"role": turn.role, "parts": list(map(part_record, turn.parts))} for turn in self.turns]
        record = {
            "turns": turns,
            "decoding": self.decoding.to_dict(),
            "sample": self.sample,
            "labels": self.labels,
        }
        return record | ({"draws": True} if self.draws else {})  # left out, so that other keys stay as stored

    def turn_texts(self) -> list[str]:
        """Each turn as text. Unless all images lead their turns, `<image N>` marks the Nth image."""
        marked = any(
            isinstance(before, str) and isinstance(part, Picture)
            for turn in self.turns
            for before, part in zip(turn.parts, turn.parts[1:], strict=False)
        )
        markers = (f"<image {number}>" if marked else "" for number in range(1, len(self.pictures) + 1))
        return [
            "".join(part if isinstance(part, str) else next(markers) for part in turn.parts)
            for turn in self.turns
        ]

    def transcript(self) -> str:
        """The whole request as one text: a lone turn as it is, several with their roles."""
        texts = self.turn_texts()
        if len(texts) == 1:
            return texts[0]
        return "\n".join(f"{turn.role.title()}: {text}" for turn, text in zip(self.turns, texts, strict=True))


@dataclass(frozen=True)
class Reply:
    """A model's raw output. `status` is the model's side of it; a grader decides what was answered."""

    text: str = ""
    status: Status = Status.ANSWERED
    error: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    probabilities: Mapping[str, float] | None = None  # over the request's labels, summing to 1
    # What the provider says besides, such as `reasoning_tokens`, `cached_tokens`, `model` and `resized`.
    details: Mapping[str, Any] | None = None
    # What the user should know, in sentences that are the same for every reply that they concern.
    notes: tuple[str, ...] = ()
    picture: Picture | None = None  # what it drew
    seconds: float | None = field(default=None, compare=False)  # from asking to the whole reply

    @classmethod
    def failure(cls, cause: str) -> Reply:
        return cls(status=Status.ERROR, error=cause)


def part_record(part: Part) -> str | dict[str, Any]:
    if isinstance(part, str):
        return part
    return {"picture": part.digest} | ({"recipe": part.recipe.to_dict()} if part.recipe else {})
