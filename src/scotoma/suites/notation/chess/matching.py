"""Draws four options, then the key among them, then a position to fit.

Four options are taken only if each of them is the one right answer in some unused position. The key is then
a fair draw, so nothing about the options can point to it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

import chess

from scotoma.suites.notation.chess.drawing import draw
from scotoma.suites.notation.chess.index import FLIPS, Index, Lookup, Option
from scotoma.suites.notation.domain import Question

PATIENCE = 1_500  # failures in a row, after which a demand counts as exhausted
SHORTLIST = 24

# From a key and its decoys, the positions that would make a good question of them.
Demand = Callable[[Option, Sequence[Option]], int]


@dataclass(frozen=True)
class Matcher:
    text: str
    name: Callable[[Option], str]
    index: Index
    right: Lookup
    wrong: Lookup
    # From a row, options that are likely to go together. The first four that can are taken.
    suggest: Callable[[Random, int], Sequence[Option]]
    # Hardest first. Each is met for as long as the positions allow, which with a small file is not long.
    demands: Sequence[Demand] = ()
    # How tempting the decoys are on a board, given the key. It picks among the positions that fit.
    temptation: Callable[[chess.Board, Option, Sequence[Option]], float] = lambda board, key, decoys: 0

    def questions(self, rng: Random) -> Iterator[Question]:
        unused = self.index.everything
        for demand in (*self.demands, None):
            while unused and (fits := self._find(rng, unused, demand)):
                options = rng.sample(list(fits), 4)
                key = rng.randrange(4)
                shortlist = self.index.sample(rng, fits[options[key]], SHORTLIST)
                row, flip = max(shortlist, key=partial(self._temptation, options, key))
                unused &= ~self.index.reflections(row)
                fen = self.index.board(row, flip).epd()
                a, b, c, d = map(self.name, options)
                yield Question(self.text, fen, (a, b, c, d), key, partial(draw, fen))

    def _find(self, rng: Random, unused: int, demand: Demand | None) -> dict[Option, int] | None:
        """Four options, each with the positions in which it would be the key."""
        for _ in range(PATIENCE):
            row, flip = rng.randrange(len(self.index.boards)), rng.choice(FLIPS)
            fits: dict[Option, int] = {}
            all_wrong = unused
            for suggestion in self.suggest(rng, row):
                option = self.index.reflect(suggestion, flip)
                if option not in fits and (wider := self._widen(fits, all_wrong, option)):
                    if len(wider) < 4:
                        fits, all_wrong = wider, all_wrong & self.wrong(option)
                    elif met := _meet(wider, demand):
                        return met
        return None

    def _widen(self, fits: dict[Option, int], all_wrong: int, option: Option) -> dict[Option, int] | None:
        wider = {option: all_wrong & self.right(option)}
        if not wider[option]:
            return None
        wider |= {other: positions & self.wrong(option) for other, positions in fits.items()}
        return wider if all(wider.values()) else None

    def _temptation(self, options: Sequence[Option], key: int, member: tuple[int, int]) -> float:
        row, flip = member
        decoys = [self.index.reflect(option, flip) for option in options]
        return self.temptation(self.index.boards[row], decoys.pop(key), decoys)


def _meet(fits: dict[Option, int], demand: Demand | None) -> dict[Option, int] | None:
    if demand:
        fits = {key: fits[key] & demand(key, [each for each in fits if each != key]) for key in fits}
    return fits if all(fits.values()) else None
