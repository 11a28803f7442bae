"""Geometric outlines, each about 100 units from its centre."""

from scotoma.suites.patterns.pen import Points, box, oval, spokes, traced

ARROW = traced("M -96 -20 L 16 -20 L 16 -58 L 98 0 L 16 58 L 16 20 L -96 20")

FIGURES: dict[str, Points] = {
    "circle": oval(0, 0, 88, 88),
    "square": box(-80, -80, 80, 80),
    "triangle": traced("M 0 -92 L 98 78 L -98 78"),
    "star": tuple(point * (0.44 if step % 2 else 1) + 6j for step, point in enumerate(spokes(10, 102))),
    "heart": traced("M 0 -44 C 40 -120 170 -40 0 88 C -170 -40 -40 -120 0 -44"),
}

ADJECTIVES = {
    "round": "circle",
    "square": "square",
    "triangular": "triangle",
    "star-shaped": "star",
    "heart-shaped": "heart",
}
