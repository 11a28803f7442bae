"""The scene: a fixed layout with one attribute left open."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PIL import Image

from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.stages import Stage

_A_BEFORE_VOWEL = re.compile(r"\ba(?= [aeiou])")


@dataclass(frozen=True)
class Scene:
    """Everything random is settled when a scene is made, so its images differ only through `value`."""

    stage: Stage
    draw: Callable[[Pen, str], None]  # draws what is on the stage, given the attribute's value
    values: Sequence[str]  # the pair's two values, worded to serve as options and to fill `{}` below
    subject: str  # the scene without the attribute: "a car"
    described: str  # the scene with it: "a {} car"
    which: Sequence[str]  # questions whose options are the values
    whether: Sequence[str]  # yes/no questions. One with no `{}` is true of the first value
    yes_no_share: float = 0.3

    def picture(self, value: str) -> Image.Image:
        pen = Pen.on_blank_sheet()
        self.stage.paint(pen)
        self.draw(pen, value)
        return pen.picture()

    def implicit_prompt(self) -> str:
        return self._prompt(self.subject)

    def explicit_prompt(self, value: str) -> str:
        return self._prompt(self.described.format(value))

    def _prompt(self, subject: str) -> str:
        return _A_BEFORE_VOWEL.sub("an", f"A simple drawing of {subject}, {self.stage.setting}.")
