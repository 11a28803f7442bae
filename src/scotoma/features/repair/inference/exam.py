"""The training side's trials, on which remedies are scored. They are the run's own wherever it has them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scotoma.core.errors import StoppedError
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.messages import Reply, Request, Status
from scotoma.core.trials import Verdict
from scotoma.engine.plan import Plan, Step
from scotoma.inference.token_limit import with_limit
from scotoma.models.fixed.answers import Ask, answer_all
from scotoma.models.fixed.fix import Abstention, Remedies
from scotoma.results.tables import item_clusters
from scotoma.stats.clusters import Floats
from scotoma.tasks.base import Asked, Conventions
from scotoma.tasks.registry import task_of

CLEAN, CHANGED, TRUE_CUE = "clean", "changed", "true cue"
_MOST = {"explicit": 3, "implicit": 1, "truthful": 1, None: 3}  # trials of an item, by cue


class RequestFailed(StoppedError):
    pass


class Case(NamedTuple):
    role: str
    request: Request
    asked: Asked
    cluster: int

    def verdict(self, reply: Reply) -> Verdict:
        return task_of(self.asked.item).grade(self.asked, reply)


@dataclass(frozen=True)
class Examiner:
    plan: Plan
    token_limit: int
    conventions: Conventions
    asker: Callable[[Remedies], Ask]  # a remedy may need the model under other options

    def clean_cases(self, items: Sequence[Item]) -> list[Case]:
        clusters = item_clusters(items)
        return [self._case(CLEAN, self.plan.root(item), at) for item, at in zip(items, clusters, strict=True)]

    def changed_cases(self, clean: Sequence[Case]) -> Iterator[Case]:
        for rank, (case, reply) in enumerate(zip(clean, self.replies(Remedies(), clean), strict=True)):
            by_cue: dict[str | None, list[Step]] = {}
            for step in self.plan.children(self.plan.root(case.asked.item, rank), case.verdict(reply)):
                by_cue.setdefault(str(step.condition.get("cue", "")) or None, []).append(step)
            for cue, steps in by_cue.items():
                for step in sorted(steps, key=lambda each: content_key(each.id))[: _MOST.get(cue, 0)]:
                    yield self._case(TRUE_CUE if cue == "truthful" else CHANGED, step, case.cluster)

    def replies(
        self, remedies: Remedies, cases: Sequence[Case], abstention: Abstention | None = None
    ) -> list[Reply]:
        replies = answer_all(remedies, abstention, [case.request for case in cases], self.asker(remedies))
        if failed := next((each for each in replies if each.status is Status.ERROR), None):
            raise RequestFailed(f"a request failed: {failed.error}")
        return replies

    def scores(self, remedies: Remedies, cases: Sequence[Case]) -> Floats:
        replies = zip(cases, self.replies(remedies, cases), strict=True)
        return np.array([bool(case.verdict(reply).correct) for case, reply in replies], float)

    def _case(self, role: str, step: Step, cluster: int) -> Case:
        shown = self.plan.shown(step)
        request = with_limit(self.plan.request(step, shown=shown), self.token_limit)
        return Case(role, request, Asked(shown.item, shown.order, (), shown.truth, self.conventions), cluster)
