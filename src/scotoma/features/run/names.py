"""Labels for models, and names for runs."""

import re
import uuid
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.hashing import content_key
from scotoma.core.model import Model, Ready
from scotoma.engine.job import Job
from scotoma.features.runs.api import check_run_name
from scotoma.models import HOSTED, ModelSource, open_model

Models = ModelSource | Sequence[ModelSource] | Mapping[str, ModelSource]

_LABELLED = re.compile(r"([\w.-]+)=(.+)")
HELPERS = JUDGE, CHECKER = ("judge", "checker")


def label_models(models: Models) -> dict[str, ModelSource]:
    """Each model under its label: a mapping's key, the LABEL of LABEL=SPEC, or the end of its own name."""
    if isinstance(models, Mapping):
        pairs = list(models.items())
    else:
        pairs = [_labelled(each) for each in (models if isinstance(models, list | tuple) else [models])]
    labels = [label for label, _ in pairs]
    if not labels:
        raise InputError("give at least one model")
    for label in labels:
        if labels.count(label) > 1:
            raise InputError(f'two models have the label "{label}"; tell them apart with LABEL=SPEC')
    return dict(pairs)


def split_options(
    options: Mapping[str, Any], labels: Collection[str], helpers: Collection[str]
) -> dict[str, dict[str, Any]]:
    """Each label's options. LABEL.key overrides one for all, and a judge or checker takes only its own."""
    for label in set(labels) & set(helpers):
        raise InputError(f'the label "{label}" names the {label}; give the model another with LABEL=SPEC')
    split: dict[str, dict[str, Any]] = {label: {} for label in (*labels, *helpers)}
    shared: dict[str, Any] = {}
    for name, value in options.items():
        label, _, key = name.rpartition(".")
        if label and label not in split:
            reason = f"this run has no {label}" if label in HELPERS else f"the labels are {', '.join(split)}"
            raise InputError(f'the model option "{name}" names no model; {reason}')
        (split[label] if label else shared)[key] = value
    if shared and not labels:
        raise InputError(f'the model option "{next(iter(shared))}" must start with judge. or checker.')
    return {label: (shared if label in labels else {}) | own for label, own in split.items()}


def open_models(
    sources: Mapping[str, ModelSource], options: Mapping[str, Mapping[str, Any]]
) -> dict[str, Model]:
    models = {label: open_model(source, options[label]) for label, source in sources.items()}
    _check_told_apart({label: models[label] for label in sources if callable(sources[label])}, sources)
    return models


def name_runs(name: str | None, data_name: str, jobs: Mapping[str, Job], resumable: bool) -> dict[str, Job]:
    """The default name derives from all that defines the runs, so that the same command finds them again."""
    if name is None:
        key = content_key([job.definition for job in jobs.values()]) if resumable else uuid.uuid4().hex
        words = [data_name, *jobs] if len(jobs) == 1 else [data_name]
        name = "-".join([*filter(None, map(_slug, words)), key[:8]])
    check_run_name(name)
    return {name if len(jobs) == 1 else f"{name}/{label}": job for label, job in jobs.items()}


def _check_told_apart(functions: Mapping[str, Model], sources: Mapping[str, ModelSource]) -> None:
    """Two functions of one name under one revision would be given each other's replies."""
    for (label, model), (other_label, other) in combinations(functions.items(), 2):
        alike = model.identity().verifiable and model.identity() == other.identity()
        if alike and sources[label] != sources[other_label]:
            raise InputError(
                f'the models "{label}" and "{other_label}" have the same name and revision; '
                f'give each its own, as in "{label}.revision"'
            )


def _labelled(source: Any) -> tuple[str, ModelSource]:
    if isinstance(source, Ready):
        return source.label, source
    if callable(source):
        return getattr(source, "__name__", type(source).__name__).strip("<>"), source
    if isinstance(source, str) and (match := _LABELLED.fullmatch(source)) and not Path(source).exists():
        return match[1], match[2]
    prefix, _, name = str(source).partition(":")
    if prefix in HOSTED:  # a tag, as in llava:7b, is no name by itself
        return name.rstrip("/").rpartition("/")[2].replace(":", "-"), source
    return re.split(r"[/\\:]", str(source).rstrip("/\\"))[-1], source


def _slug(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", text.lower())[:32].strip("-.")
