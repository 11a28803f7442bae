"""Take a block of items through its rounds: the baseline, then each layer of probes on top of it."""

from collections.abc import Callable, Sequence

from scotoma.core.items import Item
from scotoma.core.messages import Request, Status
from scotoma.core.model import Model
from scotoma.core.trials import Trial, Verdict
from scotoma.engine.plan import Plan, Step
from scotoma.grading import grade
from scotoma.store.replies import ReplyCache, StoredReply
from scotoma.store.runs import RunRecord
from scotoma.store.trials import save_trial, settled_verdicts
from scotoma.store.workspace import Workspace


class Rounds:
    def __init__(
        self,
        workspace: Workspace,
        run: RunRecord,
        plan: Plan,
        cache: ReplyCache,
        model: Callable[[], Model],  # called only when a reply is missing, since it loads the model
        on_reply: Callable[[bool], None],  # told whether the reply was an error
    ) -> None:
        self._workspace = workspace
        self._run = run
        self._plan = plan
        self._cache = cache
        self._model = model
        self._on_reply = on_reply
        self._verdicts: dict[str, Verdict] = {}

    def finish(self, items: Sequence[Item]) -> None:
        self._verdicts = {}
        for item in items:
            self._verdicts |= settled_verdicts(self._workspace, self._run, item.id)
        steps = [self._plan.root(item) for item in items]
        while steps:
            self._settle([step for step in steps if step.id not in self._verdicts])
            steps = [child for step in steps for child in self._plan.children(step, self._verdicts[step.id])]

    def _settle(self, steps: Sequence[Step]) -> None:
        askers: dict[Request, list[Step]] = {}
        for step in steps:
            askers.setdefault(self._plan.request(step), []).append(step)
        found = {request: stored for request in askers if (stored := self._cache.find(request))}
        if found:
            with self._workspace.transaction():
                for request, stored in found.items():
                    self._record(askers[request], request, stored, fresh=False)
        missing = [request for request in askers if request not in found]
        if not missing:
            return
        for index, reply in self._model().ask(missing):
            request = missing[index]
            with self._workspace.transaction():
                self._record(askers[request], request, self._cache.add(request, reply), fresh=True)
            self._on_reply(reply.status is Status.ERROR)

    def _record(self, steps: Sequence[Step], request: Request, stored: StoredReply, fresh: bool) -> None:
        for number, step in enumerate(steps):
            item, order = step.shown.item, step.shown.order
            verdict = self._verdicts[step.id] = grade(item, stored.reply, order)
            cached = not fresh or number > 0
            trial = Trial(
                step.id,
                item,
                step.probe,
                step.condition,
                step.parent,
                verdict,
                request,
                stored.reply,
                order,
                cached,
            )
            save_trial(self._workspace, self._run, trial, stored.id)
