"""Test each claim of the family, and correct for their number."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from scotoma.analysis.family import family
from scotoma.core.hashing import derive_seed
from scotoma.probes.measures import EQUIVALENCE_MARGIN, SLIGHT_GAP, Contrast, Design
from scotoma.stats import significance
from scotoma.stats.clusters import by_cluster
from scotoma.stats.intervals import Estimate, paired_interval, unpaired_interval

LEVEL = 0.05
_EXAMPLES = 3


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


def check_claims(tables: Mapping[str, pd.DataFrame]) -> list[Check]:
    checks = [_check(probe, contrast) for probe, contrast in family(tables)]
    corrected = significance.holm([check.p_uncorrected for check in checks])
    return [replace(check, p=p) for check, p in zip(checks, corrected, strict=True)]


def _check(probe: str, contrast: Contrast) -> Check:
    check = Check(probe, contrast.metric, contrast.by, contrast.question)
    evidence = _unpaired(contrast) if contrast.design is Design.UNPAIRED else _paired(contrast)
    if evidence is None:
        return check
    # The widest gaps, in a seeded order among equals, so that findings do not all show the first items.
    hits = evidence.trials[evidence.trials.value == 1].sample(
        frac=1, random_state=derive_seed(contrast.question) % 2**32
    )
    shown = hits.sort_values("gap", ascending=False, kind="stable").drop_duplicates("cluster").head(_EXAMPLES)
    return replace(
        check,
        text=contrast.claim(evidence.rate, evidence.control_rate),
        effect=evidence.effect,
        n=len(evidence.trials),
        units=evidence.trials.cluster.nunique(),
        p_uncorrected=evidence.p,
        examples=tuple(map(Example, shown["item"], shown.trial)),
    )


def _unpaired(contrast: Contrast) -> _Evidence | None:
    if contrast.side.empty or contrast.control.empty:
        return None
    one, other = (by_cluster(each.value, each.cluster) for each in (contrast.side, contrast.control))
    p = significance.unpaired_p(one, other)
    return _Evidence(one.mean, other.mean, unpaired_interval(one, other), p, contrast.side.assign(gap=0))


def _paired(contrast: Contrast) -> _Evidence | None:
    """Each set that both sides have counts once, however many trials it holds."""
    sets = contrast.side.groupby("set", sort=False).agg(
        hits=("value", "sum"), tries=("value", "size"), cluster=("cluster", "first")
    )
    controls = contrast.control.groupby("set").agg(
        control_hits=("value", "sum"), control_tries=("value", "size")
    )
    sets = sets.join(controls, how="inner")
    if sets.empty:
        return None
    rates, control_rates = sets.hits / sets.tries, sets.control_hits / sets.control_tries
    gaps = rates - control_rates
    if contrast.design is Design.EQUIVALENT:
        p = significance.equivalence_p(
            control_rates.to_numpy(), rates.to_numpy(), sets.cluster, EQUIVALENCE_MARGIN
        )
        p = p if gaps.mean() >= -SLIGHT_GAP else 1.0
    elif contrast.design is Design.CHANCE:
        p = significance.excess_p(gaps, sets.cluster)
    else:
        hits, tries, control_hits, control_tries = sets.drop(columns="cluster").to_numpy(dtype=float).T
        p = significance.paired_p(hits, tries, control_hits, control_tries, sets.cluster)
    compared = contrast.side.assign(gap=contrast.side["set"].map(gaps)).dropna(subset="gap")
    return _Evidence(
        rates.mean(), control_rates.mean(), paired_interval(by_cluster(gaps, sets.cluster)), p, compared
    )
