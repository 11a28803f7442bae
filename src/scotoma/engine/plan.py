"""The tree of trials that a run's probes grow on each item."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from scotoma.core.errors import PictureError
from scotoma.core.hashing import content_key, derive_seed
from scotoma.core.items import Item
from scotoma.core.messages import Decoding, Request, Status
from scotoma.core.pictures import Picture, Size
from scotoma.core.trials import BASELINE, Condition, Verdict
from scotoma.probes.base import Probe
from scotoma.probes.registry import Chain
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.question_answering.prompt import Prompt
from scotoma.transforms.corruptions.recipe import Corrupted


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
    rank: int = 0  # its item's place in the run's order
    wave: int = 0  # the pass over the items that asks it
    arm: str | None = None  # the level, of a probe that races its levels, that it stands on


class Plan:
    draws = False
    keeps_limit = False  # its token limit is a study's, and is not raised

    def __init__(
        self,
        chains: Sequence[Chain],
        prompt: Prompt,
        decoding: Decoding,
        seed: int,
        seen_size: Callable[[Size], Size | None] | None = None,
    ) -> None:
        self.prompt = prompt
        self.decoding = decoding
        self.seed = seed
        self.specs = list(dict.fromkeys("+".join(probe.spec for probe in chain) for chain in chains if chain))
        self.probes = [probe for chain in chains for probe in chain]
        self.corruption_sizes: set[str] = set()  # of the requests so far
        self._seen_size = seen_size
        self._shrunk: dict[Picture, Size | None] = {}
        self._branches: dict[str, Branch] = {}
        for chain in chains:
            for part in (chain, *((probe,) for probe in chain)):  # each also runs alone, as the control
                self._graft(part)

    def root(self, item: Item, rank: int = 0) -> Step:
        own_id = trial_id(item.id, BASELINE, {})
        return Step(own_id, BASELINE, {}, None, Presentation.of(item), list(self._branches.values()), rank)

    def roots(self, item: Item, rank: int = 0) -> list[Step]:
        return [self.root(item, rank)]

    def children(self, parent: Step, verdict: Verdict, last_wave: int | None = None) -> list[Step]:
        if verdict.status is Status.ERROR:
            return []
        steps: dict[str, Step] = {}
        for branch in parent.branches:
            probe = branch.probe
            if probe.unfit(parent.shown.item, self.prompt):
                continue
            for change, shown in probe.changes(parent.shown, verdict, self.seed):
                wave = max(parent.wave, probe.wave_of(change, parent.rank))
                if last_wave is not None and wave > last_wave:
                    continue
                if shown.earlier and not shown.earlier.trial:
                    shown = replace(shown, earlier=replace(shown.earlier, trial=parent.id))
                condition = {**parent.condition, **change}
                own_id = trial_id(parent.id, branch.name, condition)
                arm = str(change[probe.races]) if probe.races else parent.arm
                step = Step(own_id, branch.name, condition, parent.id, shown, [], parent.rank, wave, arm)
                # Two settings of one probe can plan the same trial. It is made once, and serves both.
                if (twin := steps.setdefault(own_id, step)).wave < wave:
                    steps[own_id] = twin = replace(twin, wave=wave)  # so that no branch of it is missed
                twin.branches.extend(branch.branches.values())
        return list(steps.values())

    def walk(self, item: Item, verdict_of: Callable[[Step], Verdict | None], rank: int = 0) -> Iterator[Step]:
        """An item's steps, as deep as their verdicts are known."""
        steps = self.roots(item, rank)
        for step in steps:
            yield step
            if step.branches and (verdict := verdict_of(step)):
                steps += self.children(step, verdict)

    def request(self, step: Step, reply_to: Callable[[str, str], str] | None = None) -> Request:
        """`reply_to` gives the stored reply of an item's trial, which a second turn quotes."""
        shown, decoding = step.shown, self.decoding
        if shown.earlier and shown.earlier.trial and reply_to:
            text = reply_to(shown.item.id, shown.earlier.trial)
            shown = replace(shown, earlier=replace(shown.earlier, text=text))
        if shown.temperature is not None:
            decoding = replace(decoding, temperature=shown.temperature)
        if decoding.temperature > 0:
            seed = derive_seed(self.seed, shown.item.key, step.condition)
            decoding = Decoding(decoding.max_tokens, decoding.temperature, seed % 2**31)  # fits any sampler
        if shown.corruption:
            shown = replace(
                shown, pictures=tuple(self._corrupted(p, *shown.corruption) for p in shown.pictures)
            )
        return self.prompt.render(shown, decoding)

    def skipped(self, items: Sequence[Item]) -> list[dict[str, Any]]:
        """For each probe and reason, how many items it leaves out."""
        reasons = Counter(
            (branch.probe.spec, reason)
            for branch in self._branches.values()
            for item in items
            for reason in branch.probe.omissions(item, self.prompt)
        )
        return [
            {"probe": probe, "reason": reason, "items": count} for (probe, reason), count in reasons.items()
        ]

    def _corrupted(self, picture: Picture, kind: str, severity: int) -> Picture:
        if picture not in self._shrunk:
            size = self._shrunk[picture] = self._size_to_corrupt_at(picture)
            self.corruption_sizes.add("x".join(map(str, size)) if size else "own size")
        return Corrupted.in_run(picture, kind, severity, self.seed, self._shrunk[picture]).picture()

    def _size_to_corrupt_at(self, picture: Picture) -> Size | None:
        """A model that shrinks a picture would soften its corruption, so it is shrunk first."""
        try:
            own = picture.size()
        except PictureError:
            return None  # it fails again when it is opened, as its own item's error
        seen = (self._seen_size and self._seen_size(own)) or own
        size = min(own[0], seen[0]), min(own[1], seen[1])
        return None if size == own else size

    def _graft(self, chain: Chain) -> None:
        branches = self._branches
        for depth, probe in enumerate(chain, 1):
            name = "+".join(each.name for each in chain[:depth])
            branches = branches.setdefault(probe.spec, Branch(name, probe)).branches


def trial_id(root: str, probe: str, condition: Condition) -> str:
    return content_key(root, probe, condition)[:16]


def answered_rightly(step: Step) -> Verdict:
    """What to suppose of a trial that is yet to be asked, in order to count what would follow it."""
    answer = step.shown.item.answer
    if answer is None:
        return Verdict("preview", Status.ANSWERED)
    return Verdict("preview", Status.ANSWERED, str(answer), 1.0, True)
