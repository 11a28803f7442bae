"""Figures such as a breaking point: the lowest level at which a claim holds."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

import pandas as pd

from scotoma.metrics.base import CAPTIONS, SLIGHT_GAP, Scale, is_leading
from scotoma.probes.registry import classes_of
from scotoma.results.findings import at, check_together, unpooled_levels
from scotoma.results.metrics import UNANSWERED, MetricRow


def threshold_rows(tables: Mapping[str, pd.DataFrame], *, anytime: bool = False) -> Iterator[MetricRow]:
    """Null if no level holds. The interval reaches down to the lowest level not shown to be harmless."""
    for name, prefix, trials in _by_score(tables):
        thresholds = [
            (level, each)
            for level in unpooled_levels(name, trials)
            for each in classes_of(name)[-1].thresholds(at(trials, level))
        ]
        # These are figures about accuracy, in which an unread reply is not correct.
        claims = (
            (name, replace(contrast, counts_unread=True))
            for _, each in thresholds
            for contrast in each.levels.values()
        )
        checks = iter(check_together(claims, anytime))
        for level, threshold in thresholds:
            own = dict(zip(threshold.levels, islice(checks, len(threshold.levels)), strict=True))
            value = min((step for step, check in own.items() if check.holds), default=None)
            doubtful = [
                step for step, check in own.items() if not check.effect or check.effect.high > SLIGHT_GAP
            ]
            low = None if value is None else min([value, *doubtful])
            by = {**level, **threshold.by}
            members = at(trials, by)
            counts = {status: int((members.status == status).sum()) for status in UNANSWERED}
            n, units = sum(check.n for check in own.values()), members.cluster.nunique()
            yield MetricRow(
                name, prefix + threshold.metric, by, value, low, value, None, n, units, counts, Scale.LEVEL
            )


def _by_score(tables: Mapping[str, pd.DataFrame]) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each probe's name and trials. Captions beside questions come apart, with a prefix for their metrics."""
    for name, trials in tables.items():
        if (leading := is_leading(trials)).all():
            yield name, "", trials
        else:
            yield name, "", trials[leading]
            yield name, CAPTIONS, trials[~leading]
