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
    failures: Annotated[
        bool,
        Option(
            "--failures",
            help="Write the failed items as a .csv or .xlsx sheet, with a column for corrections.",
        ),
    ] = False,
    corrected: Annotated[
        bool, Option("--corrected", help="Write the items, as corrected, to a .jsonl data file.")
    ] = False,
    workspace: options.Workspace = None,
) -> None:
    """Write a run's trials, its failures, its corrected data, or all of it as one file.

    \b
      scotoma export RUN --out trials.csv
      scotoma export RUN --failures --out review.xlsx
      scotoma export RUN --bundle --out baseline.scotoma
    """
    if not (target := out or file) or (out and file):
        raise InputError("name one file to write, with --out FILE")
    scotoma.open_run(run, workspace).export(
        target, bundle=bundle, pictures=pictures, failures=failures, corrected=corrected
    )
    say(f"Wrote {target}")
