"""A grid with headings over its headings, and cells that stand out."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from scotoma.features.report.grids import Grid


@dataclass(frozen=True)
class Board(Grid):
    groups: Sequence[str] = ()  # one for each column
    strong: Collection[tuple[int, int]] = ()  # by row and column
    shades: Mapping[tuple[int, int], float] = field(default_factory=dict)  # 0 to 1, where colour can be shown

    @classmethod
    def of(cls, grid: Grid) -> "Board":
        return grid if isinstance(grid, Board) else cls(grid.title, grid.headings, grid.rows, grid.note)

    def group(self, column: int) -> str:
        return self.groups[column] if self.groups else ""

    def spans(self, columns: Iterable[int]) -> list[tuple[str, list[int]]]:
        """Each group, with those of the columns that stand under it."""
        return [(group, list(own)) for group, own in groupby(columns, self.group)]
