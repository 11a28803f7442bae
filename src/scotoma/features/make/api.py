"""`make`: generate items."""

import os
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from scotoma.core.errors import InputError
from scotoma.features.runs.api import Location
from scotoma.suites import make_suite


def make(
    suite: str,
    out: Location,
    *,
    per_task: int | None = None,
    tasks: str | Sequence[str] | None = None,
    seed: int = 0,
    variants: bool = False,
    source: Location | Sequence[Location] = (),
    annotations: Location | None = None,
    images: Location | None = None,
) -> Path:
    """Write a generated suite's items and images into `out`, and return the path of its items.jsonl.

    Args:
        suite: "patterns", "notation" or "objects".
        out: The folder to write in. It is made if need be.
        per_task: Items for each task: by default 40 for patterns and 200 for the others.
        tasks: Only these tasks or domains, as a list or joined by commas.
        seed: Another seed gives other items.
        variants: For notation, draw each image in other styles too.
        source: For notation, files of your own positions, molecules or tunes.
        annotations: For objects, a COCO file, or YOLO's data.yaml or folder of labels.
        images: For objects, the folder of the annotated images.
    """
    names = tasks.split(",") if isinstance(tasks, str) else tasks
    if (suite == "objects") != bool(annotations) or bool(annotations) != bool(images):
        raise InputError("`make objects`, and no other suite, takes --annotations FILE and --images DIR")
    if annotations and images:
        from scotoma.features.make.objects import make_objects

        given, folder, target = (Path(each).expanduser() for each in (annotations, images, out))
        return make_objects(given, folder, target, names, per_task, seed)
    files = [source] if isinstance(source, str | os.PathLike) else source
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Setting questions", total=None)

        def show(done: int, total: int) -> None:
            bar.update(task, description="Drawing", completed=done, total=total)

        return make_suite(
            suite,
            Path(out).expanduser(),
            per_task=per_task,
            tasks=names,
            seed=seed,
            variants=variants,
            sources=[Path(file).expanduser() for file in files],
            on_progress=show,
        )
