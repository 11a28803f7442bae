"""Item generators: seeded suites of drawn pictures whose keys are right by construction."""

from collections.abc import Callable, Sequence
from pathlib import Path

from scotoma.core.errors import InputError
from scotoma.suites.patterns import PATTERNS
from scotoma.suites.writing import write_items

__all__ = ["DEFAULT_PER_TASK", "SUITES", "make_suite"]

SUITES = {"patterns": PATTERNS}
DEFAULT_PER_TASK = 40


def make_suite(
    suite: str,
    out: Path,
    *,
    per_task: int | None = None,
    tasks: Sequence[str] | None = None,
    seed: int = 0,
    on_progress: Callable[[int, int], None] | None = None,
) -> Path:
    """Write `out/items.jsonl` and its pictures, and return the path of that file.

    Args:
        suite: The suite's name.
        out: The folder to write in. It is made if need be.
        per_task: Items for each task, rounded up to keep pairs whole.
        tasks: The tasks to make, or all of them.
        seed: Another seed gives other items.
        on_progress: Called with (items done, items in all) after each item.
    """
    if suite not in SUITES:
        raise InputError(f"There is no suite named {suite!r}. Choose from: {', '.join(SUITES)}.")
    if per_task is None:
        per_task = DEFAULT_PER_TASK
    if per_task < 1:
        raise InputError(f"The number of items per task must be at least 1, not {per_task}.")
    return write_items(SUITES[suite].items(tasks, per_task, seed), Path(out), on_progress)
