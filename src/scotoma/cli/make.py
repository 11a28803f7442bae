"""`scotoma make`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scotoma
from scotoma.cli import options


def make(
    suite: Annotated[
        str, Argument(metavar="SUITE", help="patterns: drawn minimal pairs in nine categories.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for items.jsonl and its pictures.")],
    per_task: Annotated[int | None, Option(metavar="N", help="Items for each task.  [default: 40]")] = None,
    tasks: Annotated[str | None, Option(metavar="A,B", help="Only these tasks.")] = None,
    seed: options.Seed = 0,
) -> None:
    """Generate items with known answers."""
    names = None if tasks is None else [name.strip() for name in tasks.split(",")]
    print(scotoma.make(suite, out, per_task=per_task, tasks=names, seed=seed))
