"""Boards with White at the bottom, and under them the rest of what a FEN says."""

import io
from functools import cache

import chess
import chess.svg
import resvg_py
from PIL import Image, ImageDraw, ImageFont

GREY = "grey"
SQUARE_COLOURS = {None: ("#B58863", "#F0D9B5"), GREY: ("#909090", "#FFFFFF")}  # dark, light
SQUARE, MARGIN, LINE = 48, 24, 20
SIDE = 8 * SQUARE + 2 * MARGIN


def draw(fen: str, style: str | None) -> Image.Image:
    board = chess.Board(fen)
    picture = _empty_board(style).copy()
    for square, piece in board.piece_map().items():
        sprite = _sprite(piece.symbol())
        picture.paste(sprite, corner(square), sprite)
    pen = ImageDraw.Draw(picture)
    for row, line in enumerate(state_lines(board)):
        pen.text((MARGIN, SIDE + 2 + row * LINE), line, "black", _font())
    return picture


def corner(square: chess.Square) -> tuple[int, int]:
    return MARGIN + chess.square_file(square) * SQUARE, MARGIN + (7 - chess.square_rank(square)) * SQUARE


def state_lines(board: chess.Board) -> tuple[str, str]:
    _, turn, castling, en_passant = board.epd().split()
    sides = {"K": "kingside", "Q": "queenside"}
    rights = []
    for player, letters in (("White", "KQ"), ("Black", "kq")):
        own = [sides[letter.upper()] for letter in letters if letter in castling]
        rights.append(f"{player} {'both sides' if len(own) == 2 else own[0] if own else 'none'}")
    return (
        f"{'White' if turn == 'w' else 'Black'} to move. En passant: {en_passant.replace('-', 'none')}.",
        f"Castling rights: {', '.join(rights)}.",
    )


@cache
def _empty_board(style: str | None) -> Image.Image:
    picture = Image.new("RGB", (SIDE, SIDE + 2 * LINE + 8), "white")
    pen = ImageDraw.Draw(picture)
    for square in chess.SQUARES:
        x, y = corner(square)
        is_light = bool(chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES)
        pen.rectangle((x, y, x + SQUARE - 1, y + SQUARE - 1), SQUARE_COLOURS[style][is_light])
    pen.rectangle((MARGIN - 1, MARGIN - 1, SIDE - MARGIN, SIDE - MARGIN), outline="black")
    for place in range(8):
        middle = MARGIN + place * SQUARE + SQUARE // 2
        for edge in (MARGIN // 2, SIDE - MARGIN // 2):
            pen.text((middle, edge), chess.FILE_NAMES[place], "black", _font(), anchor="mm")
            pen.text((edge, middle), chess.RANK_NAMES[7 - place], "black", _font(), anchor="mm")
    return picture


@cache
def _sprite(symbol: str) -> Image.Image:
    svg = str(chess.svg.piece(chess.Piece.from_symbol(symbol), SQUARE))
    png = resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True)
    return Image.open(io.BytesIO(bytes(png))).convert("RGBA")


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(16)
