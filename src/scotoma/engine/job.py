"""What a command asks of a run, and what makes two commands the same run."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.model import Identity, Model
from scotoma.engine.plan import Plan
from scotoma.inference.costs import Prices
from scotoma.store import runs
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace
from scotoma.tasks.captioning.check import Checker
from scotoma.tasks.prompt import INSTRUCTIONS

_PARTS = {"data": "other data", "model": "another model", "decoding": "other model settings",
          "prompt": "another prompt", "seed": "another seed", "grader": "another grader"}  # fmt: skip


@dataclass(frozen=True)
class Data:
    source: str
    fingerprint: str  # of all the items, whatever the limit, so that a larger one extends the run
    positions: Mapping[str, int]  # by id
    sample: Sequence[Item]  # the items to run, in their seeded order
    skipped_rows: Sequence[str]
    grader: str | None = None  # given to the items that named none
    own_grader: Mapping[str, str] = field(default_factory=dict)  # by item, the graders that it left alone
    size: int | None = None  # how many items the data has, before --where and --limit
    left_out: Sequence[dict[str, Any]] | None = (
        None  # as `Plan.skipped` gives it, for items not in the sample
    )


@dataclass(frozen=True)
class Job:
    data: Data
    model: Model
    plan: Plan
    # How it is carried out. None of these is part of which run it is.
    fresh: bool = False
    max_requests: int | None = None  # for the run as a whole, over all its commands
    adaptive: bool = False
    batch: bool = False
    allow_unread: bool = False
    judge: Model | None = None
    checker: Checker | None = None
    prices: Prices | None = None
    max_seconds: float | None = None
    min_effects: Sequence[float] | None = None  # the sizes that matter: of a probe's effect, and a category's
    model_options: Mapping[str, Any] | None = None
    command: str | None = None  # that would carry it on

    @property
    def skipped(self) -> list[dict[str, Any]]:
        return list(self.plan.skipped(self.data.sample) if self.data.left_out is None else self.data.left_out)

    @cached_property
    def versions(self) -> dict[str, str]:
        return {name: version for probe in self.plan.probes for name, version in probe.versions().items()}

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
        if self.data.grader:  # else left out, so that stored runs keep their definitions and names
            definition["grader"] = self.data.grader
        if self.plan.draws:
            definition |= {"draws": True, "prompt": {"style": "draw", "wording": None, "system": None}}
        return dict(json.loads(json.dumps(definition, default=str)))


def check_name(workspace: Workspace, name: str, job: Job) -> RunRecord | None:
    """The run of this name, if there is one. It must be the same job."""
    run = runs.find_run(workspace, name)
    known = run.definition if run else job.definition
    if known.get("draws") != job.definition.get("draws"):
        raise InputError(f'the run "{name}" cannot hold both drawings and answers; choose another --name')
    others = [words for part, words in _PARTS.items() if known.get(part) != job.definition.get(part)]
    stored = (
        runs.stored_items(workspace, run, [item.id for item in job.data.sample]) if run and not others else ()
    )
    shown = {item.id: item.pictures for item in job.data.sample}
    others += ["other images"] * any(shown[item.id] != item.pictures for item in stored)
    if others:
        raise InputError(f'the run "{name}" was made with {" and ".join(others)}; choose another --name')
    for code, version in job.versions.items():
        if run and not job.fresh and run.state.versions.get(code, version) != version:
            raise InputError(
                f'{code} has changed since the run "{name}" used it; add --fresh, or choose another --name'
            )
    return run
