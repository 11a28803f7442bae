"""`scotoma cues`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ListFormat, assignments
from scotoma.cli.output import INCOMPLETE, resumable, show_json
from scotoma.core.text import printable


def cues(
    data: options.Data,
    model: Annotated[str, Option("--model", "-m", metavar="SPEC", help="The writer: any model.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .jsonl file for the items, with what was written.")],
    write: Annotated[
        str,
        Option(
            metavar="KIND", help="hints (for mislead), paraphrases (reword), prompts or rewordings (draw)."
        ),
    ] = "hints",
    count: Annotated[int, Option(metavar="N", help="How many of each an item should get.")] = 5,
    pictures: Annotated[bool, Option(help="Show the writer of hints the images.")] = True,
    model_option: options.ModelOptions = None,
    limit: options.Limit = None,
    where: options.Where = None,
    seed: options.Seed = 0,
    images: options.Images = None,
    column: options.Columns = None,
    question: options.Question = None,
    split: options.Split = None,
    skip_bad: options.SkipBad = False,
    allow_urls: options.AllowUrls = False,
    fresh: Annotated[bool, Option("--fresh", help="Ask again, in place of the stored replies.")] = False,
    format: options.Listing = ListFormat.TABLE,
    workspace: options.Workspace = None,
) -> None:
    """Have a model write indirect hints, paraphrases or drawing prompts. The same command resumes.

    \b
      scotoma cues items.jsonl --model openai:gpt-5.4-mini --out hinted.jsonl
    """
    with resumable():
        result = scotoma.cues(
            data,
            model,
            out,
            write=write,
            count=count,
            pictures=pictures,
            limit=limit,
            where=where,
            seed=seed,
            model_options=assignments(model_option, "-M"),
            fresh=fresh,
            progress=True,
            workspace=workspace,
            images=images,
            columns=assignments(column, "--column"),
            question=question,
            split=split,
            skip_bad=skip_bad,
            allow_urls=allow_urls,
        )
    if format is ListFormat.JSON:
        show_json(result.to_dict())
    else:
        print(printable(str(result)))
    if not result.complete:
        raise Exit(INCOMPLETE)
