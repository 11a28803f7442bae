"""`scotoma slices`."""

from typing import Annotated

from typer import Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ListFormat
from scotoma.cli.output import say, show, show_json

Probe = Annotated[
    str | None,
    Option(
        metavar="NAME[:KEY=VALUE]...",
        help="The trials to look at, such as corrupt:corruption=snow:severity=3. Other keys are pooled.",
    ),
]
Measure = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="error, drop (from the parent's score), change (of the answer) or unread (no answer found).  "
        "[default: error, if graded]",
    ),
]
Task = Annotated[str | None, Option(metavar="NAME", help="Score captions on one task, such as colour.")]
Alpha = Annotated[float, Option(metavar="A", help="The weight of the errors in the distance.")]
Embedder = Annotated[
    str | None,
    Option(metavar="MODEL", help="A SigLIP (the default) or a CLIP, or words for the items' own words."),
]


def slices(
    run: options.RunName,
    probe: Probe = None,
    measure: Measure = None,
    task: Task = None,
    alpha: Alpha = 0.1,
    embedder: Embedder = None,
    seed: options.Seed = 0,
    with_map: Annotated[
        bool, Option("--map", help="Also work out the map, for the JSON and the dashboard.")
    ] = False,
    format: options.Listing = ListFormat.TABLE,
    workspace: options.Workspace = None,
) -> None:
    """Find groups of similar items on which a run's model is weak.

    \b
      scotoma slices RUN
    """
    result = scotoma.slices(
        run,
        probe=probe,
        measure=measure,
        task=task,
        alpha=alpha,
        embedder=embedder,
        seed=seed,
        with_map=with_map,
        workspace=workspace,
        progress=True,
    )
    if format is ListFormat.JSON:
        show_json(result.to_dict())
        return
    show(result)
    if result.slices:
        say("\nTo keep one: scotoma selections save NAME RUN --slice NUMBER, with the same options.")
