"""Item generators: seeded suites of drawn images whose keys are right by construction."""

from collections.abc import Callable, Sequence
from pathlib import Path

from scotoma.core.errors import InputError
from scotoma.suites.notation import notation_items
from scotoma.suites.patterns import PATTERNS
from scotoma.suites.writing import write_items

__all__ = ["DEFAULT_PER_TASK", "make_suite"]

DEFAULT_PER_TASK = {"patterns": 40, "notation": 200}


def make_suite(
    suite: str,
    out: Path,
    *,
    per_task: int | None = None,
    tasks: Sequence[str] | None = None,
    seed: int = 0,
    variants: bool = False,
    sources: Sequence[Path] = (),
    on_progress: Callable[[int, int], None] | None = None,
) -> Path:
    """Write `out/items.jsonl` and its images, and return the path of that file.

    Args:
        suite: The suite's name.
        out: The folder to write in. It is made if need be.
        per_task: Items for each task, rounded up to keep pairs whole.
        tasks: The tasks to make, or all of them.
        seed: Another seed gives other items.
        variants: Draw each image in other styles too.
        sources: The user's own positions, molecules or tunes, in place of generated ones.
        on_progress: Called with (items done, items in all) after each item.
    """
    if suite not in DEFAULT_PER_TASK:
        raise InputError(f"There is no suite named {suite!r}. Choose from: {', '.join(DEFAULT_PER_TASK)}.")
    if per_task is None:
        per_task = DEFAULT_PER_TASK[suite]
    if per_task < 1:
        raise InputError(f"The number of items per task must be at least 1, not {per_task}.")
    if suite == "notation":
        items = notation_items(tasks, per_task, seed, variants=variants, sources=sources)
    elif variants or sources:
        raise InputError(f"Only the notation suite takes {'--variants' if variants else '--source'}.")
    else:
        items = PATTERNS.items(tasks, per_task, seed)
    return write_items(items, Path(out), on_progress)
