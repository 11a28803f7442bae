"""Which replies were read. An unread one was refused, cut off or unreadable; an error is neither."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from pandas import DataFrame, Series

# By status, in the words of a finding.
UNREAD = {"refused": "refused", "truncated": "cut off", "unparsed": "unreadable"}


def is_unread(trials: DataFrame, whose: str = "") -> NDArray[np.bool_]:
    """`whose` is "parent_" for the trials' parents. A caption that was cut off is read as far as it goes."""
    statuses = trials[whose + "status"].to_numpy()
    marks = statuses != "answered"
    if marks.any():
        is_cut = statuses == "truncated"
        if is_cut.any():
            is_cut &= ~(trials.is_caption & trials[whose + "choice"].notna()).to_numpy()
        marks = is_cut | (statuses == "refused") | (statuses == "unparsed")
    return np.asarray(marks)


def both_read(trials: DataFrame) -> NDArray[np.bool_]:
    """Where neither a trial's reply nor its parent's went unread."""
    return ~(is_unread(trials) | is_unread(trials, "parent_"))


def unread(trials: DataFrame, whose: str = "") -> Series:
    """1 for an unread reply, 0 for one that was read, and NaN where there is none."""
    statuses = trials[whose + "status"]
    return (
        (statuses.notna() & is_unread(trials, whose))
        .astype(float)
        .mask(statuses.isna() | (statuses == "error"))
    )
