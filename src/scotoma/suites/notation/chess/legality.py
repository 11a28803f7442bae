"""`legal`: which move is legal?"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random

import chess

from scotoma.suites.notation.chess import moves
from scotoma.suites.notation.chess.index import Index, Option
from scotoma.suites.notation.chess.matching import Matcher
from scotoma.suites.notation.chess.positions import load_positions
from scotoma.suites.notation.domain import Question

TEXT = f"{moves.WRITING} Which move is legal for the side to move in this chess position?"


def legal_moves(rng: Random, files: Sequence[Path]) -> Iterator[Question]:
    # The table's puzzles would double the wait, and are not needed.
    index = Index((each for each in load_positions(files) if files or not each.best), moves.reflect)
    legal = [moves.legal(board) for board in index.boards]
    barred = [sorted(_shapes(board).difference(own)) for board, own in zip(index.boards, legal, strict=True)]
    unsafe = [_unsafe(board, own) for board, own in zip(index.boards, legal, strict=True)]
    is_unsafe = index.lookup(unsafe)

    def suggest(rng: Random, row: int) -> list[Option]:
        kinds = ((unsafe[row], 1), (legal[row], 1), (barred[row], 12))
        return [option for each, most in kinds for option in rng.sample(each, min(most, len(each)))]

    def demand(key: Option, decoys: Sequence[Option]) -> int:
        """One decoy fails only because it leaves the king in check."""
        a, b, c = map(is_unsafe, decoys)
        return a | b | c

    right, wrong = index.lookup(legal), index.lookup(barred)
    return Matcher(TEXT, moves.name, index, right, wrong, suggest, [demand], _temptation).questions(rng)


def _shapes(board: chess.Board) -> set[Option]:
    """What the mover's pieces could do on another board, so that a decoy never has an impossible shape."""
    own = board.occupied_co[board.turn]
    shapes = set().union(*(_reach(*each) for each in board.piece_map(mask=own).items()))
    for rook in chess.scan_forward(board.castling_rights & own):
        (king,) = board.pieces(chess.KING, board.turn)
        shapes.add(moves.as_option(chess.Move(king, king + (2 if rook > king else -2))))
    return shapes


@cache
def _reach(square: chess.Square, piece: chess.Piece) -> frozenset[Option]:
    board = chess.Board.empty()
    board.set_piece_at(square, piece)
    board.turn = piece.color
    ends = board.attacks(square) | chess.SquareSet(move.to_square for move in board.pseudo_legal_moves)
    if piece.piece_type == chess.PAWN:
        ends &= ~chess.BB_BACKRANKS
    return frozenset(moves.as_option(chess.Move(square, end)) for end in ends)


def _unsafe(board: chess.Board, legal: Sequence[Option]) -> list[Option]:
    return sorted(
        {moves.as_option(each) for each in board.pseudo_legal_moves if not each.promotion} - {*legal}
    )


def _temptation(board: chess.Board, key: Option, decoys: Sequence[Option]) -> float:
    """A move onto one's own piece is the easiest to rule out."""
    return sum(board.color_at(moves.as_move(each).to_square) != board.turn for each in decoys)
