"""The tree of trials that a run's probes grow on each item."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from scotoma.core.hashing import content_key, derive_seed
from scotoma.core.items import Item
from scotoma.core.messages import Decoding, Request, Status
from scotoma.core.trials import BASELINE, Condition, Verdict
from scotoma.probes.base import Probe
from scotoma.probes.presentation import Presentation
from scotoma.probes.prompt import Prompt
from scotoma.probes.registry import Chain


@dataclass
class Branch:
    """A probe, under the name of its whole chain, with the probes that go on top of it."""

    name: str
    probe: Probe
    branches: dict[str, Branch] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """A trial that is yet to be asked."""

    id: str
    probe: str
    condition: Condition
    parent: str | None
    shown: Presentation
    branches: list[Branch]


class Plan:
    def __init__(self, chains: Sequence[Chain], prompt: Prompt, decoding: Decoding, seed: int) -> None:
        self.prompt = prompt
        self.decoding = decoding
        self.seed = seed
        self.specs = list(dict.fromkeys("+".join(probe.spec for probe in chain) for chain in chains if chain))
        self._branches: dict[str, Branch] = {}
        for chain in chains:
            for part in (chain, *((probe,) for probe in chain)):  # each also runs alone, as the control
                self._graft(part)

    def root(self, item: Item) -> Step:
        own_id = trial_id(item.id, BASELINE, {})
        return Step(own_id, BASELINE, {}, None, Presentation.of(item), list(self._branches.values()))

    def children(self, parent: Step, verdict: Verdict) -> list[Step]:
        if verdict.status is Status.ERROR:
            return []
        steps: dict[str, Step] = {}
        for branch in parent.branches:
            if branch.probe.unfit(parent.shown.item, self.prompt):
                continue
            for change, shown in branch.probe.changes(parent.shown, verdict, self.seed):
                condition = {**parent.condition, **change}
                own_id = trial_id(parent.id, branch.name, condition)
                # Two settings of one probe can plan the same trial. It is made once, and serves both.
                step = steps.setdefault(own_id, Step(own_id, branch.name, condition, parent.id, shown, []))
                step.branches.extend(branch.branches.values())
        return list(steps.values())

    def walk(self, item: Item, verdict_of: Callable[[Step], Verdict | None]) -> Iterator[Step]:
        """An item's steps, as deep as their verdicts are known."""
        steps = [self.root(item)]
        for step in steps:
            yield step
            if step.branches and (verdict := verdict_of(step)):
                steps += self.children(step, verdict)

    def request(self, step: Step) -> Request:
        decoding = self.decoding
        if decoding.temperature > 0:
            seed = derive_seed(self.seed, step.shown.item.key, step.condition)
            decoding = Decoding(decoding.max_tokens, decoding.temperature, seed % 2**31)  # fits any sampler
        return self.prompt.render(step.shown, decoding)

    def skipped(self, items: Sequence[Item]) -> list[dict[str, Any]]:
        """For each probe and reason, how many items it leaves out."""
        reasons = Counter(
            (branch.probe.spec, reason)
            for branch in self._branches.values()
            for item in items
            if (reason := branch.probe.unfit(item, self.prompt))
        )
        return [
            {"probe": probe, "reason": reason, "items": count} for (probe, reason), count in reasons.items()
        ]

    def _graft(self, chain: Chain) -> None:
        branches = self._branches
        for depth, probe in enumerate(chain, 1):
            name = "+".join(each.name for each in chain[:depth])
            branches = branches.setdefault(probe.spec, Branch(name, probe)).branches


def trial_id(root: str, probe: str, condition: Condition) -> str:
    return content_key(root, probe, condition)[:16]
