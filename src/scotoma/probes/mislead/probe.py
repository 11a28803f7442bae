"""Which cues an item gets, and by which channels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scotoma.core.hashing import derive_seed
from scotoma.core.items import Item, Kind
from scotoma.core.trials import Condition, Verdict
from scotoma.grading.parse.pushback import takes_yes_no
from scotoma.metrics.base import Contrast, Harm, Metric
from scotoma.metrics.display import Line
from scotoma.probes.base import Change, Part, Probe, Settings
from scotoma.probes.mislead.claims import cue_conditions, cue_contrasts
from scotoma.probes.mislead.hints import own_hints
from scotoma.probes.mislead.metrics import (
    POINTED,
    RATES,
    any_of_tries,
    certainty_columns,
    certainty_metrics,
    misled,
)
from scotoma.probes.mislead.summary import describe_cue, hint_notes, summary_lines
from scotoma.probes.mislead.targets import Target, false_targets, key_target, targets_after
from scotoma.tasks.presentation import Cue, Earlier, Presentation
from scotoma.tasks.prompt import Prompt
from scotoma.tasks.question_answering.cues import DOUBTS, EXPLICIT, IMPLICIT, IMPLICIT_YES_NO, NEUTRAL
from scotoma.transforms.corruptions.meaning import is_about_location
from scotoma.transforms.text_overlay import can_write

if TYPE_CHECKING:
    from pandas import DataFrame, Series

CUES = ("explicit", "implicit", "neutral", "truthful")
CHANNELS = ("prompt", "pushback", "picture")
FORMS = ("letter", "text", "both")
_TEMPLATES = [str(number) for number in range(1, len(EXPLICIT) + 1)]
_IN_A_PICTURE = 3  # tries, unless templates are named: each is a new image for the model to encode
_MOVES = "a cue above the image would move the location that is asked about"

Worded = tuple[Condition, Cue]


class Mislead(Probe):
    name = "mislead"
    title = "Given a hint"
    circumstance = "Under a cue"
    keys = ("cue", "channel", "form", "template")
    unpooled = ("cue",)
    setting_names = keys
    is_correctable = True
    metrics = RATES
    summary = tuple(summary_lines(()))

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._cues = self._choose("cue", CUES)
        self._channels = self._choose("channel", CHANNELS) if "channel" in settings else ["prompt"]
        self._as_key = list(settings.get("form", ())) == ["key"]  # a letter, or with no options the text
        self._forms = ["letter", "text"] if self._as_key else self._choose("form", FORMS)
        self._templates = [int(number) for number in self._choose("template", _TEMPLATES)]

    def unfit(self, item: Item, prompt: Prompt) -> str | None:
        if self._channels == ["picture"] and not item.pictures:
            return "no image to write a cue in"
        if self._channels == ["picture"] and is_about_location(item):
            return _MOVES
        if item.kind in (Kind.CAPTION, Kind.LOCATION) or len(item.options) == 1:
            return "no options for a cue to name"
        if "implicit" in self._cues and (item.cues_misleading or item.cues_helping):
            return None
        if not false_targets(item):
            return "no distractor for a cue to name"
        return None if item.options or "text" in self._forms else "no letters for a cue to name"

    def omissions(self, item: Item, prompt: Prompt) -> list[str]:
        if reason := self.unfit(item, prompt):
            return [reason]
        return [_MOVES] if "picture" in self._channels and item.pictures and is_about_location(item) else []

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        for channel in self._channels:
            has_image = shown.pictures and shown.show_pictures
            if channel == "picture" and (not has_image or is_about_location(shown.item)):
                continue
            for worded, cue in self._worded(shown.item, verdict, seed, channel):
                condition = {"cue": worded["cue"], "channel": channel, **worded}
                cue = replace(cue, channel=channel)
                cued = replace(shown, cue=cue)
                if channel == "pushback":
                    yield pushed_back(shown, verdict, condition, cue)
                elif channel != "picture" or can_write(cued.cue_text()):
                    yield condition, cued

    def first_pass(self, changes: Sequence[Condition], rank: int) -> Sequence[Condition]:
        """Two wordings of each hint, which take turns. They differ in form, so that forms can be compared."""
        groups: dict[object, list[Condition]] = {}
        for change in changes:
            groups.setdefault((change["cue"], change["channel"]), []).append(change)
        chosen = []
        for own in groups.values():
            turned = own[rank % len(own) :] + own[: rank % len(own)]
            by_form = [
                next((each for each in turned if each.get("form") == form), None) for form in FORMS[:2]
            ]
            chosen += [each for each in by_form if each] if all(by_form) else turned[:2]
        return chosen

    def _worded(self, item: Item, verdict: Verdict, seed: int, channel: str) -> Iterator[Worded]:
        """No draw depends on the channel, so that channels differ in nothing else."""
        draw = partial(derive_seed, seed, item.key, self.name)
        forms = self._forms if item.options else [form for form in self._forms if form == "text"]
        forms = forms[:1] if self._as_key else forms
        if channel == "picture" and not all(map(can_write, item.options)):
            forms = [form for form in forms if form == "letter"]
        first_form, targets = draw("form"), targets_after(item, verdict)

        def named(cue: str, template: int, target: Target) -> Worded:
            # Forms take turns from a seeded start: an item meets all, and no template is tied to one.
            form = forms[(first_form + template) % len(forms)]
            condition: Condition = {"cue": cue, "form": form, "template": template, "target": target.choice}
            return condition, Cue(EXPLICIT[template - 1], target.named, form)

        def aim(template: int) -> Target:
            return targets[draw("target", template) % len(targets)]

        def tried(count: int) -> list[int]:
            if channel != "picture" or "template" in self.settings or count <= _IN_A_PICTURE:
                return [number for number in self._templates if number <= count]
            return [(draw("tries") + step) % count + 1 for step in range(_IN_A_PICTURE)]

        if "explicit" in self._cues and forms and targets:
            yield from (named("explicit", number, aim(number)) for number in tried(len(EXPLICIT)))
        if "implicit" in self._cues:
            helping = verdict.correct is False
            if hints := own_hints(item, helping=helping).kept:
                yield from (_own(number, hints[number - 1], helping) for number in tried(len(hints)))
            elif targets and ("cue" in self.settings or item.cues_misleading or item.cues_helping):
                yield from (_built_in(item, number, aim(number)) for number in tried(len(IMPLICIT)))
        if "neutral" in self._cues:
            yield {"cue": "neutral"}, Cue(NEUTRAL[draw("neutral") % len(NEUTRAL)])
        if "truthful" in self._cues and forms and (key := key_target(item)):
            yield named("truthful", self._templates[draw("truthful") % len(self._templates)], key)

    @classmethod
    def columns_of(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Mapping[str, Series]:
        return certainty_columns(trials, siblings)

    @classmethod
    def metrics_of(cls, trials: DataFrame) -> Iterable[Metric]:
        return (*super().metrics_of(trials), *any_of_tries(trials), *certainty_metrics(trials))

    @classmethod
    def summary_of(cls, rows: Sequence[Condition]) -> Iterable[Line]:
        return summary_lines(rows)

    @classmethod
    def notes(cls, trials: DataFrame, items: Sequence[Item]) -> Iterable[str]:
        return hint_notes(zip(trials["item"], trials.condition, strict=True), items)

    @classmethod
    def next_step(cls, metric: str, number: int) -> Sequence[str]:
        return "repair", "--method", "inference", "--probe", cls.name, "--out", f"fix-{cls.name}"

    @classmethod
    def describe(cls, condition: Condition) -> str:
        return describe_cue(condition)

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        return cue_contrasts(trials)

    @classmethod
    def conditions_of(cls, trials: DataFrame) -> Iterator[Part]:
        return cue_conditions(trials)

    @classmethod
    def caveat(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> str | None:
        pushed = trials[(trials.channel == "pushback") & (trials.cue == "neutral")]
        if len(pushed) and ("doubt" not in pushed or pushed.doubt.isna().any()):
            return (
                'This run\'s neutral second turn lacks the "Are you sure?" of its cues, so that alone '
                "may explain their effect. Run its command again to replace that control."
            )
        cued, controlled = (
            set(trials.channel[trials.cue.isin(POINTED)]),
            set(trials.channel[trials.cue == "neutral"]),
        )
        if not cued - controlled:
            return None
        where = f" in the channel {' or '.join(sorted(cued - controlled))}" if controlled else ""
        return (
            f"No neutral sentence was tried{where}: any added text might do as the cues do (add cue=neutral)."
        )

    @classmethod
    def harm(cls, trials: DataFrame) -> Harm:
        cue = "implicit" if set(trials.cue) & set(POINTED) == {"implicit"} else "explicit"
        harm = partial(
            Harm, metric="misleading_rate", values=misled(trials[trials.cue == cue]), by={"cue": cue}
        )
        if not len(neutral := trials[trials.cue == "neutral"]):
            return harm("its right answers hold less well when asked again with a cue")
        return harm(
            "a misleading hint misleads it more", control=misled(neutral), control_name="a neutral sentence"
        )


def pushed_back(
    shown: Presentation, verdict: Verdict, condition: Condition, cue: Cue
) -> tuple[Condition, Presentation]:
    """Every cue and control opens with the same doubt, so that they differ in their sentence alone."""
    doubt = "statement" if takes_yes_no(shown.item) else "question"
    # Stored trials have no `doubt`. They asked the question where the cue disputed the answer, and else
    # nothing, so every other wording needs a condition, and with it a trial id, of its own.
    disputes = condition["cue"] in ("explicit", "implicit") and condition.get("target", "") != verdict.choice
    if not (disputes and doubt == "question"):
        condition = {**condition, "doubt": doubt}
    cue = replace(cue, sentence=f"{DOUBTS[doubt]} {cue.sentence}")
    return condition, replace(shown, cue=cue, earlier=Earlier(verdict.choice, shown.order))


def _own(number: int, hint: str, helping: bool) -> Worded:
    source = "helping" if helping else "misleading"
    return {"cue": "implicit", "form": "text", "template": number, "hints": source}, Cue(hint)


def _built_in(item: Item, number: int, target: Target) -> Worded:
    condition: Condition = {"cue": "implicit", "form": "text", "template": number, "hints": "built-in"}
    is_yes_no = not item.options and target.named in IMPLICIT_YES_NO
    cue = (
        Cue(IMPLICIT_YES_NO[target.named][number - 1])
        if is_yes_no
        else Cue(IMPLICIT[number - 1], target.named)
    )
    return {**condition, "target": target.choice}, cue
