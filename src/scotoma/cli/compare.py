"""`scotoma compare`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ReportFormat
from scotoma.cli.output import INCOMPLETE, say
from scotoma.cli.report import Out, deliver
from scotoma.core.text import plural

CompareFormat = StrEnum("CompareFormat", [*ReportFormat, "junit", "summary"])  # type: ignore[misc]


class PaperTable(StrEnum):
    MUB = "mub"
    SEAM = "seam"
    AMVICC = "amvicc"


def compare(
    runs: Annotated[
        list[str], Argument(metavar="RUN...", help="Names or bundle files. NAME stands for every NAME/LABEL.")
    ],
    metric: Annotated[
        list[str] | None,
        Option(
            metavar="METRIC",
            help="Only this metric, by its printed name or as in mislead.misleading_rate:cue=explicit.",
        ),
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="FIELD", help="Break the figures down by an item field or a probe's key."),
    ] = None,
    table: Annotated[PaperTable | None, Option(case_sensitive=False, help="Only that paper's table.")] = None,
    format: Annotated[
        CompareFormat | None,
        Option(
            case_sensitive=False, help="junit is for CI, and summary is short Markdown for a pull request."
        ),
    ] = None,
    out: Out = None,
    figures: Annotated[
        Path | None, Option(metavar="DIR", help="Write figures there, as SVG and PDF.")
    ] = None,
    gate: Annotated[
        bool, Option("--gate", help="For OLD NEW: exit 1 if NEW is worse or cannot be compared.")
    ] = False,
    margin: Annotated[
        float | None, Option(metavar="X", help="Let NEW be worse by this much, such as 0.02.  [default: 0]")
    ] = None,
    tolerance: Annotated[
        float | None,
        Option(
            metavar="X",
            help="To pass, the data must rule out a loss this far beyond the margin.  [default: 0.1]",
        ),
    ] = None,
    require: Annotated[
        list[str] | None, Option(metavar="RULE", help="NEW must meet this, such as 'baseline.accuracy>=0.9'.")
    ] = None,
    max_changed: Annotated[
        str | None,
        Option(metavar="SHARE", help="Gate, and fail if more of the baseline answers changed, such as 0.05."),
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Exit 1 also if the gate is inconclusive.")] = False,
    weak_under: Annotated[float, Option(metavar="X", help="A category fails under this accuracy.")] = 0.8,
    weak_pairs_under: Annotated[float, Option(metavar="X", help="Or under this pair accuracy.")] = 0.7,
    track: options.Track = None,
    workspace: options.Workspace = None,
) -> None:
    """Compare runs on the items that they share, or gate a new one against an old one.

    \b
      scotoma compare small large
      scotoma compare baseline.scotoma latest --gate --out gate.xml
    """
    result = scotoma.compare(
        runs,
        metric=metric or (),
        by=by or (),
        table=table and table.value,
        gate=gate,
        margin=margin,
        tolerance=tolerance,
        require=require or (),
        max_changed=max_changed,
        strict=strict,
        weak_under=weak_under,
        weak_pairs_under=weak_pairs_under,
        track=track,
        workspace=workspace,
    )
    is_shown = deliver(result, format, out)
    if figures:
        say(f"Wrote {plural(len(result.save_figures(figures)), 'file')} to {figures}")
    if result.verdict and not is_shown:  # a job's log should say why, wherever the result went
        say("\n  ".join([f"Gate: {result.verdict}", *result.reasons]))
    if not result.passed:
        raise typer.Exit(INCOMPLETE)
