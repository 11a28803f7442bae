"""`eval`: how good is the position?"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random

from scotoma.suites.notation.chess.index import RANKS, Index, Option
from scotoma.suites.notation.chess.matching import Matcher
from scotoma.suites.notation.chess.positions import load_positions
from scotoma.suites.notation.domain import Question

TEXT = (
    "A chess engine scores a position in centipawns, hundredths of a pawn, judging both material and "
    "position. The score is positive when White is better and negative when Black is, whoever is to move. "
    "Which is nearest to a strong engine's score for this position?"
)
# Between options. The table's searches are short, so they need more room than Lichess's.
TABLE_STEP, LICHESS_STEP = 400, 300
MOST_SHIFT = 120
TOLERANCE = 25  # between a score and its option


def evaluations(rng: Random, files: Sequence[Path]) -> Iterator[Question]:
    index = Index((each for each in load_positions(files) if each.score is not None), _reflect)
    right = index.lookup(_round_numbers_near(each.score or 0) for each in index.positions)
    ladder = partial(_ladder, LICHESS_STEP if files else TABLE_STEP)
    return Matcher(TEXT, _name, index, right, lambda score: index.everything, ladder).questions(rng)


def _ladder(step: int, rng: Random, row: int) -> list[Option]:
    shift = rng.randrange(-MOST_SHIFT, MOST_SHIFT + 1, 10)
    return [rung * step // 2 + shift for rung in (-3, -1, 1, 3)]


def _round_numbers_near(score: int) -> list[Option]:
    return [near for near in range(score - TOLERANCE, score + TOLERANCE + 1) if near % 10 == 0]


def _reflect(score: Option, flip: int) -> Option:
    return -score if flip & RANKS else score


def _name(score: Option) -> str:
    return f"{score:+d}"
