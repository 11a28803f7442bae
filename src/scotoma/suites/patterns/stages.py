"""Backgrounds. They are pale and have no outlines, so that nothing in them passes for the subject."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from scotoma.suites.patterns.palette import WHITE, Colour, darker, lighter, mix, nudged, pastel
from scotoma.suites.patterns.pen import Pen

_SKIES = ((164, 212, 248), (184, 224, 240), (192, 204, 246), (250, 214, 190))
_GRASSES = ((166, 212, 140), (188, 216, 142), (156, 208, 164))
_FLOORS = ((224, 198, 164), (204, 208, 216), (214, 186, 160), (230, 218, 196))
_GRADIENT_BANDS = 32


@dataclass(frozen=True)
class Stage:
    setting: str  # how a prompt names it
    paint: Callable[[Pen], None]
    floor: float | None = None  # the y that things stand on; with none, they float


def plain(rng: Random) -> Stage:
    tint, slant = pastel(rng), rng.uniform(-40, 40)
    streaks = [(rng.uniform(-10, 100), rng.uniform(4, 18)) for _ in range(rng.randint(0, 3))]

    def paint(pen: Pen) -> None:
        pen.flat.box(0, 0, 100, 100, tint)
        for x, width in streaks:
            pen.at(x, 50, turn=slant).flat.box(0, -120, width, 120, lighter(tint, 0.3))

    return Stage("on a pale background", paint)


def sky(rng: Random) -> Stage:
    tint = nudged(rng, rng.choice(_SKIES), 8)
    clouds = [
        (x + rng.uniform(-12, 12), rng.uniform(8, 30), rng.uniform(0.07, 0.13))
        for x in rng.sample((16, 50, 84), rng.randint(1, 3))
    ]

    def paint(pen: Pen) -> None:
        _gradient(pen, tint, lighter(tint, 0.75))
        for x, y, scale in clouds:
            cloud = pen.at(x, y, scale).flat
            cloud.cluster([(-28, -12, 42), (30, 0, 34)], WHITE)
            cloud.box(-100, -4, 100, 44, WHITE, 24)

    return Stage("in the sky", paint)


def meadow(rng: Random, horizon: float | None = None) -> Stage:
    above, grass = sky(rng), nudged(rng, rng.choice(_GRASSES), 8)
    edge = rng.uniform(68, 76) if horizon is None else horizon
    hills = [(x + rng.uniform(-15, 15), rng.uniform(28, 45), rng.uniform(6, 15)) for x in (15, 85)]
    tufts = [(rng.uniform(3, 97), rng.uniform(edge + 6, 98)) for _ in range(rng.randint(3, 8))]

    def paint(pen: Pen) -> None:
        above.paint(pen)
        for (x, width, height), haze in zip(hills, (0.45, 0.3), strict=True):
            pen.flat.oval(x, edge, width, height, lighter(grass, haze))
        pen.flat.box(0, edge, 100, 100, grass)
        for x, y in tufts:
            pen.at(x, y).line("M -1.2 -1.6 L 0 0 L 0 -2.2 L 0 0 L 1.2 -1.6", darker(grass, 0.14), 0.5)

    return Stage("outdoors", paint, rng.uniform(85, 91))


def room(rng: Random) -> Stage:
    wall, boards = pastel(rng), nudged(rng, rng.choice(_FLOORS), 6)
    edge, gap, papered = rng.uniform(70, 78), rng.randint(11, 18), rng.random() < 0.5

    def paint(pen: Pen) -> None:
        pen.flat.box(0, 0, 100, edge, wall)
        for x in range(0, 100, gap) if papered else ():
            pen.flat.box(x, 0, x + gap / 2, edge, lighter(wall, 0.3))
        pen.flat.box(0, edge - 3, 100, edge, lighter(wall, 0.75))
        pen.flat.box(0, edge, 100, 100, boards)
        for x in range(0, 101, gap):
            pen.line((complex(x, edge + 0.3), complex(1.6 * x - 30, 101)), darker(boards, 0.07), 0.4)

    return Stage("indoors", paint, rng.uniform(86, 92))


def sea(rng: Random) -> Stage:
    tint = nudged(rng, (158, 216, 232))
    bubbles = [(rng.uniform(4, 96), rng.uniform(4, 75), rng.uniform(0.8, 2.2)) for _ in range(7)]
    weeds = [(rng.uniform(3, 97), rng.uniform(0.6, 1.2)) for _ in range(rng.randint(2, 5))]

    def paint(pen: Pen) -> None:
        _gradient(pen, lighter(tint, 0.55), tint)
        for x, y, radius in bubbles:
            pen.flat.circle(x, y, radius, lighter(tint, 0.8))
        for x, scale in weeds:
            pen.at(x, 98, scale).line("M 0 0 Q -4 -6 0 -11 Q 4 -16 0 -22", (120, 196, 164), 2)
        pen.flat.shape("M 0 92 Q 25 88 50 93 Q 75 97 100 91 L 100 100 L 0 100", (240, 224, 184))

    return Stage("under water", paint)


def _gradient(pen: Pen, top: Colour, bottom: Colour) -> None:
    height = 100 / _GRADIENT_BANDS
    for band in range(_GRADIENT_BANDS):
        pen.flat.box(0, band * height, 100, (band + 1) * height, mix(top, bottom, band / _GRADIENT_BANDS))
