"""Lists of objects, such as an invoice's lines. Their rows are matched whatever their order."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from scotoma.grading.specs import Spec
from scotoma.grading.values import Value, matches

Row = dict[str, Value]
_MOST_ROWS = 500  # of a reply's; any further ones count as invented


class Matching(NamedTuple):
    pairs: list[tuple[Row, Row | None]]  # each row of the ground truth, with the reply's row for it
    invented: list[Row]
    names: list[str]  # the fields that any row of the ground truth has
    marks: list[list[bool]]  # for each pair and field, whether it is right

    @property
    def found(self) -> int:
        return sum(given is not None for _, given in self.pairs)

    @property
    def score(self) -> float:
        """The share of cells that are right. An invented row's cells are all wrong."""
        return sum(map(sum, self.marks)) / ((len(self.pairs) + len(self.invented)) * len(self.names))


def is_table(value: Value) -> bool:
    return (
        isinstance(value, list)
        and any(isinstance(row, dict) for row in value)
        and all(isinstance(row, dict | None) for row in value)
    )


def match_rows(given: Value, truth: Value, spec: Spec) -> Matching:
    """Two rows are the same line if most of their fields agree, or one that no other line shares."""
    from scipy.optimize import linear_sum_assignment

    wanted, offered = _rows(truth), _rows(given)
    names = list(dict.fromkeys(name for row in wanted for name in row))
    considered = offered[: max(_MOST_ROWS, len(wanted))]
    agree = np.array(
        [
            [[matches(other.get(n), row.get(n), spec, n) for n in names] for other in considered]
            for row in wanted
        ],
        bool,
    ).reshape(len(wanted), len(considered), len(names))
    counts = Counter((name, repr(value)) for row in wanted for name, value in row.items())
    is_telling = np.array(
        [[counts[n, repr(row.get(n))] == 1 and len(str(row.get(n))) > 2 for n in names] for row in wanted]
    )
    is_same = (agree.mean(axis=2) > 0.5) | (agree & is_telling[:, None]).any(axis=2)
    rows, columns = linear_sum_assignment(is_same * (1 + agree.sum(axis=2)), maximize=True)
    partner = {
        int(row): int(column) for row, column in zip(rows, columns, strict=True) if is_same[row, column]
    }
    taken = set(partner.values())
    return Matching(
        [(row, offered[partner[at]] if at in partner else None) for at, row in enumerate(wanted)],
        [row for at, row in enumerate(offered) if at not in taken],
        names,
        [
            agree[at, partner[at]].tolist() if at in partner else [False] * len(names)
            for at in range(len(wanted))
        ],
    )


def _rows(value: Value) -> list[Row]:
    """An empty row, such as an echo of the format, is none. One that is no object has no field right."""
    listed = value if isinstance(value, list) else [value]
    return [row if isinstance(row, dict) else {} for row in listed if row not in (None, {})]
