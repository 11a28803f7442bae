"""What a run still lacks, and the order in which to ask for it."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from scotoma.core.items import Item
from scotoma.core.trials import Verdict
from scotoma.engine.bandit import Bandit
from scotoma.engine.plan import Plan, answered_rightly
from scotoma.engine.sampling import by_picture, stratified
from scotoma.probes.base import Probe
from scotoma.store.runs import RunRecord

_LOOKS = 40  # how often, at the least, a race is reviewed while its budget is spent
_FIRST_STEP = 64  # trials
_ALL_COUNTED, _COUNT_EVERY = 200, 10  # items


class Block(NamedTuple):
    items: list[tuple[int, Item]]  # with their ranks
    wave: int | None  # None for all at once
    closed: Collection[str]  # arms and probes


class Standing(NamedTuple):
    """What a run's trials show so far, by tests that hold however often one looks."""

    findings: Mapping[str, str]  # by the question that each answers
    settled: Collection[str]  # the probes that no open claim needs


class Monitor(Protocol):
    def is_due(self, trials: int) -> bool: ...

    def look(self, run: RunRecord, trials: int) -> Standing: ...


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
        self.stored = self._handed_out = 0
        self._in_waves = True
        self._is_adaptive = adaptive
        self.settled: Collection[str] = ()  # the probes that are asked no further
        self.items = stratified(by_picture(items)) if adaptive else by_picture(items)
        top = max((probe.top for probe in plan.probes if probe.races), default=0)
        self.race = Bandit(top, len(items)) if adaptive and top else None
        # By wave and by place in the order, how many trials of each arm are yet to be made.
        self._lacking: dict[int, dict[int, Counter[str]]] = {}
        self._by_arm: Counter[str] = Counter()
        # With one wave and no arms, a new item's count only sizes blocks and estimates, so a sample will do.
        is_plain = not adaptive and not any(
            probe.races or type(probe).wave_of is not Probe.wave_of for probe in plan.probes
        )
        sample: dict[int, Counter[str]] = {}
        for place, (rank, item) in enumerate(self.items):
            settled = settled_of(item)
            if is_plain and sample and not settled and place > _ALL_COUNTED and place % _COUNT_EVERY:
                for wave, counts in sample.items():
                    self._lacking[wave][place] = counts.copy()
                    self._by_arm.update(counts)
                continue
            self._enter(plan, place, rank, item, settled)
            if not settled:
                sample = {wave: own[place] for wave, own in self._lacking.items() if place in own}

    def remaining(self) -> int:
        """The trials that are left to make, unless an adaptive run changes its mind."""
        closed = self._closed()
        return sum(count for arm, count in self._by_arm.items() if arm not in closed)

    def merge_waves(self) -> None:
        merged: dict[int, Counter[str]] = {}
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
                        if is_full or trials >= min(self._step(share), allowance()):
                            break
                    if not block.items:
                        break
                    progressed = True
                    self._handed_out += trials
                    yield block

    def _step(self, share: float) -> float:
        """The most trials in a block. An adaptive run must not overshoot what it would have needed."""
        return (
            min(share, max(_FIRST_STEP, (self.stored + self._handed_out) / 5)) if self._is_adaptive else share
        )

    def _take(self, lacking: Counter[str], closed: Collection[str]) -> int:
        taken = {arm: lacking.pop(arm) for arm in list(lacking) if arm not in closed}
        self._by_arm.subtract(taken)
        return sum(taken.values())

    def _closed(self) -> set[str]:
        return {*self.settled, *(self.race.closed(self._by_arm) if self.race else ())}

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
            in_wave[place][step.arm or step.probe] += 1
            self._by_arm[step.arm or step.probe] += 1
