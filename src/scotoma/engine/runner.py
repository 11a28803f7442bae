"""One command's work on a run: start, resume or extend it, a block of items at a time."""

import logging
import math
import platform
import sqlite3
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version

from scotoma.core.errors import ModelError, StoppedError
from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.core.text import plural, shorten
from scotoma.core.trials import BASELINE, Authority, Verdict
from scotoma.engine.job import Job, check_name
from scotoma.engine.plan import Step
from scotoma.engine.readability import ENOUGH, Readability
from scotoma.engine.regrade import (
    drop_outdated,
    drop_reworded,
    grader_fingerprints,
    regrade_run,
    settle_conventions,
)
from scotoma.engine.rounds import Rounds
from scotoma.engine.scheduler import Monitor, Scheduler
from scotoma.engine.server_check import ServerCheck
from scotoma.inference.cached_model import SMALL_BATCH, CachedModel, Reporter, Retrier
from scotoma.inference.judge import Judge
from scotoma.inference.progress import Watcher
from scotoma.inference.token_limit import TokenLimit, is_ours, limit_for
from scotoma.store import runs, tables, trials
from scotoma.store.corrections import corrected, overlays_of
from scotoma.store.drawings import load_drawings
from scotoma.store.ledger import has_open_jobs
from scotoma.store.requests import reopen_trials
from scotoma.store.runs import INTERRUPTED, OUT_OF_TIME, RUNNING, RunRecord
from scotoma.store.workspace import Workspace
from scotoma.tasks.base import Session

log = logging.getLogger("scotoma")
# In a block up to this size the first round is by far the slowest, so only whole blocks tell the pace.
_SMALL_BLOCK = 64
_FIRST_TIMED = 16  # trials, whose pace shows how many more fit in --max-time
_SECONDS_BETWEEN_SAVES = 2


def execute(
    workspace: Workspace, name: str, job: Job, watch: Watcher, monitor: Monitor | None = None
) -> None:
    """Ask whatever the run still lacks. Each reply is stored as it arrives."""
    with workspace.sole_writer(name):
        known = check_name(workspace, name, job)
        run = known or runs.create_run(workspace, name, job.model.spec, job.definition)
        if job.fresh:
            if has_open_jobs(workspace, run):
                log.warning("--fresh gives up this run's open batch jobs")
            if any(Authority.PERSON in each.verdicts for each in load_drawings(workspace, run)):
                log.warning("--fresh draws new images, and gives up people's grades of the old ones")
            runs.drop_set_aside(workspace, name)
            run = runs.start_afresh(workspace, run)
            if not known:
                runs.drop_set_aside(workspace, name)
        if by_item := overlays_of(workspace, run.id):
            job = replace(job, data=replace(job.data, sample=corrected(job.data.sample, by_item)))
        reporter, before, kept = Reporter(name, watch), _fresh_replies(workspace, run), None
        with ExitStack() as stack:
            for model in filter(None, (job.judge, job.model)):
                stack.callback(model.close)
            try:
                change, fault = _model_change(workspace, run, job, reporter)
                if change:
                    (run, kept), before = runs.retire(workspace, run), 0
                    log.warning('%s, so all is asked again; the earlier run is kept as "%s"', change, kept)
                _Runner(workspace, run, job, reporter, fault, monitor).work()
            except BaseException as error:
                is_replacing = job.fresh and known is not None
                with suppress(sqlite3.Error):  # on a full disk this fails too, and the first fault says more
                    _record_stop(workspace, run, error)
                    if kept and not (_has_replies(workspace, run) or has_open_jobs(workspace, run)):
                        runs.reinstate(workspace, run, kept)
                    else:
                        _tidy(workspace, run, keep_empty=not (is_replacing or isinstance(error, Exception)))
                if isinstance(error, ModelError) and _fresh_replies(workspace, run) > before:
                    raise StoppedError(str(error)) from error
                raise
            runs.drop_set_aside(workspace, name)
        # Once the models are closed, since a task may need their memory for its own.
        for task in job.plan.tasks_of(job.data.sample):
            task.finish(Session(workspace, run, reporter, checker=job.checker))


def _record_stop(workspace: Workspace, run: RunRecord, error: BaseException) -> None:
    if run.state.stopped == RUNNING:
        is_fault = isinstance(error, Exception)
        run.state.stopped = shorten(str(error) or type(error).__name__, 300) if is_fault else INTERRUPTED
        runs.save_run(workspace, run)


def _model_change(
    workspace: Workspace, run: RunRecord, job: Job, reporter: Reporter
) -> tuple[str | None, ModelError | None]:
    """What shows that the stored replies are another model's, or else why its server could not be checked."""
    then, now = run.state.source_code, job.identity.source_code
    if then and now and then != now and _has_replies(workspace, run):
        return f"the code of {job.model.spec} has changed", None
    if not job.identity.is_served or job.plan.draws or not _has_replies(workspace, run):
        return None, None
    if run.state.unfinished and (_budget(workspace, run, job) < 1 or has_open_jobs(workspace, run)):
        return None, None  # nothing more is asked, or what is paid for comes first
    cached_model = CachedModel(workspace, run, job.model, reporter)
    check = ServerCheck(workspace, run, cached_model, _as_given(runs.load_items(workspace, run), job))
    try:
        change = check.difference()
    except ModelError as error:
        return None, error
    reporter.progress.checked = 0 if change else check.asked
    return change, None


def _as_given(stored: Sequence[Item], job: Job) -> dict[str, Item]:
    """The stored items whose graders this command names too, and may therefore run."""
    graders = {item.grader for item in job.data.sample}
    return {item.id: item for item in stored if item.grader in graders}


def _budget(workspace: Workspace, run: RunRecord, job: Job) -> float:
    return math.inf if job.max_requests is None else max(0, job.max_requests - _fresh_replies(workspace, run))


def _tidy(workspace: Workspace, run: RunRecord, keep_empty: bool) -> None:
    """After a stop. A mistyped model leaves its name free, and --fresh with a bad key costs no results."""
    if keep_empty or _has_replies(workspace, run) or has_open_jobs(workspace, run):
        runs.drop_set_aside(workspace, run.name)
    else:
        runs.restore_set_aside(workspace, run)


def _fresh_replies(workspace: Workspace, run: RunRecord) -> int:
    return (tables.count_replies(workspace, run)["fresh"] or 0) + run.state.cut_off.get("replies", 0)


def _has_replies(workspace: Workspace, run: RunRecord) -> bool:
    counts = tables.count_replies(workspace, run)
    return bool(counts["fresh"] or counts["cached"] or run.state.cut_off.get("replies"))


class _Runner:
    def __init__(
        self,
        workspace: Workspace,
        run: RunRecord,
        job: Job,
        reporter: Reporter,
        server_fault: ModelError | None,
        monitor: Monitor | None,
    ) -> None:
        self._monitor = monitor
        self._deadline = time.monotonic() + (job.max_seconds or math.inf)
        self._saved_at = 0.0
        self._server_fault = server_fault
        self._workspace = workspace
        self._run = run
        self._job = job
        self._reporter = reporter
        self._progress = reporter.progress
        self._cached = CachedModel(
            workspace, run, job.model, reporter, in_batches=job.batch, on_load=self._on_load
        )
        self._estimate_often = False
        self._kept: set[str] = set()  # the items that this command has stored
        self._is_readable = job.allow_unread or job.plan.draws
        self._is_unreadable = False

    def work(self) -> None:
        workspace, run, job = self._workspace, self._run, self._job
        runs.mend_pictures(workspace, run, job.data.sample)
        limit = self._settle_limit()
        self._settle_graders()
        self._tasks = job.plan.tasks_of(job.data.sample)
        judge = None if job.plan.draws else self._settle_judgements()
        conditions = [
            step.condition for item in job.data.sample if job.plan.task for step in job.plan.roots(item)
        ]
        session = Session(workspace, run, self._reporter, job.data.sample, conditions, job.judge)
        endings = [ending for task in self._tasks if (ending := task.prepare(session))]
        job.plan.is_thinned = job.adaptive
        job.plan.probabilities_of = partial(trials.reply_probabilities, workspace, run)
        drop_reworded(workspace, run, job.plan, job.data.sample)
        self._scheduler = Scheduler(
            job.plan,
            job.data.sample,
            lambda item: trials.settled_verdicts(workspace, run, item.id),
            adaptive=job.adaptive,
        )
        drop_outdated(workspace, run, job.plan, job.data.sample, self._scheduler.stored)
        self._settle_server()
        self._leaves_more = self._is_short_of_earlier_plan()
        budget = _budget(workspace, run, job)
        if job.batch and budget >= self._scheduler.remaining():
            # a batch job may take a day, and nothing will stop this one half-way
            self._scheduler.merge_waves()
        self._retrier = Retrier(workspace, self._cached, limit, budget, self._on_cut_off, self._on_new_start)
        rounds = Rounds(workspace, run, job.plan, self._cached, judge, self._retrier, self._on_trial)
        self._progress.stored = self._scheduler.stored
        if self._scheduler.stored:
            self._look()
        self._replan()
        if self._progress.planned:
            run.state.stopped = RUNNING
            self._record_plan(finished=False, spent=False)
            self._ask(rounds)
        settle_conventions(workspace, run, self._tasks)
        for ending in endings:
            ending()
        is_short = not self._is_unreadable and (self._retrier.cut_short or self._scheduler.remaining() > 0)
        is_late = is_short and self._retrier.allowance >= 1
        has_failed = self._progress.errors or self._is_unreadable
        run.state.stopped = (
            OUT_OF_TIME if is_late else "almost no reply could be read" if self._is_unreadable else None
        )
        self._record_plan(
            finished=not has_failed and (job.adaptive or not is_short), spent=is_short and not is_late
        )

    def _settle_limit(self) -> TokenLimit:
        """The user may have given the default's very value, or taken it away, and the run is the same."""
        plan, state = self._job.plan, self._run.state
        own = plan.decoding.max_tokens
        limit = TokenLimit(own, is_ours=False)
        if is_raised := not (plan.draws or plan.keeps_limit) and is_ours(self._job.model):
            limit = limit_for(self._job.model, plan.decoding, plan.prompt.max_tokens, state.token_limit)
        if is_raised != (state.token_limit is not None):
            with self._workspace.transaction():
                if reopen_trials(self._workspace, self._run, own, cut_off=is_raised):
                    state.unfinished = list(dict.fromkeys([*state.unfinished, BASELINE, *state.probes]))
                state.token_limit = limit.start if is_raised else None
                runs.save_run(self._workspace, self._run)
        return limit

    def _settle_graders(self) -> None:
        """The stored replies are graded again if a grader of the user's is not known to be the same."""
        now, state = grader_fingerprints(self._job.data.sample), self._run.state
        if not now.items() <= state.graders.items():
            if changed := regrade_run(self._workspace, self._run, None, rules=True).changed:
                log.warning("the grader's code has changed, and with it %s", plural(changed, "verdict"))
            state.graders |= now

    def _settle_server(self) -> None:
        """With no check, a finished run can still be reported, but nothing may be added to it."""
        fault, state = self._server_fault, self._run.state
        if fault and self._scheduler.remaining() and not self._job.batch:  # a gateway may serve only batches
            raise fault
        state.server_unchecked = str(fault) if fault else None
        if fault:
            log.warning("the stored replies are used unchecked, since %s", fault)

    def _is_short_of_earlier_plan(self) -> bool:
        """A smaller --limit does not finish what a larger one left undone."""
        state, sample = self._run.state, self._job.data.sample
        if not state.unfinished or runs.count_items(self._workspace, self._run) <= len(sample):
            return False
        stored = {item.id for item in runs.load_items(self._workspace, self._run)}
        return bool(state.spent_budget or stored - {item.id for item in sample})

    def _settle_judgements(self) -> Judge | None:
        """A judge first reads what is stored, since its verdicts decide what else is asked."""
        workspace, run, model = self._workspace, self._run, self._job.judge
        if model is None:
            trials.forget_failed_judgements(workspace, run)
            if run.state.judge:
                log.warning("this run had the judge %s; new replies go unjudged", run.state.judge["model"])
            return None
        judge = Judge(workspace, run, model, self._reporter)
        regrade_run(workspace, run, judge, rules=False)
        return judge

    def _ask(self, rounds: Rounds) -> None:
        job = self._job
        if not job.batch and has_open_jobs(self._workspace, self._run):
            log.warning("this run has batch jobs that are paid for; --batch collects their replies")
        size = math.inf if job.batch else job.model.runtime().block_size
        self._estimate_often = size > _SMALL_BLOCK
        self._record_environment()
        least_trials = max(task.least_batch for task in self._tasks)
        for block in self._scheduler.blocks(size, least_trials, self._allowance):
            self._keep(block.items)
            if not self._is_readable and not self._try_baselines(rounds, block.items):
                self._is_unreadable = True
                log.warning("stopped early, as almost no reply can be read; --allow-unread carries on")
                return
            rounds.finish(*block)
            self._look()
            self._replan()
            self._record_sizes()

    def _allowance(self) -> float:
        """The requests that the next block may make. Blocks end whole, so that the sample stays fair."""
        left, pace = self._deadline - time.monotonic(), self._progress.seconds_each
        if math.isinf(left):
            return self._retrier.allowance
        fitting = 0 if left <= 0 else _FIRST_TIMED if pace is None else math.ceil(left / pace / 2)
        return min(self._retrier.allowance, fitting)

    def _look(self) -> None:
        progress, job = self._progress, self._job
        if self._monitor and self._monitor.is_due(progress.stored + progress.done):
            settle_conventions(self._workspace, self._run, self._tasks)
            standing = self._monitor.look(self._run, progress.stored + progress.done)
            progress.findings = standing.findings
            if job.adaptive:
                self._scheduler.settled = standing.settled

    def _keep(self, items: Sequence[tuple[int, Item]]) -> None:
        new = [(self._job.data.positions[item.id], item) for _, item in items if item.id not in self._kept]
        runs.add_items(self._workspace, self._run, new)
        self._kept.update(item.id for _, item in new)

    def _try_baselines(self, rounds: Rounds, block: Sequence[tuple[int, Item]]) -> bool:
        """Ask the first baselines before anything else, and tell whether the run is worth going on with."""
        found = Readability.of(self._workspace, self._run)
        if found.replies < ENOUGH:
            is_one_job = self._job.batch and len(block) <= SMALL_BATCH
            rounds.ask_baselines(block if is_one_job else block[:ENOUGH])
            found = Readability.of(self._workspace, self._run)
        if found.is_in_doubt and self._retrier.allowance >= 1:
            self._keep(first := self._scheduler.items[:ENOUGH])
            rounds.ask_baselines(first)
            found = Readability.of(self._workspace, self._run)
        self._is_readable = found.read > 1 or found.replies >= ENOUGH
        has_more = self._progress.done < self._progress.planned
        return not (found.replies >= ENOUGH and found.is_hopeless and has_more)

    def _on_cut_off(self, reply: Reply, count: int) -> None:
        totals = self._run.state.cut_off
        paid = {"replies": 1, "input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
        totals |= {name: totals.get(name, 0) + count * (each or 0) for name, each in paid.items()}
        runs.save_run(self._workspace, self._run)
        self._progress.asked += count
        self._reporter.show()

    def _on_new_start(self) -> None:
        self._run.state.token_limit = self._retrier.limit.start
        runs.save_run(self._workspace, self._run)

    def _replan(self) -> None:
        self._progress.planned = self._progress.done + int(
            min(self._retrier.allowance, self._scheduler.remaining())
        )
        self._progress.estimate()
        self._reporter.show()
        if self._run.state.stopped == RUNNING and time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self._saved_at, self._run.state.progress = time.monotonic(), self._progress.to_dict()
            runs.save_run(self._workspace, self._run)

    def _on_load(self) -> None:
        self._progress.start_clock()
        self._record_environment()

    def _on_trial(self, step: Step, verdict: Verdict, parent: Verdict | None, asked: bool) -> None:
        progress = self._progress
        progress.done += 1
        progress.planned = max(progress.planned, progress.done)
        progress.asked += asked
        progress.errors += verdict.status is Status.ERROR
        if self._scheduler.race:
            self._scheduler.race.observe(step, verdict, parent)
        if asked:
            if self._estimate_often:
                progress.estimate()
            self._reporter.show()

    def _record_plan(self, finished: bool, spent: bool) -> None:
        state, job = self._run.state, self._job
        state.source = job.data.source
        state.probes = list(dict.fromkeys([*state.probes, *job.plan.specs]))
        state.items_in_data = job.data.size
        state.source_code = job.identity.source_code or state.source_code
        if not self._leaves_more:
            excluded = sum(each.is_excluded for each in overlays_of(self._workspace, self._run.id).values())
            state.planned_items = len(job.data.sample) + excluded
        state.skipped_rows = list(job.data.skipped_rows)
        skipped = {(each["probe"], each["reason"]): each for each in state.skipped_probes}
        for each in job.skipped:
            key = (each["probe"], each["reason"])
            skipped[key] = max(skipped.get(key, each), each, key=lambda entry: int(entry["items"]))
        state.skipped_probes = list(skipped.values())
        asked = job.plan.specs if job.plan.draws else [BASELINE, *job.plan.specs]
        left = [each for each in state.unfinished if self._leaves_more or each not in (BASELINE, *asked)]
        state.unfinished = list(dict.fromkeys(([] if finished else asked) + left))
        state.own_grader = dict(job.data.own_grader)
        if job.adaptive and self._progress.planned:
            state.adaptive = list(dict.fromkeys([*state.adaptive, *job.plan.specs]))
        elif finished and not job.adaptive:  # with the whole sweep made, no stopping rule has shaped it
            state.adaptive = [spec for spec in state.adaptive if spec not in asked]
        state.race = self._scheduler.race.outcome() if self._scheduler.race else None
        state.spent_budget = job.max_requests if spent else state.spent_budget if self._leaves_more else None
        state.versions |= job.versions
        state.min_effects = list(job.min_effects) if job.min_effects else state.min_effects
        state.model_options = state.model_options if job.model_options is None else dict(job.model_options)
        state.command = job.command
        state.progress = state.progress if state.stopped == RUNNING else None
        state.prices = list(job.prices) if job.prices else state.prices
        runs.save_run(self._workspace, self._run)

    def _record_sizes(self) -> None:
        state = self._run.state
        if new := [size for size in self._job.plan.corruption_sizes if size not in state.corrupted_at]:
            state.corrupted_at = sorted([*state.corrupted_at, *new])
            runs.save_run(self._workspace, self._run)

    def _record_environment(self) -> None:
        """Once before the model loads, for a run that the cache serves, and in full once it has."""
        environment = {
            "scotoma": version("scotoma"),
            "python": platform.python_version(),
            "platform": platform.platform(terse=True),
            **self._job.model.runtime().numerics,
            **(self._cached.facts or {}),
        }
        known = self._run.state.environments
        if not any(environment.items() <= other.items() for other in known):
            known[:] = [other for other in known if not other.items() <= environment.items()] + [environment]
            runs.save_run(self._workspace, self._run)
