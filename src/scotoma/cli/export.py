"""`scotoma export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scotoma
from scotoma.cli import options
from scotoma.cli.output import say
from scotoma.core.errors import InputError


def export(
    run: options.RunName,
    file: Annotated[Path | None, Argument(metavar="FILE", help="The same as --out.")] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .jsonl, .csv or .parquet file. For a bundle, any name.")
    ] = None,
    bundle: Annotated[
        bool, Option("--bundle", help="Write the whole run, as `import` and `compare` read it.")
    ] = False,
    pictures: Annotated[bool, Option("--pictures", help="Put the run's images in the bundle too.")] = False,
    workspace: options.Workspace = None,
) -> None:
    """Write a row per trial, with its prompt, reply and verdict. Or the whole run, as one portable file."""
    if not (target := out or file) or (out and file):
        raise InputError("name one file to write, with --out FILE")
    scotoma.open_run(run, workspace).export(target, bundle=bundle, pictures=pictures)
    say(f"Wrote {target}")
