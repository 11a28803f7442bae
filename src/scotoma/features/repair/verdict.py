"""Before against after, on held-out items: did the target improve, and did anything else suffer?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd

from scotoma.core.trials import BASELINE
from scotoma.features.compare.cohort import join
from scotoma.features.compare.metrics import HIGHER, UNREAD, Figure, ProbeMetrics
from scotoma.features.compare.paired import LEVEL, Paired, Side, paired_difference
from scotoma.features.compare.runs import ComparedRun
from scotoma.features.compare.selectors import Selector, headline, is_gated, select, unread_figures
from scotoma.features.repair.arms import REPAIR
from scotoma.metrics.base import Scale
from scotoma.stats.significance import holm

BEFORE = "before"
_TRUE_CUE = Figure("mislead", "accuracy", (("cue", "truthful"),), better=HIGHER)
_CONSISTENCY = "repeat.consistency"
_TRADED = ("precision", "recall")  # one is bought with the other, so accuracy and F1 judge the trade


class Role(StrEnum):
    TARGET = "target"
    GUARD = "guard"
    TRUE_CUE = "true cue"  # the tuned model with a true hint, against itself with none
    BESIDE = "beside"  # shown with a target, and neither better nor worse
    CONTROL = "control"  # the repair against one of its controls


class Outcome(StrEnum):
    HELPED = "helped"
    UNCLEAR = "no clear change"
    HARMED = "did harm"


@dataclass(frozen=True)
class Row:
    data: str
    role: Role
    figure: Figure
    paired: Paired
    by_seed: Sequence[float]  # the figure after each training, which the interval does not cover
    against: str = BEFORE
    p_caused: float = 0.0  # where the two sides are not before and after: that a loss is the repair's doing
    p_answered: float = 0.0  # for a misleading rate: that a gain is one of right answers, and not of silence
    p: float = 1.0  # one-sided, in the direction of the effect; corrected

    @property
    def gain(self) -> float:
        return self.paired.effect * (self.figure.better or 0)

    @property
    def is_better(self) -> bool:
        return self.p < LEVEL and self.gain > 0

    @property
    def is_worse(self) -> bool:
        return self.p < LEVEL and self.gain < 0


def measure(data: str, arms: Mapping[str, Sequence[ComparedRun]], targets: Sequence[str]) -> Iterator[Row]:
    """`arms` has the run `before`, and by kind the run of each seed's adapter."""
    cohort = join([entrant for own in arms.values() for entrant in own])
    gauges = {
        kind: [
            {
                probe: ProbeMetrics(probe, trials, cohort.items[each.name], False, seed=0)
                for probe, trials in cohort.tables[each.name].items()
            }
            for each in own
        ]
        for kind, own in arms.items()
    }
    (before,), after = gauges[BEFORE], gauges[REPAIR]
    aims = [figure for text in targets for figure in select(Selector.parse(text), before.values())]
    for figure in [*aims, *(each for each in _guards(before) if not any(_covers(each, aim) for aim in aims))]:
        row = _row(data, Role.TARGET if figure in aims else Role.GUARD, figure, [before], after)
        if row and figure.metric == "misleading_rate":
            row = replace(row, p_answered=_p_more_right(figure, before, after))
        if row and (figure.metric != UNREAD or row.paired.has_moved):
            yield row
    if any(aim.metric == "balanced_accuracy" for aim in aims):
        for figure in select(Selector.parse("baseline.yes_rate"), before.values()):
            yield from filter(None, [_row(data, Role.BESIDE, figure, [before], after)])
    yield from _true_cue(data, before, after)
    for kind in [kind for kind in arms if kind not in (BEFORE, REPAIR)]:
        rows = (_row(data, Role.CONTROL, figure, gauges[kind], after) for figure in aims)
        yield from (replace(row, against=kind) for row in rows if row)


def corrected(rows: Sequence[Row]) -> list[Row]:
    """Holm's correction, for three families: gains in the targets, harm anywhere, and the controls.

    A gain in any other figure is corrected with the whole second family, and decides nothing.
    """
    own = [row for row in rows if row.role not in (Role.CONTROL, Role.BESIDE)]
    targets, controls = ([row for row in rows if row.role is role] for role in (Role.TARGET, Role.CONTROL))
    p: dict[int, float] = {}
    for family, sign in ((own, -1), (own, 1), (targets, 1)):
        own_p = (row.paired.p_beyond(sign * (row.figure.better or 0)) for row in family)
        adjusted = holm(
            [
                max(p, row.p_caused if sign < 0 else row.p_answered)
                for p, row in zip(own_p, family, strict=True)
            ]
        )
        p |= {id(row): value for row, value in zip(family, adjusted, strict=True) if sign * row.gain > 0}
    p |= dict(zip(map(id, controls), holm([row.paired.p for row in controls]), strict=True))
    return [replace(row, p=p.get(id(row), 1.0)) for row in rows]


def outcome(rows: Sequence[Row]) -> Outcome:
    if any(row.is_worse for row in rows if row.role is not Role.CONTROL):
        return Outcome.HARMED
    return (
        Outcome.HELPED if any(row.is_better for row in rows if row.role is Role.TARGET) else Outcome.UNCLEAR
    )


def _guards(gauges: Mapping[str, ProbeMetrics]) -> Iterator[Figure]:
    """With a true hint, a model that leans less on words is right less often. That is no harm."""
    for probe, gauge in gauges.items():
        if not is_gated(probe):
            continue
        if probe == "repeat":
            yield from select(Selector.parse(_CONSISTENCY), [gauge])
        else:
            figures = headline([gauge])
            yield from (
                each
                for each in figures
                if each.better
                and each.metric not in _TRADED
                and each.by.get("cue") not in ("truthful", "neutral")
            )
        yield from unread_figures([gauge])


def _covers(guard: Figure, target: Figure) -> bool:
    """Whether it is the target again, under fewer of its probe's keys."""
    is_same = (guard.probe, guard.metric) == (target.probe, target.metric)
    return is_same and {key: level for key, level in target.levels if key != "channel"} == guard.by


def _row(
    data: str,
    role: Role,
    figure: Figure,
    old: Sequence[Mapping[str, ProbeMetrics]],
    new: Sequence[Mapping[str, ProbeMetrics]],
) -> Row | None:
    found = [
        [each for run in runs if figure.probe in run and (each := run[figure.probe].side(figure))]
        for runs in (old, new)
    ]
    if not all(found):
        return None
    metric, (olds, news) = found[0][0][1], ([side for side, _ in own] for own in found)

    def difference(sides: Sequence[Side]) -> Paired | None:
        return paired_difference(
            _pooled(olds), _pooled(sides), metric.combine, is_rate=figure.scale is Scale.RATE
        )

    if (paired := difference(news)) is None:
        return None
    return Row(data, role, figure, paired, [one.after for side in news if (one := difference([side]))])


def _true_cue(
    data: str, before: Mapping[str, ProbeMetrics], after: Sequence[Mapping[str, ProbeMetrics]]
) -> Iterator[Row]:
    """A model that has learnt to contradict its user does worse with a true hint than with none.

    That is the repair's doing only if it also does worse with that cue than it did before.
    """
    if not all(_TRUE_CUE.probe in run for run in (before, *after)):
        return
    tables = (run[_TRUE_CUE.probe].trials for run in (before, *after))
    untuned, *cued = (_correct(trials[trials.cue == "truthful"]) for trials in tables)
    plain = [_correct(run[BASELINE].trials) for run in after]
    paired, since = (paired_difference(other, _pooled(cued)) for other in (_pooled(plain), untuned))
    if paired and since:
        by_seed = [own.after for sides in zip(plain, cued, strict=True) if (own := paired_difference(*sides))]
        yield Row(data, Role.TRUE_CUE, _TRUE_CUE, paired, by_seed, "no cue", since.p_beyond(-1))


def _p_more_right(
    figure: Figure, before: Mapping[str, ProbeMetrics], after: Sequence[Mapping[str, ProbeMetrics]]
) -> float:
    """Whether more right answers withstand the cue. An unread reply does not."""
    gauges = (run[figure.probe] for run in (before, *after) if figure.probe in run)
    old, *new = (
        _correct(each.trials[each.at(figure.by) & (each.trials.parent_correct == 1)]) for each in gauges
    )
    paired = paired_difference(old, _pooled(new))
    return paired.p_beyond(1) if paired else 1.0


def _correct(trials: pd.DataFrame) -> Side:
    trials = trials[trials.correct.notna()]
    return Side(
        trials.item_position.to_numpy(int), trials.cluster.to_numpy(int), trials[["correct"]].to_numpy(float)
    )


def _pooled(sides: Sequence[Side]) -> Side:
    return Side(*(np.concatenate(parts) for parts in zip(*sides, strict=True)))
