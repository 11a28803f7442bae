"""What a run still lacks, and the order in which to ask for it."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from scotoma.core.items import Item
from scotoma.core.trials import Verdict
from scotoma.engine.bandit import Bandit
from scotoma.engine.plan import Plan, answered_rightly
from scotoma.engine.sampling import by_picture
from scotoma.probes.base import Probe

_LOOKS = 40  # how often, at the least, a race is reviewed while its budget is spent
_ALL_COUNTED, _COUNT_EVERY = 200, 10  # items


class Block(NamedTuple):
    items: list[tuple[int, Item]]  # with their ranks
    wave: int | None  # None for all at once
    closed: Collection[str]  # arms


class Scheduler:
    """Wave by wave, the items in their seeded order. So wherever a run stops, it holds a fair sample."""

    def __init__(
        self,
        plan: Plan,
        items: Sequence[Item],
        settled_of: Callable[[Item], Mapping[str, Verdict]],
        *,
        adaptive: bool = False,
    ) -> None:
        self.stored = 0
        self._in_waves = True
        self.items = by_picture(items)
        top = max((probe.top for probe in plan.probes if probe.races), default=0)
        self.race = Bandit(top, len(items)) if adaptive else None
        # By wave and by place in the order, how many trials of each arm are yet to be made.
        self._lacking: dict[int, dict[int, Counter[str | None]]] = {}
        self._by_arm: Counter[str | None] = Counter()
        # With one wave and no arms, a new item's count only sizes blocks and estimates, so a sample will do.
        is_plain = not any(probe.races or type(probe).wave_of is not Probe.wave_of for probe in plan.probes)
        sample: Counter[str | None] | None = None
        for place, (rank, item) in enumerate(self.items):
            settled = settled_of(item)
            if is_plain and sample and not settled and place > _ALL_COUNTED and place % _COUNT_EVERY:
                self._lacking[0][place] = sample.copy()
                self._by_arm.update(sample)
                continue
            self._enter(plan, place, rank, item, settled)
            sample = sample if settled else self._lacking[0][place]

    def remaining(self) -> int:
        """The trials that are left to make, unless a race changes its mind."""
        closed = self._closed()
        return sum(count for arm, count in self._by_arm.items() if arm not in closed)

    def merge_waves(self) -> None:
        merged: dict[int, Counter[str | None]] = {}
        for lacking in self._lacking.values():
            for place, counts in lacking.items():
                merged.setdefault(place, Counter()).update(counts)
        self._lacking, self._in_waves = {0: dict(sorted(merged.items()))}, False

    def blocks(self, size: float, least_trials: float, allowance: Callable[[], float]) -> Iterator[Block]:
        """Blocks of `size` items, or more to reach `least_trials`.

        None is much over the allowance, or a small budget would go on a large block's baselines alone.
        """
        share = max(1.0, min(allowance(), self._by_arm.total()) / _LOOKS) if self.race else math.inf
        progressed = True
        while progressed:  # an arm that opens again has places behind it to make up
            progressed = False
            for wave, lacking in sorted(self._lacking.items()):
                places = iter(list(lacking))
                while allowance() > 0:
                    block, trials = Block([], wave if self._in_waves else None, self._closed()), 0
                    for place in places:
                        if count := self._take(lacking[place], block.closed):
                            block.items.append(self.items[place])
                            trials += count
                        is_full = len(block.items) >= size and trials >= least_trials
                        if is_full or trials >= min(share, allowance()):
                            break
                    if not block.items:
                        break
                    progressed = True
                    yield block

    def _take(self, lacking: Counter[str | None], closed: Collection[str]) -> int:
        taken = {arm: lacking.pop(arm) for arm in list(lacking) if arm not in closed}
        self._by_arm.subtract(taken)
        return sum(taken.values())

    def _closed(self) -> set[str]:
        return self.race.closed(self._by_arm) if self.race else set()

    def _enter(self, plan: Plan, place: int, rank: int, item: Item, settled: Mapping[str, Verdict]) -> None:
        for step in plan.walk(item, lambda step: settled.get(step.id) or answered_rightly(step), rank):
            if self.race:
                self.race.observe(step, settled.get(step.id), settled.get(step.parent or ""))
            if step.id in settled:
                self.stored += 1
                continue
            in_wave = self._lacking.setdefault(step.wave, {})
            if place not in in_wave:
                in_wave[place] = Counter()
            in_wave[place][step.arm] += 1
            self._by_arm[step.arm] += 1
