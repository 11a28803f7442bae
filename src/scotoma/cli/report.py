"""`scotoma report`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ReportFormat, TrustCode
from scotoma.cli.output import say, show

if TYPE_CHECKING:
    from scotoma.render.document import Document

Format = Annotated[
    ReportFormat | None, Option(case_sensitive=False, help="By default, what --out's suffix names, or table.")
]
Out = Annotated[Path | None, Option(metavar="FILE", help="Write to this file.")]


def report(
    run: options.RunName,
    format: Format = None,
    by: Annotated[
        list[str] | None, Option(metavar="FIELD", help="Break the figures down by an item field.")
    ] = None,
    out: Out = None,
    trust_code: TrustCode = False,
    workspace: options.Workspace = None,
) -> None:
    """Print a run's findings and metrics, or write them as a page.

    \b
      scotoma report latest
      scotoma report RUN --by category --out report.html
    """
    deliver(scotoma.open_run(run, workspace).report(by or (), trust_code=trust_code), format, out)


def deliver(result: "Document[Any]", format: str | None, out: Path | None) -> bool:
    """Returns whether it was shown as a table."""
    if out:
        result.save(out, format)
        say(f"Wrote {out}")
    elif format in (None, ReportFormat.TABLE):
        show(result)
        return True
    else:
        sys.stdout.write(result.render(str(format)))
    return False
