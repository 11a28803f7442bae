import numpy as np
import pytest

from scotoma.suites.patterns.pen import SIDE, Pen

BLACK = (0, 0, 0)


@pytest.mark.parametrize(
    ("move", "expected"),
    [
        (lambda pen: pen.at(50, 50), (70, 50)),
        (lambda pen: pen.at(50, 50, 0.5), (60, 50)),
        (lambda pen: pen.at(50, 50, turn=90), (50, 70)),
        (lambda pen: pen.at(50, 50, mirror=True), (30, 50)),
        (lambda pen: pen.at(50, 50, mirror=True).at(10, 0, turn=90), (40, 70)),
    ],
)
def test_a_moved_pen_draws_where_it_should(move, expected):
    pen = Pen.on_blank_sheet()
    move(pen).circle(20, 0, 4, BLACK)
    ys, xs = np.nonzero(np.asarray(pen.picture().convert("L")) < 128)
    assert (100 * xs.mean() / SIDE, 100 * ys.mean() / SIDE) == pytest.approx(expected, abs=0.4)


def test_edges_are_anti_aliased():
    pen = Pen.on_blank_sheet()
    pen.flat.circle(50, 50, 30, BLACK)
    assert len(pen.picture().getcolors()) > 6
