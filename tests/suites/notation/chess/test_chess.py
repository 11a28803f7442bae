import gzip
import json
import statistics
import subprocess
import sys
from functools import cache
from itertools import islice

import chess
import pytest

from scotoma.suites.notation.catalogue import TASKS_OF
from scotoma.suites.notation.chess import drawing, evaluation, moves
from scotoma.suites.notation.chess.positions import TABLE
from scotoma.suites.notation.items import questions
from tests.support import chess_keys
from tests.support.chess_keys import STOCKFISH, TRICKS, pieces, right_options, target_counts
from tests.support.commands import ROOT
from tests.support.guessers import best, ceiling, guess

# The table is tightest for the two that need an engine, so they are held to the full size.
COUNTS = {"fork": 300, "legal": 300, "puzzle": 1000, "eval": 1000}
each_task = pytest.mark.parametrize("task", TASKS_OF["chess"])
needs_stockfish = pytest.mark.skipif(not STOCKFISH, reason="Stockfish is not installed")


@cache
def made(task):
    return list(islice(questions(task, 0), COUNTS[task]))


def oracle(reference_data, name):
    lines = (reference_data / "notation" / f"chess_oracle_{name}.jsonl").read_text().splitlines()
    return list(map(json.loads, lines))


@each_task
def test_no_board_is_asked_twice_even_in_a_mirror(task):
    seen = set()
    for question in made(task):
        board = chess.Board(question.notation)
        assert board.is_valid() and question.notation == board.epd() and len(set(question.options)) == 4
        assert board.board_fen() not in seen
        for each in (board, board.mirror()):
            seen |= {each.board_fen(), each.transform(chess.flip_horizontal).board_fen()}
    assert len(made(task)) == COUNTS[task]


@each_task
def test_the_options_do_not_give_the_key_away(task):
    name, accuracy = best(guess(made(task)[:300], TRICKS[task]))
    assert accuracy <= ceiling(300), name


def test_another_seed_gives_other_boards():
    ours = {question.notation for question in made("eval")[:200]}
    assert len(ours & {question.notation for question in islice(questions("eval", 1), 200)}) < 25


def test_the_second_count_of_targets_matches_the_fork_oracle(reference_data):
    for row in oracle(reference_data, "forks"):
        forking = {square for square, count in target_counts(row["fen"]).items() if count > 1}
        assert forking == {fork[:2] for fork in row["forks"].split(", ")}


def test_only_the_key_forks_and_most_decoys_nearly_do():
    assert right_options("fork", made("fork"), 0) == [[question.key] for question in made("fork")]
    for question in made("fork")[:200]:
        counts = target_counts(question.notation)
        assert sum(counts[option[-2:]] == 1 for option in question.options) >= 2


def test_the_moves_that_may_be_keys_match_the_oracle(reference_data):
    for row in oracle(reference_data, "legal_moves"):
        ours = set(map(moves.name, moves.legal(chess.Board(row["fen"]))))
        assert ours == {move for move in row["legal_uci"] if len(move) == 4}


def test_every_illegal_move_has_the_shape_of_a_legal_one():
    for question in made("legal")[:200]:
        board = chess.Board(question.notation)
        offered = list(map(chess.Move.from_uci, question.options))
        assert sum(map(board.is_pseudo_legal, offered)) >= 2  # the key, and one that leaves the king in check
        assert [board.is_legal(move) for move in offered] == [place == question.key for place in range(4)]
        for move in offered:
            piece = board.piece_at(move.from_square)
            assert piece.color == board.turn
            alone = chess.Board.empty()
            alone.set_piece_at(move.from_square, piece)
            short = chess.square_distance(move.from_square, move.to_square) <= 2
            assert move.to_square in alone.attacks(move.from_square) or (piece.symbol() in "PpKk" and short)


def test_a_puzzle_s_decoys_are_legal_and_one_is_as_forcing_as_the_key():
    for question in made("puzzle")[:200]:
        board = chess.Board(question.notation)
        decoys = list(map(chess.Move.from_uci, question.options))
        key = decoys.pop(question.key)
        assert all(map(board.is_legal, [key, *decoys]))
        like = board.gives_check if board.gives_check(key) else board.is_capture
        assert not like(key) or any(map(like, decoys))


@needs_stockfish
@pytest.mark.parametrize("task", ["legal", "puzzle"])
def test_stockfish_finds_the_key_and_no_other_option(task):
    asked = made(task)[:200]
    assert right_options(task, asked, 10_000) == [[question.key] for question in asked]


@needs_stockfish
def test_a_fresh_search_stays_well_inside_the_margin():
    asked = made("eval")[:200]
    scores = chess_keys.stockfish_scores(asked, 15_000)
    for question, score in zip(asked, scores, strict=True):
        assert (
            min(question.options, key=lambda option: abs(int(option) - score))
            == question.options[question.key]
        )
    errors = [abs(int(each.options[each.key]) - score) for each, score in zip(asked, scores, strict=True)]
    assert statistics.median(errors) < evaluation.TABLE_STEP / 2 / 5


@needs_stockfish
def test_the_script_builds_the_start_of_the_table(tmp_path):
    if "Stockfish 15.1" not in subprocess.run([STOCKFISH], input="", capture_output=True, text=True).stdout:
        pytest.skip("the table is Stockfish 15.1's")
    script = [sys.executable, ROOT / "scripts/chess_table.py", "--games", "2", "--out", tmp_path / "two.gz"]
    subprocess.run(script, check=True, capture_output=True)
    start = gzip.decompress((tmp_path / "two.gz").read_bytes())
    assert start.count(b"\n") > 4 and gzip.decompress(TABLE.read_bytes()).startswith(start)


@pytest.mark.parametrize("style", [None, drawing.GREY])
def test_the_position_can_be_read_back_from_the_picture(style):
    def tiles(fen):
        picture, side = drawing.draw(fen, style), drawing.SQUARE
        for x in range(8):
            for y in range(8):
                left, top = drawing.MARGIN + x * side, drawing.MARGIN + (7 - y) * side
                yield (x, y), picture.crop((left, top, left + side, top + side)).tobytes()

    every_kind = "8/8/PNBRQK2/PNBRQK2/pnbrqk2/pnbrqk2/8/8 w - -"
    piece_of = {tile: pieces(every_kind).get(square) for square, tile in tiles(every_kind)}
    assert len(piece_of) == 26
    for question in made("eval")[:10]:
        read = {square: piece_of[tile] for square, tile in tiles(question.notation) if piece_of[tile]}
        assert read == pieces(question.notation)


def test_the_picture_shows_the_rest_of_the_fen():
    placement = "r3k2r/8/8/3pP3/8/8/8/R3K2R"
    states = ["w KQkq d6", "w KQkq -", "b KQkq -", "w Kkq -", "w Qkq -", "w KQq -", "w - -"]
    assert len({drawing.draw(f"{placement} {state}", None).tobytes() for state in states}) == len(states)
    assert drawing.state_lines(chess.Board(f"{placement} w KQq d6")) == (
        "White to move. En passant: d6.",
        "Castling rights: White both sides, Black queenside.",
    )
