"""The models that help to grade a run: its judge, and the checker of its captions."""

import math
from collections.abc import Iterable
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.model import Model
from scotoma.features.run.names import CHECKER, JUDGE
from scotoma.grading import wants_judge
from scotoma.models import ModelSource, open_model
from scotoma.models.directions import check_direction
from scotoma.tasks.captioning.check import Checker

NO_CHECKER = "none"


def helper_labels(judge: ModelSource | None, checker: str | None) -> list[str]:
    return [JUDGE] * (judge is not None) + [CHECKER] * (checker != NO_CHECKER)


def open_judge(source: ModelSource | None, options: dict[str, dict[str, Any]]) -> Model | None:
    if source is None:
        return None
    judge = open_model(source, options[JUDGE])
    check_direction(judge, draws=False)
    judge.identity()  # one that cannot be found is refused now, not half-way
    return judge


def require_judge(items: Iterable[Item], judge: ModelSource | None) -> None:
    if judge is None and any(map(wants_judge, items)):
        raise InputError('the grader "judge" needs a model to judge with; add --judge MODEL')


def open_checker(spec: str | None, options: dict[str, dict[str, Any]]) -> Checker | None:
    if spec == NO_CHECKER:
        return None
    from scotoma.grading.captions.checking import DEFAULT_CHECKER, thresholds
    from scotoma.models.embedders import open_embedder

    own, name = dict(options[CHECKER]), str(spec or DEFAULT_CHECKER)
    given = own.pop("threshold", None)
    levels = thresholds(name) if given is None else dict.fromkeys((1, 2, 3), _cosine(given))
    if levels is None:
        raise InputError(
            f"no threshold is known for the checker {name}; give one with -M checker.threshold=COSINE"
        )
    embedder = open_embedder(name, own)
    if spec:
        embedder.identity()
    return Checker(embedder, levels, is_default=not (spec or options[CHECKER]))


def _cosine(value: Any) -> float:
    try:
        cosine = float(value)
    except (TypeError, ValueError):
        cosine = math.nan
    if not -1 <= cosine <= 1:
        raise InputError(f'checker.threshold must be a cosine, from -1 to 1, not "{value}"')
    return cosine
