"""`--grader` and `--rubric`: one grader for the items that name none, in place of their benchmark's rule."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.user_input import read_text
from scotoma.grading import rubric as judged
from scotoma.grading.graders import find_grader
from scotoma.grading.json_fields import key_fields
from scotoma.grading.specs import RUBRIC, Spec, name_of, parse_spec


def with_grader(items: Sequence[Item], grader: str | None, rubric: str | None = None) -> list[Item]:
    """The rubric becomes part of each item's grader, so a run keeps it, and a new one makes a new run."""
    if grader is None and rubric is None:
        return list(items)
    if not isinstance(grader, str | None):
        raise InputError('a grader is given by name, such as "json" or "python:MODULE:FUNCTION"')
    if grader is None:
        grader = judged.NAME
    find_grader(parse_spec(grader).name if name_of(grader) == "python" else name_of(grader))
    spec = parse_spec(grader)
    _check_fields(items, spec)
    if rubric is not None and spec.name != judged.NAME:
        raise InputError(f'--rubric is for the grader "judge", not "{spec.name}"')
    if rubric is not None and (spec.rubric or not rubric.strip()):
        raise InputError("the rubric is given twice" if spec.rubric else "--rubric is empty")
    rubric = rubric or spec.rubric
    if rubric.startswith("@"):
        rubric = read_text(rubric[1:], "--rubric")
    ending = rubric and RUBRIC + rubric

    def own(item: Item) -> str:
        if not (named := item.own_grader):
            return spec.label + ending
        return named + ending * (judged.wants_judge(item) and RUBRIC not in named)

    return [replace(item, grader=own(item)) for item in items]


def _check_fields(items: Sequence[Item], spec: Spec) -> None:
    keys = [item.answer for item in items if isinstance(item.answer, Mapping) and not item.own_grader]
    for name in spec.fields if keys else ():
        if not any(key_fields(key, Spec(fields=(name,))) for key in keys):
            raise InputError(
                f'json:fields: no answer has a field "{name}"; the first has {", ".join(keys[0])}'
            )
