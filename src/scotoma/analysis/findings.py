"""Test each claim of the family, and correct for their number."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scotoma.analysis.family import family
from scotoma.core.hashing import derive_seed
from scotoma.probes.measures import EQUIVALENCE_MARGIN, SLIGHT_GAP, UNREAD_RATE, Contrast, Design
from scotoma.stats import significance
from scotoma.stats.clusters import by_cluster
from scotoma.stats.intervals import Estimate, Z, largest_step, paired_interval, unpaired_interval
from scotoma.stats.sequential import anytime_p, anytime_z

LEVEL = 0.05
_EXAMPLES = 3
_FEWEST_UNREAD = 3  # clusters; a claim about unread replies that rests on fewer is not tested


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

    @property
    def holds(self) -> bool:
        return self.p < LEVEL

    def to_dict(self) -> dict[str, Any]:
        effect, low, high = self.effect or (None, None, None)
        record: dict[str, Any] = {
            "probe": self.probe,
            "metric": self.metric,
            "by": dict(self.by),
            "question": self.question,
        }
        record |= {"effect": effect, "low": low, "high": high, "n": self.n, "units": self.units}
        record |= {"p": self.p, "p_uncorrected": self.p_uncorrected}
        if self.holds:
            record |= {"text": self.text, "examples": [example.item for example in self.examples]}
        return record


class _Evidence(NamedTuple):
    rate: float
    control_rate: float
    effect: Estimate
    p: float
    trials: pd.DataFrame  # those of the claim's side that were compared, each with its set's `gap`


def check_claims(tables: Mapping[str, pd.DataFrame], *, anytime: bool = False) -> list[Check]:
    return check_together(family(tables), anytime)


def check_together(claims: Iterable[tuple[str, Contrast]], anytime: bool) -> list[Check]:
    """With `anytime`, p-values and intervals hold however the run chose what to ask and when to stop."""
    checks, tested = [], []
    for place, (probe, contrast) in enumerate(claims):
        check = _check(probe, contrast, anytime)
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
    return replace(
        check,
        text=contrast.claim(evidence.rate, evidence.control_rate),
        effect=evidence.effect,
        n=len(evidence.trials),
        units=units,
        p_uncorrected=p,
        examples=_examples(contrast, evidence.trials) if p < LEVEL else (),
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
