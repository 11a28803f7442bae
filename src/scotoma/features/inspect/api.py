"""`inspect`: how a source is read, and what is wrong in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scotoma import datasets
from scotoma.core.errors import PictureError
from scotoma.core.pictures import Picture
from scotoma.core.trust import is_function, refusal
from scotoma.datasets import Dataset, Problem
from scotoma.features.runs.api import Location
from scotoma.grading import ungradable


def inspect(
    source: Any,
    images: Location | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    question: str | None = None,
    split: str | None = None,
    answer_columns: str | Sequence[str] | None = None,
    allow_urls: bool = False,
    workspace: Location | None = None,
    needs_question: bool = True,
    trust_code: bool = False,
) -> Dataset:
    """As `load`, but a bad row is listed in `.problems` and not raised, and every image is test-decoded."""
    dataset = datasets.read(
        source,
        images=images,
        columns=columns,
        question=question,
        split=split,
        answer_columns=answer_columns,
        allow_urls=allow_urls,
        workspace=workspace,
        needs_question=needs_question,
    )
    return replace(dataset, problems=(*dataset.problems, *_faults_when_run(dataset, trust_code)))


def _faults_when_run(dataset: Dataset, trust_code: bool) -> Iterator[Problem]:
    damage: dict[Picture, str | None] = {}
    for item in dataset:
        pictures = (*item.pictures, *item.image_variants.values())
        for picture in pictures:
            if picture not in damage:
                damage[picture] = _damage(picture)
        is_refused = is_function(item.grader) and not trust_code  # to check a function is to import it
        unfit = refusal("it", [item.grader or ""]) if is_refused else ungradable(item)
        for cause in (unfit, *(damage[picture] for picture in pictures)):
            if cause:
                yield Problem(source=dataset.source, line=None, item=item.id, cause=cause, skipped=False)


def _damage(picture: Picture) -> str | None:
    try:
        picture.open()
    except PictureError as error:
        return str(error)
    return None
