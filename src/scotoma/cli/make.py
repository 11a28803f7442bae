"""`scotoma make`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scotoma
from scotoma.cli import options

_SUITES = (
    "patterns: drawn minimal pairs in nine categories. "
    "notation: chess, chemistry, music and graphs, each both as text and as an image. "
    "objects: presence, count, spatial and locating questions from your own annotations."
)


def make(
    suite: Annotated[str, Argument(metavar="SUITE", help=_SUITES)],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for items.jsonl and its images.")],
    per_task: Annotated[
        int | None, Option(metavar="N", help="Items for each task.  [default: patterns 40, others 200]")
    ] = None,
    tasks: Annotated[str | None, Option(metavar="A,B", help="Only these tasks, or domains.")] = None,
    seed: options.Seed = 0,
    variants: Annotated[
        bool, Option("--variants", help="notation: draw each image in other styles too.")
    ] = False,
    source: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="notation: your own Lichess, SMILES, ChEBI-20 or ABC file. Repeatable."),
    ] = None,
    annotations: Annotated[
        Path | None,
        Option(metavar="FILE", help="objects: a COCO file, or YOLO's data.yaml or folder of labels."),
    ] = None,
    images: Annotated[
        Path | None, Option(metavar="DIR", help="objects: the folder of the annotated images.")
    ] = None,
) -> None:
    """Generate items with known answers.

    \b
      scotoma make patterns --out patterns
      scotoma make objects --annotations instances.json --images photos --out objects
    """
    print(
        scotoma.make(
            suite,
            out,
            per_task=per_task,
            tasks=tasks,
            seed=seed,
            variants=variants,
            source=source or (),
            annotations=annotations,
            images=images,
        )
    )
