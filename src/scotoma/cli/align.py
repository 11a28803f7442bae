"""`scotoma align`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ListFormat, assignments
from scotoma.cli.output import INCOMPLETE, say, show, show_json


def align(
    data: options.Data,
    model: Annotated[str, Option("--model", "-m", metavar="SPEC", help="A hub id or a folder.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for alignment.json and the figures.")],
    model_option: options.ModelOptions = None,
    control: Annotated[
        str | None,
        Option(
            metavar="PICTURES",
            help="Natural images with labels: folders by label, a table, a hub data set or CIFAR's files.",
        ),
    ] = None,
    control_label: Annotated[str | None, Option(metavar="COLUMN", help="The control's labels.")] = None,
    control_limit: Annotated[
        int | None, Option(metavar="K", help="Take K of them.  [default: as many as items, up to 200]")
    ] = None,
    limit: options.Limit = None,
    where: options.Where = None,
    seed: options.Seed = 0,
    images: options.Images = None,
    column: options.Columns = None,
    split: options.Split = None,
    skip_bad: options.SkipBad = False,
    format: options.Listing = ListFormat.TABLE,
) -> None:
    """See how close an image and its notation lie inside a model.

    \b
      scotoma align notation --model HuggingFaceTB/SmolVLM-256M-Instruct --out aligned
    """
    result = scotoma.align(
        data,
        model,
        out,
        control=control,
        control_label=control_label,
        control_limit=control_limit,
        limit=limit,
        where=where,
        seed=seed,
        model_options=assignments(model_option, "-M"),
        images=images,
        columns=assignments(column, "--column"),
        split=split,
        skip_bad=skip_bad,
        progress=True,
    )
    if format is ListFormat.JSON:
        show_json(result.to_dict())
    else:
        show(result)
    say(f"\nThe figures and alignment.json are in {result.folder}")
    if not result.complete:
        raise Exit(INCOMPLETE)
