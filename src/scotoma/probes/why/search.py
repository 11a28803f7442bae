"""Find the cause of one failure, cheap explanations first.

Many edits find lucky flips. So an edit counts only if fresh variations of it are all right too, while sham
edits of the same size stay wrong. The search is written as if it asked its own questions: where it needs a
trial that has not been made, it raises `Wanted`, and it is run again from the start once that is stored.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from scotoma.core.boxes import Box, area, centre, overlap
from scotoma.core.hashing import canonical_json
from scotoma.core.items import LETTERS, Kind
from scotoma.core.messages import Status
from scotoma.core.options import rotations
from scotoma.core.pictures import Picture
from scotoma.core.trials import Condition, Verdict
from scotoma.grading.instructions import is_set
from scotoma.metrics.agreement import is_one_answer
from scotoma.probes.base import Change, Outcome
from scotoma.probes.instruction import WORDINGS, Instruction
from scotoma.probes.reword import Reword
from scotoma.probes.why import regions
from scotoma.tasks.presentation import Cue, Presentation
from scotoma.tasks.prompt import Prompt
from scotoma.tasks.question_answering.cues import NEUTRAL
from scotoma.transforms.base import Transform
from scotoma.transforms.geometry import Crop, Pad, Rotate
from scotoma.transforms.pixels import Brighten, Dither, Expose, Hide

_REPEATS = 3
_FIRST_FILLERS = 4
_ROUNDS = ((3, 3), (5, 5), (7, 7))  # fresh variations and shams in all; each round allows one more right sham
_MOST_CANDIDATES = 3
_SALIENT = 4
_LEAST_ZOOM, _LEAST_HIDDEN = 0.12, 0.06  # of a side
_FILLERS = (*NEUTRAL, "Here is the next one.", "This is from last week.", "One more for the list.")
# A turn or a crop would change what these words are true of.
_DIRECTION = re.compile(
    r"\b(?:left|right|above|below|top|bottom|upper|lower|under|beneath|facing|pointing)\b", re.IGNORECASE
)
_FRAME = re.compile(r"\b(?:corner|half|quadrant|side of the (?:image|picture|photo))\b", re.IGNORECASE)


class Wanted(Exception):
    def __init__(self, changes: Sequence[Change]) -> None:
        self.changes = changes


class Diagnosis(NamedTuple):
    cause: str
    evidence: Sequence[Condition] = ()  # of the trials that show it, the most telling first
    region: Box | None = None  # in shares of the image's width and height


class Search:
    def __init__(
        self,
        shown: Presentation,
        history: Sequence[Outcome],
        prompt: Prompt,
        others: Sequence[Sequence[Picture]],
    ) -> None:
        """`others` are the images of a few other items."""
        self._shown, self._item, self._prompt, self._others = shown, shown.item, prompt, others
        self._failure = history[0].verdict
        self._known = {canonical_json(each.condition): each for each in history[1:]}
        self._words = " ".join((shown.question, *shown.options))

    def diagnose(self) -> Diagnosis:
        if self._failure.status is not Status.ANSWERED:
            return Diagnosis("unread")
        stages = [self._noise, self._position, self._fragile, self._wording]
        if self._shown.pictures:
            stages += [self._exposure, self._orientation, self._region, self._prior]
        return next(filter(None, (stage() for stage in stages)), Diagnosis("unexplained"))

    def _ask(self, changes: Iterable[Change]) -> list[Outcome]:
        listed = list(changes)
        if lacking := [each for each in listed if canonical_json(each[0]) not in self._known]:
            raise Wanted(lacking)
        return [self._known[canonical_json(condition)] for condition, _ in listed]

    def _fixes(self, changes: Iterable[Change]) -> list[bool]:
        return [bool(each.verdict.correct) for each in self._ask(changes)]

    def _is_same(self, verdict: Verdict) -> bool:
        first = self._failure
        if verdict.choice is None or first.choice is None:
            return False
        return is_one_answer(first.grader, first.choice, verdict.choice, first.correct, verdict.correct)

    def _confirmed(
        self,
        cause: str,
        edit: Change,
        fresh: Callable[[int], Change],
        shams: Sequence[Change],
        region: Box | None = None,
    ) -> Diagnosis | None:
        if not self._fixes([fresh(0)])[0]:
            return None
        for allowed, (variations, controls) in enumerate(_ROUNDS):
            tried = [*map(fresh, range(variations)), *shams[:controls]]
            right = self._fixes(tried)
            if not all(right[:variations]) or sum(right[variations:]) >= len(_ROUNDS):
                return None
            if sum(right[variations:]) <= allowed:
                if (cause == "wording" or self._filled()) and not self._outlasts_fillers(edit):
                    return None
                return Diagnosis(cause, [edit[0], *(condition for condition, _ in tried)], region)
            if len(shams) <= controls:
                return None
        return None

    def _filled(self) -> list[Outcome]:
        """The trials in which a neutral sentence alone undoes the failure."""
        tried = self._ask(self._with_filler(self._unchanged, number) for number in range(_FIRST_FILLERS))
        return [each for each in tried if each.verdict.correct]

    def _fragile(self) -> Diagnosis | None:
        """Where anything at all undoes a failure, no edit can be told from luck."""
        fixed = self._filled()
        return Diagnosis("noise", [each.condition for each in fixed]) if len(fixed) > 1 else None

    def _outlasts_fillers(self, edit: Change) -> bool:
        return all(self._fixes(self._with_filler(edit, number) for number in range(len(_FILLERS))))

    def _noise(self) -> Diagnosis | None:
        again: list[Change] = [
            (
                {"edit": "again", "number": number},
                replace(self._shown.transformed(*[Dither(number)] * (number > 1)), sample=number),
            )
            for number in range(1, _REPEATS + 1)
        ]
        changed = [each for each in self._ask(again) if not self._is_same(each.verdict)]
        changed.sort(key=lambda each: not each.verdict.correct)
        return Diagnosis("noise", [each.condition for each in changed]) if changed else None

    def _position(self) -> Diagnosis | None:
        """Every order puts another text in the chosen place, and the model stays with the place."""
        choice, item = self._failure.choice or "", self._item
        if not item.options or is_set(item) or not self._prompt.shows("options") or choice not in LETTERS:
            return None
        place = LETTERS.index(choice)
        orders = [order for _, order in rotations(item) if order[place] != place][:_REPEATS]
        turned: list[Change] = [
            ({"edit": "order", "first": order[0]}, replace(self._shown, order=order)) for order in orders
        ]
        # One other order is too little evidence, so it is asked again in other words, as is the first.
        controls = [
            self._with_filler(each, number)
            for each in (*turned, self._unchanged)
            for number in range(_REPEATS)
        ]
        for changes in (turned[:1], turned, controls if len(turned) < _REPEATS else []):
            outcomes = zip(changes, self._ask(changes), strict=True)
            if not all(each.verdict.choice == LETTERS[shown.order[place]] for (_, shown), each in outcomes):
                return None
        telling = sorted(self._ask(turned), key=lambda each: not each.verdict.correct)
        return Diagnosis("position", [each.condition for each in telling]) if turned else None

    @property
    def _unchanged(self) -> Change:
        return {"edit": "none"}, self._shown

    def _with_filler(self, change: Change, number: int) -> Change:
        return {**change[0], "filler": number}, replace(change[1], cue=Cue(_FILLERS[number]))

    def _wording(self) -> Diagnosis | None:
        shown, item = self._shown, self._item
        edits: list[Change] = []
        if not Instruction({}).unfit(item, self._prompt):
            edits += [
                ({"edit": "instruction", "name": name}, replace(shown, instruction=WORDINGS[name][item.kind]))
                for name in ("direct", "none")
            ]
        if item.question and self._prompt.shows("question"):
            own = [each for _, each in Reword({}).changes(shown, self._failure, 0)][:2]
            own = own or [replace(shown, question=f"Please look closely, and tell me: {shown.question}")]
            edits += [({"edit": "rephrase", "number": number}, each) for number, each in enumerate(own)]
        shams = [self._with_filler(self._unchanged, number) for number in range(len(_FILLERS))]
        for edit, is_fixed in zip(edits, self._fixes(edits), strict=True):
            if is_fixed and (
                found := self._confirmed("wording", edit, partial(self._with_filler, edit), shams)
            ):
                return found
        return None

    def _edited(self, name: str, *transforms: Transform) -> Change:
        settings = " ".join(f"{value:g}" for each in transforms for value in vars(each).values())
        return {"edit": name, "settings": settings}, self._shown.transformed(*transforms)

    def _exposure(self) -> Diagnosis | None:
        level = max(0.01, regions.brightness(self._shown.pictures[0]))
        gain = round(min(12, 0.5 / level), 2)
        families: list[Callable[[float], Transform]] = [lambda step: Expose(round(0.5 + step, 3))]
        if not 0.7 < gain < 1.4:
            families.append(lambda step: Brighten(round(gain * (1 + 2 * step), 3)))
        edits = [self._edited("exposure", family(0)) for family in families]
        # As large a change of brightness, the wrong way.
        shams = [
            self._edited("sham exposure", Brighten(round((0.9 - 0.06 * n) ** (1 if gain > 1 else -1), 3)))
            for n in range(7)
        ]
        for family, edit, is_fixed in zip(families, edits, self._fixes(edits), strict=True):

            def fresh(number: int, family: Callable[[float], Transform] = family) -> Change:
                return self._edited("exposure", family(0.012 * (number + 1) * (-1) ** number))

            if is_fixed and (found := self._confirmed("exposure", edit, fresh, shams)):
                return found
        return None

    def _orientation(self) -> Diagnosis | None:
        if self._item.kind is Kind.LOCATION or _DIRECTION.search(f"{self._words} {self._item.answer}"):
            return None
        turns = (90, 180, 270)
        right = [
            turn
            for turn, is_fixed in zip(
                turns, self._fixes(self._edited("rotate", Rotate(each)) for each in turns), strict=True
            )
            if is_fixed
        ]

        def turned(name: str, degrees: int, number: int) -> Change:
            return self._edited(name, Rotate(degrees), Pad(0, 0, round(0.005 * (number + 1), 3), 0))

        if (
            not 0 < len(right) < len(turns)
        ):  # a model that any turn puts right has only lost sight of something
            return None
        wrong = [each for each in (*turns, 0) if each not in right]
        shams = [turned("sham rotate", wrong[number % len(wrong)], number) for number in range(7)]
        edit = self._edited("rotate", Rotate(right[0]))
        return self._confirmed("orientation", edit, lambda number: turned("rotate", right[0], number), shams)

    def _zoom(self, box: Box) -> Change:
        return self._edited("zoom", Crop(*box, enlarge=True))

    def _hide(self, box: Box) -> Change:
        return self._edited("hide", Hide(*box))

    def _region(self) -> Diagnosis | None:
        """A crop both enlarges and removes. If removing the rest is enough, the cause lies in that rest."""
        tried = 0
        for candidates in () if _FRAME.search(self._words) else self._zoom_candidates():
            for box in self._working(self._zoom, candidates()):
                if self._fixes([self._edited("keep", Hide(*box, outside=True))])[0]:
                    if found := self._distraction([box]):
                        return found
                elif found := self._settle("detail", self._zoom, box, _LEAST_ZOOM):
                    return found
                if (tried := tried + 1) == _MOST_CANDIDATES:
                    return self._distraction([])
        return self._distraction([])

    def _zoom_candidates(self) -> list[Callable[[], Sequence[Box]]]:
        """From coarse to fine. Probabilities tell which part to look closer at, and without them all must
        be tried.
        """
        if known := self._targets():
            lefts, tops, rights, bottoms = zip(*known, strict=True)
            whole = (min(lefts), min(tops), max(rights), max(bottoms))
            own = [
                regions.grown(box, factor, _LEAST_ZOOM)
                for box in (whole, max(known, key=area))
                for factor in (2.5, 1.4)
            ]
            return [lambda: [each for each in dict.fromkeys(own) if area(each) < 0.7]]
        coarse = regions.tiles(regions.WHOLE, 2, 0.6)

        def small() -> list[Box]:
            return [
                regions.grown(box, 2.5, _LEAST_ZOOM)
                for box in regions.salient(self._shown.pictures[0])
                if area(box) < 0.04
            ]

        def finer() -> list[Box]:
            likeliest = self._likeliest(self._zoom, coarse)
            return regions.tiles(likeliest, 2, 0.58) if likeliest else regions.tiles(regions.WHOLE, 3, 0.4)

        return [lambda: coarse, lambda: small()[:_SALIENT], finer, lambda: small()[_SALIENT : 2 * _SALIENT]]

    def _distraction(self, kept: Sequence[Box]) -> Diagnosis | None:
        spared = self._targets()

        def allowed(boxes: Iterable[Box]) -> list[Box]:
            is_clear = (
                box
                for box in boxes
                if all(area(overlap(box, each)) < 0.3 * area(each) for each in spared)
                and all(area(overlap(box, each)) < 0.999 * area(box) for each in kept)
            )
            return list(is_clear)

        things = [regions.grown(box, 1.2, _LEAST_HIDDEN) for box in regions.salient(self._shown.pictures[0])]
        grids = [
            regions.tiles(regions.WHOLE, 2, 0.55),
            *([regions.tiles(regions.WHOLE, 3, 0.4)] if kept else []),
        ]
        for candidates in (allowed(things)[:_SALIENT], *map(allowed, grids)):
            for box in self._working(self._hide, candidates)[:2]:
                if found := self._settle("distraction", self._hide, box, _LEAST_HIDDEN, spared):
                    return found
        return None

    def _working(self, edit: Callable[[Box], Change], boxes: Sequence[Box]) -> list[Box]:
        """Those under which the answer is right, the surest first."""
        outcomes = zip(boxes, self._ask(map(edit, boxes)), strict=True)
        right = [(box, self._sureness(each)) for box, each in outcomes if each.verdict.correct]
        return [box for box, _ in sorted(right, key=lambda each: -(each[1] or 0))]

    def _likeliest(self, edit: Callable[[Box], Change], boxes: Sequence[Box]) -> Box | None:
        sureness = [self._sureness(each) or 0 for each in self._ask(map(edit, boxes))]
        return boxes[sureness.index(max(sureness))] if max(sureness) > 1.05 * min(sureness) else None

    def _sureness(self, outcome: Outcome) -> float | None:
        """The probability of the right answer, with the options in their own order."""
        answer = self._item.answer
        return (outcome.probabilities or {}).get(answer.capitalize()) if isinstance(answer, str) else None

    def _settle(
        self, cause: str, edit: Callable[[Box], Change], box: Box, least: float, avoided: Sequence[Box] = ()
    ) -> Diagnosis | None:
        """Narrow a region down, and confirm the smallest that still works."""
        found = [box]
        is_tight = cause == "detail" and self._targets()
        while (
            not is_tight
            and len(found) < 3
            and area(found[-1]) > 0.1
            and min(regions.size_of(found[-1])) > least
        ):
            parts = [
                *regions.tiles(found[-1], 2, 0.65),
                regions.around(*centre(found[-1]), *(0.65 * side for side in regions.size_of(found[-1]))),
            ]
            if not (smaller := self._working(edit, parts)):
                break
            found.append(smaller[0])
        for each in reversed(found[-2:]):
            shams = list(map(edit, regions.elsewhere(each, _ROUNDS[-1][1], tuple(avoided))))
            fresh = [edit(regions.variation(each, number)) for number in range(_ROUNDS[-1][0])]
            if sure := self._confirmed(cause, edit(each), fresh.__getitem__, shams, each):
                return sure
        return None

    def _targets(self) -> list[Box]:
        if not self._item.boxes:
            return []
        size = self._shown.pictures[0].size()
        shares = (
            [min(1, max(0, at / side)) for at, side in zip(box, size * 2, strict=True)]
            for box in self._item.boxes
        )
        return [
            (left, top, right, bottom) for left, top, right, bottom in shares if left < right and top < bottom
        ]

    def _prior(self) -> Diagnosis | None:
        blind: Change = {"edit": "no image"}, replace(self._shown, show_pictures=False)
        swapped: list[Change] = [
            (
                {"edit": "other image", "image": each[0].digest[:8]},
                replace(self._shown, pictures=(each[0],) * len(self._shown.pictures)),
            )
            for each in self._others
        ]
        for changes in (swapped, [blind]):
            if not all(self._is_same(each.verdict) for each in self._ask(changes)):
                return None
        return Diagnosis("prior", [condition for condition, _ in (blind, *swapped)])
