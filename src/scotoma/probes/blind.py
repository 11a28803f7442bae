"""The question with no picture: what the text alone gives away."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from scotoma.core.hashing import derive_seed
from scotoma.core.items import Item
from scotoma.core.trials import Verdict
from scotoma.probes.base import Change, Probe
from scotoma.probes.display import Line
from scotoma.probes.measures import ACCURACY, EQUIVALENCE_MARGIN, Contrast, Design, parents_side, side
from scotoma.probes.presentation import Presentation
from scotoma.probes.prompt import Prompt

if TYPE_CHECKING:
    from pandas import DataFrame


def _no_worse(blind: float, seeing: float) -> str:
    return (
        f"It does {'better' if blind > seeing + EQUIVALENCE_MARGIN else 'about as well'} with no picture: "
        f"{blind:.0%} right, against {seeing:.0%} with it. "
        f"The picture adds less than {EQUIVALENCE_MARGIN * 100:.0f} points."
    )


class Blind(Probe):
    name = "blind"
    title = "No picture"
    circumstance = "With no picture"
    metrics = (ACCURACY,)
    summary = (Line("Items right", "accuracy", is_control=True),)

    def unfit(self, item: Item, prompt: Prompt) -> str | None:
        if not item.pictures:
            return "no picture to take away"
        return "no key to score against" if item.answer is None else None

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        # Items often differ only in their pictures. One shared reply would pose as many independent ones.
        sample = derive_seed(shown.item.key, shown.sample) % 2**48
        yield {"pictures": "none"}, replace(shown, show_pictures=False, sample=sample)

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        trials = trials[trials.parent_status == "answered"]  # refusing both times is not doing as well
        yield Contrast(
            "Does it do about as well with no picture?",
            _no_worse,
            "accuracy",
            Design.EQUIVALENT,
            side(trials, trials.correct),
            parents_side(trials, trials.parent_correct),
        )
