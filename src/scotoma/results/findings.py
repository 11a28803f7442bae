"""The claims that a run's design calls for, each tested, and corrected for their number."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scotoma.core.hashing import derive_seed
from scotoma.core.trials import BASELINE
from scotoma.metrics.base import (
    EQUIVALENCE_MARGIN,
    SLIGHT_GAP,
    UNREAD_RATE,
    Contrast,
    Design,
    Harm,
    evenly,
    side,
)
from scotoma.metrics.statuses import both_read
from scotoma.metrics.unread import unread_by_condition
from scotoma.probes.base import Probe
from scotoma.probes.registry import classes_of, unpooled_keys
from scotoma.results.metrics import probe_keys
from scotoma.results.tables import siblings_of
from scotoma.stats import significance
from scotoma.stats.clusters import by_cluster
from scotoma.stats.intervals import Estimate, Z, largest_step, paired_interval, unpaired_interval
from scotoma.stats.sequential import anytime_p, anytime_z

LEVEL = 0.05
FOUND, RULED_OUT, OPEN = "found", "ruled out", "open"
MIN_EFFECTS = (0.10, 0.15)  # the sizes that matter: of a probe's effect, and of a gap between groups of items
_EXAMPLES = 3
_FEWEST_UNREAD = 3  # clusters; a claim about unread replies that rests on fewer is not tested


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
    return [*own, *unread_by_condition(probe.conditions_of, trials, parents, tests_json)]


def unpooled_levels(name: str, trials: pd.DataFrame) -> list[dict[str, Any]]:
    """The levels of the probes under the top one that must be measured apart."""
    base = name.rpartition("+")[0]
    apart = [key for key in probe_keys(base) if key in unpooled_keys(base)] if base else []
    return list(trials[apart].drop_duplicates().sort_values(apart).to_dict("records")) if apart else [{}]


def caveats(tables: Mapping[str, pd.DataFrame], can_ask: bool) -> list[str]:
    """Where the model cannot be asked, advice to add a probe is left out."""
    alone = (name for name in tables if "+" not in name)
    texts = (classes_of(name)[0].caveat(tables[name], _siblings(name, tables)) for name in alone)
    return [text if can_ask else re.sub(r" \(add [^)]*\)", "", text) for text in texts if text]


def _siblings(name: str, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    own = name.rpartition("+")[2]
    controls = {
        other: trials if other == own else classes_of(other)[0].as_control(trials)
        for other, trials in siblings_of(name, tables).items()
    }
    return {other: trials for other, trials in controls.items() if len(trials) or other == own}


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


class Example(NamedTuple):
    item: str
    trial: str


@dataclass(frozen=True)
class Check:
    """One claim and its evidence. It is a finding if it holds."""

    probe: str
    metric: str
    by: Mapping[str, str | int]
    question: str
    is_central: bool = False
    text: str | None = None  # the claim in words, with its figures
    effect: Estimate | None = None  # None where there was nothing to compare
    n: int = 0  # the trials on the claim's side
    units: int = 0
    p_uncorrected: float = 1.0
    p: float = 1.0
    examples: tuple[Example, ...] = ()
    harm: float = 0.0  # the least effect that its interval allows, weighted
    is_ruled_out: bool = False  # its interval leaves no room for an effect of a size that matters
    items: Collection[str] = field(default=(), repr=False)  # those on which the claim's side has the fault
    trials_used: tuple[str, ...] = ()  # one of each side, which tell the probes that it rests on

    @property
    def holds(self) -> bool:
        return self.p < LEVEL

    @property
    def status(self) -> str:
        return FOUND if self.holds else RULED_OUT if self.is_ruled_out else OPEN

    def to_dict(self) -> dict[str, Any]:
        effect, low, high = self.effect or (None, None, None)
        record: dict[str, Any] = {
            "probe": self.probe,
            "metric": self.metric,
            "by": dict(self.by),
            "question": self.question,
        }
        record |= {"effect": effect, "low": low, "high": high, "n": self.n, "units": self.units}
        record |= {"p": self.p, "p_uncorrected": self.p_uncorrected, "status": self.status}
        if self.holds:
            record |= {"text": self.text, "examples": [example.item for example in self.examples]}
        return record


class _Evidence(NamedTuple):
    rate: float
    control_rate: float
    effect: Estimate
    p: float
    trials: pd.DataFrame  # those of the claim's side that were compared, each with its set's `gap`


def check_claims(
    tables: Mapping[str, pd.DataFrame], *, anytime: bool = False, min_effects: Sequence[float] | None = None
) -> list[Check]:
    return check_together(family(tables), anytime, min_effects or MIN_EFFECTS)


def check_together(
    claims: Iterable[tuple[str, Contrast]], anytime: bool, min_effects: Sequence[float] = MIN_EFFECTS
) -> list[Check]:
    """With `anytime`, p-values and intervals hold however the run chose what to ask and when to stop."""
    checks, tested = [], []
    for place, (probe, contrast) in enumerate(claims):
        check = _check(probe, contrast, anytime)
        bound = {Design.EQUIVALENT: -SLIGHT_GAP, Design.UNPAIRED: min_effects[1]}.get(
            contrast.design, min_effects[0]
        )
        used = tuple(each.trial.iat[0] for each in (contrast.side, contrast.control) if len(each))
        check = replace(
            check, is_ruled_out=check.effect is not None and check.effect.high < bound, trials_used=used
        )
        if _can_hold(contrast):
            tested.append(place)
        else:
            check = replace(check, p_uncorrected=1.0, examples=())
        checks.append(check)
    for place, p in zip(
        tested, significance.holm([checks[each].p_uncorrected for each in tested]), strict=True
    ):
        checks[place] = replace(checks[place], p=p)
    return checks


def _can_hold(contrast: Contrast) -> bool:
    """A claim that cannot hold need not be corrected for (Tarone), so read replies cost the others no power.

    This looks only at the total of both sides, which the tests take as given.
    """
    if contrast.metric != UNREAD_RATE.name:
        return True
    sides = (contrast.side, contrast.control)
    clusters = [each.cluster.to_numpy()[each.value.to_numpy() > 0] for each in sides]
    return len(np.unique(np.concatenate(clusters))) >= _FEWEST_UNREAD


def _on_read_replies(contrast: Contrast) -> Contrast:
    side, control = contrast.side, contrast.control
    if contrast.counts_unread or (side.usable.all() and control.usable.all()):
        return contrast
    # A model that stops answering is not doing as well, whatever its few answers are.
    falls_silent = side.unread.mean() - control.unread.mean() > EQUIVALENCE_MARGIN
    kept = side[:0] if falls_silent and contrast.design is Design.EQUIVALENT else side[side.usable]

    def claim(rate: float, control_rate: float) -> str:
        return f"{contrast.claim(rate, control_rate)} This counts only the replies that were read."

    return replace(contrast, claim=claim, side=kept, control=control[control.usable])


def _check(probe: str, contrast: Contrast, anytime: bool) -> Check:
    check = Check(probe, contrast.metric, contrast.by, contrast.question, contrast.is_central)
    contrast = _on_read_replies(contrast)
    z = anytime_z(contrast.side.cluster.nunique()) if anytime else Z
    evidence = (_unpaired if contrast.design is Design.UNPAIRED else _paired)(contrast, z)
    if evidence is None:
        return check
    units = evidence.trials.cluster.nunique()
    p = anytime_p(evidence.p, units) if anytime else evidence.p
    if contrast.also and (other := _check(probe, contrast.also, anytime)).effect:
        p = max(p, other.p_uncorrected)
    return replace(
        check,
        text=contrast.claim(*contrast.rates or (evidence.rate, evidence.control_rate)),
        effect=evidence.effect,
        harm=contrast.weight * (1 if contrast.design is Design.EQUIVALENT else evidence.effect.low),
        n=len(evidence.trials),
        units=units,
        p_uncorrected=p,
        examples=_examples(contrast, evidence.trials) if p < LEVEL else (),
        items=set(evidence.trials["item"][evidence.trials.value > 0]) if p < LEVEL else (),
    )


def _examples(contrast: Contrast, trials: pd.DataFrame) -> tuple[Example, ...]:
    """The widest gaps, in a seeded order among equals, so that findings do not all show the first items."""
    hits = trials[trials.gap > 0 if contrast.design is Design.SCORES else trials.value == 1]
    hits = hits.sample(frac=1, random_state=derive_seed(contrast.question) % 2**32)
    widest_first = hits.sort_values(["gap", "value"], ascending=False, kind="stable")
    shown = widest_first.drop_duplicates("cluster").head(_EXAMPLES)
    return tuple(map(Example, shown["item"], shown.trial))


def _unpaired(contrast: Contrast, z: float) -> _Evidence | None:
    if contrast.side.empty or contrast.control.empty:
        return None
    one, other = (by_cluster(each.value, each.cluster) for each in (contrast.side, contrast.control))
    p = significance.unpaired_p(one, other, contrast.allowance)
    return _Evidence(one.mean, other.mean, unpaired_interval(one, other, z), p, contrast.side.assign(gap=0))


def _paired(contrast: Contrast, z: float) -> _Evidence | None:
    """Each set that both sides have counts once, however many trials it holds."""
    side, control = contrast.side, contrast.control
    codes, names = pd.factorize(
        np.concatenate([side["set"].to_numpy(object), control["set"].to_numpy(object)])
    )
    own, others = codes[: len(side)], codes[len(side) :]
    totals = np.array(
        [
            np.bincount(sets, weights, len(names))
            for sets, values in ((own, side.value), (others, control.value))
            for weights in (values.to_numpy(), None)
        ],
        dtype=float,
    )
    shared = (totals[1] > 0) & (totals[3] > 0)
    if not shared.any():
        return None
    clusters = np.zeros(len(names), int)
    clusters[own] = side.cluster.to_numpy()
    (hits, tries, control_hits, control_tries), clusters = totals[:, shared], clusters[shared]
    rates, control_rates = hits / tries, control_hits / control_tries
    gaps, extreme = rates - control_rates, 1.0
    if contrast.design is Design.EQUIVALENT:
        p = significance.equivalence_p(control_rates, rates, clusters, EQUIVALENCE_MARGIN)
        p = p if gaps.mean() >= -SLIGHT_GAP else 1.0
    elif contrast.design is Design.PAIRED:
        p = significance.paired_p(hits, tries, control_hits, control_tries, clusters)
    else:
        p = significance.excess_p(gaps, clusters)
        extreme = largest_step(gaps) if contrast.design is Design.SCORES else extreme
    compared = side[shared[own]].assign(gap=gaps[(np.cumsum(shared) - 1)[own[shared[own]]]])
    effect = paired_interval(by_cluster(gaps, clusters), extreme, z)
    return _Evidence(rates.mean(), control_rates.mean(), effect, p, compared)
