"""The notation suite at full size: how long it takes, whether options betray keys, and whether keys hold.

Needs the `notation` and `dev` extras, and Stockfish for three of the chess tasks' keys.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))  # for tests.support

import scotoma
from scotoma.suites.notation.catalogue import DOMAIN_OF, TASKS_OF
from scotoma.suites.notation.domain import Question
from scotoma.suites.notation.items import questions
from scotoma.suites.suite import choose_tasks
from tests.support import chess_keys, graph_keys, molecule_oracle, tune_oracle
from tests.support.guessers import best, ceiling, guess

MOST_SECONDS = 300
ENGINE_NODES = 150_000  # five times the table's deepest search
ORACLES = {"chemistry": molecule_oracle, "music": tune_oracle, "graph": graph_keys}
TRICKS = chess_keys.TRICKS | dict.fromkeys(TASKS_OF["graph"], graph_keys.TRICKS)


def time_suite(tasks: Sequence[str], per_task: int) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        path = scotoma.make("notation", folder, per_task=per_task, tasks=tasks)
        seconds = time.perf_counter() - started
        rows = [json.loads(line) for line in path.read_text().splitlines()]
        distinct = len({(row["category"], row["notation"], row["question"]) for row in rows})
        megabytes = sum(each.stat().st_size for each in Path(folder).rglob("*.png")) / 1e6
    print(
        f"{distinct:,} distinct items, {megabytes:.0f} MB, in {seconds:.0f} s  (target: under {MOST_SECONDS})"
    )
    return seconds < MOST_SECONDS and distinct == len(rows) == len(tasks) * per_task


def confirmed(task: str, asked: Sequence[Question]) -> int:
    """How many have the key as their one right option, by an independent route."""
    if DOMAIN_OF[task] == "chess":
        found = chess_keys.right_options(task, asked, ENGINE_NODES)
    else:
        found = [ORACLES[DOMAIN_OF[task]].right_options(task, each) for each in asked]
    return sum(places == [each.key] for places, each in zip(found, asked, strict=True))


def check_task(task: str, items: int, keys: int, seed: int) -> bool:
    asked = list(islice(questions(task, seed), max(items, keys)))
    name, accuracy = best(guess(asked[:items], TRICKS.get(task)))
    right = confirmed(task, asked[:keys])
    print(f"{task:15} {len(asked):6,} {right:5}/{keys} {accuracy:7.1%}  {name}", flush=True)
    return len(asked) >= items and right == keys and accuracy <= ceiling(items)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["speed", "quality"])
    parser.add_argument("--tasks", type=lambda names: names.split(","))
    parser.add_argument("--per-task", type=int, default=200, help="items to time, and keys to confirm")
    parser.add_argument("--guessed", type=int, default=1000, help="items for the guessers")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    tasks = choose_tasks(given.tasks, list(DOMAIN_OF), TASKS_OF)
    met = [] if given.only == "quality" else [time_suite(tasks, given.per_task)]
    if given.only != "speed":
        if not chess_keys.STOCKFISH and {"legal", "puzzle", "eval"} & {*tasks}:
            sys.exit("Confirming the chess keys needs Stockfish on the PATH.")
        print(f"task             items      keys  best guesser (at most {ceiling(given.guessed):.0%})")
        met += [check_task(task, given.guessed, given.per_task, given.seed) for task in tasks]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
