"""Teach a model the images that it does worst on, corrupted anew and clean."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random

import pandas as pd

from scotoma.core.errors import InputError
from scotoma.core.items import Item, Kind
from scotoma.features.repair.recipes.base import Recipe
from scotoma.features.repair.samples import Sample, can_teach, in_turn
from scotoma.probes.registry import parse_chain
from scotoma.transforms import corruptions
from scotoma.transforms.corruptions.meaning import why_unfit

_WORST_SHARE = 1 / 3


class Corruption(Recipe):
    probe = "corrupt"
    epochs = 3
    learning_rate = 1e-4
    unchanged = "the same images uncorrupted"

    def fitting(self, items: Sequence[Item]) -> list[Item]:
        return [item for item in items if item.pictures and can_teach(item)]

    def _choose(self) -> list[Item]:
        fitting = super()._choose()
        if self.brief.selection is not None and self.brief.selected is None:
            return fitting
        trials = self._trials
        trials = trials[trials.corruption.isin(self._kinds) & trials.severity.isin(self._severities)]
        scores = trials.groupby("item").score.mean().dropna().to_dict()
        if not scores and self.brief.selection is None:
            raise InputError(
                f"the run has no scores under {' or '.join(self._kinds)} to choose items by; "
                "run that corruption first, or give --selection"
            )
        worst_first = sorted(fitting, key=lambda item: (scores.get(item.id, math.inf), item.key))
        return worst_first[: self.brief.selected or math.ceil(len(fitting) * _WORST_SHARE)]

    def count(self, items: Sequence[Item]) -> int:
        """Every item gets as many copies as a chosen one."""
        return round((self.brief.samples or 2 * self.size) * len(items) / self.size)

    def samples(self, items: Sequence[Item], draw: Random, *, changed: bool = True) -> Iterator[Sample]:
        wording = self.brief.wording
        for item in in_turn(items, math.ceil(self.count(items) / 2), draw):
            shown = wording.shuffled(item, draw)
            kind, severity = draw.choice(self._kinds), draw.choice(self._severities)
            if changed and not why_unfit(item, corruptions.find(kind)):
                condition: dict[str, str | int] = {"corruption": kind, "severity": severity}
                yield wording.sample(replace(shown, corruption=(kind, severity)), condition, draw)
            else:
                yield wording.sample(shown, {}, draw)
            yield wording.sample(shown, {}, draw)

    def describe(self) -> str:
        severities = ", ".join(map(str, self._severities))
        return f"half under {' or '.join(self._kinds)} at severity {severities}, newly seeded, half clean"

    def probes(self, held_out: Sequence[Item]) -> list[str]:
        return [f"corrupt:kinds={','.join(self._kinds)}:severities={','.join(map(str, self._severities))}"]

    def targets(self) -> list[str]:
        if any(item.kind is Kind.CAPTION for item in self.chosen):
            return ["corrupt.tuple_f1", "corrupt.cider", "corrupt.bleu1"]
        return ["corrupt.accuracy", "corrupt.score"]

    @cached_property
    def _trials(self) -> pd.DataFrame:
        columns = ["item", "corruption", "severity", "score", "parent_score"]
        return self.brief.tables.get(self.probe, pd.DataFrame(columns=columns))

    def _given(self, setting: str, key: str) -> list[str]:
        (probe,), condition = parse_chain(self.brief.spec), self.brief.condition
        return list(probe.settings.get(setting, [str(condition[key])] if key in condition else []))

    @cached_property
    def _kinds(self) -> list[str]:
        """Those given, or the one that costs the training items most."""
        if given := self._given("kinds", "corruption"):
            return list(corruptions.expand(given))
        drops = (
            (self._trials.parent_score - self._trials.score).groupby(self._trials.corruption).mean().dropna()
        )
        if drops.empty:
            raise InputError("the run has no scored corruption; name one, as in --probe corrupt:kinds=snow")
        return [str(drops.idxmax())]

    @cached_property
    def _severities(self) -> list[int]:
        met = self._trials.severity[self._trials.corruption.isin(self._kinds)].unique()
        return sorted(map(int, self._given("severities", "severity") or list(met) or corruptions.SEVERITIES))
