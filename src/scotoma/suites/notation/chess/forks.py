"""`fork`: which piece attacks two enemy pieces?"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import chess

from scotoma.suites.notation.chess.index import Index, Option
from scotoma.suites.notation.chess.matching import Matcher
from scotoma.suites.notation.chess.positions import load_positions
from scotoma.suites.notation.domain import Question

TEXT = (
    "In chess, a piece attacks the squares on which it could capture. It makes a fork when it attacks two "
    "or more enemy pieces at once. Pawns and kings count as pieces. It does not matter whose turn it is, "
    "whether the attacker is pinned, or whether its targets are defended. "
    "Which piece is making a fork in this position?"
)
STRENGTH = {chess.KING: 0, chess.PAWN: 0, chess.KNIGHT: 1, chess.BISHOP: 1, chess.ROOK: 1, chess.QUEEN: 2}


def forks(rng: Random, files: Sequence[Path]) -> Iterator[Question]:
    # Whether a pawn attacks one that it could take en passant is a matter of taste.
    index = Index((each for each in load_positions(files) if each.fen.endswith("-")), int.__xor__)
    targets = [_targets(board) for board in index.boards]
    forking = [[square for square, count in each.items() if count > 1] for each in targets]
    harmless = [[square for square, count in each.items() if count < 2] for each in targets]
    near_misses = [[square for square, count in each.items() if count == 1] for each in targets]
    near_miss = index.lookup(near_misses)
    at_least = [index.lookup(_as_strong(board, level) for board in index.boards) for level in (1, 2)]

    def suggest(rng: Random, row: int) -> list[Option]:
        kinds = ((forking[row], 1), (near_misses[row], 8), (harmless[row], 4))
        return [square for each, most in kinds for square in rng.sample(each, min(most, len(each)))]

    def not_strongest(key: Option, decoys: Sequence[Option]) -> int:
        """Strong pieces fork most often, so some decoy is as strong as the key."""
        a, b, c = decoys
        officer, queen = (~strong(key) | strong(a) | strong(b) | strong(c) for strong in at_least)
        return officer & queen

    def two_near_misses(key: Option, decoys: Sequence[Option]) -> int:
        a, b, c = map(near_miss, decoys)
        return (a & b | a & c | b & c) & not_strongest(key, decoys)

    right, wrong, demands = index.lookup(forking), index.lookup(harmless), [two_near_misses, not_strongest]
    return Matcher(TEXT, _name, index, right, wrong, suggest, demands, _temptation).questions(rng)


def _as_strong(board: chess.Board, level: int) -> Iterator[chess.Square]:
    kinds = (kind for kind, strength in STRENGTH.items() if strength >= level)
    return chess.scan_forward(sum(board.pieces_mask(kind, side) for kind in kinds for side in chess.COLORS))


def _targets(board: chess.Board) -> dict[chess.Square, int]:
    return {
        square: (board.attacks_mask(square) & board.occupied_co[not colour]).bit_count()
        for colour in chess.COLORS
        for square in chess.scan_forward(board.occupied_co[colour])
    }


def _temptation(board: chess.Board, key: Option, decoys: Sequence[Option]) -> float:
    strength = {square: STRENGTH[piece.piece_type] for square, piece in board.piece_map().items()}
    targets = _targets(board)
    return sum(targets[square] - abs(strength[square] - strength[key]) for square in decoys)


def _name(square: Option) -> str:
    return f"The piece on {chess.square_name(square)}"
