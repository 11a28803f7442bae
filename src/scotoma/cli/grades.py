"""`scotoma grades`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ListFormat
from scotoma.cli.output import say, show, show_json
from scotoma.core.errors import InputError
from scotoma.core.text import plural


def grades(
    run: options.RunName,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a sheet, .xlsx or .csv, with the images beside it.")
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Only N images, at random. They correct the judge's rate.")
    ] = None,
    seed: options.Seed = 0,
    filled: Annotated[
        Path | None, Option("--import", metavar="FILE", help="Read a filled sheet. A blank is ungraded.")
    ] = None,
    format: options.Listing = ListFormat.TABLE,
    workspace: options.Workspace = None,
) -> None:
    """Have people grade a run's drawn images: write a sheet, and read it back.

    \b
      scotoma grades RUN --out sheet.csv
    """
    if out and not filled:
        count = scotoma.export_grades(run, out, workspace, sample=sample, seed=seed)
        place = ["--workspace", str(workspace)] if workspace else []
        command = shlex.join(["scotoma", "grades", run, *place, "--import", str(out)])
        say(f'Wrote {out}, with {plural(count, "image")}. From the top down, put yes or no under "correct".')
        say(f"Then: {command}")
        return
    if out or not filled:
        raise InputError("give --out FILE to write a sheet, or --import FILE to read one back")
    if sample is not None:
        raise InputError("--sample goes with --out")
    read = scotoma.import_grades(run, filled, workspace)
    random = f", {read.sampled:,} of them a random sample" * bool(read.sampled)
    say(f"Read {plural(read.graded, 'grade')}{random}, and {plural(read.blank, 'blank')}.")
    report = scotoma.open_run(run, workspace).report()
    if format is ListFormat.JSON:
        show_json(report.to_dict())
    else:
        show(report)
