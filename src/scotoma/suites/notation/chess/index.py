"""Finds the positions in which an option is right, or wrong. A set of positions is the bits of an integer.

Each position also stands for its reflections: the colours swapped, and, where nobody may castle, left and
right swapped. Neither changes the game, and they give an option up to four times the positions to fit.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from random import Random

import chess
import numpy as np

from scotoma.suites.notation.chess.positions import Position

# A square's number, exclusive-ored with a flip, is its reflection's.
RANKS, FILES = 0b111000, 0b000111
FLIPS = (0, RANKS, FILES, RANKS | FILES)

Option = int  # a square, a move or a score
Lookup = Callable[[Option], int]
Reflect = Callable[[Option, int], Option]


class Index:
    def __init__(self, positions: Iterable[Position], reflect: Reflect) -> None:
        self.positions = list({_plainest(each.fen): each for each in positions}.values())
        self.boards = [chess.Board(each.fen) for each in self.positions]
        self.reflect = reflect
        rows = range(len(self.boards))
        self._uncastled = self._bits([row for row in rows if not self.boards[row].castling_rights])
        self.everything = self._spread([self._bits(rows)] * len(FLIPS))

    def lookup(self, options_by_row: Iterable[Iterable[Option]]) -> Lookup:
        """From the options that have some property in each position, the positions for each option."""
        rows_of = defaultdict(list)
        for row, options in enumerate(options_by_row):
            for option in options:
                rows_of[option].append(row)

        @cache
        def positions(option: Option) -> int:
            return self._spread([self._bits(rows_of.get(self.reflect(option, flip), ())) for flip in FLIPS])

        return positions

    def sample(self, rng: Random, among: int, most: int) -> list[tuple[int, int]]:
        """Some members of a set, each as its row and its flip."""
        data = np.frombuffer(among.to_bytes(among.bit_length() // 8 + 1, "little"), np.uint8)
        members = np.flatnonzero(np.unpackbits(data, bitorder="little")).tolist()
        chosen = (divmod(member, len(self.boards)) for member in rng.sample(members, min(most, len(members))))
        return [(row, FLIPS[block]) for block, row in chosen]

    def reflections(self, row: int) -> int:
        return self._spread([1 << row] * len(FLIPS))

    def board(self, row: int, flip: int) -> chess.Board:
        board = self.boards[row].mirror() if flip & RANKS else self.boards[row]
        return board.transform(chess.flip_horizontal) if flip & FILES else board

    def _bits(self, rows: Sequence[int]) -> int:
        marks = np.zeros(len(self.boards), dtype=bool)
        marks[list(rows)] = True
        return int.from_bytes(np.packbits(marks, bitorder="little").tobytes(), "little")

    def _spread(self, by_flip: Sequence[int]) -> int:
        return sum(
            (rows & self._uncastled if flip & FILES else rows) << block * len(self.boards)
            for block, (flip, rows) in enumerate(zip(FLIPS, by_flip, strict=True))
        )


def _plainest(fen: str) -> str:
    """The same for a position and its reflections, so that no board is asked about twice."""
    ranks = fen.partition(" ")[0].split("/")
    swapped = [rank.swapcase() for rank in reversed(ranks)]
    return min("/".join(rank[::step] for rank in each) for each in (ranks, swapped) for step in (1, -1))
