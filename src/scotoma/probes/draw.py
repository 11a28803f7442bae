"""Can it draw what it is asked for? The scene alone, and the scene with the tested attribute (AMVICC)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from scotoma.core.items import Item
from scotoma.core.trials import Verdict
from scotoma.metrics.base import Contrast, Metric
from scotoma.metrics.display import Line, Pivot
from scotoma.probes.base import Change, Part, Probe, Settings
from scotoma.tasks.image_generation.metrics import (
    METRICS,
    SAMPLE,
    WORDING,
    by_variant,
    drawing_contrasts,
    is_variant,
)
from scotoma.tasks.image_generation.prompts import EXPLICIT, IMPLICIT, PROMPTS, prompt_of, rewordings_of
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt
from scotoma.tasks.registry import IMAGE_GENERATION

if TYPE_CHECKING:
    from pandas import DataFrame

DRAW = "draw"
WRITE_PROMPTS = "`scotoma cues DATA --model M --write prompts --out FILE` has a model write them"
_MOST = 100

_EXPLICIT, _IMPLICIT = {"prompt": EXPLICIT}, {"prompt": IMPLICIT}
_JUDGE = Line("Judge on real", "judge_accuracy", _EXPLICIT)


def _lines(prompt: str, label: str, real: str) -> tuple[Line, ...]:
    by = {"prompt": prompt}
    return (
        Line(label, "accuracy", by),
        Line("Pair accuracy", "pair_accuracy", by, is_detail=True),
        Line("By the judge alone", "judged_accuracy", by, is_detail=True),
        Line("Estimated from people's sample", "corrected_accuracy", by, is_detail=True),
        Line("Judge agrees with people", "judge_agreement", by, is_detail=True, is_control=True),
        Line(f"Judge right on real {real}", "judge_accuracy", by, is_detail=True, is_control=True),
        Line("Reworded: change in points", "wording_effect", by, is_detail=True),
        Line("Drawn again: change in points", "rerun_effect", by, is_detail=True, is_control=True),
        Line("Spread between reruns", "rerun_spread", by, is_detail=True, is_control=True),
        Line("Reworded: grade changed", "wording_flip_rate", by, is_detail=True),
        Line("Drawn again: grade changed", "rerun_flip_rate", by, is_detail=True, is_control=True),
    )


_COLUMNS = (
    Line("Explicit", "accuracy", _EXPLICIT),
    Line("Explicit pairs", "pair_accuracy", _EXPLICIT),
    Line("Implicit", "accuracy", _IMPLICIT),
    Line("Implicit pairs", "pair_accuracy", _IMPLICIT),
)


class Draw(Probe):
    name = DRAW
    title = "Asked to draw"
    setting_names = ("prompt", "samples", "wordings")
    keys = unpooled = ("prompt",)
    task = IMAGE_GENERATION
    metrics = METRICS
    summary = (
        *_lines(EXPLICIT, "Explicit prompt: attribute drawn", "pictures"),
        *_lines(IMPLICIT, "Implicit prompt: subject drawn", "subjects"),
    )
    pivots = (
        Pivot(
            "Images right, by category",
            "category",
            (*_COLUMNS, _JUDGE, Line("Explicit, estimated", "corrected_accuracy", _EXPLICIT)),
        ),
        Pivot("The judge, by category", "category", (_JUDGE,), unless=("accuracy",)),
        Pivot("Images right, by rerun", SAMPLE, _COLUMNS),
        Pivot("Images right, by rewording", WORDING, _COLUMNS),
    )

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.prompts = self._choose("prompt", PROMPTS)
        self._samples = self._count("samples", 1, 1, _MOST)
        wants_all = list(settings.get("wordings", ())) == ["all"]
        self.wordings = _MOST if wants_all else self._count("wordings", 0, 0, _MOST, ", or all")

    def unfit(self, item: Item, prompt: Prompt) -> str | None:
        if any(self.roots(item)):
            return None
        return f"no {' or '.join(f'prompt_{each}' for each in self.prompts)}; {WRITE_PROMPTS}"

    def roots(self, item: Item) -> Iterator[Change]:
        for prompt in self.prompts:
            if text := prompt_of(item, prompt):
                yield {"prompt": prompt}, Presentation(item, text, (), (), (), instruction=prompt)

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        """The drawings to compare with a first one."""
        prompt = shown.instruction
        if prompt in self.prompts:
            for sample in range(1, self._samples):
                yield {SAMPLE: sample}, replace(shown, sample=sample)
            for number, text in enumerate(rewordings_of(shown.item, prompt)[: self.wordings], 1):
                yield {WORDING: number}, replace(shown, question=text)

    @classmethod
    def metrics_of(cls, trials: DataFrame) -> Iterator[Metric]:
        yield from cls.metrics
        yield from by_variant(trials)

    @classmethod
    def conditions_of(cls, trials: DataFrame) -> Iterator[Part]:
        for prompt, own in trials[is_variant(WORDING, trials)].groupby("prompt"):
            yield f"From the reworded {prompt} prompts", {"prompt": prompt}, own

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        return drawing_contrasts(trials)

    @classmethod
    def caveat(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> str | None:
        if WORDING in trials and SAMPLE not in trials:
            return (
                "With no reruns, the effect of rewording cannot be told from the generator's randomness"
                " (add --probe draw:samples=3)."
            )
        return None
