"""One command's work on a run: start it, resume it or extend it."""

import logging
import math
import platform
import sqlite3
from contextlib import ExitStack, suppress
from importlib.metadata import version

from scotoma.core.errors import ModelError, StoppedError
from scotoma.core.items import Kind
from scotoma.core.messages import Status
from scotoma.core.trials import BASELINE, Authority, Verdict
from scotoma.engine.agenda import Agenda
from scotoma.engine.asking import Asker, Reporter
from scotoma.engine.checking import check_captions
from scotoma.engine.job import Job, check_name
from scotoma.engine.judging import Judge
from scotoma.engine.picture_judging import PictureJudge
from scotoma.engine.plan import Step
from scotoma.engine.progress import Watcher
from scotoma.engine.regrading import drop_outdated, regrade
from scotoma.engine.rounds import Rounds
from scotoma.store import runs, tables, trials
from scotoma.store.drawings import load_drawings
from scotoma.store.ledger import has_open_jobs
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace

log = logging.getLogger("scotoma")
# In a block up to this size the first round is by far the slowest, so only whole blocks tell the pace.
_SMALL_BLOCK = 64
_CAPTIONS_AT_ONCE = 32


def execute(workspace: Workspace, name: str, job: Job, watch: Watcher) -> None:
    """Ask whatever the run still lacks. Each reply is stored as it arrives."""
    with workspace.sole_writer(name):
        known = check_name(workspace, name, job)
        run = known or runs.create_run(workspace, name, job.model.spec, job.definition)
        if job.fresh:
            if has_open_jobs(workspace, run):
                log.warning("--fresh gives up this run's open batch jobs")
            if any(Authority.PERSON in each.verdicts for each in load_drawings(workspace, run)):
                log.warning("--fresh draws new pictures, and gives up people's grades of the old ones")
            runs.drop_set_aside(workspace, name)
            run = runs.start_afresh(workspace, run)
            if not known:
                runs.drop_set_aside(workspace, name)
        reporter, before = Reporter(name, watch), _fresh_replies(workspace, run)
        with ExitStack() as stack:
            for model in filter(None, (job.judge, job.model)):
                stack.callback(model.close)
            try:
                _Sitting(workspace, run, job, reporter).work()
            except BaseException as error:
                is_replacing = job.fresh and known is not None
                with suppress(sqlite3.Error):  # on a full disk this fails too, and the first fault says more
                    _tidy(workspace, run, keep_empty=not (is_replacing or isinstance(error, Exception)))
                if isinstance(error, ModelError) and _fresh_replies(workspace, run) > before:
                    raise StoppedError(str(error)) from error
                raise
            runs.drop_set_aside(workspace, name)
        if job.checker:
            check_captions(workspace, run, job.checker, reporter)


def _tidy(workspace: Workspace, run: RunRecord, keep_empty: bool) -> None:
    """After a stop. A mistyped model leaves its name free, and --fresh with a bad key costs no results."""
    if keep_empty or _has_replies(workspace, run) or has_open_jobs(workspace, run):
        runs.drop_set_aside(workspace, run.name)
    else:
        runs.restore_set_aside(workspace, run)


def _fresh_replies(workspace: Workspace, run: RunRecord) -> int:
    return tables.count_replies(workspace, run)["fresh"] or 0


def _has_replies(workspace: Workspace, run: RunRecord) -> bool:
    counts = tables.count_replies(workspace, run)
    return bool(counts["fresh"] or counts["cached"])


class _Sitting:
    def __init__(self, workspace: Workspace, run: RunRecord, job: Job, reporter: Reporter) -> None:
        self._workspace = workspace
        self._run = run
        self._job = job
        self._reporter = reporter
        self._progress = reporter.progress
        self._asker = Asker(workspace, run, job.model, reporter, in_batches=job.batch, on_load=self._on_load)
        self._estimate_often = False

    def work(self) -> None:
        workspace, run, job = self._workspace, self._run, self._job
        runs.mend_pictures(workspace, run, job.data.sample)
        judge = None if job.plan.draws else self._settle_judgements()
        picture_judge = self._measure_judge() if job.plan.draws else None
        self._agenda = Agenda(
            job.plan,
            job.data.sample,
            lambda item: trials.settled_verdicts(workspace, run, item.id),
            adaptive=job.adaptive,
        )
        drop_outdated(workspace, run, job.plan, job.data.sample, self._agenda.stored)
        budget = math.inf
        if job.max_requests is not None:
            budget = max(0, job.max_requests - _fresh_replies(workspace, run))
        if job.batch and budget >= self._agenda.remaining():
            self._agenda.merge_waves()  # a batch job may take a day, and nothing will stop this one half-way
        rounds = Rounds(workspace, run, job.plan, self._asker, judge, budget, self._on_trial)
        self._progress.stored = self._agenda.stored
        self._replan(rounds)
        if self._progress.planned:
            self._record_plan(finished=False, spent=False)
            self._ask(rounds)
        if picture_judge:
            picture_judge.grade()
        spent = rounds.cut_short or self._agenda.remaining() > 0
        self._record_plan(finished=not self._progress.errors and (job.adaptive or not spent), spent=spent)

    def _settle_judgements(self) -> Judge | None:
        """A judge first reads what is stored, since its verdicts decide what else is asked."""
        workspace, run, model = self._workspace, self._run, self._job.judge
        if model is None:
            trials.forget_failed_judgements(workspace, run)
            if run.state.judge:
                log.warning("this run had the judge %s; new replies go unjudged", run.state.judge["model"])
            return None
        judge = Judge(workspace, run, model, self._reporter)
        regrade(workspace, run, judge, rules=False)
        return judge

    def _measure_judge(self) -> PictureJudge | None:
        workspace, run, job = self._workspace, self._run, self._job
        trials.forget_failed_judgements(workspace, run)
        if job.judge is None:
            if known := run.state.picture_judge:
                log.warning("this run had the judge %s; new pictures go ungraded", known["model"])
            return None
        items = [*runs.load_items(workspace, run), *job.data.sample]
        prompts = {step.condition["prompt"] for item in job.data.sample for step in job.plan.roots(item)}
        return PictureJudge(workspace, run, Judge(workspace, run, job.judge, self._reporter), items, prompts)

    def _ask(self, rounds: Rounds) -> None:
        job = self._job
        if not job.batch and has_open_jobs(self._workspace, self._run):
            log.warning("this run has batch jobs that are paid for; --batch collects their replies")
        size = math.inf if job.batch else job.model.runtime().block_size
        self._estimate_often = size > _SMALL_BLOCK
        self._record_environment()
        kept: set[str] = set()
        # A caption is mostly decoding, which is cheap only in a wide batch.
        has_captions = any(item.kind is Kind.CAPTION for item in job.data.sample)
        least_trials = _CAPTIONS_AT_ONCE if has_captions else 0
        for block in self._agenda.blocks(size, least_trials, lambda: rounds.allowance):
            new = [(job.data.positions[item.id], item) for _, item in block.items if item.id not in kept]
            runs.add_items(self._workspace, self._run, new)
            kept.update(item.id for _, item in new)
            rounds.finish(*block)
            self._replan(rounds)
            self._record_sizes()

    def _replan(self, rounds: Rounds) -> None:
        self._progress.planned = self._progress.done + int(min(rounds.allowance, self._agenda.remaining()))
        self._progress.estimate()
        self._reporter.show()

    def _on_load(self) -> None:
        self._progress.start_clock()
        self._record_environment()

    def _on_trial(self, step: Step, verdict: Verdict, parent: Verdict | None, asked: bool) -> None:
        progress = self._progress
        progress.done += 1
        progress.planned = max(progress.planned, progress.done)
        progress.asked += asked
        progress.errors += verdict.status is Status.ERROR
        if self._agenda.race:
            self._agenda.race.observe(step, verdict, parent)
        if asked:
            if self._estimate_often:
                progress.estimate()
            self._reporter.show()

    def _record_plan(self, finished: bool, spent: bool) -> None:
        state, job = self._run.state, self._job
        state.source = job.data.source
        state.probes = list(dict.fromkeys([*state.probes, *job.plan.specs]))
        state.planned_items = len(job.data.sample)
        state.skipped_rows = list(job.data.skipped_rows)
        skipped = {(each["probe"], each["reason"]): each for each in state.skipped_probes}
        for each in job.plan.skipped(job.data.sample):
            key = (each["probe"], each["reason"])
            skipped[key] = max(skipped.get(key, each), each, key=lambda entry: int(entry["items"]))
        state.skipped_probes = list(skipped.values())
        asked = job.plan.specs if job.plan.draws else [BASELINE, *job.plan.specs]
        state.unfinished = ([] if finished else asked) + [
            each for each in state.unfinished if each not in (BASELINE, *asked)
        ]
        state.own_grader = dict(job.data.own_grader)
        if job.adaptive and self._progress.planned:
            state.adaptive = list(dict.fromkeys([*state.adaptive, *job.plan.specs]))
        elif finished and not job.adaptive:  # with the whole sweep made, no stopping rule has shaped it
            state.adaptive = [spec for spec in state.adaptive if spec not in asked]
        state.race = self._agenda.race.outcome() if self._agenda.race else None
        state.spent_budget = job.max_requests if spent else None
        state.versions |= job.versions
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
            **(self._asker.facts or {}),
        }
        known = self._run.state.environments
        if not any(environment.items() <= other.items() for other in known):
            known[:] = [other for other in known if not other.items() <= environment.items()] + [environment]
            runs.save_run(self._workspace, self._run)
