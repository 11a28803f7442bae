"""A fix, and the file that holds it. The file is data: it names no code and no address."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, TypeAdapter, ValidationError

from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.core.hashing import content_key
from scotoma.core.text import shorten

FILE = "fix.json"
# The model's options that a fix brings along. Any other could run code, or send images somewhere.
CARRIED = ("tiles", "max_side", "dtype", "revision", "temperature", "max_tokens", "chat_template_kwargs")
_STRICT = ConfigDict(extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class Remedies:
    __pydantic_config__ = _STRICT

    instructions: Mapping[str, str] = field(default_factory=dict)  # by the sentence that each replaces
    system: str | None = None
    expose: bool = False
    turns: Sequence[Literal[0, 90, 180, 270]] = (0,)  # of several, the one that it is surest under
    all_tiles: bool = False
    vote: bool = False  # over the options' rotations
    contrast: float = 0.0  # the weight of the log-probabilities with no image, which are subtracted
    position_prior: Mapping[int, Sequence[float]] = field(default_factory=dict)  # by the number of options
    yes_threshold: float = 0.5

    @property
    def reweighs(self) -> bool:
        return bool(self.contrast or self.position_prior or self.yes_threshold != 0.5)

    def in_words(self) -> Iterator[str]:
        for text in dict.fromkeys(self.instructions.values()):
            yield f'the instruction "{shorten(text, 60)}"' if text else "no instruction"
        if self.system:
            yield f'the system message "{shorten(self.system, 60)}"'
        if self.expose:
            yield "corrected exposure"
        if tuple(self.turns) != (0,):
            yield (
                f"a turn of {self.turns[0]}°" if len(self.turns) == 1 else "the turn that it is surest under"
            )
        if self.all_tiles:
            yield "all of the model's tiles"
        if self.vote:
            yield "a vote over the options' orders"
        if self.contrast:
            yield f"contrast with the no-image prompt, at weight {self.contrast:g}"
        if self.position_prior:
            yield "its prior over option positions removed"
        if self.yes_threshold != 0.5:
            yield f"yes from a probability of {self.yes_threshold:g}"


@dataclass(frozen=True)
class Abstention:
    __pydantic_config__ = _STRICT

    by: Literal["probability", "agreement"]
    threshold: float | None = 0.0  # the least confidence that is answered; None for no answer at all
    max_error: float | None = None

    def answers(self, confidence: float) -> bool:
        return self.threshold is not None and confidence >= self.threshold


@dataclass(frozen=True)
class Owner:
    """The model that a fix was made for."""

    __pydantic_config__ = _STRICT

    spec: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    source_code: Mapping[str, str] = field(default_factory=dict)  # by whether a function or a spec was given


@dataclass(frozen=True)
class Fix:
    __pydantic_config__ = _STRICT

    format: Literal[1] = 1
    remedies: Remedies = Remedies()
    abstention: Abstention | None = None
    model: Owner = Owner()
    prompt: Mapping[str, Any] = field(default_factory=dict)  # the run's, which `load_fix` words questions by
    max_tokens: int = 64
    # What its questions with no options were. With both kinds, a question's wording tells.
    without_options: Literal["yes/no", "open", "both"] = "both"

    @property
    def key(self) -> str:
        record = self.to_dict()
        return content_key(record["remedies"], record["abstention"])

    def to_dict(self) -> dict[str, Any]:
        return dict(_SCHEMA.dump_python(self, mode="json"))

    def save(self, folder: Path) -> None:
        write_file(folder / FILE, json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n")


_SCHEMA = TypeAdapter(Fix)


def read_fix(place: str | Path) -> Fix:
    path = Path(place).expanduser()
    path = path if path.is_file() else path / FILE
    try:
        return _SCHEMA.validate_json(path.read_text("utf-8-sig"))
    except (OSError, UnicodeError) as error:
        is_adapter = path.with_name("adapter_config.json").exists()
        advice = "it holds an adapter, so write -M adapter=" if is_adapter else "`scotoma repair` makes one"
        raise InputError(f"there is no readable {FILE} in {path.parent}; {advice}") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path} is no fix: {' '.join(map(str, first['loc']))}: {first['msg']}") from error
