"""`scotoma regrade`."""

from typer import Exit

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ListFormat, TrustCode, assignments
from scotoma.cli.output import INCOMPLETE, resumable, show, show_json


def regrade(
    run: options.RunName,
    grader: options.Grader = None,
    rubric: options.Rubric = None,
    judge: options.Judge = None,
    checker: options.Checker = None,
    model_option: options.ModelOptions = None,
    format: options.Listing = ListFormat.TABLE,
    trust_code: TrustCode = False,
    workspace: options.Workspace = None,
) -> None:
    """Read a run's stored replies again, with today's graders. A judge also grades drawn images."""
    settings = assignments(model_option, "-M")
    with resumable():
        result = scotoma.regrade(
            run,
            judge,
            workspace,
            grader=grader,
            rubric=rubric,
            checker=checker,
            model_options=settings,
            progress=True,
            trust_code=trust_code,
        )
    report = result.report()
    if format is ListFormat.JSON:
        show_json(report.to_dict())
    else:
        show(report)
    if not report.complete:
        raise Exit(INCOMPLETE)
