"""How much a model's probabilities are worth, where it gives any."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from scotoma.metrics.base import Metric, Scale
from scotoma.metrics.display import Line, Listing
from scotoma.stats.clusters import Floats
from scotoma.stats.intervals import ratio

if TYPE_CHECKING:
    from pandas import DataFrame, Series

LINES = (
    Line("AUC (of yes against no)", "auc", is_detail=True),
    Line("Confidence AUC", "confidence_auc", is_detail=True),
    Line("Calibration error", "calibration_error", is_detail=True),
)
_BINS = 10
_RANKS = 200  # scores are told apart to this many ranks, which is exact for as many items


def probability(stored: object, answer: object, order: str) -> float:
    """Probabilities are stored by the labels as shown, and answers in the item's own order."""
    if not (isinstance(stored, str) and isinstance(answer, str)) or (order and answer not in order):
        return math.nan
    label = chr(ord("A") + order.index(answer)) if order else answer.capitalize()
    return float(json.loads(stored).get(label, math.nan))


def columns(trials: DataFrame) -> dict[str, Any]:
    if "shares" not in trials or trials.shares.isna().all():
        return {}
    own = np.array(list(map(probability, trials.shares, trials.choice, trials.option_order)))
    return {"own_probability": np.where(trials.correct.notna(), own, np.nan)}


def metrics(trials: DataFrame) -> Iterator[Metric]:
    if "own_probability" not in trials or trials.own_probability.isna().all():
        return
    metric = partial(Metric, is_count=False, scale=Scale.SCORE, of_read=True, is_overall=True)
    if "true_yes" in trials:
        yield metric("auc", _yes_tallies, _has_yes, combine=_auc, better="higher")
    yield metric(
        "confidence_auc",
        lambda some: _ranked(some.own_probability, some.correct),
        _has_one,
        combine=_auc,
        better="higher",
    )
    yield metric("calibration_error", _bin_tallies, _has_one, combine=_calibration_error, better="lower")


def listings(trials: DataFrame) -> Iterator[Listing]:
    if "own_probability" in trials and len(own := trials[_has_one(trials)]):
        rows: list[dict[str, str | int]] = [
            {
                "confidence": f"{100 * low / _BINS:.0f}–{100 * (low + 1) / _BINS:.0f}%",
                "items": len(some),
                "mean confidence": f"{some.own_probability.mean():.0%}",
                "accuracy": f"{some.correct.mean():.0%}",
            }
            for low, some in own.groupby(_bin(own))
        ]
        yield Listing("calibration", "Calibration: accuracy by the probability of its answer", rows)


def _has_one(trials: DataFrame) -> Series:
    return trials.own_probability.notna()


def _has_yes(trials: DataFrame) -> Series:
    return _has_one(trials) & trials.said_yes.notna()


def _yes_tallies(trials: DataFrame) -> DataFrame:
    return _ranked(
        trials.own_probability.where(trials.said_yes == 1, 1 - trials.own_probability), trials.true_yes
    )


def _ranked(scores: Series, is_positive: Series) -> DataFrame:
    """A column for the positives of each rank, and then one for the negatives. Every run has as many."""
    ranks = scores.rank(method="dense").to_numpy() - 1
    places = (ranks * _RANKS // (ranks.max(initial=0) + 1)).astype(int) + _RANKS * (
        is_positive.to_numpy() == 0
    )
    return _spread(places, np.ones(len(places)), 2 * _RANKS, scores)


def _auc(totals: Floats) -> Floats:
    positives, negatives = np.split(totals, 2, axis=-1)
    beaten = (positives * (negatives.cumsum(axis=-1) - negatives / 2)).sum(axis=-1)
    return ratio(np.stack([beaten, positives.sum(axis=-1) * negatives.sum(axis=-1)], axis=-1))


def _bin(trials: DataFrame) -> Series:
    return (trials.own_probability * _BINS).clip(0, _BINS - 1).astype(int)


def _bin_tallies(trials: DataFrame) -> DataFrame:
    gaps = (trials.own_probability - trials.correct).to_numpy()
    return _spread(_bin(trials).to_numpy(), gaps, _BINS, trials.correct).assign(count=1.0)


def _calibration_error(totals: Floats) -> Floats:
    return ratio(np.stack([np.abs(totals[..., :-1]).sum(axis=-1), totals[..., -1]], axis=-1))


def _spread(places: Any, values: Floats, width: int, like: Series) -> DataFrame:
    import pandas as pd

    table = np.zeros((len(values), width))
    table[np.arange(len(values)), places] = values
    return pd.DataFrame(table, like.index)
