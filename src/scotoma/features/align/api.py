"""`align`: how close images and their notations lie inside a model."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rich.console import Console, RenderableType
from rich.progress import MofNCompleteColumn, Progress

from scotoma import datasets
from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.core.text import plural
from scotoma.engine import sampling
from scotoma.features.align import pairs
from scotoma.features.align.metrics import MOST_POINTS
from scotoma.features.align.natural import read_natural
from scotoma.features.align.page import findings, summary
from scotoma.features.align.result import Measured
from scotoma.features.align.study import measure
from scotoma.features.runs.api import Location
from scotoma.models import BACK_ENDS, ModelSource, open_model
from scotoma.models.local.adapter import LocalModel
from scotoma.render.layout import as_text

_SECONDS_BETWEEN_LINES = 30


@dataclass(frozen=True, repr=False)
class Alignment:
    """What `align` found. It prints as its summary."""

    model: str
    data: str
    folder: Path
    notes: Sequence[str]
    provenance: Mapping[str, Any]
    _measured: Measured

    @property
    def complete(self) -> bool:
        return not self._measured.failures

    def to_dict(self) -> dict[str, Any]:
        return {
            **{"format": 1, "model": self.model, "data": self.data, "complete": self.complete},
            **{"findings": findings(self._measured), "notes": list(self.notes)},
            **self._measured.to_dict(),
            "provenance": dict(self.provenance),
        }

    def __rich__(self) -> RenderableType:
        return summary(self._measured, self.model, self.data, self.notes)

    def __repr__(self) -> str:
        return as_text(self)


def align(
    items: Any,
    model: ModelSource,
    out: Location,
    *,
    control: Any = None,
    control_label: str | None = None,
    control_limit: int | None = None,
    limit: int | None = None,
    where: sampling.Where | None = None,
    seed: int = 0,
    model_options: Mapping[str, Any] | None = None,
    images: Location | None = None,
    columns: Mapping[str, str] | None = None,
    split: str | None = None,
    skip_bad: bool = False,
    progress: bool | None = None,
) -> Alignment:
    """Compare each item's image with its notation at every layer of a local model.

    Each keyword is the flag of `scotoma align` of that name.

    Args:
        items: What `load` returned, or anything that it takes. No question is needed.
        model: A hub id or a folder.
        out: The folder for alignment.json and the figures.
        control: Natural images with labels: folders by label, a table, a hub data set, or CIFAR's files.
        control_label: The control's column of labels, if it is not found by its name.
        control_limit: How many of them to take. By default as many as there are items, up to 200.
    """
    network = _local_model(model, model_options or {})
    # The reader wants a question, which is never shown here.
    dataset = datasets.load(items, images, columns=columns, question="?", split=split, skip_bad=skip_bad)
    chosen, notes = pairs.usable(sampling.filter_items(dataset, where or {}), dataset.source)
    if bad := sum(problem.skipped for problem in dataset.problems):
        notes.append(f"Left out {plural(bad, 'bad row')}, which `scotoma inspect` lists.")
    categories, left_out = pairs.by_category(sampling.seeded_sample(chosen, seed, limit))
    count = sum(map(len, categories.values()))
    natural = _natural(control, control_label, control_limit, count, seed)
    identity, folder = network.identity(), _writable(out)

    with closing(network), _progress(count + len(natural), progress) as advance:
        facts = {**network.runtime().numerics, **network.load()}
        measured = measure(network.state_reader(), categories, natural, seed, advance)
    notes += [*left_out, *measured.notes]
    if measured.failures:
        notes.append(f"{plural(len(measured.failures), 'item')} failed. {measured.failures[0]}")
    provenance = {
        name: value for name, value in facts.items() if name not in ("path", "batch_size", "warning")
    }
    provenance |= {"scotoma": version("scotoma"), "seed": seed, "model": dict(identity.facts)}
    provenance |= {"data_fingerprint": sampling.fingerprint(chosen), "limit": limit}
    result = Alignment(network.spec, dataset.source, folder, notes, provenance, measured)
    _write(result, measured)
    return result


def _local_model(model: ModelSource, options: Mapping[str, Any]) -> LocalModel:
    back_end, colon, _ = str(model).partition(":")
    if not callable(model) and not (colon and back_end in BACK_ENDS):  # before a hosted one asks for its key
        opened = open_model(model, options)
        if isinstance(opened, LocalModel):
            return opened
    raise InputError(
        f"align reads a model's hidden states, which {'a function' if callable(model) else model} does not "
        "give; use open weights, as a hub id or a folder"
    )


def _natural(control: Any, label: str | None, limit: int | None, items: int, seed: int) -> list[pairs.Pair]:
    if control is None:
        if label is not None or limit is not None:
            raise InputError("--control-label and --control-limit need --control")
        return []
    if limit is not None and limit < 1:
        raise InputError(f"--control-limit must be at least 1, not {limit}")
    return read_natural(control, label, limit or min(items, MOST_POINTS), seed)


def _writable(out: Location) -> Path:
    """Found out before the model's long work, and not after it."""
    folder = Path(out).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write in {out}: {error.strerror or error}") from error
    return folder


def _write(result: Alignment, measured: Measured) -> None:
    from scotoma.features.align.figures import draw

    write_file(result.folder / "alignment.json", json.dumps(result.to_dict(), indent=1) + "\n")
    files = draw(measured, Path(result.model).name)
    for name, content in files.items():
        write_file(result.folder / name, content)
    for stale in {"categories.png", "categories.pdf"} - set(files):  # of an earlier result in this folder
        (result.folder / stale).unlink(missing_ok=True)


@contextmanager
def _progress(total: int, wanted: bool | None) -> Iterator[Callable[[], None]]:
    """A bar in a terminal or notebook. Elsewhere, if asked for, a line now and then."""
    console = Console(stderr=True)
    live = (console.is_terminal or console.is_jupyter) and wanted is not False
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not live) as bar:
        task, next_line = bar.add_task("Loading the model", total=total), 0.0

        def advance() -> None:
            nonlocal next_line
            bar.update(task, advance=1, description="Reading states")
            if wanted and not live and time.monotonic() >= next_line:
                next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
                console.print(f"{bar.tasks[0].completed:,.0f}/{total:,} images")

        yield advance
