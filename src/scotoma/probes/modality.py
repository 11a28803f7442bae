"""One object as notation (`l`), as an image (`v`), and as both (`vl`). Does it know the same in each?"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np

from scotoma.core.items import Item
from scotoma.core.trials import Condition, Verdict
from scotoma.metrics.agreement import agreement
from scotoma.metrics.base import ACCURACY, Contrast, Design, Metric, Scale, side
from scotoma.metrics.chance import possible_answers
from scotoma.metrics.display import Line, Listing, Pivot
from scotoma.metrics.statuses import is_unread, unread
from scotoma.metrics.unread import more_unread
from scotoma.probes.base import Change, Part, Probe, Settings
from scotoma.stats.clusters import by_cluster
from scotoma.stats.intervals import rate_interval
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt

if TYPE_CHECKING:
    from pandas import DataFrame, Series

MODES = {"l": "the notation", "v": "the image", "vl": "both"}
_COMPARED = {"l-v": ("l", "v"), "l-vl": ("l", "vl"), "v-vl": ("v", "vl"), "all": tuple(MODES)}
_EXAMPLES = 3


def _aligned(trials: DataFrame, modes: Sequence[str]) -> list[DataFrame]:
    """Each mode's trials, row for row with those of the first mode."""
    first = trials[trials["mode"] == modes[0]]
    by_parent = (trials[trials["mode"] == mode].set_index("parent") for mode in modes[1:])
    return [first, *(each.reindex(first.parent).set_axis(first.index) for each in by_parent)]


def _has(modes: Sequence[str], trials: DataFrame) -> Series:
    return trials["mode"].isin(modes) & (set(modes) <= set(trials["mode"]))


def _gap(modes: Sequence[str], trials: DataFrame) -> Series:
    one, other = _aligned(trials, modes)
    return one.correct - other.correct


def _agreement(modes: Sequence[str], trials: DataFrame) -> Series:
    return agreement(*_aligned(trials, modes))


def _chance_agreement(modes: Sequence[str], trials: DataFrame) -> Series:
    """How often independent answerers as accurate would agree, with their errors spread evenly.

    It is worked out for each task, since differing difficulty alone lifts agreement. An item's value is its
    task's figure plus the item's own pull on that figure, so that the values' spread gives the interval.
    """
    aligned = _aligned(trials, modes)
    whole = np.all([each.correct.notna() & (each.status == "answered") for each in aligned], axis=0)
    aligned, first = [each[whole] for each in aligned], aligned[0][whole]
    tasks = [first.category.fillna(""), first.option_count, first.condition]
    others = possible_answers(first).fillna(first.choice.isin(["yes", "no"]) * 2) - 1
    same_error = (1 / others.where(others > 0) ** (len(modes) - 1)).fillna(0)

    def all_of(events: Sequence[Series]) -> Series:
        rates = [event.groupby(tasks).transform("mean") for event in events]
        pulls = (
            (event - rates[own]) * math.prod(rate for place, rate in enumerate(rates) if place != own)
            for own, event in enumerate(events)
        )
        return math.prod(rates) + sum(pulls)

    wrong = [1 - each.correct for each in aligned]
    return all_of([each.correct for each in aligned]) + same_error * all_of(wrong)


def _metrics() -> Iterator[Metric]:
    yield ACCURACY
    for name, modes in _COMPARED.items():
        metric = partial(Metric, applies=partial(_has, modes), by={"modes": name}, without=("mode",))
        if len(modes) == 2:
            yield metric("gap", partial(_gap, modes), is_count=False, scale=Scale.GAP)
        yield metric("agreement", partial(_agreement, modes), better="higher", of_read=True)
        yield metric("chance_agreement", partial(_chance_agreement, modes), is_count=False)


def _by(key: str, title: str) -> Pivot:
    pair = {"modes": "l-v"}
    columns = (
        *(
            Line(label, "accuracy", {"mode": mode})
            for mode, label in zip(MODES, ("Notation", "Picture", "Both"), strict=True)
        ),
        Line("Gap", "gap", pair),
        Line("Agree", "agreement", pair),
        Line("by chance", "chance_agreement", pair),
    )
    return Pivot(
        title, key, columns, note="Gap is notation less image, in points; agreement is of those two."
    )


def _better(opening: str, mode: str, other: str, errors: float, other_errors: float) -> str:
    return (
        f"{opening} does better from {MODES[other]} ({1 - other_errors:.0%} right) "
        f"than from {MODES[mode]} ({1 - errors:.0%})."
    )


def _contrasts(trials: DataFrame, pair: str, where: Condition) -> Iterator[Contrast]:
    place = "".join(f' on "{value}"' for value in where.values())
    for mode, other in permutations(_COMPARED[pair]):
        worse, better = (trials[trials["mode"] == each] for each in (mode, other))
        if len(worse) and len(better):
            yield Contrast(
                f"Does it do better from {MODES[other]} than from {MODES[mode]}{place}?",
                partial(_better, f"On{place[3:]} it" if where else "It", mode, other),
                "gap",
                Design.PAIRED,
                side(worse, 1 - worse.correct),
                side(better, 1 - better.correct),
                {"modes": pair, **where},
            )


class Modality(Probe):
    name = "modality"
    title = "Notation, image or both"
    uses_answer = False
    circumstance = "In one mode"
    keys = ("mode",)
    unpooled = ("mode", "modes")
    setting_names = keys
    fields = ("domain",)
    metrics = tuple(_metrics())
    summary = (
        *(Line(f"Right from {what} ({mode})", "accuracy", {"mode": mode}) for mode, what in MODES.items()),
        *(Line(f"Gap {pair}, in points", "gap", {"modes": pair}) for pair in list(_COMPARED)[:3]),
        *(
            line
            for modes in _COMPARED
            for line in (
                Line(f"Same answer: {modes}", "agreement", {"modes": modes}),
                Line("by chance", "chance_agreement", {"modes": modes}, is_control=True, is_detail=True),
            )
        ),
        Line("Same answer: v asked twice", "agreement", is_control=True, probe="repeat"),
    )
    pivots = (_by("domain", "Right in each mode, by domain"), _by("category", "Right in each mode, by task"))

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._modes = self._choose("mode", MODES)

    def unfit(self, item: Item, prompt: Prompt) -> str | None:
        if not item.notation or not item.pictures:
            return "no image" if item.notation else "no notation"
        return None if prompt.shows("notation") else "the prompt has no {notation}"

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        for mode in self._modes:
            yield {"mode": mode}, replace(shown, show_pictures="v" in mode, show_notation="l" in mode)

    @classmethod
    def conditions_of(cls, trials: DataFrame) -> Iterator[Part]:
        for mode, own in trials.groupby("mode"):
            yield f"Asked from {MODES[mode]}", {"mode": mode}, own

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        trials = trials[trials.correct.notna().groupby(trials.parent).transform("any")]
        trials = trials.assign(parent_status="answered")  # modes are held to each other, not to the baseline
        for pair in list(_COMPARED)[:3]:
            yield from _contrasts(trials, pair, {})
        # The baseline is asked from the image, so no other claim would show that mode going unread.
        image, text = (trials[trials["mode"] == mode] for mode in ("v", "l"))
        if len(image) and len(text):
            control = side(text, unread(text))
            yield more_unread(
                "Asked from the image", image, "from the notation", control, Design.PAIRED, {"modes": "l-v"}
            )
        for field in ("domain", "category"):
            if trials[field].nunique(dropna=False) > 1:
                for value, own in trials.groupby(field):
                    yield from _contrasts(own, "l-v", {field: value})

    @classmethod
    def listings(cls, trials: DataFrame) -> Iterator[Listing]:
        text, picture = _aligned(trials[~is_unread(trials)], ("l", "v"))
        for name, title, only in (
            ("right_as_text_only", "Right as notation, wrong as an image", text.correct > picture.correct),
            (
                "right_as_picture_only",
                "Right as an image, wrong as notation",
                text.correct < picture.correct,
            ),
        ):
            rows = [
                {"item": item, "task": task or "", "from notation": read or "–", "from picture": seen or "–"}
                for item, task, read, seen in zip(
                    text["item"][only],
                    *(each[only].fillna("") for each in (text.category, text.choice, picture.choice)),
                    strict=True,
                )
            ]
            shown = text[only].drop_duplicates("category" if text.category.nunique() > 1 else "cluster")
            yield Listing(
                name, title, rows, list(shown.trial[:: max(1, len(shown) // _EXAMPLES)][:_EXAMPLES])
            )

    @classmethod
    def caveat(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> str | None:
        keyed = trials[trials.correct.notna() & (trials.option_count > 0)]
        at_chance = [
            rate_interval(by_cluster(own.correct, own.cluster)).low <= (1 / possible_answers(own)).mean()
            for _, own in keyed.groupby("mode")
        ]
        remarks = []
        if at_chance and all(at_chance):
            remarks.append(
                "In no mode is it clearly above chance, so the order of the modes and tasks is noise, "
                "and any agreement may be only a favourite letter."
            )
        if "repeat" not in siblings:
            remarks.append("Agreement between modes has no ceiling to be read against (add --probe repeat).")
        return " ".join(remarks) or None
