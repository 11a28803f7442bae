"""The tree of trials that a run's probes grow on each item."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from scotoma.core.errors import PictureError
from scotoma.core.hashing import content_key, derive_seed
from scotoma.core.items import Item
from scotoma.core.messages import Decoding, Request, Status
from scotoma.core.pictures import Picture, Size
from scotoma.core.trials import BASELINE, Condition, Verdict
from scotoma.probes.base import Change, Outcome, Probe
from scotoma.probes.registry import Chain
from scotoma.tasks.base import Task
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt
from scotoma.tasks.registry import TASKS, task_of
from scotoma.transforms.corruptions.recipe import Corrupted

_MOST_SEARCHED = 1000  # trials of one search, lest a plug-in's never end
_KEPT_ROUNDS = 1024


@dataclass
class Branch:
    """A probe, under the name of its whole chain, with the probes that go on top of it."""

    name: str
    probe: Probe
    branches: dict[str, Branch] = field(default_factory=dict)

    @property
    def searches(self) -> bool:
        return type(self.probe).next is not Probe.next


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


_Round = list[tuple[Condition, Step]]
VerdictOf = Callable[[Step], Verdict | None]
# Takes an item's id and a trial's.
ReplyTo = Callable[[str, str], str]
ProbabilitiesOf = Callable[[str, str], Mapping[str, float] | None]


class Plan:
    keeps_limit = False  # its token limit is a study's, and is not raised
    is_thinned = False  # each probe's `first_pass` comes a wave before its other changes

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
        self.task = next((probe.task for probe in self.probes if probe.task), None)
        self.corruption_sizes: set[str] = set()  # of the requests so far
        self.probabilities_of: ProbabilitiesOf = lambda item, trial: None
        self._seen_size = seen_size
        self._shrunk: dict[Picture, Size | None] = {}
        self._rounds: dict[tuple[object, ...], _Round] = {}
        self._branches: dict[str, Branch] = {}
        for chain in chains:
            for part in (chain, *((probe,) for probe in chain)):  # each also runs alone, as the control
                self._graft(part)

    @property
    def draws(self) -> bool:
        return self.task is not None and not self.task.replies_in_text

    def task_of(self, item: Item) -> Task:
        return self.task or task_of(item)

    def tasks_of(self, items: Iterable[Item]) -> list[Task]:
        found = set(map(self.task_of, items))
        return [task for task in TASKS if task in found]

    def root(self, item: Item, rank: int = 0) -> Step:
        own_id = trial_id(item.id, BASELINE, {})
        return Step(own_id, BASELINE, {}, None, Presentation.of(item), list(self._branches.values()), rank)

    def roots(self, item: Item, rank: int = 0) -> list[Step]:
        if self.task is None:
            return [self.root(item, rank)]
        branches, steps = list(self._branches.values()), {}
        for branch in branches:
            for condition, shown in branch.probe.roots(item):
                own_id = trial_id(item.id, branch.name, condition)
                steps[own_id] = Step(own_id, branch.name, condition, None, shown, branches, rank)
        return list(steps.values())

    def children(
        self,
        parent: Step,
        verdict: Verdict,
        last_wave: int | None = None,
        verdict_of: VerdictOf | None = None,
    ) -> list[Step]:
        """A search goes as far as `verdict_of` knows its trials' verdicts, and one round further."""
        if verdict.status is Status.ERROR:
            return []
        steps: dict[str, Step] = {}
        for branch in parent.branches:
            if branch.probe.unfit(parent.shown.item, self.prompt):
                continue
            own = self._steps(parent, branch, branch.probe.changes(parent.shown, verdict, self.seed))
            if branch.searches:
                own += self._search(parent, verdict, branch, verdict_of or (lambda step: None))
            for step in own:
                if last_wave is not None and step.wave > last_wave:
                    continue
                # Two settings of one probe can plan the same trial. It is made once, and serves both.
                if (twin := steps.setdefault(step.id, step)).wave < step.wave:
                    steps[step.id] = twin = replace(twin, wave=step.wave)  # so that no branch of it is missed
                twin.branches.extend(branch.branches.values())
        return list(steps.values())

    def walk(self, item: Item, verdict_of: VerdictOf, rank: int = 0) -> Iterator[Step]:
        """An item's steps, as deep as their verdicts are known."""
        steps = self.roots(item, rank)
        for step in steps:
            yield step
            if step.branches and (verdict := verdict_of(step)):
                steps += self.children(step, verdict, None, verdict_of)

    def shown(self, step: Step, reply_to: ReplyTo | None = None) -> Presentation:
        """With all that its probes left to the run: an earlier reply's text, and the corrupted images."""
        shown = step.shown
        if shown.earlier and shown.earlier.trial and reply_to:
            text = reply_to(shown.item.id, shown.earlier.trial)
            shown = replace(shown, earlier=replace(shown.earlier, text=text))
        if shown.corruption:
            task = self.task_of(shown.item)
            recipes = [self._corrupted(each, *shown.corruption, task.may_shrink) for each in shown.pictures]
            shown = replace(shown, pictures=tuple(each.picture() for each in recipes), corruption=None)
            shown = task.under_corruption(shown, recipes[0]) if recipes else shown
        return shown

    def request(
        self, step: Step, reply_to: ReplyTo | None = None, shown: Presentation | None = None
    ) -> Request:
        shown, decoding = shown or self.shown(step, reply_to), self.decoding
        if shown.temperature is not None:
            decoding = replace(decoding, temperature=shown.temperature)

        def seed() -> int:
            return derive_seed(self.seed, step.shown.item.key, step.condition) % 2**31  # fits any sampler

        return self.task_of(shown.item).request(shown, self.prompt, decoding, seed)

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

    def _steps(self, parent: Step, branch: Branch, changes: Iterable[Change]) -> list[Step]:
        probe, steps, first = branch.probe, [], None
        if self.is_thinned:
            changes = list(changes)
            first = probe.first_pass([change for change, _ in changes], parent.rank)
        for change, shown in changes:
            wave = max(
                parent.wave, probe.wave_of(change, parent.rank), first is not None and change not in first
            )
            if shown.earlier and not shown.earlier.trial:
                shown = replace(shown, earlier=replace(shown.earlier, trial=parent.id))
            condition = {**parent.condition, **change}
            arm = str(change[probe.races]) if probe.races else parent.arm
            own_id = trial_id(parent.id, branch.name, condition)
            steps.append(
                Step(own_id, branch.name, condition, parent.id, shown, [], parent.rank, int(wave), arm)
            )
        return steps

    def _search(self, parent: Step, verdict: Verdict, branch: Branch, verdict_of: VerdictOf) -> list[Step]:
        item = parent.shown.item.id
        history = [Outcome({}, verdict, self.probabilities_of(item, parent.id))]
        steps: dict[str, Step] = {}
        while len(steps) < _MOST_SEARCHED:
            made = self._next_round(parent, branch, history)
            new = {
                step.id: (change, replace(step, branches=[])) for change, step in made if step.id not in steps
            }
            steps |= {key: step for key, (_, step) in new.items()}
            for change, step in new.values():
                if (found := verdict_of(step)) is None or found.status is Status.ERROR:
                    return list(steps.values())
                history.append(Outcome(change, found, self.probabilities_of(item, step.id)))
            if not new:
                break
        return list(steps.values())

    def _next_round(self, parent: Step, branch: Branch, history: Sequence[Outcome]) -> _Round:
        """A search is replayed from its start for every round, so its recent rounds are kept."""
        key = (parent.id, parent.rank, branch.probe.spec, *(each.verdict for each in history))
        if key not in self._rounds:
            if len(self._rounds) >= _KEPT_ROUNDS:
                del self._rounds[next(iter(self._rounds))]
            changes = list(branch.probe.next(parent.shown, tuple(history), self.seed))
            steps = self._steps(parent, branch, changes)
            self._rounds[key] = [(change, step) for (change, _), step in zip(changes, steps, strict=True)]
        return self._rounds[key]

    def _corrupted(self, picture: Picture, kind: str, severity: int, may_shrink: bool) -> Corrupted:
        if may_shrink and picture not in self._shrunk:
            size = self._shrunk[picture] = self._size_to_corrupt_at(picture)
            self.corruption_sizes.add("x".join(map(str, size)) if size else "own size")
        return Corrupted.in_run(
            picture, kind, severity, self.seed, self._shrunk[picture] if may_shrink else None
        )

    def _size_to_corrupt_at(self, picture: Picture) -> Size | None:
        """A model that shrinks an image would soften its corruption, so it is shrunk first."""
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
    item = step.shown.item
    if item.answer is None and not item.boxes:
        return Verdict("preview", Status.ANSWERED)
    return Verdict("preview", Status.ANSWERED, str(item.answer), 1.0, True)
