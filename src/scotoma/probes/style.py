"""The same object drawn in another style. The meaning stays, so the answer should."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scotoma.core.items import Item
from scotoma.core.trials import Verdict
from scotoma.metrics.base import ACCURACY, DROP, FLIP_RATE, Contrast, Design, is_leading, parents_side, side
from scotoma.metrics.claims import Scores, against_parents, against_repeats, in_words
from scotoma.metrics.display import Line, Pivot
from scotoma.probes.base import Change, Part, Probe
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt

if TYPE_CHECKING:
    from pandas import DataFrame


def _differs(style: str, scores: Scores) -> str:
    return f'Drawn in the style "{style}", it gets {scores.both} as usual.'


def _better(style: str, right: float, usual: float) -> str:
    return _differs(style, in_words("accuracy", right, usual))


class Style(Probe):
    name = "style"
    title = "Drawn another way"
    uses_answer = False
    circumstance = "In another style"
    keys = ("style",)
    setting_names = ("styles",)
    metrics = (ACCURACY, FLIP_RATE, DROP)
    summary = (Line("Flip rate", "flip_rate"),)
    pivots = (
        Pivot(
            "By drawing style",
            "style",
            (Line("Accuracy", "accuracy"), Line("Drop", "drop"), Line("Flip rate", "flip_rate")),
            note="Drop is the fall from the same items as usually drawn, in points.",
        ),
    )

    def unfit(self, item: Item, prompt: Prompt) -> str | None:
        if not item.image_variants:
            return "no image_variants"
        return None if self._styles(item) else "none of those styles"

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        for style in self._styles(shown.item):
            yield {"style": style}, replace(shown, pictures=(shown.item.image_variants[style],))

    @classmethod
    def conditions_of(cls, trials: DataFrame) -> Iterator[Part]:
        for style, own in trials.groupby("style"):
            yield f'Drawn in the style "{style}"', {"style": style}, own

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        for style, own in trials[is_leading(trials)].groupby("style"):
            by = {"style": style}
            if own.parent_correct.notna().any():
                yield against_parents(
                    own, f'Does it do worse in the style "{style}"?', partial(_differs, style), by
                )
                sides = side(own, own.correct), parents_side(own, own.parent_correct)
                question = f'Does it do better in the style "{style}"?'
                yield Contrast(question, partial(_better, style), "accuracy", Design.PAIRED, *sides, by)
            if (repeats := siblings.get("repeat")) is not None:
                yield against_repeats(own, repeats, f'the style "{style}"', by)

    def _styles(self, item: Item) -> list[str]:
        return [
            style for style in sorted(item.image_variants) if style in self.settings.get("styles", [style])
        ]
