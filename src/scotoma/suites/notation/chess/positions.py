"""Positions from our table, or from the user's Lichess files."""

import gzip
import json
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import chess

from scotoma.core.errors import InputError
from scotoma.core.text import plural, shorten
from scotoma.suites.notation.sources import FEN, read_lines

log = logging.getLogger("scotoma")

TABLE = Path(__file__).with_name("positions.tsv.gz")  # written by scripts/chess_table.py
MOST_ROWS = 5_000  # of one file
_MOST_NAMED = 3
_JSON_DOCUMENT = re.compile(r"[\[{]$|\[\s*\{")
_MOVES = re.compile(r"[a-h][1-8][a-h][1-8][qrbn]?\s")  # how a list of them starts


@dataclass(frozen=True)
class Position:
    fen: str  # four fields, since an image shows no clocks
    best: str | None = None  # a move that is far better than any other
    score: int | None = None  # in centipawns, for White


def load_positions(files: Sequence[Path]) -> list[Position]:
    if not files:
        return _table()
    return [each for path in files for each in _read(path, _version(path))]


def _version(path: Path) -> object:
    status = path.stat()
    return path.resolve(), status.st_mtime_ns, status.st_size


@cache
def _table() -> list[Position]:
    rows = (line.split("\t") for line in gzip.decompress(TABLE.read_bytes()).decode().splitlines())
    return [Position(fen, best or None, int(score) if score else None) for fen, best, score in rows]


@lru_cache(maxsize=16)  # so that four tasks read a file, and report its faults, once
def _read(path: Path, version: object) -> list[Position]:
    positions: list[Position] = []
    faults: list[str] = []
    for number, line in enumerate(read_lines(path), start=1):
        if number > MOST_ROWS + 1:
            log.warning("%s: only the first %s are read", path, plural(MOST_ROWS, "row"))
            break
        if not positions and _JSON_DOCUMENT.match(line):
            raise InputError(f"{path} is one JSON document. Give one record a line, as Lichess does.")
        is_header = not positions and not FEN.search(line) and "fen" in line.lower() and line[0] != "{"
        if line and not is_header and not line.startswith("#"):
            try:
                positions += _evaluation(line) if line.startswith("{") else _puzzle(line)
            except ValueError as error:
                faults.append(f"line {number}, {shorten(str(error), 80)}")
    named = "; ".join(faults[:_MOST_NAMED]) + ("; ..." if len(faults) > _MOST_NAMED else "")
    if not positions:
        raise InputError(f"{path} holds no usable chess position" + (f": {named}" if faults else "."))
    if faults:
        log.warning("%s: skipped %s (%s)", path, plural(len(faults), "bad row"), named)
    return positions


def _board(text: str) -> chess.Board:
    if not (fen := FEN.search(text)):
        raise ValueError("no FEN")
    board = chess.Board(fen[0])
    board.castling_rights = board.clean_castling_rights()  # Lichess has rows with rights that are long lost
    if not board.is_valid():
        raise ValueError("an impossible position")
    return board


def _puzzle(line: str) -> list[Position]:
    """The first move is the opponent's slip; the solver has every other. With no moves, a bare position."""
    board = _board(line)
    cells = (cell.strip(" \"'") for cell in re.split("[,;\t]", line))
    moves = next((cell.split() for cell in cells if _MOVES.match(cell)), [])
    positions = []
    for ply, move in enumerate(moves):
        positions.append(Position(board.epd(), best=move if ply % 2 else None))
        try:
            board.push_uci(move)
        except ValueError:
            raise ValueError(f"the move {move} is not legal") from None
    return positions or [Position(board.epd())]


def _evaluation(line: str) -> list[Position]:
    """A row of Lichess's evaluations, at its deepest search. A forced mate has no score."""
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        raise ValueError("not valid JSON") from None
    fen = _board(str(row.get("fen") or row.get("FEN"))).epd()
    if "evals" not in row:
        return [Position(fen)]
    try:
        score = max(row["evals"], key=lambda search: search.get("depth", 0))["pvs"][0].get("cp")
        return [Position(fen, score=None if score is None else int(score))]
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise ValueError('"evals" is not in Lichess\'s form') from None
