"""The same question about a damaged image: what breaks the model first, and how badly."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scotoma.core.items import Item
from scotoma.core.trials import Condition, Verdict
from scotoma.grading.captions.tuples import TASKS
from scotoma.metrics.base import DROP, FLIP_RATE, Contrast, Harm, Threshold, evenly
from scotoma.metrics.display import Curve, Line, Listing, Pivot
from scotoma.probes.base import Change, Probe, Settings
from scotoma.probes.baseline import Baseline
from scotoma.probes.degradation import declines, drop
from scotoma.tasks.captioning.metrics import CHANGE_METRICS, LABELS, task_contrasts, tuple_listings
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt
from scotoma.transforms import corruptions
from scotoma.transforms.corruptions import SEVERITIES
from scotoma.transforms.corruptions.catalogue import LOSSES
from scotoma.transforms.corruptions.meaning import why_unfit

if TYPE_CHECKING:
    from pandas import DataFrame


_DROP_NOTE = (
    "Drop is the mean fall from the same images when clean, in points. A kind breaks at the lowest "
    "severity whose drop is significant, corrected for all kinds and severities."
)


def _by_severity(title: str, metric: str, unless: tuple[str, ...] = ()) -> Pivot:
    return Pivot(
        title,
        "corruption",
        (
            *(Line(str(severity), metric, {"severity": severity}) for severity in SEVERITIES),
            Line("Drop", "drop"),
            Line("Breaks at", "breaking_point"),
        ),
        sort_by="flip_rate" if metric == "flip_rate" else "drop",
        note="" if metric == "flip_rate" else _DROP_NOTE,
        unless=unless,
    )


_BY_TASK = Pivot(
    "What its captions say, by task",
    "task",
    (
        Line("Wrong, clean", "tuple_error_rate", probe=Baseline.name),
        Line("Wrong", "tuple_error_rate"),
        Line("Unchecked", "tuple_error_rate_unchecked"),
        Line("Missed", "miss_rate"),
        Line("Lost", "loss_rate"),
        Line("Shift", "shift"),
        Line("Sensitivity", "sensitivity"),
    ),
    note="Wrong and missed are shares of the caption's and of the references' tuples; unchecked is wrong by "
    "the references alone. Lost is the share of the clean caption's right tuples that went, shift how much "
    "changed at all, and sensitivity the mean rise in wrong tuples, in points. Relations are parsed least "
    "reliably.",
)
_SENSITIVITY = Pivot(
    "Sensitivity: the rise in wrong tuples, in points",
    "corruption",
    tuple(Line(task.capitalize(), "sensitivity", {"task": task}) for task in TASKS),
)


def _setting(trials: DataFrame) -> str:
    kinds, severities = sorted(set(trials.corruption)), sorted(set(trials.severity))
    if len(kinds) > 2:
        return "On corrupted images"
    return f"Under {' or '.join(kinds)}" + (f" at severity {severities[0]}" if len(severities) == 1 else "")


def _with_loss(claim: Callable[[float, float], str], loss: str, rate: float, control: float) -> str:
    return f"{claim(rate, control)} This change {loss}, so it can remove the evidence for an answer."


class Corrupt(Probe):
    name = "corrupt"
    title = "Images corrupted"
    uses_answer = False
    circumstance = "On corrupted images"
    setting_names = ("kinds", "severities", "top")
    keys = ("corruption", "severity")
    races = "corruption"
    is_correctable = True
    metrics = (*Baseline.metrics, FLIP_RATE, DROP, *CHANGE_METRICS)
    summary = (*Baseline.summary, Line("Flip rate", "flip_rate"))
    pivots = (
        _by_severity("Accuracy, by corruption and severity", "accuracy", ("mean_score",)),
        _by_severity("Mean score, by corruption and severity", "mean_score"),
        _by_severity("Tuple F1, by corruption and severity", "tuple_f1"),
        _by_severity(
            "Flip rate, by corruption and severity", "flip_rate", ("accuracy", "mean_score", "tuple_f1")
        ),
        _BY_TASK,
        _SENSITIVITY,
    )
    curves = tuple(
        Curve(label, metric, "severity", "corruption", "breaking_point")
        for metric, label in {
            "mean_score": "Mean score",
            "accuracy": "Accuracy",
            **LABELS,
            "flip_rate": "Flip rate",
        }.items()
    )

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._kinds = {kind: corruptions.find(kind) for kind in corruptions.expand(settings.get("kinds", ()))}
        self._severities = [
            int(each) for each in self._choose("severities", [str(each) for each in SEVERITIES])
        ]
        self._places = {kind: place for place, kind in enumerate(self._kinds)}
        self.top = self._count("top", self.top, 1)

    def unfit(self, item: Item, prompt: Prompt) -> str | None:
        if not item.pictures:
            return "no image to corrupt"
        reasons = (why_unfit(item, each) for each in self._kinds.values())
        return "; ".join(self.omissions(item, prompt)) if all(reasons) else None

    def omissions(self, item: Item, prompt: Prompt) -> list[str]:
        if not item.pictures:
            return ["no image to corrupt"]
        return [reason for each in self._kinds.values() if (reason := why_unfit(item, each))]

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        for kind, corruption in self._kinds.items():
            for severity in () if why_unfit(shown.item, corruption) else self._severities:
                yield {"corruption": kind, "severity": severity}, replace(shown, corruption=(kind, severity))

    def wave_of(self, change: Condition, rank: int) -> int:
        """A Latin square: each pass gives every image each kind once, and all severities equal shares."""
        turn = rank + self._places[str(change["corruption"])]
        return (self._severities.index(int(change["severity"])) - turn) % len(self._severities)

    def versions(self) -> Mapping[str, str]:
        return {f"the corruption {kind}": each.version for kind, each in self._kinds.items()}

    @classmethod
    def describe(cls, condition: Condition) -> str:
        return (
            f"{str(condition['corruption']).replace('_', ' ').capitalize()} at severity "
            f"{condition['severity']}"
        )

    @classmethod
    def circumstance_of(cls, trials: DataFrame) -> str:
        return _setting(trials)

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        for kind, own in trials.groupby("corruption"):
            for contrast in declines(own, siblings, _setting(own), {"corruption": kind}):
                loss = LOSSES.get(str(kind))
                yield replace(contrast, claim=partial(_with_loss, contrast.claim, loss)) if loss else contrast
        if trials.is_caption.any():
            yield from task_contrasts(evenly(trials[trials.is_caption]), _setting(trials))

    @classmethod
    def thresholds(cls, trials: DataFrame) -> Iterator[Threshold]:
        for kind, own in trials[trials.parent_score.notna()].groupby("corruption"):
            levels = {
                int(severity): drop(cell, _setting(cell), {}) for severity, cell in own.groupby("severity")
            }
            yield Threshold("breaking_point", {"corruption": kind}, levels)

    @classmethod
    def listings(cls, trials: DataFrame) -> Iterator[Listing]:
        if trials.is_caption.any():
            yield from tuple_listings(evenly(trials[trials.is_caption]), "corruption")

    @classmethod
    def caveat(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> str | None:
        remarks = []
        cells = trials.groupby(["corruption", "severity"]).size()
        if cells.min() < trials.parent.nunique():
            remarks.append(
                "The sweep's cells hold different items, so their levels vary by chance; go by the drop."
            )
        is_keyless = trials.parent_score.isna() & (trials.parent_status == "answered")
        if is_keyless.any() and "repeat" not in siblings:
            remarks.append(
                "Answers that change under corruption were not compared with noise (add --probe repeat)."
            )
        return " ".join(remarks) or None

    @classmethod
    def harm(cls, trials: DataFrame) -> Harm:
        broken = 1 - trials.correct[trials.parent_correct == 1]
        return Harm("corruption turns more right answers wrong", "broken_rate", broken)
