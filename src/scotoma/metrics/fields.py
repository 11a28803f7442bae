"""Figures that follow from the grader, whatever the probe: partial scores, and a JSON object's fields."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from scotoma.grading import json_fields
from scotoma.grading.line_items import Matching
from scotoma.grading.specs import name_of, parse_spec
from scotoma.metrics.base import Metric, Scale, has_partial_scores
from scotoma.metrics.display import Line
from scotoma.stats.intervals import ratio

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from pandas import DataFrame, Series

KEY = "field"
GRADER_LINES = (
    Line("Mean score", "mean_score"),
    Line("Valid rate (of JSON)", "valid_rate"),
    Line("Row precision", "row_precision"),
    Line("Row recall", "row_recall"),
)
_MOST_FIELDS = 100  # the commonest; an object whose names are data has no end of them


def grader_metrics(trials: DataFrame) -> Iterator[Metric]:
    if has_partial_scores(trials):
        scores = trials.score[~trials.is_caption]
        yield replace(_metric("mean_score", scores), is_count=False, scale=Scale.SCORE)
    extractions = trials[is_json(trials)]
    if extractions.empty:
        return
    yield _metric("valid_rate", validity(extractions.status))
    keyed = extractions[extractions.answer.notna()]
    for name, marks in field_marks(keyed, keyed.choice).items():
        values = marks.dropna()
        yield replace(_metric("field_accuracy", values.mask(keyed.status == "error")), by={KEY: name})
    yield from _table_metrics(keyed[keyed.status != "error"])
    keyless = extractions[extractions.answer.isna() & extractions.parent.notna()]
    for name, changes in field_flips(keyless, keyless_fields(keyless)).items():
        yield replace(_metric("field_flip_rate", changes), by={KEY: name}, better="lower", of_read=True)


def _table_metrics(keyed: DataFrame) -> Iterator[Metric]:
    """Of lists of objects. Each is a count of rows, out of the ground truth's or the reply's."""
    import pandas as pd

    tallies: defaultdict[tuple[str, str], dict[int, NDArray[np.int_]]] = defaultdict(dict)
    found: dict[tuple[str, str | None], dict[str, Matching]] = {}  # many trials give one item the same reply
    for index, item, answer, grader, choice in keyed[["item", "answer", "grader", "choice"]].itertuples():
        if (item, _read(choice)) not in found:
            spec = parse_spec(grader)
            found[item, _read(choice)] = json_fields.table_matches(
                json_fields.key_fields(answer, spec), _read(choice), spec
            )
        for name, table in found[item, _read(choice)].items():
            parts = {("row_recall", ""): (table.found, len(table.pairs))}
            parts["row_precision", ""] = (table.found, table.found + len(table.invented))
            for field, marks in zip(table.names, zip(*table.marks, strict=True), strict=True):
                parts["field_accuracy", f"{name}.{field}"] = (sum(marks), len(marks))
            for key, counts in parts.items():
                tallies[key][index] = tallies[key].get(index, 0) + np.array(counts)
    for (name, field), own in list(tallies.items())[:_MOST_FIELDS]:
        metric = _metric(name, pd.DataFrame.from_dict(own, orient="index"))
        yield replace(
            metric, is_count=False, counts_parts=True, combine=ratio, by={KEY: field} if field else {}
        )


def is_json(trials: DataFrame) -> Series:
    return trials.grader.isin([each for each in trials.grader.unique() if name_of(each) == json_fields.NAME])


def validity(statuses: Series) -> Series:
    return (statuses == "answered").astype(float).mask(statuses.isna() | (statuses == "error"))


def field_marks(keyed: DataFrame, choices: Series) -> DataFrame:
    """A column for each field: 1 where `choices` has it right, and NaN where the item's key lacks it."""
    import pandas as pd

    firsts = keyed.drop_duplicates("item")
    specs = dict(zip(firsts["item"], map(parse_spec, firsts.grader), strict=True))
    keys = {
        item: json_fields.key_fields(answer, specs[item])
        for item, answer in zip(firsts["item"], firsts.answer, strict=True)
    }
    rows = [
        json_fields.field_marks(keys[item], _read(choice), specs[item])
        for item, choice in zip(keyed["item"], choices, strict=True)
    ]
    return pd.DataFrame(rows, keyed.index, _commonest(keys.values()), dtype=float)


def keyless_fields(keyless: DataFrame) -> list[str]:
    """Those that the grader names, or else those of the parents' replies."""
    parents = keyless.drop_duplicates("parent")
    return _commonest(
        parse_spec(grader).fields or json_fields.fields_of(_read(choice))
        for grader, choice in zip(parents.grader, parents.parent_choice, strict=True)
    )


def field_flips(trials: DataFrame, names: Sequence[str]) -> DataFrame:
    """A column for each field: 1 where it changed, and NaN unless both replies are valid and one gives it."""
    import pandas as pd

    def changes(grader: str, *choices: object) -> dict[str, bool]:
        if not all(map(_read, choices)):
            return {}
        own, first = (json_fields.fields_of(_read(choice)) for choice in choices)
        spec = parse_spec(grader)
        return {
            name: not json_fields.same_field(own.get(name), first.get(name), spec)
            for name in names
            if name in own or name in first
        }

    rows = list(map(changes, trials.grader, trials.choice, trials.parent_choice))
    return pd.DataFrame(rows, trials.index, list(names), dtype=float)


def _metric(name: str, values: Series | DataFrame) -> Metric:
    """It applies to the trials that `values` has."""
    return Metric(
        name,
        lambda trials: values[values.index.isin(trials.index)],
        lambda trials: trials.index.to_series().isin(values.index),
        better="higher",
    )


def _commonest(records: Iterable[Iterable[str]]) -> list[str]:
    """In the order first met."""
    counts = Counter(name for names in records for name in names)
    kept = dict(counts.most_common(_MOST_FIELDS))
    return [name for name in counts if name in kept]


def _read(choice: object) -> str | None:
    return choice if isinstance(choice, str) else None
