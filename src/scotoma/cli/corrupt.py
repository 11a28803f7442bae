"""`scotoma corrupt`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scotoma
from scotoma.cli import options


def corrupt(
    source: Annotated[
        str, Argument(metavar="IMAGE_OR_DATA", help="An image, a folder of them, or a data set.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write in.")],
    kinds: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="Kinds such as snow; noise, blur, weather, digital, document or benign; "
            "standard, extra or all (of ImageNet-C); or your own module.function.  [default: standard]",
        ),
    ] = None,
    severities: Annotated[
        str | None, Option(metavar="1,3,5", help="From 1 to 5; 0 is a clean copy.  [default: 1,2,3,4,5]")
    ] = None,
    sheet: Annotated[
        bool, Option("--sheet", help="Write a labelled contact sheet, by default of one item at size 224.")
    ] = False,
    size: Annotated[
        int | None, Option(metavar="PIXELS", help="First shrink each image to this longest side.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="K", help="Only K items, the same that `run` takes.")] = None,
    seed: options.Seed = 0,
    images: options.Images = None,
    column: options.Columns = None,
    question: options.Question = None,
    split: options.Split = None,
    answer_columns: options.AnswerColumns = None,
    allow_urls: options.AllowUrls = False,
    workspace: options.Workspace = None,
    skip_bad: Annotated[bool, Option("--skip-bad", help="Go on without bad rows and images.")] = False,
) -> None:
    """Write corrupted copies of images, or a contact sheet.

    \b
      scotoma corrupt items.jsonl --kinds fog --out foggy
    """
    written = scotoma.write_corrupted(
        source,
        out,
        kinds=kinds,
        severities=severities,
        seed=seed,
        limit=limit,
        size=size,
        sheet=sheet,
        images=images,
        columns=options.assignments(column, "--column"),
        question=question,
        split=split,
        skip_bad=skip_bad,
        answer_columns=answer_columns,
        allow_urls=allow_urls,
        workspace=workspace,
    )
    print(written)
