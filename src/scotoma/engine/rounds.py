"""Take a block of items through its rounds: the baseline, then each layer of probes on top of it."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from scotoma.core.items import Item
from scotoma.core.messages import Request, Status
from scotoma.core.pictures import Picture
from scotoma.core.trials import Trial, Verdict
from scotoma.engine.plan import Plan, Step
from scotoma.grading.judge import Case, needs_judge
from scotoma.inference.cached_model import Answer, CachedModel, Retrier
from scotoma.inference.judge import WAITING, Judge
from scotoma.store.runs import RunRecord
from scotoma.store.trials import reply_probabilities, reply_text, save_judgement, save_trial, settled_verdicts
from scotoma.store.workspace import Workspace
from scotoma.tasks.base import Asked
from scotoma.tasks.presentation import Presentation
from scotoma.transforms.recipes import source_of

Ranked = Sequence[tuple[int, Item]]
_Planned = tuple[Step, Presentation]


@dataclass
class Rounds:
    workspace: Workspace
    run: RunRecord
    plan: Plan
    cached_model: CachedModel
    judge: Judge | None
    retrier: Retrier
    # Told each trial's step, its verdict and its parent's, and whether the model was asked for it.
    on_trial: Callable[[Step, Verdict, Verdict | None, bool], None]
    _verdicts: dict[str, Verdict] = field(default_factory=dict)
    _unjudged: list[tuple[Step, Case, bool]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.plan.probabilities_of = partial(reply_probabilities, self.workspace, self.run)

    def finish(self, items: Ranked, wave: int | None = None, closed: Collection[str] = ()) -> None:
        """Ask what the ranked items lack in one wave or in all, but for the arms and probes that are
        closed.
        """
        # A request that failed ahead of its block is not asked again by the same command.
        self._verdicts = {key: each for key, each in self._verdicts.items() if each.status is Status.ERROR}
        for _, item in items:
            self._verdicts |= settled_verdicts(self.workspace, self.run, item.id)
        steps = [step for rank, item in items for step in self.plan.roots(item, rank)]
        seen: set[str] = set()
        searching: list[Step] = []
        while steps:
            due = (step for step in steps if step.parent is None or wave in (step.wave, None))
            self._settle([step for step in due if step.id not in self._verdicts])
            seen.update(step.id for step in steps)
            parents = [*searching, *(step for step in steps if step.branches and step.id in self._verdicts)]
            steps, searching = [], []
            for parent in parents:
                children = self.plan.children(parent, self._verdicts[parent.id], wave, self._verdict_of)
                new = [
                    child
                    for child in children
                    if child.id not in seen and child.arm not in closed and child.probe not in closed
                ]
                steps += new
                searching += [parent] * (bool(new) and any(each.searches for each in parent.branches))

    def ask_baselines(self, items: Ranked) -> None:
        self._settle(
            [
                step
                for rank, item in items
                for step in self.plan.roots(item, rank)
                if step.id not in self._verdicts
                and step.id not in settled_verdicts(self.workspace, self.run, item.id)
            ]
        )

    def _verdict_of(self, step: Step) -> Verdict | None:
        return self._verdicts.get(step.id)

    def _settle(self, steps: Sequence[Step]) -> None:
        askers: dict[str, tuple[Request, list[_Planned]]] = {}
        reply_to = partial(reply_text, self.workspace, self.run)
        for step in steps:
            shown = self.plan.shown(step, reply_to)
            if shown.pictures is not shown.item.pictures:
                self._keep_new(shown.pictures, shown.item)
            request = self.plan.request(step, shown=shown)
            askers.setdefault(request.key, (request, []))[1].append((step, shown))
        requests, owners = zip(*askers.values(), strict=True) if askers else ((), ())
        found, missing = self.retrier.look_up(requests, [own[0][0].probe for own in owners])
        if found:
            with self.workspace.transaction():
                for answer in found:
                    self._record(owners[answer.place], answer)
        with closing(self.retrier.ask(missing)) as answers:
            for answer in answers:
                with self.workspace.transaction():
                    self._record(owners[answer.place], answer)
        self._judge()

    def _keep_new(self, pictures: Sequence[Picture], item: Item) -> None:
        """An image that a probe made by its own code has no recipe, so it is stored as the item's are."""
        for picture in map(source_of, pictures):
            if picture not in item.pictures:
                self.workspace.keep_picture(picture)

    def _record(self, planned: Sequence[_Planned], answer: Answer) -> None:
        request = answer.request
        stored = answer.stored or self.cached_model.cache.add(request, answer.reply)
        reply, turns = stored.reply, request.turn_texts() if len(request.turns) > 2 else ()
        for number, (step, shown) in enumerate(planned):
            item, order, task = shown.item, shown.order, self.plan.task_of(shown.item)
            asked = Asked(item, order, turns, shown.truth, self.run.state.conventions)
            verdict, is_fresh = task.grade(asked, reply), answer.fresh and number == 0
            about = (step.id, item, step.probe, step.condition, step.parent)
            trial = Trial(*about, verdict, request, reply, order, not is_fresh, shown.truth)
            save_trial(self.workspace, self.run, trial, stored.id)
            if self.judge and needs_judge(case := Case(item, order, task.meant(asked, reply).text, verdict)):
                # Until the judge has spoken the trial is an error, so that no stop leaves it scored as wrong.
                save_judgement(self.workspace, self.run, item.id, step.id, *WAITING)
                self._unjudged.append((step, case, is_fresh))
            else:
                self._settled(step, verdict, is_fresh)

    def _judge(self) -> None:
        waiting, self._unjudged = self._unjudged, []
        if not (self.judge and waiting):
            return
        for index, (verdict, error) in self.judge.judgements([case for _, case, _ in waiting]):
            step, case, asked = waiting[index]
            with self.workspace.transaction():
                save_judgement(self.workspace, self.run, case.item.id, step.id, verdict, error)
            self._settled(step, verdict, asked)

    def _settled(self, step: Step, verdict: Verdict, asked: bool) -> None:
        self._verdicts[step.id] = verdict
        self.on_trial(step, verdict, self._verdicts.get(step.parent or ""), asked)
