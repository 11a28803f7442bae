"""`make`: generate items."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from scotoma.api.runs import Location
from scotoma.suites import make_suite


def make(
    suite: str,
    out: Location,
    *,
    per_task: int | None = None,
    tasks: Sequence[str] | None = None,
    seed: int = 0,
) -> Path:
    """Write a generated suite's items and pictures into `out`, and return the path of its items.jsonl."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Drawing")

        def show(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)

        return make_suite(suite, Path(out), per_task=per_task, tasks=tasks, seed=seed, on_progress=show)
