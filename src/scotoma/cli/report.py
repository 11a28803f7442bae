"""`scotoma report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ReportFormat
from scotoma.cli.output import say, show


def report(
    run: options.RunName,
    format: Annotated[
        ReportFormat | None,
        Option(case_sensitive=False, help="By default, what --out's suffix names, or table."),
    ] = None,
    by: Annotated[
        list[str] | None, Option(metavar="FIELD", help="Break the figures down by an item field.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write to this file.")] = None,
    workspace: options.Workspace = None,
) -> None:
    """Print a run's figures and findings."""
    result = scotoma.open_run(run, workspace).report(by or ())
    if out:
        result.save(out, format)
        say(f"Wrote {out}")
    elif format in (None, ReportFormat.TABLE):
        show(result)
    else:
        sys.stdout.write(result.render(str(format)))
