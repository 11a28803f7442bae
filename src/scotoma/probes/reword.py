"""The same question in other words. The meaning stays, so the answer should."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from scotoma.core.errors import InputError
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.trials import Condition, Verdict
from scotoma.datasets.values import to_texts
from scotoma.metrics.agreement import flips
from scotoma.metrics.base import ACCURACY, FLIP_RATE, Contrast, Harm
from scotoma.metrics.claims import Scores, against_parents, against_repeats
from scotoma.metrics.display import Line
from scotoma.metrics.fields import is_json
from scotoma.probes.base import Change, Probe
from scotoma.probes.degradation import field_declines
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMN = "paraphrases"


def _worse(scores: Scores) -> str:
    return f"With the question reworded it gets {scores.both} as first worded."


class Reword(Probe):
    name = "reword"
    title = "Question reworded"
    uses_answer = False
    circumstance = "With the question reworded"
    setting_names = ("column",)
    metrics = (FLIP_RATE, ACCURACY)
    summary = (Line("Flip rate", "flip_rate"), Line("Accuracy", "accuracy"))

    def unfit(self, item: Item, prompt: Prompt) -> str | None:
        if not prompt.shows("question"):
            return "the prompt has no {question}"
        if self._wordings(item):
            return None
        if "column" in self.settings:
            return f"nothing in the column {' or '.join(self.settings['column'])}"
        return "no paraphrases, which `scotoma cues --write paraphrases` has a model write"

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        for text in self._wordings(shown.item):
            question = Presentation.of(replace(shown.item, question=text)).question
            # Known by its text, since another column may later extend the run.
            yield {"paraphrase": content_key(text)[:8]}, replace(shown, question=question)

    def _wordings(self, item: Item) -> list[str]:
        """By default from `paraphrases`, or from `paraphrase`, `paraphrase_1`, `paraphrase 2` and so on."""
        wanted = {name.casefold() for name in self.settings.get("column", ())}
        texts: list[str] = []
        for name, value in item.metadata.items():
            plain = name.strip().casefold()
            if plain in wanted if wanted else plain.rstrip("0123456789_ -") in (COLUMN, COLUMN[:-1]):
                try:
                    texts += to_texts(value, name)
                except ValueError as error:
                    raise InputError(f"item {item.id}: {error}") from error
        return [text for text in dict.fromkeys(texts) if text != item.question] if item.question else []

    @classmethod
    def describe(cls, condition: Condition) -> str:
        return cls.circumstance

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        if (repeats := siblings.get("repeat")) is not None:
            yield against_repeats(trials, repeats, "rewording the question", {})
        if (others := trials[~is_json(trials)]).parent_score.notna().any():
            yield against_parents(others, "Does it do worse with the question reworded?", _worse, {})
        yield from field_declines(trials, siblings, cls.circumstance, {})

    @classmethod
    def caveat(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> str | None:
        if "repeat" in siblings:
            return None
        return "Answers that change with the wording were not compared with noise (add --probe repeat)."

    @classmethod
    def harm(cls, trials: DataFrame) -> Harm:
        return Harm("rewording the question changes more answers", "flip_rate", flips(trials))
