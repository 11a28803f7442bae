"""Take a block of items through its rounds: the baseline, then each layer of probes on top of it."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from scotoma.core.items import Item
from scotoma.core.messages import Request, Status
from scotoma.core.trials import Trial, Verdict
from scotoma.engine.answering import Answer, Answerer
from scotoma.engine.asking import Asker
from scotoma.engine.drawing import grade_drawing
from scotoma.engine.judging import WAITING, Judge
from scotoma.engine.plan import Plan, Step
from scotoma.grading import grade
from scotoma.grading.judge import Case, needs_judge
from scotoma.probes.cues import reply_to_grade
from scotoma.store.runs import RunRecord
from scotoma.store.trials import reply_text, save_judgement, save_trial, settled_verdicts
from scotoma.store.workspace import Workspace


@dataclass
class Rounds:
    workspace: Workspace
    run: RunRecord
    plan: Plan
    asker: Asker
    judge: Judge | None
    answerer: Answerer
    # Told each trial's step, its verdict and its parent's, and whether the model was asked for it.
    on_trial: Callable[[Step, Verdict, Verdict | None, bool], None]
    _verdicts: dict[str, Verdict] = field(default_factory=dict)
    _unjudged: list[tuple[Step, Case, bool]] = field(default_factory=list)

    def finish(self, items: Sequence[tuple[int, Item]], wave: int | None, closed: Collection[str]) -> None:
        """Ask what the ranked items lack in one wave or in all, but for the arms that are closed."""
        # A request that failed ahead of its block is not asked again by the same command.
        self._verdicts = {key: each for key, each in self._verdicts.items() if each.status is Status.ERROR}
        for _, item in items:
            self._verdicts |= settled_verdicts(self.workspace, self.run, item.id)
        steps = [step for rank, item in items for step in self.plan.roots(item, rank)]
        while steps:
            self._settle(
                [step for step in steps if wave in (step.wave, None) and step.id not in self._verdicts]
            )
            steps = [
                child
                for step in steps
                if step.branches and step.id in self._verdicts
                for child in self.plan.children(step, self._verdicts[step.id], wave)
                if child.arm not in closed
            ]

    def ask_baselines(self, items: Sequence[tuple[int, Item]]) -> None:
        self._settle(
            [
                step
                for rank, item in items
                for step in self.plan.roots(item, rank)
                if step.id not in self._verdicts
                and step.id not in settled_verdicts(self.workspace, self.run, item.id)
            ]
        )

    def _settle(self, steps: Sequence[Step]) -> None:
        askers: dict[str, tuple[Request, list[Step]]] = {}
        reply_to = partial(reply_text, self.workspace, self.run)
        for step in steps:
            request = self.plan.request(step, reply_to)
            askers.setdefault(request.key, (request, []))[1].append(step)
        requests, owners = zip(*askers.values(), strict=True) if askers else ((), ())
        found, missing = self.answerer.look_up(requests, [own[0].probe for own in owners])
        if found:
            with self.workspace.transaction():
                for answer in found:
                    self._record(owners[answer.place], answer)
        with closing(self.answerer.ask(missing)) as answers:
            for answer in answers:
                with self.workspace.transaction():
                    self._record(owners[answer.place], answer)
        self._judge()

    def _record(self, steps: Sequence[Step], answer: Answer) -> None:
        request, fresh = answer.request, answer.fresh
        stored = answer.stored or self.asker.cache.add(request, answer.reply)
        for number, step in enumerate(steps):
            item, order, reply = step.shown.item, step.shown.order, stored.reply
            meant = reply_to_grade(item, request.turn_texts(), reply, order)
            verdict = grade_drawing(reply) if request.draws else grade(item, meant, order)
            asked = fresh and number == 0
            trial = Trial(
                step.id,
                item,
                step.probe,
                step.condition,
                step.parent,
                verdict,
                request,
                reply,
                order,
                not asked,
            )
            save_trial(self.workspace, self.run, trial, stored.id)
            if self.judge and needs_judge(case := Case(item, order, meant.text, verdict)):
                # Until the judge has spoken the trial is an error, so that no stop leaves it scored as wrong.
                save_judgement(self.workspace, self.run, item.id, step.id, *WAITING)
                self._unjudged.append((step, case, asked))
            else:
                self._settled(step, verdict, asked)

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
