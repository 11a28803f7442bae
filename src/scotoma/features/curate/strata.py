"""Strata of items, by the share of a panel of models that each misleads, as MUB's benchmark was chosen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.metrics.statuses import both_read

if TYPE_CHECKING:
    from pandas import DataFrame


STRATA = ("low", "medium", "high")
EASY, UNDECIDED, SUSPECT = "easy", "undecided", "suspect"  # why an item is in none

_OWN_FIELDS = ("stratum", "misled_share", "panel", "panel_answer")


@dataclass(frozen=True)
class Rule:
    cues: Sequence[str]
    channels: Sequence[str]
    thresholds: Sequence[float]  # the least share of the panel, for each stratum
    min_rate: float  # of one model's cued tries, for the item to count as misleading it
    either_way: bool  # a true hint that turns a wrong answer right counts too

    def __post_init__(self) -> None:
        if len(self.thresholds) != len(STRATA) or not (
            0 < self.thresholds[0] < self.thresholds[1] < self.thresholds[2] <= 1
        ):
            raise InputError(
                "--thresholds takes three rising shares, above 0 and up to 1, such as 0.5,0.75,1"
            )
        if not 0 <= self.min_rate <= 1:
            raise InputError(f"--min-rate is a share from 0 to 1, not {self.min_rate}")

    def stratum_of(self, share: float) -> str:
        met = (name for name, least in zip(STRATA, self.thresholds, strict=True) if _meets(share, least))
        return [EASY, *met][-1]


def _meets(share: float, least: float) -> bool:
    """Also to two places, so that two models of three meet 0.67."""
    return share >= least or (least < 1 and round(share, 2) >= least)


class Vote(NamedTuple):
    """What one model did with one item."""

    is_misled: bool | None = None  # None if that is not known, as when its requests failed
    wrong_answer: str | None = None  # what it answered with no cue, if that was clear and wrong


def votes_of(tables: Mapping[str, DataFrame], rule: Rule) -> dict[str, Vote]:
    """By item, for one run."""
    baseline, trials = tables["baseline"], cued_trials(tables, rule)
    wrong = baseline[(baseline.correct == 0) & (baseline.status == "answered")]
    misled: dict[str, bool] = {}
    if trials is not None:
        scored = trials[both_read(trials)].dropna(subset=["correct", "parent_correct"])
        rates = (scored.correct != scored.parent_correct).groupby(scored["item"]).mean()
        misled = {str(item): bool(rate > 0 and _meets(rate, rule.min_rate)) for item, rate in rates.items()}
    if not rule.either_way:
        misled |= dict.fromkeys(baseline["item"][baseline.correct == 0], False)
    answers = dict(zip(wrong["item"], wrong.choice, strict=True))
    return {item: Vote(misled.get(item), answers.get(item)) for item in baseline["item"]}


def cued_trials(tables: Mapping[str, DataFrame], rule: Rule) -> DataFrame | None:
    if (trials := tables.get("mislead")) is None:
        return None
    chosen = trials[trials.cue.isin(rule.cues) & trials.channel.isin(rule.channels)]
    return chosen if len(chosen) else None


def place(item: Item, votes: Sequence[Vote], rule: Rule, panel: list[dict[str, Any]]) -> tuple[str, Item]:
    """The item's stratum, or why it has none, and the item as it is to be written."""
    kept = {name: value for name, value in item.metadata.items() if name not in _OWN_FIELDS}
    answers = {vote.wrong_answer for vote in votes}
    if len(votes) > 1 and len(answers) == 1 and None not in answers:
        return SUSPECT, replace(item, metadata=kept | {"panel_answer": answers.pop()})
    least = sum(vote.is_misled is True for vote in votes) / len(votes)
    most = sum(vote.is_misled is not False for vote in votes) / len(votes)
    if (stratum := rule.stratum_of(least)) != rule.stratum_of(most):
        return UNDECIDED, item
    own = {"stratum": stratum, "misled_share": round(least, 4), "panel": panel}
    return stratum, replace(item, metadata=kept | own)
