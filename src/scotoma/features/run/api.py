"""`run`: profile models on items."""

import logging
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from scotoma import datasets
from scotoma.core.command import typed_command
from scotoma.core.errors import InputError, ModelError, StoppedError
from scotoma.core.items import Item, Kind
from scotoma.core.model import Batching, Model, is_generator
from scotoma.core.text import plural
from scotoma.core.trust import check_items
from scotoma.datasets.loader import checked
from scotoma.engine import sampling
from scotoma.engine.dry_run import preview
from scotoma.engine.job import Job, check_name
from scotoma.engine.plan import Plan
from scotoma.engine.runner import execute
from scotoma.features.run.config import configurable
from scotoma.features.run.config import with_config as with_config
from scotoma.features.run.judge_models import helper_labels, open_checker, open_judge, require_judge
from scotoma.features.run.monitor import RunMonitor
from scotoma.features.run.names import Models, label_models, name_runs, open_models, split_options
from scotoma.features.run.notice import cost_notice
from scotoma.features.run.planning import Choice, answering_plan, drawing_probes
from scotoma.features.run.presets import PresetDryRun, find_preset, spell_out
from scotoma.features.run.sampler import Sampler
from scotoma.features.runs.api import Location, Run
from scotoma.features.runs.trust import check_resumed
from scotoma.features.tracking.api import open_tracker
from scotoma.inference.costs import take_prices
from scotoma.models import HOSTED, ModelSource
from scotoma.models.directions import check_direction
from scotoma.models.stored import storable_options
from scotoma.probes.registry import parse_chain
from scotoma.render.progress import watching
from scotoma.results.panels import chosen_by
from scotoma.store.runs import get_run
from scotoma.store.workspace import open_workspace, workspace_folder

log = logging.getLogger("scotoma")
_MOST_WARNINGS = 5
_SECONDS = {"h": 3600, "m": 60, "s": 1, "": 1}


def execute_all(jobs: Mapping[str, Job], workspace: Location | None, progress: bool | None) -> list[Run]:
    """A model that fails does not keep the others from their runs. Its error is raised after them."""
    folder, failures = workspace_folder(workspace), {}
    with open_workspace(folder, create=True) as opened:
        for name, job in jobs.items():
            known = check_name(opened, name, job)
            if warning := chosen_by(job.model.spec, job.identity.facts, job.data.sample):
                log.warning("%s", warning)
            if job.fresh or not known or known.state.unfinished:
                # A lone model fails at once by itself, and needs no key if the cache has all its replies.
                for model in filter(None, (job.model if len(jobs) > 1 else None, job.judge)):
                    _check_key(model)
        for name, job in jobs.items():
            with watching(progress) as display:
                display.say(f"Run {name}: {plural(len(job.data.sample), 'item')}")
                display.on_plan = partial(cost_notice, job)
                try:
                    monitor = RunMonitor(opened, job) if job.adaptive or display.is_shown else None
                    execute(opened, name, job, display.update, monitor)
                except ModelError as error:
                    if len(jobs) == 1:
                        raise
                    display.say(f"Failed: {error}")
                    failures[name] = error
                else:
                    display.sum_up(get_run(opened, name).state)
    if failures:
        causes = " ".join(f"{name}: {str(error).rstrip('.')}." for name, error in failures.items())
        if done := [name for name in jobs if name not in failures]:
            raise StoppedError(f"{causes} `scotoma report` shows the other runs: {', '.join(done)}.")
        raise ModelError(causes)
    return [Run(name, folder) for name in jobs]


def _check_key(model: Model) -> None:
    """A judge or a later model that lacks its key or SDK is found now, and not hours into the run."""
    if model.spec.partition(":")[0] in HOSTED:
        model.load()
        model.close()


@configurable
def run(
    items: Any = None,
    model: Models | None = None,
    probes: str | Sequence[str] | None = None,
    name: str | None = None,
    seed: int = 0,
    workspace: Location | None = None,
    *,
    config: Location | None = None,
    preset: str | None = None,
    limit: int | None = None,
    where: sampling.Where | None = None,
    prompt: str | Sequence[str] | None = None,
    system: str | None = None,
    model_options: Mapping[str, Any] | None = None,
    fresh: bool = False,
    dry_run: bool = False,
    progress: bool | None = None,
    images: Location | None = None,
    columns: Mapping[str, str] | None = None,
    question: str | None = None,
    split: str | None = None,
    answer_columns: str | Sequence[str] | None = None,
    allow_urls: bool = False,
    skip_bad: bool = False,
    max_requests: int | None = None,
    adaptive: bool = False,
    batch: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    grader: str | None = None,
    rubric: str | None = None,
    judge: ModelSource | None = None,
    checker: str | None = None,
    trust_code: bool = False,
    allow_unread: bool = False,
    max_time: str | float | None = None,
    min_effect: float | None = None,
    track: str | None = None,
) -> Any:
    """Profile a model, or resume or extend a run. Each keyword is the flag of `scotoma run` of that name.

    Args:
        items: What `load` returned, or anything that it takes.
        model: A hub id, a folder, a spec such as "openai:NAME", or a function `f(prompt, images) -> str`.
            Several go in a list, or in a mapping from their labels.
        probes: Specs such as "mislead:form=text". By default, the cheap probes; `[]` is the baseline alone.
        config: A TOML, JSON or YAML file of flags. Any argument given here overrides it.
        preset: "mub", "seam", "amvicc" or "vismodal": that study's probes, prompt and decoding.
        where: `{"category": ["count", "text"]}`, or "category=count,text".
        model_options: The values of `-M`, such as `{"tiles": 1}`.
        progress: Whether to show progress on standard error. By default, in a terminal or a notebook.
        max_requests: A limit for the run as a whole, so only a larger one carries on.
        grader: The grader of the items that name none.
        rubric: What the grader "judge" scores by, as text or "@FILE".
        judge: Any model, as for `model`. Its options are named "judge.KEY".
        trust_code: Import the graders that the data file names as python:MODULE:FUNCTION.
        allow_unread: Carry on even if almost no baseline reply can be read.
        prompt: A style or "@FILE". Given several, the first is the run's, and `instruction` compares the
        rest.
        adaptive: Stop asking for each claim once it is found or ruled out.
        max_time: Seconds, or a duration such as "10m", after which the run stops with a fair sample.
        min_effect: The size of an effect that matters, in points. A category's is half as large again.
        track: "mlflow" logs the metrics, settings and report there.

    Returns:
        A `Run`, or with `dry_run` its plan. For a list or mapping of models, a list of those.
    """
    if items is None:
        raise InputError("give DATA, the items to ask about, or set data in a --config file")
    if model is None:
        raise InputError("give --model, or set model in a --config file")
    study = None if preset is None else find_preset(preset)
    seed, limit = _whole("seed", seed), None if limit is None else _whole("limit", limit)
    max_requests, workers = _count("--max-requests", max_requests), _count("--workers", workers)
    specs = [probes] if isinstance(probes, str) else probes
    chains = None if specs is None else [parse_chain(spec) for spec in specs]
    if adaptive and batch:
        raise InputError(
            "--adaptive needs dozens of rounds, and with --batch each may take a day; choose one"
        )
    prompts = [prompt] if isinstance(prompt, str) else list(dict.fromkeys(prompt or ()))
    prompt, other_prompts = next(iter(prompts), None), prompts[1:]
    max_seconds, min_effects = _seconds(max_time), _min_effects(min_effect)
    tracker = open_tracker(track)
    sources = label_models(model)
    options = split_options(model_options or {}, sources, helper_labels(judge, checker))
    prices = {label: take_prices(options[label]) for label in sources}
    models = open_models(sources, options)
    chosen = {
        label: study.chains(each) if study and chains is None else chains for label, each in models.items()
    }
    drawing = {label: drawing_probes(chosen[label], is_generator(each)) for label, each in models.items()}
    for label, each in models.items():
        check_direction(each, draws=bool(drawing[label]))
        if batch and drawing[label]:
            raise InputError("--batch is for questions; images are drawn one request at a time")
        if batch and not isinstance(each, Batching):
            raise InputError(f"--batch is for openai: and anthropic: models, and {each.spec} is neither")
        if workers or ray:
            from scotoma.models.ray import spread

            models[label] = spread(each, sources[label], options[label], workers=workers, address=ray)
    reading: dict[str, Any] = {"columns": columns, "question": question, "split": split}
    reading |= {"answer_columns": answer_columns} if answer_columns else {}
    reading |= {"allow_urls": True, "workspace": workspace} if allow_urls else {}
    says_what_to_do = system is not None or str(prompt).startswith("@") or str(grader).startswith("json")
    needs_question = not (says_what_to_do or all(drawing.values()))
    if isinstance(items, datasets.Dataset):
        dataset = datasets.load(items, skip_bad=skip_bad)
    else:
        # Which rows are skipped must not decide which data it is, or a larger limit would start another run.
        defers = limit is not None or skip_bad
        found = datasets.read(items, images=images, needs_question=needs_question, defers=defers, **reading)
        dataset = checked(found, skip_bad)
    _warn_of(dataset.problems)
    kept = sampling.filter_items(dataset, where or {})
    check_items(dataset.source, kept, trust_code, grader)
    specs = [each.spec for each in models.values()]
    sampler = Sampler(dataset, seed, limit, skip_bad, workspace_folder(workspace), specs)
    choice = Choice(dataset, kept, seed, sampler, skip_bad, prompt or "letter", system, grader, rubric)
    planned = {label: choice.to_draw(own, models[label]) for label, own in drawing.items() if own}
    has_captions = False
    if answering := [label for label in models if label not in planned]:
        if study:
            system = study.system if system is None else system
            choice = replace(choice, prompt=prompt or study.prompt or choice.prompt, system=system)
        data, wording, asked = choice.to_answer(chosen[answering[0]], other_prompts)
        planned |= {label: (data, answering_plan(models[label], asked, wording, seed)) for label in answering}
        has_captions = any(item.kind is Kind.CAPTION for item in kept)
        plan = planned[answering[0]][1]
        if study and chains is None:
            study.check(kept, plan)
        if study:
            for label in answering:
                study.set_decoding(planned[label][1], models[label], options[label])
        for item in data.sample:
            plan.request(plan.root(item))  # a prompt that cannot be made is refused now, not half-way
        if not dry_run:
            require_judge(data.sample, judge)
    for data, plan in planned.values() if adaptive else ():
        _check_adaptive(plan, data.sample)
    job = partial(
        Job,
        fresh=fresh,
        max_requests=max_requests,
        adaptive=adaptive,
        batch=batch,
        allow_unread=allow_unread,
        max_seconds=max_seconds,
        min_effects=min_effects,
        command=typed_command(),
        judge=open_judge(judge, options),
        checker=open_checker(checker, options) if has_captions else None,
    )
    jobs = {
        label: job(
            planned[label][0],
            each,
            planned[label][1],
            prices=prices[label],
            model_options=storable_options(options[label]),
        )
        for label, each in models.items()
    }

    results: list[Any]
    if dry_run and study:
        flags = {label: spell_out(each.plan, choice.prompt, choice.system) for label, each in jobs.items()}
        results = [PresetDryRun(**vars(preview(jobs[k])), preset=study.name, flags=flags[k]) for k in jobs]
    elif dry_run:
        results = [preview(each) for each in jobs.values()]
    else:
        # Nothing shows that a function is the same as last time, unless the user says so.
        resumable = all(
            each.identity.verifiable or isinstance(sources[label], str | Path) for label, each in jobs.items()
        )
        named = name_runs(name, dataset.name, jobs, resumable)
        check_resumed(named, workspace, trust_code)
        results = execute_all(named, workspace, progress)
        if tracker:
            for finished in results:
                tracker.log_report(finished.report())
    return results if isinstance(model, list | tuple | Mapping) else results[0]


def _warn_of(problems: Sequence[datasets.Problem]) -> None:
    doubts = sorted((each for each in problems if not each.skipped), key=lambda each: each.line is not None)
    for problem in doubts[:_MOST_WARNINGS]:
        log.warning("%s", problem)
    if len(doubts) > _MOST_WARNINGS:
        log.warning("and %d more, which `scotoma inspect` lists", len(doubts) - _MOST_WARNINGS)


def _whole(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}") from None


def _count(flag: str, value: Any) -> int | None:
    if value is not None and _whole(flag, value) < 1:
        raise InputError(f"{flag} must be at least 1, not {value}")
    return None if value is None else int(value)


def _seconds(duration: str | float | None) -> float | None:
    if duration is None:
        return None
    text = str(duration).strip().lower().replace(" ", "")
    parts = re.findall(r"(\d+(?:\.\d+)?)(h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?|$)", text)
    seconds = sum(float(number) * _SECONDS[unit[:1]] for number, unit in parts)
    if "".join(map("".join, parts)) != text or seconds <= 0:
        raise InputError(f'--max-time takes a duration such as 90s, 10m or 1h30m, not "{duration}"')
    return seconds


def _min_effects(points: float | None) -> tuple[float, float] | None:
    if points is None:
        return None
    if not (isinstance(points, int | float) and 1 <= points <= 60):
        raise InputError(f"--min-effect is in points, from 1 to 60, not {points}")
    return points / 100, 1.5 * points / 100


def _check_adaptive(plan: Plan, items: Sequence[Item]) -> None:
    is_raced = any(probe.races for probe in plan.probes)
    if is_raced and not any(item.has_ground_truth or item.references for item in items):
        raise InputError(
            "--adaptive ranks corruptions by their harm, so the items need answers or references"
        )
