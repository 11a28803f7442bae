"""When two answers that were read are the same, though they are written otherwise."""

from functools import lru_cache

from scotoma.grading import json_fields, locations
from scotoma.grading.amounts import same_amount
from scotoma.grading.parse.numbers import as_quantity
from scotoma.grading.parse.open_answers import singular
from scotoma.grading.specs import name_of, parse_spec
from scotoma.grading.values import unspaced

# The others' choices are the same only if they are equal.
LENIENT = frozenset({"exact", "number", "anls", "json", "judge", *locations.NAMES})


@lru_cache(maxsize=4096)
def same_answer(grader: str, one: str, other: str) -> bool:
    """`grader` is as a verdict records it, and the answers are verdicts' choices."""
    name = name_of(grader)
    if one == other or name not in LENIENT:
        return one == other
    if name in locations.NAMES:
        return locations.same_place(one, other)
    spec = parse_spec(grader)
    if name == json_fields.NAME:
        first, second = json_fields.fields_of(one), json_fields.fields_of(other)
        return all(
            json_fields.same_field(first.get(each), second.get(each), spec) for each in {*first, *second}
        )
    if as_quantity(one) and as_quantity(other):
        return same_amount(one, other, spec.tolerance)
    return unspaced(one) == unspaced(other) or singular(one) == singular(other)
