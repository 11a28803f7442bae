"""`cues`: have a model write hints, paraphrases or drawing prompts for items."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from scotoma import datasets
from scotoma.core.errors import InputError, ModelError, StoppedError
from scotoma.core.model import is_generator
from scotoma.datasets.native import write_native
from scotoma.engine import sampling
from scotoma.features.cues.orders import KINDS
from scotoma.features.cues.result import Writing, with_texts
from scotoma.features.cues.writer import Draft, Writer
from scotoma.features.runs.api import Location
from scotoma.inference.cached_model import Reporter
from scotoma.models import ModelSource, open_model
from scotoma.render.progress import watching
from scotoma.store.workspace import open_workspace, workspace_folder

_MOST_TEXTS = 12


def cues(
    items: Any,
    model: ModelSource,
    out: Location,
    *,
    write: str = "hints",
    count: int = 5,
    pictures: bool = True,
    limit: int | None = None,
    where: sampling.Where | None = None,
    seed: int = 0,
    model_options: Mapping[str, Any] | None = None,
    fresh: bool = False,
    progress: bool | None = None,
    workspace: Location | None = None,
    **reading: Any,
) -> Writing:
    """Write the items again to `out`, a JSONL file, with texts that `model` has written. It resumes.

    Args:
        write: "hints" for `mislead`, "paraphrases" for `reword`, and "prompts" or "rewordings" for `draw`.
        count: How many of each an item should get.
        pictures: Whether the writer of hints sees the item's images.
        reading: The keywords of `load`, such as `images`.

    Returns:
        What was kept and filtered. Print it, or call `to_dict()`.
    """
    target = Path(out).expanduser()
    _check(items, target, write, count)
    writer = open_model(model, model_options)
    if is_generator(writer):
        raise InputError(f"{writer.spec} draws pictures, and cannot write {write}")
    dataset = datasets.load(items, workspace=workspace, **reading)
    chosen = sampling.filter_items(dataset, where or {})
    sampled = {item.id for item in sampling.seeded_sample(chosen, seed, limit)}
    chosen, kind = [item for item in chosen if item.id in sampled], KINDS[write]
    orders = [own for item in chosen if (own := list(kind.orders(item, count)))]
    if not orders:
        raise InputError(f"no {write} can be written for items with no {kind.needs}")

    drafts: dict[str, list[Draft]] = {}
    with open_workspace(workspace_folder(workspace), create=True) as opened, watching(progress) as display:
        reporter = Reporter(target.name, display.update)
        cached_model = Writer(
            opened, writer, reporter, scope=str(target.resolve()), seed=seed, fresh=fresh, sees=pictures
        )
        try:
            for draft in cached_model.fill(orders):
                drafts.setdefault(draft.order.item.id, []).append(draft)
        except ModelError as error:
            if reporter.progress.asked:
                raise StoppedError(str(error)) from error
            raise
        finally:
            writer.close()
        display.sum_up(None)
    written = (with_texts(item, drafts.get(item.id, ()), writer.spec) for item in chosen)
    write_native(written, target, target.with_name(f"{target.stem}_images"), link=True)
    every = [draft for own in drafts.values() for draft in own]
    return Writing(target, len(chosen), every, len(chosen) - len(orders), kind.needs)


def _check(items: Any, out: Path, write: str, count: int) -> None:
    if write not in KINDS:
        raise InputError(f'--write takes {", ".join(KINDS)}, not "{write}"')
    if not (isinstance(count, int) and 1 <= count <= _MOST_TEXTS):
        raise InputError(f"--count takes a number from 1 to {_MOST_TEXTS}, not {count}")
    if out.suffix.lower() != ".jsonl" or out.is_dir():
        raise InputError(f"--out takes the name of a .jsonl file, not {out}")
    with suppress(OSError):  # either may not exist
        if isinstance(items, str | os.PathLike) and out.samefile(Path(items).expanduser()):
            raise InputError(f"--out would replace the data itself; choose another name than {out}")
