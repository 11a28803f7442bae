"""The question with no image: what the text alone gives away."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scotoma.core.hashing import derive_seed
from scotoma.core.items import Item
from scotoma.core.trials import Condition, Verdict
from scotoma.metrics.agreement import flips
from scotoma.metrics.base import (
    ACCURACY,
    EQUIVALENCE_MARGIN,
    FLIP_RATE,
    Contrast,
    Design,
    has_partial_scores,
    parents_side,
    side,
)
from scotoma.metrics.claims import in_words
from scotoma.metrics.display import Line
from scotoma.probes.base import Change, Part, Probe
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt

if TYPE_CHECKING:
    from pandas import DataFrame, Series


_WEIGHT = 0.5  # a model that needs no image is about as useless as one that is misled half of the time


def _no_worse(metric: str, blind: float, seeing: float) -> str:
    figures = in_words(metric, blind, seeing).both
    return (
        f"It does {'better' if blind > seeing + EQUIVALENCE_MARGIN else 'about as well'} with no image: "
        f"{figures} with it. The image adds less than {EQUIVALENCE_MARGIN * 100:.0f} points."
    )


def _unmoved(kept: float, usual: float) -> str:
    return f"The image makes little difference: with none, {kept:.0%} of its answers stay the same."


def _kept(repeats: DataFrame) -> DataFrame:
    asked = repeats[(repeats.status != "error") & _is_unscored(repeats)]
    return side(asked, flips(asked) == 0)


def _is_unscored(trials: DataFrame) -> Series:
    return trials.parent_score.isna()


class Blind(Probe):
    name = "blind"
    title = "No image"
    uses_answer = False
    circumstance = "With no image"
    is_gated = False  # with no image, a model that guesses less, or declines, scores lower and is no worse
    metrics = (ACCURACY, replace(FLIP_RATE, applies=_is_unscored, better="higher"))
    summary = (
        Line("Accuracy", "accuracy", is_control=True),
        Line("Flip rate", "flip_rate", is_control=True),
    )

    def unfit(self, item: Item, prompt: Prompt) -> str | None:
        if not item.pictures:
            return "no image to take away"
        return "no ground truth to score against" if item.answer is None and item.references else None

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        # Items often differ only in their images. One shared reply would pose as many independent ones.
        sample = derive_seed(shown.item.key, shown.sample) % 2**48
        yield {"pictures": "none"}, replace(shown, show_pictures=False, sample=sample)

    @classmethod
    def describe(cls, condition: Condition) -> str:
        return "With no image"

    @classmethod
    def conditions_of(cls, trials: DataFrame) -> Iterable[Part]:
        """To decline a question about an image that is not there is no fault."""
        return ()

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        unscored = _is_unscored(trials)
        scored = trials[~unscored]
        if not unscored.all():
            is_partial = has_partial_scores(trials)
            metric = "mean_score" if is_partial else "accuracy"
            yield Contrast(
                "Does it do about as well with no image?",
                partial(_no_worse, metric),
                metric,
                Design.EQUIVALENT,
                side(scored, scored.score if is_partial else scored.correct),
                parents_side(scored, scored.parent_score if is_partial else scored.parent_correct),
                weight=_WEIGHT,
            )
        if unscored.any():
            keyless = trials[unscored & (trials.status != "error")]
            kept = flips(keyless) == 0
            repeats = siblings.get("repeat")
            yield Contrast(
                "Does it give the same answers with no image?",
                _unmoved,
                "flip_rate",
                Design.EQUIVALENT,
                side(keyless, kept),
                parents_side(keyless, kept | True) if repeats is None else _kept(repeats),
                weight=_WEIGHT,
            )
