"""`scotoma export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import scotoma
from scotoma.cli import options
from scotoma.cli.output import say


def export(
    run: options.RunName,
    out: Annotated[Path, Option(metavar="FILE", help="A .jsonl, .csv or .parquet file.")],
    workspace: options.Workspace = None,
) -> None:
    """Write a row per trial, with its prompt, reply and verdict."""
    scotoma.open_run(run, workspace).export(out)
    say(f"Wrote {out}")
