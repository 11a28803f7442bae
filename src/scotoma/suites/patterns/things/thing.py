"""A drawing with the facts that a scene needs in order to place it and to name it."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from scotoma.suites.patterns.palette import Colour
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.stages import Stage


@dataclass(frozen=True)
class Thing:
    name: str
    draw: Callable[[Pen, Colour], None]
    foot: float  # the y of its lowest point
    home: Callable[[Random], Stage]  # where one expects to see it

    @property
    def plural(self) -> str:
        return self.name if self.name == "fish" else f"{self.name}s"
