"""Build the chess table of the notation suite, by seeded Stockfish self-play.

One thread and fixed node counts make each game a function of its number and of the engine's version, so a
shorter table is the start of a longer one. The table in the package is Stockfish 15.1's.
"""

import argparse
import gzip
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random

import chess

TABLE = Path(__file__).parents[1] / "src/scotoma/suites/notation/chess/positions.tsv.gz"
GAMES = 1_200
PLAY_NODES, PUZZLE_NODES, SCORE_NODES = 400, 6_000, 30_000
FIRST_PLY, LAST_PLY, FEWEST_PIECES = 12, 90, 10
MATE = 100_000  # less the moves that it takes
PUZZLE_MARGIN = 250  # centipawns between the best move and the next
SLIPS = 3  # random moves tried in each level position, for the puzzles that they leave
CAPTURES = 2  # the most puzzles in a game that a plain capture solves; they would crowd out the rest
SCORE_DRIFT = 40  # the most that a score may move in the last three quarters of its search
SCORE_BANDS = ((110, 280), (490, 690))  # where the `eval` task's options lie


@dataclass(frozen=True)
class Line:
    move: chess.Move
    score: int  # for the side to move
    nodes: int


class Engine:
    """Just enough UCI. python-chess's own client takes longer than these short searches."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self._send("setoption name Threads value 1", "setoption name Hash value 1")

    def new_game(self) -> None:
        self._send("ucinewgame")

    def search(self, board: chess.Board, nodes: int, lines: int) -> list[list[Line]]:
        """For the best move, then the next best, what each depth found."""
        self._send(
            f"setoption name MultiPV value {lines}",
            f"position fen {board.epd()} 0 1",
            f"go nodes {nodes}",
        )
        found: list[list[Line]] = [[] for _ in range(lines)]
        for text in self.process.stdout:
            words = text.split()
            if words[:1] == ["bestmove"]:
                return found
            if "pv" in words and "bound" not in text:
                after = dict(pairwise(words))
                mate = int(after.get("mate", 0))
                score = (MATE if mate > 0 else -MATE) - mate if mate else int(after["cp"])
                line = Line(chess.Move.from_uci(after["pv"]), score, int(after["nodes"]))
                found[int(after["multipv"]) - 1].append(line)
        sys.exit("The engine stopped.")

    def two_best(self, board: chess.Board, nodes: int) -> list[Line]:
        return [depths[-1] for depths in self.search(board, nodes, 2) if depths]

    def _send(self, *commands: str) -> None:
        print(*commands, sep="\n", file=self.process.stdin, flush=True)


def play(engine: Engine, rng: Random) -> Iterator[tuple[chess.Board, list[Line]]]:
    """A game in which whoever leads is careless, so that it swings and offers tactics."""
    board = chess.Board()
    while board.ply() < LAST_PLY and len(board.piece_map()) >= FEWEST_PIECES and not board.is_game_over():
        lines = engine.two_best(board, PLAY_NODES)
        if board.ply() >= FIRST_PLY and len(lines) == 2:
            yield board, lines
        lead = lines[0].score if lines else 0
        if not lines or rng.random() < (
            0.4 if lead > 650 else 0.2 if lead > 300 else 0.06 if lead > -150 else 0
        ):
            board.push(rng.choice(sorted(board.legal_moves, key=str)))
        elif board.ply() < FIRST_PLY and lead - lines[-1].score < 100:
            board.push(rng.choice(lines).move)
        else:
            board.push(lines[0].move)


def stands_out(lines: list[Line], margin: int) -> bool:
    """Only the best move mates within three moves, or it alone wins."""
    if len(lines) < 2:
        return False
    best, second = lines[0].score, lines[1].score
    if best >= MATE - 3:
        return second < MATE // 2
    return 0 <= best < MATE // 2 and second < 250 and best - second >= margin


def puzzles(engine: Engine, board: chess.Board, rng: Random, found: dict[chess.Move, bool]) -> Iterator[str]:
    """Rows for what a careless move would allow. `found` has the game's solutions, and which are plain."""
    moves = sorted(board.legal_moves, key=str)
    for slip in rng.sample(moves, min(SLIPS, len(moves))):
        after = board.copy(stack=False)
        after.push(slip)
        lines = [] if after.is_check() else engine.two_best(after, PLAY_NODES)
        if not stands_out(lines, PUZZLE_MARGIN) or (move := lines[0].move) in found:
            continue
        plain = after.is_capture(move) and not after.gives_check(move)
        if plain and (sum(found.values()) >= CAPTURES or len(list(after.generate_legal_captures())) < 3):
            continue
        deeper = engine.two_best(after, PUZZLE_NODES)
        if stands_out(deeper, PUZZLE_MARGIN) and deeper[0].move == move:
            found[move] = plain
            yield f"{after.epd()}\t{move}\t\n"


def steady_score(engine: Engine, board: chess.Board) -> str:
    (depths,) = engine.search(board, SCORE_NODES, 1)
    late = [line.score for line in depths if line.nodes >= SCORE_NODES // 4]
    if len(late) < 2 or max(late) - min(late) > SCORE_DRIFT or abs(late[-1]) > MATE // 2:
        return ""
    return str(late[-1] if board.turn == chess.WHITE else -late[-1])


def rows(engine: Engine, game: int) -> Iterator[str]:
    """FEN, best move and White's score; either of the last two may be empty."""
    engine.new_game()
    rng = Random(game)
    scored_at = dict.fromkeys(SCORE_BANDS, -LAST_PLY)
    solutions: dict[chess.Move, bool] = {}
    for board, (best, second) in play(engine, rng):
        if best.score < 300:
            yield from puzzles(engine, board, rng, solutions)
        score = ""
        quiet = not board.is_check() and not board.is_capture(best.move) and best.score - second.score < 60
        band = next((each for each in SCORE_BANDS if each[0] <= abs(best.score) <= each[1]), None)
        if band and quiet and board.ply() > scored_at[band] + 24 and rng.random() < 0.4:
            scored_at[band], score = board.ply(), steady_score(engine, board)
        if score or board.ply() % 25 == game % 25:
            yield f"{board.epd()}\t\t{score}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=GAMES)
    parser.add_argument("--out", type=Path, default=TABLE)
    parser.add_argument("--engine", default=shutil.which("stockfish") or "/usr/games/stockfish")
    arguments = parser.parse_args()
    if not shutil.which(arguments.engine):
        sys.exit(f"There is no engine at {arguments.engine}. Install Stockfish, or give --engine.")
    table: list[str] = []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([arguments.engine], **pipes) as process:
        engine = Engine(process)
        for game in range(1, arguments.games + 1):
            table += rows(engine, game)
            if game % 50 == 0 or game == arguments.games:
                arguments.out.write_bytes(gzip.compress("".join(table).encode(), mtime=0))
                print(f"{game} games, {len(table)} positions", file=sys.stderr)


if __name__ == "__main__":
    main()
