"""How a probe declares its metrics and contrasts, over a table of its trials.

The table has a row per trial, with these columns:

    trial, parent, item, cluster, category, pair, is_caption
    answer, grader               the item's key, and the grader that read the reply, with its settings
    status, choice, correct      `correct` is 1, 0, or NaN for an error, a caption or an item with no ground
    truth
    score                        0 to 1, or NaN for an error or an item with no ground truth
    place, option_count          where the chosen option was shown, from 0; NaN if none was read
    parent_status, parent_choice, parent_correct, parent_score, parent_place
    for captions, those that `probes.captions` lists
    and one for each key of the trials' conditions, and for each of the probe's `fields`
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, Literal

import numpy as np

from scotoma.core.trials import Condition
from scotoma.grading.specs import name_of
from scotoma.metrics.agreement import flips
from scotoma.metrics.statuses import both_read, is_unread, unread

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from pandas import DataFrame, Series

    from scotoma.stats.clusters import Floats

# Two rates are alike if their true gap is shown to be under the margin, and the measured one is slight.
EQUIVALENCE_MARGIN = 0.15
SLIGHT_GAP = 0.05
# In a run that also has questions, this opens the name of a metric of the captions, as in `caption_drop`.
CAPTIONS = "caption_"


class Scale(Enum):
    RATE = auto()  # 0 to 1, shown as a percentage
    SCORE = auto()  # 0 to 1, shown as it is
    CIDER = auto()  # 0 to 10
    GAP = auto()  # a difference of two rates, from -1 to 1, shown in points
    VALUE = auto()  # any number, in the answer's own unit
    LEVEL = auto()  # a whole number, such as a severity


@dataclass(frozen=True)
class Metric:
    name: str
    # The eligible trials' values, by their index. NaN marks one that is eligible but gives no value.
    # For a metric with `combine`, a table of tallies.
    observe: Callable[[DataFrame], Series | DataFrame]
    # The trials that the metric is reported for, even if none of them turns out eligible.
    applies: Callable[[DataFrame], Series] | None = None
    is_count: bool = True  # its values are 0 or 1
    # A column whose trials count as one, and so belong only to groups that hold them all.
    unit: str | None = None
    scale: Scale = Scale.RATE
    # For a figure that is no mean, such as BLEU: gives it from the tallies' totals, along the last axis.
    combine: Callable[[Floats], Floats] | None = None
    by: Condition = field(default_factory=dict)  # levels that all its rows have, such as {"modes": "l-v"}
    without: tuple[str, ...] = ()  # the probe's keys that it is never split by
    better: Literal["higher", "lower"] | None = None  # which way is good
    is_overall: bool = False  # a report gives it for all items, and not again by category
    counts_parts: bool = False  # its tallies are a count and a total, such as of a list's rows
    of_read: bool = False  # it leaves out unread replies, so a model could improve it by not answering

    def reaches(self, trials: DataFrame) -> NDArray[np.bool_]:
        """For each trial, whether the metric applies."""
        return self.applies(trials).to_numpy(dtype=bool) if self.applies else np.ones(len(trials), bool)


class Design(Enum):
    PAIRED = auto()  # above the control, on the sets that both sides have
    SCORES = auto()  # as PAIRED, for values anywhere from 0 to 1
    UNPAIRED = auto()  # above the control, which has other items
    EQUIVALENT = auto()  # paired, and alike or above
    CHANCE = auto()  # above the control, whose values are what chance would give


@dataclass(frozen=True)
class Contrast:
    """A claim that one side's rate stands in some relation to a control's. Each side comes from `side`."""

    question: str
    claim: Callable[[float, float], str]  # words the finding, from the two rates
    metric: str
    design: Design
    side: DataFrame
    control: DataFrame
    by: Mapping[str, str | int] = field(default_factory=dict)
    is_central: bool = False  # it is what the probe was run for, so a report answers it either way
    # A claim about answers is tested on the replies that were read. One about being read needs them all.
    counts_unread: bool = False
    # For UNPAIRED: how many times the control's rate the side's may be by chance levels alone.
    allowance: float = 1.0
    rates: tuple[float, float] | None = None  # for `claim`, where the two sides' own are not the telling ones
    also: Contrast | None = None  # it holds only if this does too, where this can be tested
    weight: float = 1.0  # how much harm a point of its effect does, which orders a report's findings


@dataclass(frozen=True)
class Harm:
    """What to compare when a probe runs both alone and on top of another."""

    phrase: str  # completes "With no image, ..."
    metric: str
    values: Series
    by: Condition = field(default_factory=dict)
    # What lies underneath may unsettle every answer, so only the harm beyond a control's is compared.
    control: Series | None = None
    control_name: str = ""


@dataclass(frozen=True)
class Threshold:
    """A figure that is the lowest level at which a contrast holds, corrected over all such contrasts."""

    metric: str
    by: Condition
    levels: Mapping[int, Contrast]


def side(trials: DataFrame, values: Series, matched_on: str = "parent") -> DataFrame:
    """The trials that have a value, with `set` naming what they are matched on.

    `unread` marks those whose reply was not read, and `usable` those where it and its parent's both were.
    """
    return _side(trials, values, matched_on, is_unread(trials), both_read(trials))


def parents_side(trials: DataFrame, values: Series) -> DataFrame:
    """As `side`, for a value of the trials' parents: once for each parent."""
    missing = is_unread(trials, "parent_")
    return _side(trials, values, "parent", missing, ~missing).drop_duplicates("set")


def _side(
    trials: DataFrame, values: Series, matched_on: str, missing: NDArray[np.bool_], usable: NDArray[np.bool_]
) -> DataFrame:
    import pandas as pd

    numbers = values.to_numpy(dtype=float)
    known = ~np.isnan(numbers)
    rows = trials.index.get_indexer(values.index)[known]
    sources = {"trial": "trial", "item": "item", "cluster": "cluster", "set": matched_on}
    columns = {name: trials[source].array[rows] for name, source in sources.items()}
    # Without their types, pandas would copy each column of texts into Arrow.
    index = pd.RangeIndex(len(rows))
    typed = {name: pd.Series(column, index, column.dtype, copy=False) for name, column in columns.items()}
    marks = {"value": numbers[known], "unread": missing[rows], "usable": usable[rows]}
    return pd.DataFrame(typed | marks, index, copy=False)


def has_partial_scores(trials: DataFrame) -> bool:
    """Whether a question's score says more than right or wrong."""
    if any(name_of(each) in ("anls", "json", "vqa") for each in trials.grader[trials.score.notna()].unique()):
        return True
    is_question = ~trials.is_caption.to_numpy(dtype=bool)
    for whose in ("", "parent_"):
        score, correct = (trials[whose + name].to_numpy(dtype=float) for name in ("score", "correct"))
        if (is_question & ~np.isnan(score) & (score != correct)).any():
            return True
    return False


def once_per(groups: Series, values: Series) -> Series:
    """Keep one value for each group, so that the group counts once."""
    return values.where(~groups.duplicated())


def evenly(trials: DataFrame) -> DataFrame:
    """The trials that may be pooled over a race's arms. In a run that was not adaptive, all."""
    return trials[trials.even] if "even" in trials else trials


def is_question(trials: DataFrame) -> Series:
    return ~trials.is_caption


def is_leading(trials: DataFrame) -> Series:
    """The questions, or the captions where there are no questions. Their scores are never pooled."""
    return trials.is_caption == trials.is_caption.all()


def pairs_right(trials: DataFrame, correct: Series) -> Series:
    """A pair is whole where both its items were asked in the same way."""
    pairs = trials.pair + trials.condition
    members = correct.groupby(pairs)
    whole = (members.transform("size") > 1) & (members.transform("count") == members.transform("size"))
    return once_per(pairs, members.transform("min").where(whole))


ACCURACY = Metric("accuracy", lambda trials: trials.correct, applies=is_question, better="higher")
DROP = Metric(
    "drop",
    lambda trials: trials.parent_score - trials.score,
    is_leading,
    is_count=False,
    scale=Scale.GAP,
    better="lower",
)
CAPTION_DROP = replace(DROP, name=CAPTIONS + DROP.name, applies=lambda trials: ~is_leading(trials))
FLIP_RATE = Metric("flip_rate", flips, is_leading, better="lower", of_read=True)
UNREAD_RATE = Metric("unread_rate", unread, better="lower")
