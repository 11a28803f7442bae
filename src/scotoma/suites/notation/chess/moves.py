"""Moves as options. They are written in squares alone, since `x`, `+` and `#` would mark the good ones."""

import chess

from scotoma.suites.notation.chess.index import Option

WRITING = "A move is written as its start square and then its end square; castling, as the king's move."


def as_option(move: chess.Move) -> Option:
    return move.from_square * 64 + move.to_square


def as_move(option: Option) -> chess.Move:
    return chess.Move(*divmod(option, 64))


def name(option: Option) -> str:
    return as_move(option).uci()


def reflect(option: Option, flip: int) -> Option:
    return option ^ (flip * 64 + flip)


def legal(board: chess.Board) -> list[Option]:
    """Without promotions, whose fifth letter would stand out."""
    return sorted(as_option(move) for move in board.legal_moves if not move.promotion)
