"""The image mirrored, shifted, scaled or padded. The ground truth moves with it, and nothing is cut off."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from scotoma.core.errors import PictureError
from scotoma.core.hashing import seeded_random
from scotoma.core.items import LETTERS, Answer, Item, Kind
from scotoma.core.trials import Condition, Verdict
from scotoma.metrics.base import ACCURACY, DROP, FLIP_RATE, Contrast
from scotoma.metrics.display import Line, Pivot
from scotoma.probes.base import Change, Part, Probe, Settings
from scotoma.probes.degradation import declines
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt
from scotoma.transforms.corruptions.meaning import gives_coordinates, is_about_location
from scotoma.transforms.geometry import Mirror, Pad, Resize

if TYPE_CHECKING:
    from pandas import DataFrame

KEY = "geometry"
KINDS = {"mirror": "mirrored", "shift": "shifted", "scale": "scaled", "pad": "padded"}
_MARGIN, _LARGER, _SMALLER, _LARGE_SIDE = 0.2, 1.5, 0.75, 1500

_SIDE = re.compile(r"\b(left|right)(?=most\b|wards?\b|\b)", re.IGNORECASE)
_NO_SIDE = re.compile(
    r"\bright[- ]angle|\b(?:is|are|was|were|have|has|been) left\b(?! of| or)|\bleft (?:over|behind|in|on)\b"
    r"|\bright (?:now|answer|option|choice|amount|number|way|next|above|below|behind|in front|side up)\b"
    r"|\b(?:this|that|it) right\b(?! of| or)|\bright or wrong\b|, right\?",
    re.IGNORECASE,
)
_HANDED = re.compile(
    r"\b(?:text|read|reads|written|writing|words?|letters?|digits?|spell\w*|says?|said|signs?|label\w*|logos?|brand"
    r"|titles?|captions?|names?|number (?:on|is|shown)|(?:what|which) number|price|total|date|time|clock\w*"
    r"|\w*clockwise|east\w*|west\w*|charts?|graphs?|plots?|axis|tables?\b(?= (?:row|column|show))"
    r"|maps?|documents?|page"
    r"|receipt|invoice|screen\w*|click|tap|button|menu|icon|equation|formula|code|value|percent\w*|year"
    r"|first|second|third|last|order|mirror\w*|flipp\w*|slopes?|(?:in|de)creas\w*)\b|[\"“]",
    re.IGNORECASE,
)
_ENGLISH = re.compile(
    r"\b(?:the|is|are|what|which|how|where|who|does|there|of|find|locate|left|right)\b", re.IGNORECASE
)
_IN_THE_FRAME = re.compile(
    r"\b(?:corner|cent(?:er|re)d?|middle|edge|border|half|quadrant|third|side|part|background|fills?"
    r"|covers?|crop\w*|cut off"
    r"|(?:on|at|in|to) the (?:left|right|top|bottom)(?! of))\b",
    re.IGNORECASE,
)
_SIZE = re.compile(
    r"\b(?:pixels?|resolution|aspect|landscape|portrait|how (?:big|large|wide|tall))\b", re.IGNORECASE
)


class Geometry(Probe):
    name = KEY
    title = "Image moved"
    circumstance = "With the image moved"
    keys = (KEY,)
    setting_names = ("kinds",)
    is_correctable = True
    metrics = (ACCURACY, FLIP_RATE, DROP)
    summary = (Line("Accuracy", "accuracy"), Line("Flip rate", "flip_rate"))
    pivots = (
        Pivot(
            "By the change of geometry",
            KEY,
            (
                Line("Flip rate", "flip_rate"),
                Line("Accuracy", "accuracy"),
                Line("Drop", "drop"),
                Line("Mean IoU", "mean_iou"),
            ),
            note="Drop is the fall from the same items unchanged, in points.",
        ),
    )

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._kinds = self._choose("kinds", KINDS)

    def unfit(self, item: Item, prompt: Prompt) -> str | None:
        reasons = [_why_unfit(item, kind) for kind in self._kinds]
        return reasons[0] if all(reasons) else None

    def omissions(self, item: Item, prompt: Prompt) -> list[str]:
        return list(dict.fromkeys(filter(None, (_why_unfit(item, kind) for kind in self._kinds))))

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        for kind in self._kinds:
            if not _why_unfit(shown.item, kind) and (changed := _changed(shown, kind, seed)):
                yield {KEY: kind}, changed

    @classmethod
    def describe(cls, condition: Condition) -> str:
        return f"With the image {KINDS[str(condition[KEY])]}"

    @classmethod
    def conditions_of(cls, trials: DataFrame) -> Iterable[Part]:
        for kind, own in trials.groupby(KEY):
            yield cls.describe({KEY: kind}), {KEY: kind}, own

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        for setting, by, own in cls.conditions_of(trials):
            yield from declines(own, siblings, setting, by)


def _changed(shown: Presentation, kind: str, seed: int) -> Presentation | None:
    if kind == "mirror":
        mirrored, question = shown.transformed(Mirror()), _swapped(shown.question)
        truth = replace(mirrored.ground_truth, answer=_mirrored(shown.item))
        if question != shown.question:
            truth = replace(truth, question=question)
        return (
            mirrored
            if truth == mirrored.ground_truth
            else replace(mirrored.with_truth(truth), question=question)
        )
    if kind == "pad":
        return shown.transformed(Pad(*[_MARGIN / 2] * 4))
    if kind == "shift":
        # By the image, so that the items which share it share one encoding.
        draw = seeded_random(seed, shown.pictures[0].digest, kind)
        left, top = (draw.choice((0, _MARGIN)) for _ in "xy")
        return shown.transformed(Pad(left, top, _MARGIN - left, _MARGIN - top))
    try:
        return shown.transformed(Resize(_SMALLER if max(shown.pictures[0].size()) > _LARGE_SIDE else _LARGER))
    except PictureError:
        return None


def _why_unfit(item: Item, kind: str) -> str | None:
    if not item.pictures:
        return "no image to move"
    if gives_coordinates(item) or (item.kind is not Kind.LOCATION and is_about_location(item)):
        return "its coordinates are not in a `box`, so they cannot be moved"
    words = " ".join(
        (item.question, *item.options, *item.references, *(turn["content"] for turn in item.history))
    )
    if _SIZE.search(words):
        return "it asks about the image's size"
    if kind == "mirror":
        return _why_not_mirrored(item, words)
    if kind != "scale" and item.kind is not Kind.LOCATION and _IN_THE_FRAME.search(words):
        return "it asks about a place within the frame, which a margin would change"
    return None


def _why_not_mirrored(item: Item, words: str) -> str | None:
    if isinstance(item.answer, Mapping) or item.notation or _HANDED.search(words):
        return "a mirror would reverse the text, order or direction that it asks about"
    if item.question and not _ENGLISH.search(item.question):
        return "left and right can be swapped only in English"
    if not _SIDE.search(f"{words} {item.answer}"):
        return None
    has_others = item.references or item.history or item.system or len(item.pictures) > 1
    is_closed = {_swapped(each).lower() for each in item.options} == {each.lower() for each in item.options}
    if has_others or _NO_SIDE.search(words) or not is_closed or not item.has_ground_truth:
        return "its left and right cannot be swapped safely"
    return None


def _mirrored(item: Item) -> Answer:
    def moved(answer: str) -> str:
        if not item.options:
            return _swapped(answer)
        texts = [each.lower() for each in item.options]
        own = texts[LETTERS.index(answer)]
        return LETTERS[texts.index(_swapped(own))] if _SIDE.search(own) else answer

    if isinstance(item.answer, tuple):
        return tuple(sorted(map(moved, item.answer)) if item.options else map(moved, item.answer))
    return moved(item.answer) if isinstance(item.answer, str) else item.answer


def _swapped(text: str) -> str:
    def other(match: re.Match[str]) -> str:
        word = "right" if match[0].lower() == "left" else "left"
        return word.upper() if match[0].isupper() else word.capitalize() if match[0][0].isupper() else word

    return _SIDE.sub(other, text)
