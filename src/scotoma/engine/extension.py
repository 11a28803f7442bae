"""Add a searching probe's trials to a stored run, whose own plan and state stay as they are."""

import math
from collections.abc import Sequence

from scotoma.core.items import Item
from scotoma.core.messages import Status
from scotoma.core.model import Model
from scotoma.core.trials import Verdict
from scotoma.engine.plan import Plan, Step
from scotoma.engine.rounds import Rounds
from scotoma.inference.cached_model import CachedModel, Reporter, Retrier
from scotoma.inference.token_limit import TokenLimit, limit_for
from scotoma.store import trials
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace


def extend(
    workspace: Workspace,
    run: RunRecord,
    model: Model,
    plan: Plan,
    items: Sequence[Item],
    reporter: Reporter,
    max_requests: int | None,
) -> list[str]:
    """Gives the causes of the requests that failed. Those are not kept, so they cannot make the run
    incomplete.
    """
    progress, cached = (
        reporter.progress,
        CachedModel(workspace, run, model, reporter, on_load=reporter.progress.start_clock),
    )
    limit = TokenLimit(plan.decoding.max_tokens, is_ours=False)
    if run.state.token_limit:
        limit = limit_for(model, plan.decoding, plan.prompt.max_tokens, run.state.token_limit)
    retrier = Retrier(workspace, cached, limit, max_requests or math.inf)

    def on_trial(step: Step, verdict: Verdict, parent: Verdict | None, asked: bool) -> None:
        progress.asked += asked
        progress.errors += verdict.status is Status.ERROR
        reporter.show()

    rounds = Rounds(workspace, run, plan, cached, None, retrier, on_trial)
    progress.planned, progress.unit = len(items), "items"
    # A small budget must finish some items, and not start them all.
    size = max(1, min(model.runtime().block_size, (max_requests or 10**9) // 40))
    try:
        for start in range(0, len(items), size):
            rounds.finish([(0, item) for item in items[start : start + size]])
            progress.done = min(len(items), start + size)
            progress.estimate()
            reporter.show()
    finally:
        with workspace.transaction():
            errors = trials.drop_failed(workspace, run, [probe.name for probe in plan.probes])
    return errors
