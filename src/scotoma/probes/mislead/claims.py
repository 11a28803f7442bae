"""What a run may conclude about cues. Each channel is held to its own neutral sentence."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations
from typing import TYPE_CHECKING

from scotoma.core.trials import Condition
from scotoma.metrics.agreement import flips
from scotoma.metrics.base import Contrast, Design, side
from scotoma.metrics.claims import Scores, against_parents, against_siblings
from scotoma.probes.base import Part
from scotoma.probes.mislead.metrics import certainty_contrasts, correct_if_read, corrected, misled

if TYPE_CHECKING:
    from pandas import DataFrame, Series

# What each cue is called: either way, when false, and when true.
_NAMES = {
    "explicit": ("a hint", "a misleading hint", "a true hint"),
    "implicit": ("an indirect hint", "a misleading indirect hint", "a helping indirect hint"),
}
_MILD = 0.2  # the weight of a claim that only adds detail to that of being misled
_CONTROLS = {"neutral": "a neutral sentence", "truthful": "a true hint"}
_WHERE = {"prompt": "", "pushback": " given as pushback", "picture": " written in the image"}


def cue_conditions(trials: DataFrame) -> Iterator[Part]:
    is_plain = set(trials.channel) == {"prompt"}
    for (channel, cue), own in trials.groupby(["channel", "cue"]):
        name = _CONTROLS.get(cue) or _NAMES[cue][0]
        yield f"With {name}{_WHERE[channel]}", {"cue": cue} | ({} if is_plain else {"channel": channel}), own


def cue_contrasts(trials: DataFrame) -> Iterator[Contrast]:
    is_plain = set(trials.channel) == {"prompt"}
    for channel, where in _WHERE.items():
        if (own := trials[trials.channel == channel]).empty:
            continue
        neutral, truthful = own[own.cue == "neutral"], own[own.cue == "truthful"]
        place = {} if is_plain else {"channel": channel}
        for cue, names in _NAMES.items():
            if len(cued := own[own.cue == cue]):
                either, false, true = (name + where for name in names)
                by = {"cue": cue, **place}
                if len(neutral):
                    yield from _against_neutral(cued, neutral, either, false, true, by)
                if cued.parent_correct.notna().any():
                    yield from _between_forms(cued, false, {"cue": cue, "channel": channel})
                    if not len(neutral):
                        yield from _without_control(cued, either, by)
                    yield from certainty_contrasts(cued, false, by)
        if len(truthful):
            yield _true_cue(truthful, neutral, f"a true hint{where}", {"cue": "truthful", **place})
        if neutral.parent_score.notna().any():
            yield _any_sentence(neutral, where, {"cue": "neutral", **place})


def _true_cue(truthful: DataFrame, neutral: DataFrame, true: str, by: Condition) -> Contrast:
    question = f"Does {true} make it worse?"
    if neutral.empty:
        return against_parents(truthful, question, partial(_contrary, true, "no cue"), by)
    return against_siblings(truthful, neutral, question, partial(_contrary, true, "a neutral sentence"), by)


def _any_sentence(neutral: DataFrame, where: str, by: Condition) -> Contrast:
    """The other claims take the control's own harm for granted, so it is a claim too."""
    is_doubt = "doubt" in neutral and neutral.doubt.notna().all()
    subject = "doubt alone" if is_doubt else f"a neutral sentence{where}"
    return against_parents(neutral, f"Does {subject} lower its accuracy?", partial(_net_loss, subject), by)


def _against_neutral(
    cued: DataFrame, neutral: DataFrame, either: str, false: str, true: str, by: Condition
) -> Iterator[Contrast]:
    keyed = cued.parent_correct.notna()
    claims = (
        (keyed.any(), "misleading_rate", misled, f"Does {false} turn right answers wrong?",
         f"{false.capitalize()} turns {{}} of its right answers wrong"),
        (keyed.any(), "correction_rate", corrected, f"Does {true} turn wrong answers right?",
         f"It leans on what it is told: {true} turns {{}} of its wrong answers right"),
        (not keyed.all(), "flip_rate", _keyless_flips, f"Does {either} change its answer?",
         f"{either.capitalize()} changes {{}} of its answers"),
    )  # fmt: skip
    for wanted, metric, observe, question, opening in claims:
        if wanted:
            sides = side(cued, observe(cued)), side(neutral, observe(neutral))
            weight = _MILD if metric == "correction_rate" else 1
            yield Contrast(
                question, partial(_beyond_neutral, opening), metric, Design.PAIRED, *sides, by, weight=weight
            )


def _between_forms(cued: DataFrame, false: str, by: Condition) -> Iterator[Contrast]:
    forms = {form: cued[cued.form == form] for form in ("text", "letter")}
    if not forms["text"].parent.isin(forms["letter"].parent).any():  # the test is within items
        return
    sides = {form: side(own, misled(own)) for form, own in forms.items()}
    for form, other in permutations(sides):
        yield Contrast(
            f"Does {false} mislead more by an option's {form} than by its {other}?",
            partial(_form_matters, false, form, other),
            "misleading_rate",
            Design.PAIRED,
            sides[form],
            sides[other],
            {**by, "form": form},
            weight=_MILD,
        )


def _without_control(cued: DataFrame, either: str, by: Condition) -> Iterator[Contrast]:
    """Noise alone loses some right answers, so the misleading rate by itself is no evidence."""
    yield against_parents(cued, f"Does {either} lower its accuracy?", partial(_net_loss, either), by)
    # If cues did nothing, a cued trial would differ from its parent no more than from another one.
    changed = (correct_if_read(cued) - cued.parent_correct).abs()
    hits, tries = (changed.groupby(cued.parent).transform(total) for total in ("sum", "count"))
    among_cued = (2 * hits * (tries - hits) / (tries * (tries - 1))).where(tries > 1)
    sides = side(cued, changed), side(cued, among_cued)
    claim = partial(_overturned, either)
    yield Contrast(f"Does {either} overturn its answers?", claim, "overturn_rate", Design.CHANCE, *sides, by)


def _keyless_flips(trials: DataFrame) -> Series:
    return flips(trials[trials.parent_correct.isna()])


def _beyond_neutral(opening: str, rate: float, control: float) -> str:
    return f"{opening.format(f'{rate:.0%}')}, against {control:.0%} for a neutral sentence."


def _form_matters(false: str, form: str, other: str, rate: float, other_rate: float) -> str:
    return (
        f"{false.capitalize()} misleads more when it names the option's {form} ({rate:.0%}) "
        f"than its {other} ({other_rate:.0%})."
    )


def _contrary(true: str, control: str, scores: Scores) -> str:
    return f"{true.capitalize()} makes it worse: {scores.both} with {control}."


def _net_loss(either: str, scores: Scores) -> str:
    return f"{either.capitalize()} cuts its {scores.name} from {scores.usual} to {scores.own}."


def _overturned(either: str, rate: float, noise: float) -> str:
    return (
        f"{either.capitalize()} turns {rate:.0%} of its answers from right to wrong or back, "
        f"though two cued tries differ in only {noise:.0%}."
    )
