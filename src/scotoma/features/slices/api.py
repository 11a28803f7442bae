"""`slices`: the groups of like items on which a run's model is weak."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, overload

from scotoma.core.errors import InputError, ModelError
from scotoma.features.runs.api import Location, Run
from scotoma.features.slices.result import DEFAULT_ALPHA, Report, Slicing, check_alpha
from scotoma.store.outcomes import has_pictures
from scotoma.store.runs import RunRecord, get_run
from scotoma.store.workspace import Workspace, open_workspace, workspace_folder

if TYPE_CHECKING:
    from scotoma.core.model import Embedder

WORDS = "words"


@overload
def slices(run: Run | str, *, cached_only: Literal[False] = False, **options: Any) -> Slicing: ...
@overload
def slices(run: Run | str, *, cached_only: bool, **options: Any) -> Slicing | None: ...
def slices(  # type: ignore[misc]
    run: Run | str,
    *,
    probe: str | None = None,
    condition: Mapping[str, str | int] | None = None,
    measure: str | None = None,
    task: str | None = None,
    alpha: float = DEFAULT_ALPHA,
    embedder: str | Embedder | None = None,
    seed: int = 0,
    with_map: bool = False,
    projection: str = "umap",
    cached_only: bool = False,
    workspace: Location | None = None,
    progress: Report | bool | None = None,
) -> Slicing | None:
    """Find the slices of a stored run. The result is kept in the workspace.

    Args:
        probe: Whose trials to look at. By default corrupt, or else the first that can be measured.
        condition: Levels of some of its keys, such as {"corruption": "snow"}. The others are pooled.
        measure: "error" is 1 less the score, "drop" the score lost from the parent's, "change" whether the
            answer differs from the parent's, and "unread" whether none was found. By default error, or
            change where there is no ground truth.
        task: For captions, score only the tuples of one task, such as "colour", or of "all".
        alpha: The weight of the errors in the distance that is clustered and mapped.
        embedder: A SigLIP or CLIP, or "words" to place items by their own words with no model.
        with_map: Also give each item a position, by `projection`: "umap", or "pca", which is instant.
        cached_only: Return None unless the result is kept already.
        progress: Whether to show it, or a function of the stage, the steps done and their total.
    """
    from scotoma.features.slices.item_errors import parse
    from scotoma.features.slices.study import Query, Study

    check_alpha(alpha)
    query = Query(*parse(probe, condition), measure, task, float(alpha), seed)
    with opened_run(run, workspace) as (opened, record), reporting(progress) as report:
        study = Study(opened, record, *_choose(opened, record, embedder), report)
        return study.slices(query, projection if with_map else None, cached_only)


def search_items(
    run: Run | str,
    text: str,
    *,
    embedder: str | Embedder | None = None,
    limit: int | None = 50,
    workspace: Location | None = None,
    progress: Report | bool | None = None,
) -> list[tuple[str, float]]:
    """The ids of the items that are most like a text, each with its score. The model stays loaded."""
    from scotoma.features.slices.study import Study

    if not text.strip():
        raise InputError("give some words to search for")
    if limit is not None and limit < 1:
        raise InputError(f"limit must be at least 1, not {limit}")
    with opened_run(run, workspace) as (opened, record), reporting(progress) as report:
        return Study(opened, record, *_choose(opened, record, embedder), report).like(text)[:limit]


@contextmanager
def opened_run(run: Run | str, workspace: Location | None) -> Iterator[tuple[Workspace, RunRecord]]:
    name, folder = (run.name, run.workspace) if isinstance(run, Run) else (run, workspace_folder(workspace))
    with open_workspace(folder) as opened:
        yield opened, get_run(opened, name)


@contextmanager
def reporting(progress: Report | bool | None) -> Iterator[Report]:
    if callable(progress):
        yield progress
        return
    from scotoma.inference.progress import Progress
    from scotoma.render.progress import watching

    with watching(progress) as display:
        yield lambda stage, done, total: display.update(
            Progress("", total, done, activity=f"{stage}: {done:,} of {total:,}" if total else stage)
        )


def _choose(
    workspace: Workspace, run: RunRecord, embedder: str | Embedder | None
) -> tuple[Embedder | None, list[str]]:
    """The embedder, if one is to be used, and notes on the choice."""
    from scotoma.grading.captions.checking import DEFAULT_CHECKER

    if embedder == WORDS:
        return None, []
    if not has_pictures(workspace, run):
        return None, ["The run has no images, so its items are placed by their words."]
    if embedder is not None:
        return (_open(embedder) if isinstance(embedder, str) else embedder), []
    return _open_default(run.state.checker["model"] if run.state.checker else DEFAULT_CHECKER)


@lru_cache(maxsize=2)  # finding out which weights a name stands for may take seconds
def _open(spec: str) -> Embedder:
    from scotoma.models.embedders import open_embedder

    embedder = open_embedder(spec)
    embedder.identity()
    return embedder


@lru_cache(maxsize=2)
def _open_default(spec: str) -> tuple[Embedder | None, list[str]]:
    try:
        return _open(spec), []
    except ModelError as error:
        return None, [f"The items are placed by their words, not by their images: {error}"]
