"""What a run would ask and cost, without asking it."""

import logging
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from scotoma.core.errors import ModelError, PictureError
from scotoma.core.messages import Request
from scotoma.core.model import Estimating, Model
from scotoma.core.trials import Condition
from scotoma.engine.job import Job
from scotoma.engine.plan import Step, answered_rightly
from scotoma.inference.costs import Prices
from scotoma.probes.registry import report_order

log = logging.getLogger("scotoma")
_SAMPLE = 50  # requests of a probe whose tokens are estimated; the rest are taken to be like them
_CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Usage:
    trials: int
    requests: int  # trials that ask the very same thing share one
    input_tokens: int
    max_output_tokens: int
    draws: bool = False  # so every reply takes all its tokens

    def cost(self, prices: Prices) -> tuple[float, float]:
        """If every reply is one token long, and if every reply runs to the limit."""
        most = prices.cost(self.input_tokens, self.max_output_tokens, self.requests * self.draws)
        return most if self.draws else prices.cost(self.input_tokens, self.requests), most

    def to_dict(self, prices: Prices | None) -> dict[str, Any]:
        counts = {name: count for name, count in vars(self).items() if name != "draws"}
        return counts | {"cost": prices and dict(zip(("low", "high"), self.cost(prices), strict=True))}


@dataclass(frozen=True)
class ProbeDryRun:
    probe: str
    usage: Usage
    item: str
    condition: Condition
    request: Request

    @property
    def trials(self) -> int:
        return self.usage.trials


@dataclass(frozen=True)
class DryRun:
    """A dry run's plan. Its sample requests suppose that the model answers rightly."""

    model: str
    items: int
    probes: list[ProbeDryRun]
    skipped: list[dict[str, Any]]
    prices: Prices | None
    max_requests: int | None
    counts_pictures: bool  # whether the input tokens include the images'

    @property
    def usage(self) -> Usage:
        trials, requests, sent, received, draws = map(
            sum, zip(*(vars(each.usage).values() for each in self.probes), strict=True)
        )
        return Usage(trials, requests, sent, received, bool(draws))

    @property
    def trials(self) -> int:
        return self.usage.trials

    def to_dict(self) -> dict[str, Any]:
        probes = [
            {
                "probe": each.probe,
                **each.usage.to_dict(self.prices),
                "example": {"item": each.item, "condition": dict(each.condition), **each.request.to_dict()},
            }
            for each in self.probes
        ]
        totals = {"model": self.model, "items": self.items, **self.usage.to_dict(self.prices)}
        about = {"counts_pictures": self.counts_pictures, "max_requests": self.max_requests}
        return totals | about | {"probes": probes, "skipped": self.skipped}


def preview(job: Job) -> DryRun:
    plan, items = job.plan, job.data.sample
    trials: Counter[str] = Counter()
    requests: Counter[str] = Counter()
    firsts: dict[str, Step] = {}
    samples: dict[str, list[Request]] = {}
    keys: set[str] = set()
    for item in items:
        sampled = {name for name, sample in samples.items() if len(sample) >= _SAMPLE}
        for step in plan.walk(item, answered_rightly):
            request = plan.request(step)
            trials[step.probe] += 1
            firsts.setdefault(step.probe, step)
            if request.key not in keys:
                keys.add(request.key)
                requests[step.probe] += 1
                if step.probe not in sampled:
                    samples.setdefault(step.probe, []).append(request)
    estimator, probes = _estimator(job.model, plan.request(plan.roots(items[0])[0])), []
    for name, step in sorted(firsts.items(), key=lambda each: report_order(each[0])):
        tokens = [_input_tokens(estimator, request) for request in samples.get(name, ())]
        input_tokens = round(sum(tokens) / len(tokens) * requests[name]) if tokens else 0
        most = _picture_tokens(job.model, plan.request(step)) if plan.draws else plan.decoding.max_tokens
        usage = Usage(trials[name], requests[name], input_tokens, requests[name] * most, plan.draws)
        probes.append(ProbeDryRun(name, usage, step.shown.item.id, step.condition, plan.request(step)))
    counts_pictures = estimator is not None or plan.draws or not any(item.pictures for item in items)
    return DryRun(
        job.model.spec, len(items), probes, job.skipped, job.prices, job.max_requests, counts_pictures
    )


def _picture_tokens(model: Model, request: Request) -> int:
    """None are known for a generator that is local, or charges by the image."""
    estimate = getattr(model, "estimate_output_tokens", None)
    return int((estimate and estimate(request)) or 0)


def _estimator(model: Model, trial: Request) -> Estimating | None:
    """A plan needs no model, so one that cannot be had only makes the estimate rougher."""
    if not isinstance(model, Estimating):
        return None
    try:
        _input_tokens(model, trial)
    except ModelError as error:
        log.warning("%s", error)
        return None
    return model


def _input_tokens(estimator: Estimating | None, request: Request) -> float:
    if estimator:
        with suppress(PictureError):  # such a request will never be sent
            return estimator.estimate_tokens(request)
    return len(request.transcript()) / _CHARACTERS_PER_TOKEN
