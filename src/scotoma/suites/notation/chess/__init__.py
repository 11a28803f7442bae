"""Chess positions, as FEN and as boards."""

from scotoma.suites.notation.chess.drawing import GREY
from scotoma.suites.notation.chess.evaluation import evaluations
from scotoma.suites.notation.chess.forks import forks
from scotoma.suites.notation.chess.legality import legal_moves
from scotoma.suites.notation.chess.puzzles import puzzles
from scotoma.suites.notation.domain import Domain

CHESS = Domain(
    name="chess",
    notation_kind="FEN",
    tasks={"fork": forks, "legal": legal_moves, "puzzle": puzzles, "eval": evaluations},
    styles=(GREY,),
)
