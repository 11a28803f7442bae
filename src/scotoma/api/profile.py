"""`run`: profile models on items."""

import logging
import operator
from collections.abc import Mapping, Sequence
from typing import Any

from scotoma import datasets
from scotoma.api.naming import Models, label_models, name_runs, open_models
from scotoma.api.runs import Location, Run
from scotoma.api.watching import watching
from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.messages import Decoding
from scotoma.core.text import plural
from scotoma.engine import selection
from scotoma.engine.job import Data, Job, check_name, execute
from scotoma.engine.plan import Plan
from scotoma.engine.preview import preview
from scotoma.grading import ungradable
from scotoma.probes.prompt import Prompt
from scotoma.probes.registry import DEFAULT_PROBES, parse_chain
from scotoma.store.workspace import open_workspace, workspace_folder

log = logging.getLogger("scotoma")
_MOST_WARNINGS = 5


def run(
    items: Any,
    model: Models,
    probes: str | Sequence[str] | None = None,
    name: str | None = None,
    seed: int = 0,
    workspace: Location | None = None,
    *,
    limit: int | None = None,
    where: selection.Where | None = None,
    prompt: str | None = None,
    system: str | None = None,
    model_options: Mapping[str, Any] | None = None,
    fresh: bool = False,
    dry_run: bool = False,
    progress: bool | None = None,
    images: Location | None = None,
    columns: Mapping[str, str] | None = None,
    question: str | None = None,
    split: str | None = None,
    skip_bad: bool = False,
) -> Any:
    """Profile a model, or resume or extend a run. Each keyword is the flag of `scotoma run` of that name.

    Args:
        items: What `load` returned, or anything that it takes.
        model: A hub id, a folder, "python:MODULE:FUNCTION" or a function `f(prompt, images) -> str`.
            Several go in a list, or in a mapping from their labels.
        probes: Specs such as "mislead:form=text". By default, the cheap probes; `[]` is the baseline alone.
        where: `{"category": ["count", "text"]}`, or "category=count,text".
        model_options: The values of `-M`, such as `{"tiles": 1}`.
        progress: Whether to show progress on standard error. By default, in a terminal or a notebook.

    Returns:
        A `Run`, or with `dry_run` its plan. For a list or mapping of models, a list of those.
    """
    seed, limit = _whole("seed", seed), None if limit is None else _whole("limit", limit)
    specs = DEFAULT_PROBES if probes is None else [probes] if isinstance(probes, str) else probes
    chains = [parse_chain(spec) for spec in specs]
    sources = label_models(model)
    models = open_models(sources, model_options or {})
    dataset = datasets.load(items, images, columns=columns, question=question, split=split, skip_bad=skip_bad)
    _warn_of(dataset.problems)
    chosen, ungraded = _gradable(selection.filter_items(dataset, where or {}), dataset.source, skip_bad)
    data = Data(
        source=dataset.source,
        fingerprint=selection.fingerprint(chosen),
        positions={item.id: position for position, item in enumerate(chosen)},
        sample=selection.seeded_sample(chosen, seed, limit),
        skipped_rows=[str(problem) for problem in dataset.problems if problem.skipped] + ungraded,
    )
    wording = Prompt.parse(prompt or "letter", system, dataset, dataset.columns)
    jobs = {}
    for label, each in models.items():
        decoding = Decoding(each.max_tokens or wording.max_tokens, each.temperature)
        jobs[label] = Job(data, each, Plan(chains, wording, decoding, seed))
    plan = next(iter(jobs.values())).plan
    for item in data.sample:
        plan.request(plan.root(item))  # a prompt that cannot be made is refused now, not half-way

    results: list[Any]
    if dry_run:
        results = [preview(job.plan, data.sample, job.model.spec) for job in jobs.values()]
    else:
        # Nothing shows that a function is the same as last time, unless the user says so.
        resumable = all(
            job.identity.verifiable or not callable(sources[label]) for label, job in jobs.items()
        )
        results = _execute(name_runs(name, dataset.name, jobs, resumable), workspace, fresh, progress)
    return results if isinstance(model, list | tuple | Mapping) else results[0]


def _execute(
    jobs: Mapping[str, Job], workspace: Location | None, fresh: bool, progress: bool | None
) -> list[Run]:
    folder = workspace_folder(workspace)
    with open_workspace(folder, create=True) as opened:
        for name, job in jobs.items():
            check_name(opened, name, job)
        for name, job in jobs.items():
            with watching(progress) as watch:
                execute(opened, name, job, fresh=fresh, watch=watch)
    return [Run(name, folder) for name in jobs]


def _warn_of(problems: Sequence[datasets.Problem]) -> None:
    doubts = sorted((each for each in problems if not each.skipped), key=lambda each: each.line is not None)
    for problem in doubts[:_MOST_WARNINGS]:
        log.warning("%s", problem)
    if len(doubts) > _MOST_WARNINGS:
        log.warning("and %d more, which `scotoma inspect` lists", len(doubts) - _MOST_WARNINGS)


def _gradable(items: Sequence[Item], source: str, skip_bad: bool) -> tuple[list[Item], list[str]]:
    """The items that a grader fits, and a line for each of the others."""
    reasons = {item.id: reason for item in items if (reason := ungradable(item))}
    lines = [f"{source}, item {item_id}: {reason}" for item_id, reason in reasons.items()]
    if len(lines) == len(items):
        raise InputError(f"no item can be graded. {lines[0]}")
    if lines and not skip_bad:
        raise InputError(
            f"{plural(len(lines), 'item')} cannot be graded; --skip-bad goes on without. {lines[0]}"
        )
    return [item for item in items if item.id not in reasons], lines


def _whole(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}") from None
