"""`scotoma import`."""

from typing import Annotated

from typer import Argument, Exit, Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ListFormat, TrustCode, assignments
from scotoma.cli.output import INCOMPLETE, show, show_json


def import_(
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE...",
            help="A table of id and reply; the results of a benchmark's own script, Inspect, LLaVA, "
            "lmms-eval or VLMEvalKit; a folder of those; or a bundle.",
        ),
    ],
    name: Annotated[
        str | None,
        Option(
            metavar="N",
            help="The run's name, which only a bundle can do without. More files under it extend the run.",
        ),
    ] = None,
    data: Annotated[
        str | None, Option("--data", metavar="DATA", help="The items that the replies answer.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="Who replied. If the files name several models, which one.")
    ] = None,
    corruption: Annotated[
        str | None, Option(metavar="KIND", help="The images' corruption, if the records do not say.")
    ] = None,
    severity: Annotated[int | None, Option(metavar="1-5", min=0, max=5, help="Its severity.")] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="NAME=THEIRS", help="Read id, reply, corruption and so on from your column of FILE."),
    ] = None,
    where: Annotated[
        list[str] | None, Option(metavar="FIELD=A,B", help="Take only the records of FILE that match.")
    ] = None,
    images: options.Images = None,
    data_column: Annotated[
        list[str] | None, Option(metavar="NAME=THEIRS", help="Read an item's field from your column of DATA.")
    ] = None,
    question: options.Question = None,
    split: options.Split = None,
    grader: options.Grader = None,
    ids_only: Annotated[
        bool, Option("--ids-only", help="Join by id alone: check no prompt, image name or ground truth.")
    ] = False,
    trust_code: TrustCode = False,
    skip_bad: Annotated[bool, Option("--skip-bad", help="Import the rows that can be read.")] = False,
    fresh: Annotated[bool, Option("--fresh", help="Replace the imported run of this name.")] = False,
    format: options.Listing = ListFormat.TABLE,
    workspace: options.Workspace = None,
) -> None:
    """Make a run of replies, captions or grades from elsewhere, or restore a bundle.

    \b
      scotoma import replies.jsonl --data items.jsonl --name theirs
      scotoma import baseline.scotoma
    """
    run = scotoma.import_run(
        files,
        name,
        data,
        workspace,
        model=model,
        corruption=corruption,
        severity=severity,
        columns=assignments(column, "--column"),
        where=where,
        images=images,
        data_columns=assignments(data_column, "--data-column"),
        question=question,
        split=split,
        skip_bad=skip_bad,
        fresh=fresh,
        grader=grader,
        ids_only=ids_only,
        trust_code=trust_code,
    )
    if format is ListFormat.JSON:
        show_json(run.report().to_dict())
    else:
        print()
        show(run.report())
    if run.describe()["counts"]["error"]:  # replies that are only absent may come in a later import
        raise Exit(INCOMPLETE)
