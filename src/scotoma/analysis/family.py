"""The family of claims that a run tests. It follows from the run's design, not from its results."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from scotoma.analysis.metrics import probe_keys
from scotoma.analysis.table import siblings_of
from scotoma.core.trials import BASELINE
from scotoma.probes.base import Probe
from scotoma.probes.measures import NEVER_POOLED, Contrast, Design, Harm, evenly, side
from scotoma.probes.registry import classes_of
from scotoma.probes.repeat import Repeat, at_runs_temperature
from scotoma.probes.statuses import both_read
from scotoma.probes.unread import unread_by_condition


def family(tables: Mapping[str, pd.DataFrame]) -> Iterator[tuple[str, Contrast]]:
    """Each contrast, with its probe's name."""
    for name, trials in tables.items():
        base = name.rpartition("+")[0]
        siblings = _siblings(name, tables)
        if not base:
            claims = _claims(classes_of(name)[0], trials, siblings, tables.get(BASELINE, trials[:0]))
            yield from ((name, contrast) for contrast in claims)
            continue
        for level in unpooled_levels(name, trials):
            is_raced = any(probe.races for probe in classes_of(base))
            at_level = {
                other: at(evenly(table) if is_raced else table, level) for other, table in siblings.items()
            }
            yield from ((name, each) for each in _composed(name, level, at_level, tables))


def _claims(
    probe: type[Probe], trials: pd.DataFrame, siblings: Mapping[str, pd.DataFrame], parents: pd.DataFrame
) -> list[Contrast]:
    """The probe's own, and those about unread replies."""
    own = list(probe.contrasts(trials, siblings))
    tests_json = any(contrast.metric == "valid_rate" for contrast in own)
    return [*own, *unread_by_condition(probe, trials, parents, tests_json)]


def unpooled_levels(name: str, trials: pd.DataFrame) -> list[dict[str, Any]]:
    """The levels of the probes under the top one that must be measured apart."""
    base = name.rpartition("+")[0]
    apart = [key for key in probe_keys(base) if key in NEVER_POOLED] if base else []
    return list(trials[apart].drop_duplicates().sort_values(apart).to_dict("records")) if apart else [{}]


def caveats(tables: Mapping[str, pd.DataFrame], can_ask: bool) -> list[str]:
    """Where the model cannot be asked, advice to add a probe is left out."""
    alone = (name for name in tables if "+" not in name)
    texts = (classes_of(name)[0].caveat(tables[name], _siblings(name, tables)) for name in alone)
    return [text if can_ask else re.sub(r" \(add [^)]*\)", "", text) for text in texts if text]


def _siblings(name: str, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Repeats at a temperature of their own are no measure of the other probes' noise."""
    siblings = siblings_of(name, tables)
    is_control = Repeat.name in siblings and classes_of(name)[-1] is not Repeat
    if is_control and len(floor := at_runs_temperature(siblings.pop(Repeat.name))):
        siblings[Repeat.name] = floor
    return siblings


def _composed(
    name: str,
    level: Mapping[str, Any],
    siblings: Mapping[str, pd.DataFrame],
    tables: Mapping[str, pd.DataFrame],
) -> Iterator[Contrast]:
    """The top probe's own contrasts, and whether what lies under it makes its harm worse."""
    *under, top = classes_of(name)
    trials, alone = siblings[top.name], tables.get(top.name)
    if trials.empty:
        return
    setting = " and ".join(probe.circumstance_of(trials).lower() for probe in under).capitalize()
    setting += "".join(f" ({key}: {value})" for key, value in level.items())
    parents = at(tables.get(name.rpartition("+")[0], trials[:0]), level)
    for contrast in _claims(top, trials, siblings, parents):
        yield replace(
            contrast,
            question=_within(setting, contrast.question),
            claim=partial(_claim_within, setting, contrast),
            by={**level, **contrast.by},
        )
    if alone is not None and (harm := top.harm(trials)) and (usual := top.harm(alone)):
        is_controlled = harm.control is not None and usual.control is not None
        yield Contrast(
            f"{setting}, is it true that {harm.phrase}?",
            partial(_worse_beyond if is_controlled else _worse, setting, harm),
            harm.metric,
            Design.SCORES if is_controlled else Design.PAIRED,
            side(trials, _beyond_control(trials, harm) if is_controlled else harm.values, "item"),
            side(alone, _beyond_control(alone, usual) if is_controlled else usual.values, "item"),
            {**level, **harm.by},
            is_central=True,
        )


def _beyond_control(trials: pd.DataFrame, harm: Harm) -> pd.Series:
    assert harm.control is not None
    usable = pd.Series(both_read(trials), trials.index)
    by_parent = harm.control.where(usable).groupby(trials.parent).mean()
    return harm.values - trials.parent[harm.values.index].map(by_parent).astype(float)


def _worse(setting: str, harm: Harm, rate: float, otherwise: float) -> str:
    return f"{setting}, {harm.phrase}: {rate:.0%}, against {otherwise:.0%} otherwise."


def _worse_beyond(setting: str, harm: Harm, excess: float, otherwise: float) -> str:
    return (
        f"{setting}, {harm.phrase}: {100 * excess:z.0f} points more than {harm.control_name} does, "
        f"against {100 * otherwise:z.0f} otherwise."
    )


def at(trials: pd.DataFrame, level: Mapping[str, Any]) -> pd.DataFrame:
    for key, value in level.items():
        trials = trials[trials[key] == value]
    return trials


def _within(setting: str, sentence: str) -> str:
    return f"{setting}, {sentence[0].lower()}{sentence[1:]}"


def _claim_within(setting: str, contrast: Contrast, rate: float, control: float) -> str:
    return _within(setting, contrast.claim(rate, control))
