"""The flags that several commands share."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scotoma.core.errors import InputError
from scotoma.core.text import shorten

TRUST_HELP = "Run the Python code that the data or a bundle names."
TrustCode = Annotated[bool, Option("--trust-code", help=TRUST_HELP)]


class ReportFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    LATEX = "latex"
    HTML = "html"


class ListFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


Data = Annotated[str, Argument(metavar="DATA", help="A file of items, a folder, or a hub data set.")]
RunName = Annotated[str, Argument(metavar="RUN", help="A run's name, as `scotoma runs` lists it, or latest.")]
Workspace = Annotated[Path | None, Option(metavar="DIR", help="Where runs are kept.  [default: .scotoma]")]
Images = Annotated[Path | None, Option(metavar="DIR", help="The folder that the images are in.")]
Columns = Annotated[
    list[str] | None, Option("--column", metavar="NAME=THEIRS", help="Read a field from your column.")
]
Question = Annotated[str | None, Option(metavar="TEXT", help="The question for items that have none.")]
Split = Annotated[str | None, Option(metavar="NAME", help="The split of a hub data set or a Karpathy file.")]
AnswerColumns = Annotated[
    str | None,
    Option(metavar="A,B", help="Build each item's ground truth, a JSON object, from these columns."),
]
AllowUrls = Annotated[bool, Option("--allow-urls", help="Fetch the images that are given as URLs.")]
Grader = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help=(
            "choice, set, exact, number, anls, vqa, json, box, point, judge or "
            "python:MODULE:FUNCTION.  [default: by the ground truth]"
        ),
    ),
]
Rubric = Annotated[str | None, Option(metavar="TEXT|@FILE", help="What the judge grader scores by.")]
Limit = Annotated[int | None, Option(metavar="K", help="Take only K items, in a seeded order.")]
Where = Annotated[list[str] | None, Option(metavar="FIELD=A,B", help="Take only the items that match.")]
SkipBad = Annotated[bool, Option("--skip-bad", help="Go on without the rows that cannot be read.")]
Seed = Annotated[int, Option(metavar="S", help="Seeds every random choice.")]
Listing = Annotated[ListFormat, Option("--format", case_sensitive=False, help="How to print the result.")]
Judge = Annotated[
    str | None,
    Option(
        metavar="MODEL", help="Reads the replies that the rules cannot, and grades open answers and drawings."
    ),
]
Checker = Annotated[
    str | None,
    Option(
        metavar="MODEL", help="Checks captions against the image: a SigLIP (the default), a CLIP, or none."
    ),
]
ModelOptions = Annotated[
    list[str] | None,
    Option(
        "--model-option",
        "-M",
        metavar="[LABEL.]KEY=VALUE",
        help="Set tiles=1, dtype, max_tokens, base_url, concurrency, input_price and so on.",
    ),
]


def assignments(texts: Sequence[str] | None, flag: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts or ():
        name, _, value = text.partition("=")
        if not name.strip() or not value:
            # Only its start is quoted, as it may be a key in the wrong place.
            raise InputError(f'{flag} takes NAME=VALUE, not "{shorten(text, 16 if len(text) <= 16 else 5)}"')
        if pairs.setdefault(name.strip(), value) != value:
            raise InputError(f'{flag} sets "{name.strip()}" twice, to different values; give one')
    return pairs


Track = Annotated[str | None, Option(metavar="TRACKER", help="Log the results to a tracker: mlflow.")]
