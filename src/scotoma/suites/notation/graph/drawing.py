"""Graphs drawn on a circle, where no edge can pass through a node."""

import cmath
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from random import Random

from PIL import Image, ImageDraw, ImageFont

from scotoma.suites.notation.graph.graphs import Graph

SIDE = 400
RING, NODE = 168, 21  # radii
LINE = 2
HEAD_LENGTH, HEAD_WIDTH = 16, 10  # two heads at one node stay apart, up to nine nodes
SCALE = 3  # drawn larger and reduced, since Pillow does not smooth lines


def arrange(rng: Random, graph: Graph) -> tuple[int, ...]:
    """Each node's seat on the circle: the least tangled of a few random seatings."""

    def crossings(seats: Sequence[int]) -> int:
        chords = sorted(sorted((seats[a], seats[b])) for a, b in graph.edges)
        return sum(a < c < b < d for (a, b), (c, d) in combinations(chords, 2))

    return tuple(min((rng.sample(range(graph.size), graph.size) for _ in range(12)), key=crossings))


def centres(seats: Sequence[int]) -> list[complex]:
    turns = (seat / len(seats) - 0.25 for seat in seats)
    return [complex(SIDE, SIDE) / 2 + cmath.rect(RING, cmath.tau * turn) for turn in turns]


def draw(graph: Graph, seats: Sequence[int], style: str | None) -> Image.Image:
    picture = Image.new("L", (SIDE * SCALE, SIDE * SCALE), "white")
    pen = ImageDraw.Draw(picture)
    points = centres(seats)
    for a, b in graph.edges:
        along = (points[b] - points[a]) / abs(points[b] - points[a])
        end = points[b]
        if graph.directed:
            tip = end - along * NODE
            end, wing = tip - along * HEAD_LENGTH, along * 1j * HEAD_WIDTH / 2
            pen.polygon(_pixels(tip, end + wing, end - wing), "black")
        side = along * 1j * LINE / 2  # Pillow's own lines are thinner on a slant
        pen.polygon(_pixels(points[a] + side, end + side, end - side, points[a] - side), "black")
    for node, point in enumerate(points):
        corner = complex(NODE, NODE)
        pen.ellipse(_pixels(point - corner, point + corner), "white", "black", LINE * SCALE)
        pen.text(_pixels(point)[0], str(node), "black", _font(), anchor="mm", stroke_width=1)
    return picture.reduce(SCALE).convert("RGB")


def _pixels(*points: complex) -> list[tuple[float, float]]:
    return [(round(point.real * SCALE), round(point.imag * SCALE)) for point in points]


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(24 * SCALE)
