"""Teach a model what it does not know: its weak categories, or to read an image as it reads a notation."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random

from scotoma import datasets
from scotoma.core.hashing import derive_seed
from scotoma.core.items import Item
from scotoma.core.trials import BASELINE
from scotoma.features.repair.recipes.base import Recipe
from scotoma.features.repair.samples import Sample, can_teach, in_turn
from scotoma.suites import make_suite
from scotoma.suites.notation.catalogue import DOMAIN_OF
from scotoma.suites.patterns import PATTERNS

_WEAKEST_SHARE = 1 / 3
_MOST_ROUNDS = 4  # over items that cannot be made anew; more would only teach them by heart
_MODES = ("v", "v", "vl", "l")  # the image is what a model lacks, and the others keep what it has
_GENERATED_ID = re.compile(r"[0-9a-f]{16}")


class WeakCategory(Recipe):
    probe = BASELINE

    def fitting(self, items: Sequence[Item]) -> list[Item]:
        return [item for item in items if can_teach(item)]

    def _choose(self) -> list[Item]:
        if self.brief.selection is not None:
            return super()._choose()
        if self._suite:
            return self._fresh_items()
        return [item for item in self.pool if not self._categories or item.category in self._categories]

    def count(self, items: Sequence[Item]) -> int:
        return self.brief.samples or min(super().count(items), _MOST_ROUNDS * self.size)

    def samples(self, items: Sequence[Item], draw: Random, *, changed: bool = True) -> Iterator[Sample]:
        wording = self.brief.wording
        for item in in_turn(items, self.count(items), draw):
            yield wording.sample(wording.shuffled(item, draw), {}, draw)

    def describe(self) -> str:
        source = f"freshly made by the {self._suite} suite" if self._suite else "as they stand"
        return source + (f", in {', '.join(self._categories)}" if self._categories else "")

    def probes(self, held_out: Sequence[Item]) -> list[str]:
        return []

    def targets(self) -> list[str]:
        # A comma or a colon in a name would part it, so such categories are judged with all the items.
        named = self._categories and not any(set(each) & set(",:") for each in self._categories)
        within = f":category={','.join(self._categories)}" if named else ""
        return [f"{BASELINE}.{metric}{within}" for metric in ("accuracy", "tuple_f1")]

    @cached_property
    def _categories(self) -> list[str]:
        if self.brief.categories or self.brief.selection is not None:
            return list(self.brief.categories)
        scores = self.brief.tables[BASELINE].groupby("category").score.mean().dropna()
        return sorted(scores.nsmallest(math.ceil(len(scores) * _WEAKEST_SHARE)).index)

    @cached_property
    def _suite(self) -> str | None:
        """The suite that made the run's items, if one did."""
        if self.brief.selection is not None or not all(
            _GENERATED_ID.fullmatch(item.id) for item in self.pool
        ):
            return None
        found = {item.category for item in self.pool}
        return "notation" if found <= set(DOMAIN_OF) else "patterns" if found <= set(PATTERNS.tasks) else None

    def _fresh_items(self) -> list[Item]:
        assert self._suite
        tasks = self._categories or sorted({str(item.category) for item in self.pool})
        per_task = math.ceil(super().count(()) / len(tasks) / (len(_MODES) if self.probe != BASELINE else 1))
        seed = derive_seed(self.brief.seed, "repair") % 2**31
        made = make_suite(self._suite, self.brief.scratch / "made", per_task=per_task, tasks=tasks, seed=seed)
        return list(datasets.load(made))


class Notation(WeakCategory):
    probe = "modality"

    def fitting(self, items: Sequence[Item]) -> list[Item]:
        return [item for item in super().fitting(items) if item.notation and item.pictures]

    def samples(self, items: Sequence[Item], draw: Random, *, changed: bool = True) -> Iterator[Sample]:
        wording = self.brief.wording
        for item in in_turn(items, self.count(items), draw):
            mode = draw.choice(_MODES)
            shown = replace(
                wording.shuffled(item, draw), show_pictures="v" in mode, show_notation="l" in mode
            )
            yield wording.sample(shown, {"mode": mode}, draw)

    def describe(self) -> str:
        return f"{super().describe()}; half as an image, a quarter as notation and a quarter as both"

    def probes(self, held_out: Sequence[Item]) -> list[str]:
        return [self.probe]

    def targets(self) -> list[str]:
        return ["modality.accuracy:mode=v"]

    @cached_property
    def _categories(self) -> list[str]:
        return list(self.brief.categories)
