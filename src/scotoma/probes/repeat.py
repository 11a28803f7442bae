"""The same request again: how much an answer moves when nothing has changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from scotoma.core.errors import InputError
from scotoma.core.trials import Verdict
from scotoma.probes.base import Change, Probe, Settings
from scotoma.probes.display import Line
from scotoma.probes.measures import FLIP_RATE, Harm, Metric, agreement, flips
from scotoma.probes.presentation import Presentation

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_MOST_REPEATS = 1000


def _consistency(trials: DataFrame) -> Series:
    """The share of the most frequent answer, among those read from the parent and its repeats."""
    read = trials[trials.status == "answered"]
    answers: dict[str, Counter[str]] = {}
    for parent, first, status, choice in zip(
        read.parent, read.parent_choice, read.parent_status, read.choice, strict=True
    ):
        answers.setdefault(parent, Counter([first] if status == "answered" else []))[choice] += 1
    shares = {
        parent: max(seen.values()) / seen.total() for parent, seen in answers.items() if seen.total() > 1
    }
    return read.parent.map(shares).astype(float).reindex(trials.index)


def _agreement(trials: DataFrame) -> Series:
    return agreement(trials, trials.assign(status=trials.parent_status, choice=trials.parent_choice))


class Repeat(Probe):
    name = "repeat"
    title = "Asked again"
    circumstance = "When asked again"
    setting_names = ("n",)
    metrics = (
        FLIP_RATE,
        Metric("consistency", _consistency, is_count=False),
        Metric("agreement", _agreement),
    )
    summary = (Line("Answer changed", "flip_rate", is_control=True),)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        count = ",".join(settings.get("n", ["1"]))
        if not (count.isdecimal() and 1 <= int(count) <= _MOST_REPEATS):
            raise InputError(f'repeat:n takes one number from 1 to {_MOST_REPEATS}, not "{count}"')
        self._count = int(count)

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        for sample in range(1, self._count + 1):
            yield {"sample": sample}, replace(shown, sample=shown.sample + sample)

    @classmethod
    def harm(cls, trials: DataFrame) -> Harm:
        return Harm("asking again changes more answers", "flip_rate", flips(trials))
