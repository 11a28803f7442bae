"""The right options of a chess question, by routes that share nothing with the suite's."""

import re
import shutil
import subprocess

import chess
import chess.engine

STOCKFISH = shutil.which("stockfish") or shutil.which("/usr/games/stockfish")

STRAIGHT = [(0, 1), (0, -1), (1, 0), (-1, 0)]
SLANTED = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
JUMPS = [(a, b) for a in (-2, -1, 1, 2) for b in (-2, -1, 1, 2) if abs(a) != abs(b)]
STEPS = {"r": STRAIGHT, "b": SLANTED, "q": STRAIGHT + SLANTED, "k": STRAIGHT + SLANTED, "n": JUMPS}
STEPS |= {name.upper(): steps for name, steps in STEPS.items()}
STEPS |= {"P": [(1, 1), (-1, 1)], "p": [(1, -1), (-1, -1)]}


def pieces(fen):
    """By (file, rank), counted from 0."""
    ranks = re.sub(r"\d", lambda run: "." * int(run[0]), fen.split()[0]).split("/")
    return {(x, 7 - y): each for y, rank in enumerate(ranks) for x, each in enumerate(rank) if each != "."}


def target_counts(fen):
    """How many enemy pieces each square's piece attacks, found by walking the board."""
    board, counts = pieces(fen), {}
    for (x, y), piece in board.items():
        reach = range(1, 8 if piece in "rbqRBQ" else 2)
        rays = ([board.get((x + dx * far, y + dy * far)) for far in reach] for dx, dy in STEPS[piece])
        met = [next(filter(None, ray), piece) for ray in rays]
        counts[f"{'abcdefgh'[x]}{y + 1}"] = sum(other.isupper() != piece.isupper() for other in met)
    return counts


def stockfish_moves(fens):
    """Each position's legal moves, by Stockfish's own move generator."""
    script = "".join(f"position fen {fen} 0 1\ngo perft 1\nucinewgame\n" for fen in fens) + "quit\n"
    output = subprocess.run([STOCKFISH], input=script, capture_output=True, text=True, check=True).stdout
    return [
        set(re.findall(r"^(\w+): 1$", part, re.MULTILINE)) for part in output.split("Nodes searched")[:-1]
    ]


def stockfish_scores(questions, nodes):
    """White's score in each position, searched afresh."""
    return [lines[0]["score"].white().score(mate_score=10**5) for lines in _search(questions, nodes, False)]


def right_options(task, questions, nodes):
    """For each question, the places of the right options. All tasks but `fork` need Stockfish."""
    if task == "fork":
        right = [
            [target_counts(each.notation)[option[-2:]] > 1 for option in each.options] for each in questions
        ]
    elif task == "legal":
        legal = stockfish_moves(each.notation for each in questions)
        right = [
            [option in moves for option in each.options] for each, moves in zip(questions, legal, strict=True)
        ]
    elif task == "eval":
        scores = zip(questions, stockfish_scores(questions, nodes), strict=True)
        right = [_highest([-abs(int(option) - score) for option in each.options]) for each, score in scores]
    else:
        right = []
        for each, lines in zip(questions, _search(questions, nodes, True), strict=True):
            score = {line["pv"][0].uci(): line["score"].relative for line in lines}
            right.append(_highest([score[option] for option in each.options]))
    return [[place for place in range(4) if marks[place]] for marks in right]


def _highest(values):
    return [value == max(values) for value in values]


def _search(questions, nodes, only_options):
    with chess.engine.SimpleEngine.popen_uci(STOCKFISH, timeout=120) as engine:
        engine.configure({"Hash": 4})
        return [
            engine.analyse(
                chess.Board(each.notation),
                chess.engine.Limit(nodes=nodes),
                multipv=4 if only_options else 1,
                root_moves=list(map(chess.Move.from_uci, each.options)) if only_options else None,
                game=each.notation,
            )
            for each in questions
        ]


def _squares(option):
    return [("abcdefgh".index(file), int(rank) - 1) for file, rank in re.findall(r"([a-h])([1-8])", option)]


def _each(measure):
    return lambda text, options: [measure(*_squares(option)) for option in options]


def _off_centre(square):
    return abs(square[0] - 3.5) + abs(square[1] - 3.5)


MOVE_TRICKS = {
    "shortest move": _each(lambda a, b: -max(abs(a[0] - b[0]), abs(a[1] - b[1]))),
    "knight's move": _each(lambda a, b: abs((a[0] - b[0]) * (a[1] - b[1])) == 2),
    "slanting move": _each(lambda a, b: abs(a[0] - b[0]) == abs(a[1] - b[1])),
    "to the centre": _each(lambda a, b: _off_centre(a) - _off_centre(b)),
    "away from home": _each(lambda a, b: (b[1] - a[1]) * (1 if a[1] < 4 else -1)),
    "to a back rank": _each(lambda a, b: abs(b[1] - 3.5)),
}
TRICKS = {
    "fork": {"central": _each(lambda a: -_off_centre(a)), "middle ranks": _each(lambda a: -abs(a[1] - 3.5))},
    "legal": MOVE_TRICKS,
    "puzzle": MOVE_TRICKS,
    "eval": {"200 to 500": lambda text, options: [200 <= abs(int(each)) <= 500 for each in options]},
}
