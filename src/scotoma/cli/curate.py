"""`scotoma curate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ListFormat
from scotoma.cli.output import show, show_json


def curate(
    runs: Annotated[
        list[str], Argument(metavar="RUN...", help="The panel: runs of the mislead probe, or bundles.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for items.jsonl and its images.")],
    cue: Annotated[str, Option(metavar="A,B", help="The cues that count: explicit, implicit.")] = "explicit",
    channel: Annotated[str, Option(metavar="A,B", help="By which of prompt, pushback, image.")] = "prompt",
    thresholds: Annotated[
        str,
        Option(metavar="LOW,MEDIUM,HIGH", help="The least share of the panel that each stratum misleads."),
    ] = "0.5,0.75,1",
    min_rate: Annotated[
        float, Option(metavar="SHARE", help="Of a model's cued tries, that must mislead it. 0 is any one.")
    ] = 0.5,
    either_way: Annotated[
        bool,
        Option("--either-way", help="Count wrong answers that a true hint turns right too, as MUB does."),
    ] = False,
    format: options.Listing = ListFormat.TABLE,
    workspace: options.Workspace = None,
) -> None:
    """Build a benchmark of the items that mislead a panel of models, and list suspect labels.

    \b
      scotoma curate RUN1 RUN2 RUN3 --out hard
    """
    curation = scotoma.curate(
        runs,
        out,
        workspace,
        cue=cue,
        channel=channel,
        thresholds=thresholds,
        min_rate=min_rate,
        either_way=either_way,
    )
    if format is ListFormat.JSON:
        show_json(curation.to_dict())
    else:
        show(curation)
