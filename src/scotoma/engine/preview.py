"""What a run would ask, without asking it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scotoma.core.items import Item
from scotoma.core.messages import Request, Status
from scotoma.core.trials import Condition, Verdict
from scotoma.engine.plan import Plan, Step
from scotoma.probes.registry import report_order


@dataclass(frozen=True)
class ProbePreview:
    probe: str
    trials: int
    item: str
    condition: Condition
    request: Request


@dataclass(frozen=True)
class Preview:
    """A dry run's plan. Its sample requests suppose that the model answers rightly."""

    model: str
    items: int
    probes: list[ProbePreview]
    skipped: list[dict[str, Any]]

    @property
    def trials(self) -> int:
        return sum(each.trials for each in self.probes)

    def to_dict(self) -> dict[str, Any]:
        probes = [
            {
                "probe": each.probe,
                "trials": each.trials,
                "example": {"item": each.item, "condition": dict(each.condition), **each.request.to_dict()},
            }
            for each in self.probes
        ]
        totals = {"model": self.model, "items": self.items, "trials": self.trials}
        return totals | {"probes": probes, "skipped": self.skipped}


def preview(plan: Plan, items: Sequence[Item], model: str) -> Preview:
    counts: Counter[str] = Counter()
    firsts: dict[str, Step] = {}
    for item in items:
        for step in plan.walk(item, _answered_rightly):
            counts[step.probe] += 1
            firsts.setdefault(step.probe, step)
    probes = [
        ProbePreview(name, counts[name], step.shown.item.id, step.condition, plan.request(step))
        for name, step in sorted(firsts.items(), key=lambda each: report_order(each[0]))
    ]
    return Preview(model, len(items), probes, plan.skipped(items))


def _answered_rightly(step: Step) -> Verdict:
    answer = step.shown.item.answer
    if answer is None:
        return Verdict("preview", Status.ANSWERED)
    return Verdict("preview", Status.ANSWERED, str(answer), 1.0, True)
