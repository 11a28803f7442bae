"""Figures about the grades of drawings: the judge on real images, the judge against people, and both."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from scotoma.core.items import Item
from scotoma.core.trials import Authority
from scotoma.probes.draw import DRAW
from scotoma.results.metrics import UNANSWERED, MetricRow
from scotoma.results.tables import item_clusters
from scotoma.stats.clusters import by_cluster
from scotoma.stats.intervals import rate_interval
from scotoma.stats.ppi import assisted_rate, product
from scotoma.store.drawings import Drawing
from scotoma.tasks.image_generation.metrics import is_first
from scotoma.tasks.image_generation.prompts import EXPLICIT, IMPLICIT

By = dict[str, Any]


def with_both_grades(
    trials: pd.DataFrame, drawings: Sequence[Drawing], sampled: Collection[str]
) -> pd.DataFrame:
    """Adds `by_judge` and `by_person`, each 1, 0 or NaN, and whether the trial `is_sampled` at random."""
    columns = {
        name: trials.trial.map({each.trial: each.grade_by(who) for each in drawings}).astype(float)
        for name, who in (("by_judge", Authority.JUDGE), ("by_person", Authority.PERSON))
    }
    return trials.assign(**columns, is_sampled=trials.trial.isin(sampled))


def judge_rows(record: Mapping[str, Any], items: Sequence[Item]) -> list[MetricRow]:
    """How the judge did on the real images, as the run has stored it."""
    rows = [
        (prompt, item.category, cluster, float(right))
        for item, cluster in zip(items, item_clusters(items), strict=True)
        for prompt, answers in (
            (EXPLICIT, [record["results"].get(item.id)]),
            (IMPLICIT, record["subjects"].get(item.id, ())),
        )
        for right in answers
        if right is not None
    ]
    table = pd.DataFrame(rows, columns=["prompt", "category", "cluster", "right"])
    return list(_rates("judge_accuracy", table, lambda own: own.right))


def people_rows(trials: pd.DataFrame) -> list[MetricRow]:
    """`trials` comes from `with_both_grades`."""
    both = trials[trials.by_judge.notna() & trials.by_person.notna()]
    firsts = trials[is_first(trials) & (trials.status != "error")]
    rows = list(_rates("judge_agreement", both, lambda own: own.by_judge == own.by_person))
    if len(both):
        # As `accuracy` was before any person's grade, with the refusals among the judged images.
        is_judged = firsts.by_judge.notna().groupby([firsts.prompt, firsts.category.fillna("")])
        counted = firsts.by_judge.notna() | ((firsts.status != "answered") & is_judged.transform("any"))
        rows += _rates("judged_accuracy", firsts[counted], lambda own: own.by_judge.fillna(0))
    if firsts.is_sampled.any() or (len(both) and _is_all_graded(firsts)):
        rows += filter(None, (_corrected(by, own) for by, own in _groups(firsts)))
    return rows


def _is_all_graded(firsts: pd.DataFrame) -> bool:
    return bool(firsts.by_person[firsts.status == "answered"].notna().all())


def _corrected(by: By, firsts: pd.DataFrame) -> MetricRow | None:
    """What people would find if they graded every image. A refusal needs nobody's grade."""
    is_drawn = firsts.status == "answered"
    drawn = firsts[is_drawn]
    labels = drawn.by_person.where(drawn.is_sampled | _is_all_graded(firsts))
    if labels.isna().all():
        return None
    estimate = assisted_rate(labels, drawn.by_judge, drawn.cluster)
    if not is_drawn.all():
        estimate = product(estimate, rate_interval(by_cluster(is_drawn, firsts.cluster)))
    units = drawn.cluster[labels.notna()].nunique()
    return MetricRow(
        DRAW, "corrected_accuracy", by, *estimate, None, int(labels.count()), units, _counts(firsts)
    )


def _rates(
    metric: str, table: pd.DataFrame, observe: Callable[[pd.DataFrame], pd.Series]
) -> Iterator[MetricRow]:
    for by, own in _groups(table):
        data = by_cluster(observe(own), own.cluster)
        right = round(data.sums.sum())
        yield MetricRow(DRAW, metric, by, *rate_interval(data), right, len(own), len(data.sums), _counts(own))


def _groups(table: pd.DataFrame) -> Iterator[tuple[By, pd.DataFrame]]:
    for keys in (["prompt"], ["prompt", "category"]):
        for levels, own in table.groupby(keys):
            yield dict(zip(keys, levels, strict=True)), own


def _counts(table: pd.DataFrame) -> dict[str, int]:
    return {status: int((table.status == status).sum()) if "status" in table else 0 for status in UNANSWERED}
