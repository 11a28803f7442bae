"""What a domain of the notation suite gives: tasks, each a seeded stream of questions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from PIL import Image


@dataclass(frozen=True)
class Question:
    """One object as text and as an image, with four options of which one is right."""

    text: str
    notation: str
    options: tuple[str, str, str, str]  # in the order shown
    key: int
    draw: Callable[[str | None], Image.Image]  # given one of the domain's styles, or None for the usual one
    metadata: Mapping[str, Any] = field(default_factory=dict)  # never shown to a model


# From a random source and the user's own files for the domain, if any. With files, the stream may end.
Task = Callable[[Random, Sequence[Path]], Iterator[Question]]


@dataclass(frozen=True)
class Domain:
    name: str
    notation_kind: str
    tasks: Mapping[str, Task]
    styles: tuple[str, ...] = ()  # beside the lower resolution, which the suite makes for every domain
