"""`puzzle`: which move is best?"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import chess

from scotoma.suites.notation.chess import moves
from scotoma.suites.notation.chess.index import Index, Option
from scotoma.suites.notation.chess.matching import Matcher
from scotoma.suites.notation.chess.positions import load_positions
from scotoma.suites.notation.domain import Question

TEXT = (
    f"{moves.WRITING} The best move is the one that forces checkmate soonest or, if none can, leads to the "
    "best position. Which move is best for the side to move in this chess position?"
)


def puzzles(rng: Random, files: Sequence[Path]) -> Iterator[Question]:
    index = Index((each for each in load_positions(files) if len(each.best or "") == 4), moves.reflect)
    best = [moves.as_option(chess.Move.from_uci(each.best or "")) for each in index.positions]
    worse = [_worse(board, move) for board, move in zip(index.boards, best, strict=True)]
    alike = [_alike(*each) for each in zip(index.boards, best, worse, strict=True)]
    is_alike = index.lookup(alike)

    def suggest(rng: Random, row: int) -> list[Option]:
        return [
            best[row],
            *rng.sample(alike[row], min(1, len(alike[row]))),
            *rng.sample(worse[row], len(worse[row])),
        ]

    def one_alike(key: Option, decoys: Sequence[Option]) -> int:
        a, b, c = map(is_alike, decoys)
        return a | b | c

    right, wrong = index.lookup([move] for move in best), index.lookup(worse)
    return Matcher(TEXT, moves.name, index, right, wrong, suggest, [one_alike], _temptation).questions(rng)


def _alike(board: chess.Board, best: Option, others: Sequence[Option]) -> list[Option]:
    """The moves that look as forcing as the best: checks if it checks, else captures if it captures."""
    test = next((test for test in (board.gives_check, board.is_capture) if test(moves.as_move(best))), None)
    return [option for option in others if not test or test(moves.as_move(option))]


def _worse(board: chess.Board, best: Option) -> list[Option]:
    others = [option for option in moves.legal(board) if option != best]
    # Lichess accepts any mate in one.
    return [each for each in others if not _mates(board, each)] if _mates(board, best) else others


def _mates(board: chess.Board, option: Option) -> bool:
    board.push(moves.as_move(option))
    mate = board.is_checkmate()
    board.pop()
    return mate


def _temptation(board: chess.Board, key: Option, decoys: Sequence[Option]) -> float:
    """Decoys should capture and check just as the key does."""
    return sum(
        test(moves.as_move(decoy)) == test(moves.as_move(key))
        for test in (board.is_capture, board.gives_check)
        for decoy in decoys
    )
