"""The same request again: how much an answer moves when nothing has changed."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scotoma.core.errors import InputError
from scotoma.core.trials import Condition, Verdict
from scotoma.metrics.agreement import agreement, flips, unified_choices
from scotoma.metrics.base import FLIP_RATE, UNREAD_RATE, Harm, Metric
from scotoma.metrics.display import Line
from scotoma.metrics.fields import GRADER_LINES
from scotoma.probes.base import Change, Part, Probe, Settings, task_metrics
from scotoma.tasks.presentation import Presentation

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_MOST_REPEATS = 1000
_HOTTEST = 10


def at_runs_temperature(trials: DataFrame) -> DataFrame:
    return trials[trials.temperature.isna()] if "temperature" in trials else trials


def consistency_by_parent(trials: DataFrame, least: int) -> Series:
    """For each parent with `least` repeats at one temperature. The highest tells the most, so it is taken."""
    enough = trials[trials.groupby(_sets(trials)).trial.transform("size") >= least]
    if "temperature" in enough and enough.temperature.notna().any():
        enough = enough[enough.temperature.astype(float) == enough.temperature.astype(float).max()]
    return _consistency(enough).groupby(enough.parent).first().dropna()


def _sets(trials: DataFrame) -> Series:
    return trials.parent + trials.temperature.fillna("") if "temperature" in trials else trials.parent


def _consistency(trials: DataFrame) -> Series:
    """The share of an item's most frequent answer. The parent's is one of them, if it was sampled alike."""
    import pandas as pd

    read = trials[trials.status == "answered"].assign(set=_sets, choice=unified_choices)
    firsts = at_runs_temperature(read[read.parent_status == "answered"]).drop_duplicates("set")
    answers = pd.concat(
        [read[["set", "choice"]], firsts.assign(choice=firsts.parent_choice)[["set", "choice"]]]
    )
    counts = answers.groupby(["set", "choice"]).size().groupby("set")
    shares = (counts.max() / counts.sum()).where(counts.sum() > 1)
    return read["set"].map(shares).astype(float).reindex(trials.index)


def _agreement(trials: DataFrame) -> Series:
    parents = {name: trials[f"parent_{name}"] for name in ("status", "choice", "correct")}
    return agreement(trials, trials.assign(**parents))


def _is_at(temperature: str | None, trials: DataFrame) -> Series:
    return trials.temperature.isna() if temperature is None else trials.temperature == temperature


def _temperature(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= _HOTTEST:
        raise InputError(f'repeat:temperature takes numbers from 0 to {_HOTTEST}, not "{text}"')
    return value


class Repeat(Probe):
    name = "repeat"
    title = "Asked again"
    uses_answer = False
    circumstance = "When asked again"
    setting_names = ("n", "temperature")
    metrics = (
        FLIP_RATE,
        Metric("consistency", _consistency, is_count=False, better="higher", of_read=True),
        Metric("agreement", _agreement, better="higher", of_read=True),
        UNREAD_RATE,
    )
    summary = (Line("Flip rate", "flip_rate", is_control=True),)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._repeats = self._count("n", 1, 1, _MOST_REPEATS)
        self._temperatures = sorted(set(map(_temperature, settings.get("temperature", ()))))

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        for sample in range(1, self._repeats + 1):
            again = replace(shown, sample=shown.sample + sample)
            if not self._temperatures:
                yield {"sample": sample}, again
            for heat in self._temperatures:
                yield {"sample": sample, "temperature": f"{heat:g}"}, replace(again, temperature=heat)

    @classmethod
    def metrics_of(cls, trials: DataFrame) -> Iterator[Metric]:
        """Temperatures are never pooled: the rows that name none are of the run's own, or else the lowest."""
        if "temperature" not in trials:
            yield from super().metrics_of(trials)
            return
        chosen = sorted(trials.temperature.dropna().unique(), key=float)
        plainest = None if trials.temperature.isna().any() else chosen[0]
        yield from task_metrics(trials[_is_at(plainest, trials)])
        for metric in cls.metrics:
            yield replace(metric, applies=partial(_is_at, plainest))
            for heat in chosen:
                yield replace(metric, applies=partial(_is_at, heat), by={"temperature": heat})

    @classmethod
    def conditions_of(cls, trials: DataFrame) -> Iterator[Part]:
        """At the run's own temperature nothing has changed."""
        for heat, own in trials.groupby("temperature") if "temperature" in trials else ():
            yield f"At temperature {heat}", {"temperature": heat}, own

    @classmethod
    def summary_of(cls, rows: Sequence[Condition]) -> Iterable[Line]:
        chosen = sorted({str(by["temperature"]) for by in rows if "temperature" in by}, key=float)
        return [
            *cls.summary,
            *(replace(line, is_control=True) for line in GRADER_LINES),
            *([] if chosen else [Line("Consistency", "consistency", is_control=True)]),
            *(
                Line(f"Consistency at temperature {heat}", "consistency", {"temperature": heat})
                for heat in chosen
            ),
        ]

    @classmethod
    def as_control(cls, trials: DataFrame) -> DataFrame:
        """Repeats at a temperature of their own are no measure of the other probes' noise."""
        return at_runs_temperature(trials)

    @classmethod
    def caveat(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> str | None:
        changed = flips(at_runs_temperature(trials)).dropna()
        if len(changed) < 20 or changed.mean() < 0.05:
            return None
        return (
            f"Asking again changes {changed.mean():.0%} of its answers, because the model "
            "samples or because rounding tips close calls. A flip rate under any other probe includes "
            "that much noise."
        )

    @classmethod
    def describe(cls, condition: Condition) -> str:
        return cls.title + (
            f" at temperature {condition['temperature']}" if "temperature" in condition else ""
        )

    @classmethod
    def harm(cls, trials: DataFrame) -> Harm:
        return Harm("asking again changes more answers", "flip_rate", flips(trials))
