"""An item field as a few groups: a number by its ranges, and a text by its commonest values."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scotoma.stats.clusters import Floats

Grouping = tuple[NDArray[np.intp], list[str]]  # each item's code, or -1 for none, and the groups' names
_MOST_VALUES, _COMMONEST = 20, 14
_MOST_NUMBERS, _RANGES = 12, 5


def numbers(texts: pd.Series) -> Floats | None:
    """None unless every value that is given is a number."""
    values = pd.to_numeric(texts, errors="coerce").to_numpy(float)
    return values if np.isfinite(values).sum() == texts.notna().sum() else None


def grouping(texts: pd.Series, *, is_kept: bool) -> Grouping | None:
    """None if the field groups nothing, as an id does not. One that `is_kept` groups even by a lone value."""
    counts = texts.value_counts()
    if len(counts) < (1 if is_kept else 2):
        return None
    values = numbers(texts)
    is_varied = len(counts) > len(texts) / 2
    if values is not None and (len(counts) > _MOST_NUMBERS or is_varied) and not is_kept:
        return _ranges(values)
    if not is_kept and (counts.iloc[0] < 2 or (is_varied and len(counts) <= _MOST_VALUES)):
        return None
    names = list(counts.index[:_COMMONEST] if len(counts) > _MOST_VALUES else counts.index)
    names.sort(key=str if values is None else float)
    codes = (
        texts.map({name: code for code, name in enumerate(names)}).fillna(len(names)).where(texts.notna(), -1)
    )
    rest = [f"the other {len(counts) - len(names):,} values"] * (len(names) < len(counts))
    return codes.to_numpy(np.intp), [*names, *rest]


def _ranges(values: Floats) -> Grouping:
    """Each holds about as many items, and is named by its own least and greatest."""
    known = ~np.isnan(values)
    ends = np.unique(np.quantile(values[known], np.arange(1, _RANGES) / _RANGES, method="lower"))
    codes = np.full(len(values), -1, np.intp)
    codes[known] = np.unique(np.searchsorted(ends, values[known]), return_inverse=True)[1]
    spans = [(own.min(), own.max()) for own in (values[codes == code] for code in range(codes.max() + 1))]
    for digits in (4, 8, 17):
        written = [
            [f"{each:,.0f}" if abs(each) >= 1000 and digits < 17 else f"{each:.{digits}g}" for each in span]
            for span in spans
        ]
        if len(set(names := [" to ".join(dict.fromkeys(each)) for each in written])) == len(names):
            break
    return codes, names
