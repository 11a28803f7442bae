"""The same question under another instruction, or with none. A result that moves belongs to the prompt."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scotoma.core.errors import InputError
from scotoma.core.hashing import content_key
from scotoma.core.items import Item, Kind
from scotoma.core.trials import Condition, Verdict
from scotoma.grading.instructions import own_instruction
from scotoma.metrics.base import ACCURACY, FLIP_RATE, Contrast, Design, parents_side, side
from scotoma.metrics.claims import Scores, against_parents, against_repeats, in_words
from scotoma.metrics.display import Line, Pivot
from scotoma.probes.base import Change, Part, Probe, Settings
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import INSTRUCTIONS, Prompt

if TYPE_CHECKING:
    from pandas import DataFrame

KEY = "instruction"
# Their wording and names are part of stored results.
WORDINGS: Mapping[str, Mapping[Kind, str]] = {
    "none": dict.fromkeys((Kind.CHOICE, Kind.YES_NO, Kind.OPEN), ""),
    "direct": {
        Kind.CHOICE: "Reply with the letter of the best option.",
        Kind.YES_NO: "Reply with a single word.",
        Kind.OPEN: "Reply as briefly as you can.",
    },
    "sentence": dict.fromkeys((Kind.CHOICE, Kind.YES_NO, Kind.OPEN), "Answer in one full sentence."),
    "reason": INSTRUCTIONS["reason"],
}
_DEFAULT = ("none", "direct")


class Instruction(Probe):
    name = KEY
    title = "Another instruction"
    uses_answer = False
    circumstance = "Under another instruction"
    keys = unpooled = (KEY,)
    setting_names = ("instructions", "prompts")
    has_diagnostics = True
    metrics = (ACCURACY, FLIP_RATE)
    summary = (Line("Accuracy", "accuracy"), Line("Flip rate", "flip_rate"))
    pivots = (
        Pivot(
            "Yes/no questions, by instruction",
            KEY,
            (Line("Yes rate", "yes_rate"), Line("Precision", "precision"), Line("Recall", "recall")),
        ),
    )

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        usual = () if "prompts" in settings else _DEFAULT
        self._wordings = self._choose("instructions", WORDINGS) if "instructions" in settings else usual
        self._prompts: Mapping[str, Prompt | None] = dict.fromkeys(settings.get("prompts", ()))

    @classmethod
    def comparing(cls, prompts: Mapping[str, Prompt]) -> Instruction:
        """Of the user's own, by their `--prompt`. A file is known by its text too, which may be edited."""
        named = {_label(flag, prompt): prompt for flag, prompt in prompts.items()}
        probe = cls({"prompts": list(named)})
        probe._prompts = named
        return probe

    def versions(self) -> Mapping[str, str]:
        if None in self._prompts.values():
            raise InputError("to compare prompts, give --prompt once for each")
        return {}

    def unfit(self, item: Item, prompt: Prompt) -> str | None:
        if self._prompts:
            return None
        if prompt.template is not None:
            return "the prompt is a template; give --prompt again to compare it with another"
        if item.kind not in WORDINGS["none"] or own_instruction(item, "letter") is not None:
            return "its kind of answer needs its own instruction"
        return None

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        item = shown.item
        for name in self._wordings:
            yield {KEY: name}, replace(shown, instruction=WORDINGS[name][item.kind])
        for name, prompt in self._prompts.items():
            yield {KEY: name}, replace(shown, prompt=prompt)

    @classmethod
    def describe(cls, condition: Condition) -> str:
        name = condition[KEY]
        if name == "none":
            return "With no instruction"
        return f'With the instruction "{name}"' if name in WORDINGS else f'With the prompt "{name}"'

    @classmethod
    def next_step(cls, metric: str, number: int) -> Sequence[str]:
        return "repair", "--method", "inference", "--probe", "baseline", "--out", "fix"

    @classmethod
    def conditions_of(cls, trials: DataFrame) -> Iterable[Part]:
        for name, own in trials.groupby(KEY):
            yield cls.describe({KEY: name}), {KEY: name}, own

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        for setting, by, own in cls.conditions_of(trials):
            if len(scored := own[own.parent_correct.notna()]):
                yield against_parents(scored, f"{setting}, does it do worse?", partial(_differs, setting), by)
                sides = side(scored, scored.correct), parents_side(scored, scored.parent_correct)
                question = f"{setting}, does it do better?"
                yield Contrast(question, partial(_better, setting), "accuracy", Design.PAIRED, *sides, by)
            if (repeats := siblings.get("repeat")) is not None:
                change = "leaving the instruction out" if by[KEY] == "none" else setting.removeprefix("With ")
                yield replace(against_repeats(own, repeats, change, by), weight=0.5)
            if "said_yes" in own and own.said_yes.notna().any():
                yield from _yes_shifts(own, setting, by)


def _yes_shifts(trials: DataFrame, setting: str, by: Condition) -> Iterator[Contrast]:
    for word, other in (("yes", 0), ("no", 1)):
        yield Contrast(
            f"{setting}, does it say {word} more often?",
            partial(_says_more, setting, word),
            "yes_rate",
            Design.PAIRED,
            side(trials, (trials.said_yes - other).abs()),
            parents_side(trials, (trials.parent_said_yes - other).abs()),
            by,
        )


def _label(flag: str, prompt: Prompt) -> str:
    if prompt.template is None:
        return f"style {flag}"
    stem = "".join(each if each.isalnum() or each in "-_." else "_" for each in Path(flag[1:]).stem)
    return f"{stem} {content_key(prompt.template)[:4]}"


def _differs(setting: str, scores: Scores) -> str:
    return f"{setting}, it gets {scores.both} with the run's own prompt."


def _better(setting: str, right: float, usual: float) -> str:
    return _differs(setting, in_words("accuracy", right, usual))


def _says_more(setting: str, word: str, rate: float, usual: float) -> str:
    return (
        f"{setting}, it says {word} to {rate:.0%} of the yes/no questions, against "
        f"{usual:.0%} with the run's own prompt."
    )
