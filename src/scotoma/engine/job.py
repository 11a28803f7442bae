"""Start, resume or extend a run."""

import json
import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

from scotoma.core.errors import InputError, ScotomaError
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.model import Identity, Model
from scotoma.core.trials import BASELINE
from scotoma.engine.plan import Plan
from scotoma.engine.progress import Progress, Watcher
from scotoma.engine.rounds import Rounds
from scotoma.engine.selection import blocks
from scotoma.probes.prompt import INSTRUCTIONS
from scotoma.store import runs
from scotoma.store.replies import ReplyCache
from scotoma.store.runs import RunRecord
from scotoma.store.trials import count_statuses, settled_verdicts
from scotoma.store.workspace import Workspace

_PARTS = {"data": "other data", "model": "another model", "decoding": "other model settings",
          "prompt": "another prompt", "seed": "another seed"}  # fmt: skip


@dataclass(frozen=True)
class Data:
    source: str
    fingerprint: str  # of all the items, whatever the limit, so that a larger one extends the run
    positions: Mapping[str, int]  # by id
    sample: Sequence[Item]  # the items to run, in their seeded order
    skipped_rows: Sequence[str]


@dataclass(frozen=True)
class Job:
    data: Data
    model: Model
    plan: Plan

    @cached_property
    def identity(self) -> Identity:
        return self.model.identity()

    @cached_property
    def definition(self) -> dict[str, Any]:
        """What makes two commands the same run, in the form that it is stored in."""
        prompt, decoding = self.plan.prompt, self.plan.decoding
        wording = prompt.template or INSTRUCTIONS[prompt.style]
        definition = {
            "data": self.data.fingerprint,
            "model": self.identity.facts,
            "decoding": {"temperature": decoding.temperature, "max_tokens": decoding.max_tokens},
            "prompt": {"style": prompt.style, "wording": wording, "system": prompt.system},
            "seed": self.plan.seed,
        }
        return dict(json.loads(json.dumps(definition, default=str)))


def check_name(workspace: Workspace, name: str, job: Job) -> RunRecord | None:
    """The run of this name, if there is one. It must be the same job."""
    run = runs.find_run(workspace, name)
    others = [words for part, words in _PARTS.items() if run and run.definition[part] != job.definition[part]]
    if others:
        raise InputError(f'the run "{name}" was made with {" and ".join(others)}; choose another --name')
    return run


def execute(workspace: Workspace, name: str, job: Job, *, fresh: bool, watch: Watcher) -> None:
    """Ask whatever the run still lacks. Each reply is stored as it arrives."""
    with workspace.sole_writer(name):
        run = check_name(workspace, name, job) or runs.create_run(
            workspace, name, job.model.spec, job.definition
        )
        try:
            _Sitting(workspace, run, job, watch).work(fresh)
        except ScotomaError:
            if not any(count_statuses(workspace, run).values()):  # so a mistyped model leaves its name free
                runs.delete_run(workspace, run)
            raise
        finally:
            job.model.close()


class _Sitting:
    """One command's work on a run."""

    def __init__(self, workspace: Workspace, run: RunRecord, job: Job, watch: Watcher) -> None:
        self._workspace = workspace
        self._run = run
        self._job = job
        self._watch = watch
        self._progress = Progress(run.name, len(job.data.sample))
        self._facts: Mapping[str, Any] | None = None

    def work(self, fresh: bool) -> None:
        if fresh:
            self._load()  # first, so that a model that fails to load costs no results
            runs.start_afresh(self._workspace, self._run)
        pending = [item for item in self._job.data.sample if not self._is_done(item)]
        self._progress.done = self._progress.items - len(pending)
        self._record_plan(finished=not pending)
        self._watch(self._progress)
        if pending:
            self._ask(pending)
            self._record_plan(finished=not self._progress.errors)

    def _is_done(self, item: Item) -> bool:
        settled = settled_verdicts(self._workspace, self._run, item.id)
        return all(
            step.id in settled for step in self._job.plan.walk(item, lambda step: settled.get(step.id))
        )

    def _ask(self, items: Sequence[Item]) -> None:
        job, run = self._job, self._run
        runtime = job.model.runtime()
        self._record_environment()
        model_key = content_key(
            job.identity.facts, runtime.numerics, None if job.identity.verifiable else run.token
        )
        cache = ReplyCache(self._workspace, model_key, run.reply_floor)
        rounds = Rounds(self._workspace, run, job.plan, cache, self._loaded_model, self._on_reply)
        for block in blocks(items, runtime.block_size):
            runs.add_items(self._workspace, run, [(job.data.positions[item.id], item) for item in block])
            rounds.finish(block)
            self._progress.advance(len(block))
            self._watch(self._progress)

    def _loaded_model(self) -> Model:
        if self._facts is None:
            self._load()
            self._record_environment()
        return self._job.model

    def _load(self) -> None:
        self._progress.loading = True
        self._watch(self._progress)
        self._facts = self._job.model.load()
        self._progress.loading = False
        self._progress.start_clock()
        self._watch(self._progress)

    def _on_reply(self, failed: bool) -> None:
        self._progress.asked += 1
        self._progress.errors += failed
        self._watch(self._progress)

    def _record_plan(self, finished: bool) -> None:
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
        asked = [BASELINE, *job.plan.specs]
        state.unfinished = ([] if finished else asked) + [
            spec for spec in state.unfinished if spec not in asked
        ]
        runs.save_run(self._workspace, self._run)

    def _record_environment(self) -> None:
        """Once before the model loads, for a run that the cache serves, and in full once it has."""
        environment = {
            "scotoma": version("scotoma"),
            "python": platform.python_version(),
            "platform": platform.platform(terse=True),
            **self._job.model.runtime().numerics,
            **(self._facts or {}),
        }
        known = self._run.state.environments
        if not any(environment.items() <= other.items() for other in known):
            known[:] = [other for other in known if not other.items() <= environment.items()] + [environment]
            runs.save_run(self._workspace, self._run)
