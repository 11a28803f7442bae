"""`scotoma regrade`."""

from typing import Annotated

from typer import Exit, Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ListFormat, TrustCode, assignments
from scotoma.cli.output import INCOMPLETE, resumable, show, show_json


def regrade(
    run: options.RunName,
    data: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Take the ground truth from the edited data file, or a sheet of `export --failures`.",
        ),
    ] = None,
    images: options.Images = None,
    column: options.Columns = None,
    grader: options.Grader = None,
    rubric: options.Rubric = None,
    judge: options.Judge = None,
    checker: options.Checker = None,
    model_option: options.ModelOptions = None,
    format: options.Listing = ListFormat.TABLE,
    trust_code: TrustCode = False,
    workspace: options.Workspace = None,
) -> None:
    """Grade a run's stored replies again, with no new request to its model.

    \b
      scotoma regrade RUN --data items-edited.csv
      scotoma regrade RUN --judge openai:gpt-5.4-mini
    """
    settings = assignments(model_option, "-M")
    with resumable():
        result = scotoma.regrade(
            run,
            judge,
            workspace,
            data=data,
            images=images,
            columns=assignments(column, "--column") or None,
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
