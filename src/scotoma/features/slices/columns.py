"""Groups that have a name already: a field's value or its lack, a range of a number, or a shared word."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from scotoma.core.items import as_text
from scotoma.core.text import shorten
from scotoma.features.slices.proposals import FEWEST_UNITS, LEAST_SUPPORT, Half, Mask, Rows, support
from scotoma.stats.clusters import Floats

_SMALLEST = 2 * FEWEST_UNITS
_MOST_LEVELS = 8  # a column with more different numbers is cut into ranges only
_TAILS = (0.1, 0.25, 0.5)
_MOST_WORDS = 1000
_AT_A_TIME = 256
# There are far more words than fields, so one must do better by this much to be the likelier explanation.
_WORD_HANDICAP = 1.5
_BEYOND_HAVING = (
    3.0  # the support that a value needs among the rows that have one, or having one is the cause
)
_NO_NUMBER = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "-"})


class Group(NamedTuple):
    kind: str
    name: str
    rows: Rows
    value: str = ""  # the word itself
    among: Rows | None = None  # where a field has blanks, the rows that have a value


def field_groups(columns: Mapping[str, Sequence[Any]]) -> Iterator[Group]:
    for field, values in columns.items():
        numbers = np.array([_number(value) for value in values])
        is_blank = np.array([_is_blank(value) for value in values], dtype=bool)
        words = {
            str(values[row]).strip().casefold()
            for row in np.flatnonzero(np.isnan(numbers) & ~is_blank).tolist()
        }
        if is_numeric := words <= _NO_NUMBER and not np.isnan(numbers).all():
            is_blank = np.isnan(numbers)
        given = [None if blank else value for value, blank in zip(values, is_blank, strict=True)]
        groups, filled = (
            list(_value_groups(field, given, numbers if is_numeric else None)),
            np.flatnonzero(~is_blank),
        )
        if min(len(filled), is_blank.sum()) < _SMALLEST:
            yield from groups
            continue
        yield Group("field", f"has no {field}", np.flatnonzero(is_blank))
        if whole := [group for group in groups if len(group.rows) == len(filled)]:
            yield whole[0]
        else:
            yield Group("field", f"has {'an' if field[:1].lower() in 'aeio' else 'a'} {field}", filled)
        yield from (group._replace(among=filled) for group in groups if len(group.rows) < len(filled))


def _value_groups(field: str, values: Sequence[Any], numbers: Floats | None) -> Iterator[Group]:
    known = np.zeros(0) if numbers is None else numbers[~np.isnan(numbers)]
    levels = len(np.unique(known))
    if levels <= _MOST_LEVELS:
        for text, rows in _rows_by_tag(map(_tags, values)).items():
            relation = "has" if isinstance(values[rows[0]], list | tuple) else "="
            yield Group("field", f"{field} {relation} {shorten(text, 40)}", rows)
    if numbers is not None and levels > 2:
        for cut in np.unique(np.quantile(known, _TAILS, method="lower")):
            yield Group("field", f"{field} ≤ {cut:.10g}", np.flatnonzero(numbers <= cut))
        for cut in np.unique(np.quantile(known, 1 - np.array(_TAILS), method="higher")):
            yield Group("field", f"{field} ≥ {cut:.10g}", np.flatnonzero(numbers >= cut))


def word_groups(words: Sequence[Collection[str]]) -> Iterator[Group]:
    commonest = sorted(_rows_by_tag(words).items(), key=lambda each: (-len(each[1]), each[0]))
    return (Group("word", f'mentions "{word}"', rows, word) for word, rows in commonest[:_MOST_WORDS])


def weakest_groups(groups: Sequence[Group], builders: Half, size: int) -> Iterator[tuple[str, str, Mask]]:
    """The best supported first. Each must hold among the rows that those before it leave."""
    free = np.ones(size, bool)
    groups = [group for group in groups if _is_more_than_filled(group, builders, size)]
    handicaps = np.array([_WORD_HANDICAP * (group.kind == "word") for group in groups])
    while groups:
        supports = np.concatenate(
            [
                support(
                    _masks(groups[at : at + _AT_A_TIME], size)[:, builders.rows],
                    builders,
                    free[builders.rows],
                )
                for at in range(0, len(groups), _AT_A_TIME)
            ]
        )
        is_new = np.array([3 * free[group.rows].sum() >= 2 * len(group.rows) for group in groups])
        supports = (supports - handicaps) * is_new
        if supports.max() < LEAST_SUPPORT:
            return
        best = groups[int(supports.argmax())]
        yield best.kind, best.name, _masks([best], size)[0]
        free[best.rows] = False


def _is_more_than_filled(group: Group, builders: Half, size: int) -> bool:
    """If only having a value matters, every range of it is weaker than the rest, and none is the reason."""
    if group.among is None:
        return True
    inside, among = _masks([group, group._replace(rows=group.among)], size)[:, builders.rows]
    return bool(support(inside[None], builders, among)[0] >= _BEYOND_HAVING)


def _masks(groups: Sequence[Group], size: int) -> Mask:
    masks = np.zeros((len(groups), size), bool)
    for mask, group in zip(masks, groups, strict=True):
        mask[group.rows] = True
    return masks


def _rows_by_tag(tags: Iterable[Collection[str]]) -> dict[str, Rows]:
    rows: dict[str, list[int]] = {}
    for row, own in enumerate(tags):
        for tag in own:
            rows.setdefault(tag, []).append(row)
    return {tag: np.array(rows[tag]) for tag in sorted(rows) if len(rows[tag]) >= _SMALLEST}


def _tags(value: Any) -> set[str]:
    parts = value if isinstance(value, list | tuple) else [value]
    return {text for part in parts if not isinstance(part, Mapping) and (text := as_text(part))}


def _is_blank(value: Any) -> bool:
    if isinstance(value, str | list | tuple):
        return not (value.strip() if isinstance(value, str) else value)
    return value is None or (isinstance(value, float) and math.isnan(value))


def _number(value: Any) -> float:
    """A table's cells are often text."""
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
    return number if math.isfinite(number) else math.nan
