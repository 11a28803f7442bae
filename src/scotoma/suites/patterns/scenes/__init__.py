"""The tasks and their kinds of scene. A kind is a function from a seeded generator to a `Scene`."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from scotoma.suites.patterns.scene import Scene
from scotoma.suites.patterns.scenes import (
    colour,
    count,
    orientation,
    position,
    presence,
    shape,
    state,
    text,
    viewpoint,
)


class Task(NamedTuple):
    amvicc_code: str
    scenes: Sequence[Callable[[Random], Scene]]


TASKS = {
    "colour": Task("ca", colour.SCENES),
    "orientation": Task("od", orientation.SCENES),
    "presence": Task("pf", presence.SCENES),
    "position": Task("pr", position.SCENES),
    "count": Task("qc", count.SCENES),
    "state": Task("sc", state.SCENES),
    "shape": Task("sh", shape.SCENES),
    "text": Task("tx", text.SCENES),
    "viewpoint": Task("vp", viewpoint.SCENES),
}
