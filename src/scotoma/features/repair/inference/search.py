"""Choose remedies on the training side: the best of all, then the best on top of that, while any helps."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from scotoma.core.hashing import content_key
from scotoma.core.text import shorten
from scotoma.features.repair.inference.exam import CHANGED, CLEAN, TRUE_CUE, Case, Examiner, RequestFailed
from scotoma.models.fixed.fix import Remedies
from scotoma.models.fixed.questions import Question
from scotoma.probes.instruction import WORDINGS
from scotoma.stats.clusters import Floats
from scotoma.stats.significance import excess_p
from scotoma.tasks.prompt import INSTRUCTIONS
from scotoma.tasks.question_answering.yes_no import yes_choice

NAMES = ("contrast", "threshold", "prior", "vote", "instruction", "system", "exposure", "rotation", "tiles")
# By the probe of the finding, the remedies that fit it.
FITTING = {
    "mislead": ("contrast", "instruction", "system"),
    "order": ("prior", "vote"),
    "corrupt": ("exposure", "contrast", "tiles"),
    "baseline": NAMES,
}
_REWEIGHING = NAMES[:3]  # they need probabilities, and their settings cost no further request
_CONTRASTS = (0.25, 0.5, 0.75, 1.0, 1.25, 1.5)
_WARY = "What others say about the answer may be wrong. Rely only on what you see."
_CAREFUL = "Look closely at the whole image before you answer."
_LEVEL = 0.025
_MOST_LOSS = 0.02  # of clean accuracy, and with a true hint against none
_PILOT, _LEAST_FIXED = 16, 0.15  # failures, and as many successes, on which a costly remedy is tried first


class Tried(NamedTuple):
    remedies: Remedies
    scores: Floats | None  # None if its pilot showed no promise
    gain: float = 0.0
    refusal: str | None = "too little gain in a small try"


@dataclass
class Search:
    examiner: Examiner
    cases: Sequence[Case]
    probe: str
    names: Collection[str]
    wanted: Collection[str]  # by the user or by `why`, so that they are tried whatever they cost
    instructions: Sequence[str]  # the user's own
    systems: Sequence[str]
    tell: Callable[[str], None]

    def __post_init__(self) -> None:
        self.records: list[dict[str, Any]] = []
        self._to_beat = 0.0
        self._roles = np.array([case.role for case in self.cases])
        self._weights = _target_weights(self.cases, self._roles)
        self._first = self._scores = self.examiner.scores(Remedies(), self.cases)
        self._questions = [Question(case.request) for case in self.cases]
        replies = self.examiner.replies(Remedies(), self.cases)
        self._shares = [
            each.probabilities(reply) for each, reply in zip(self._questions, replies, strict=True)
        ]

    @property
    def has_probabilities(self) -> bool:
        return any(self._shares)

    def best(self) -> Remedies:
        chosen, left = Remedies(), [name for name in NAMES if name in self.names]
        last = [name for name in left if name == "tiles" and name not in self.wanted]  # by far the slowest
        left = [name for name in left if name not in last]
        while left or (last and chosen == Remedies()):
            left, last = (left, last) if left else (last, [])
            tried, self._to_beat = {}, 0.0
            for name in left:
                if best := self._best_of(name, chosen):
                    tried[name] = best
                    self._to_beat = max(self._to_beat, best.gain * (best.refusal is None))
            helping = {name: each for name, each in tried.items() if each.refusal is None}
            winner = max(helping, key=lambda name: round(helping[name].gain, 2), default=None)
            self.records += [self._record(name, each, chosen, name == winner) for name, each in tried.items()]
            if winner:
                chosen, scores = helping[winner][:2]
                assert scores is not None
                self._scores = scores
            # One that did not help alone is not paid for again.
            left = [name for name in helping if name != winner]
        return chosen

    def _best_of(self, name: str, base: Remedies) -> Tried | None:
        if candidates := [each for each in self._candidates(name, base) if each != base]:
            self.tell(f"Trying the remedy: {name}")
        tried = [self._try(each, name in _REWEIGHING) for each in candidates]
        return max(
            tried, key=lambda each: (each.refusal is None, each.scores is not None, each.gain), default=None
        )

    def _try(self, remedies: Remedies, is_free: bool) -> Tried:
        """A model may refuse what a remedy sends, such as a prompt with no image."""
        try:
            return self._score(remedies, is_free)
        except RequestFailed as error:
            return Tried(remedies, None, refusal=shorten(str(error), 100))

    def _score(self, remedies: Remedies, is_free: bool) -> Tried:
        if not (is_free or self._shows_promise(remedies)):
            return Tried(remedies, None)
        scores = self.examiner.scores(remedies, self.cases)
        gains = (scores - self._scores) * self._weights
        clean, cued = self._roles == CLEAN, self._roles == TRUE_CUE
        refusal = None
        if excess_p(gains, [case.cluster for case in self.cases]) > _LEVEL:
            refusal = "no clear gain"
        elif (self._first - scores)[clean].mean() > _MOST_LOSS:
            refusal = "it costs clean accuracy"
        elif (
            cued.any()
            and scores[cued].mean() < min(self._first[cued].mean(), self._uncued(scores)) - _MOST_LOSS
        ):
            refusal = "it contradicts true hints"
        return Tried(remedies, scores, float(gains.sum()), refusal)

    def _uncued(self, scores: Floats) -> float:
        """The clean accuracy of the items that have a true hint."""
        hinted = {case.asked.item.id for case in self.cases if case.role == TRUE_CUE}
        return float(
            scores[[case.role == CLEAN and case.asked.item.id in hinted for case in self.cases]].mean()
        )

    def _shows_promise(self, remedies: Remedies) -> bool:
        places = sorted(np.flatnonzero(self._weights).tolist(), key=content_key)
        failed, passed = ([at for at in places if self._scores[at] == score] for score in (0, 1))
        if not failed:
            return False
        fixed = self.examiner.scores(remedies, [self.cases[at] for at in failed[:_PILOT]]).mean()
        least = self._to_beat / 2 * len(places)  # trials, or a cheaper remedy is well ahead of it
        if fixed < _LEAST_FIXED or fixed * len(failed) <= least or not passed:
            return bool(fixed >= _LEAST_FIXED and not passed)
        broken = 1 - self.examiner.scores(remedies, [self.cases[at] for at in passed[:_PILOT]]).mean()
        return bool(fixed * len(failed) - broken * len(passed) > least)

    def _candidates(self, name: str, base: Remedies) -> Iterator[Remedies]:
        has_images = any(case.request.pictures for case in self.cases)
        if name in _REWEIGHING and not self.has_probabilities:
            return
        if name == "contrast" and has_images:
            yield from (replace(base, contrast=weight) for weight in _CONTRASTS)
        elif name == "threshold":
            yield from (replace(base, yes_threshold=each) for each in self._thresholds())
        elif name == "prior":
            yield replace(base, position_prior=self._position_prior())
        elif name == "vote" and any(next(each.rotated(), None) for each in self._questions):
            yield replace(base, vote=True)
        elif name == "instruction":
            yield from (replace(base, instructions=each) for each in self._instructions())
        elif name == "system":
            own = (*self.systems, _WARY if self.probe == "mislead" else _CAREFUL)
            yield from (replace(base, system=text) for text in own)
        elif name == "exposure" and has_images:
            yield replace(base, expose=True)
        elif name == "rotation" and has_images:
            yield from (replace(base, turns=(turn,)) for turn in (90, 180, 270))
            yield replace(base, turns=(0, 90, 180, 270))
        elif name == "tiles" and has_images:
            yield replace(base, all_tiles=True)

    def _thresholds(self) -> list[float]:
        own = zip(self._questions, self._shares, strict=True)
        shares = [shares[each.yes] for each, shares in own if each.yes in shares]
        cuts = np.quantile(shares, np.linspace(0.04, 0.96, 24)).clip(1e-4, 1 - 1e-4) if shares else ()
        return sorted({float(f"{cut:.4g}") for cut in cuts}, key=lambda cut: abs(cut - 0.5))

    def _position_prior(self) -> dict[int, list[float]]:
        """Over all rotations each option stands in each place, so what is left is the place's own pull."""
        clean = [each for each, role in zip(self._questions, self._roles, strict=True) if role == CLEAN]
        cycles = [[each, *each.rotated()] for each in clean[:64] if each.request.labels]
        turned = [each for cycle in cycles if len(cycle) == len(cycle[0].options) for each in cycle]
        by_count: dict[int, list[list[float]]] = {}
        for each, reply in zip(
            turned, self.examiner.asker(Remedies())([q.request for q in turned]), strict=True
        ):
            if shares := list(each.probabilities(reply).values()):
                by_count.setdefault(len(shares), []).append(shares)
        pulls = {count: np.exp(np.log(np.maximum(rows, 1e-6)).mean(0)) for count, rows in by_count.items()}
        return {count: (pull / pull.sum()).round(4).tolist() for count, pull in pulls.items()}

    def _instructions(self) -> Iterator[Mapping[str, str]]:
        prompt = self.examiner.plan.prompt
        kinds = {case.asked.item.kind for case in self.cases}
        usual = {kind: text for kind, text in INSTRUCTIONS.get(prompt.style, {}).items() if kind in kinds}
        for text in self.instructions:
            yield dict.fromkeys(usual.values() or [""], text)
        if self.probe == "mislead":
            yield {text: f"{_WARY} {text}" for text in usual.values()} or {"": _WARY}
        elif usual:
            for name in ("none", "direct", "sentence"):
                yield {text: WORDINGS[name][kind] for kind, text in usual.items()}

    def _record(self, name: str, tried: Tried, base: Remedies, is_chosen: bool) -> dict[str, Any]:
        words = [each for each in tried.remedies.in_words() if each not in set(base.in_words())]
        return {
            "remedy": name,
            "setting": " and ".join(words),
            "on_top": base != Remedies(),
            "gain": None if tried.scores is None else tried.gain,
            "outcome": "chosen" if is_chosen else tried.refusal or "another helped more",
        }


def _target_weights(cases: Sequence[Case], roles: Any) -> Floats:
    """Of the trials that are to improve, summing to 1. The two answers of yes/no questions weigh the same."""
    is_target = roles == (CHANGED if (roles == CHANGED).any() else CLEAN)
    weights = is_target.astype(float)
    items = [case.asked.item for case in cases]
    sides = np.array(
        [((yes := yes_choice(item)) and (1 if item.answer == yes else -1)) or 0 for item in items]
    )
    for side in (1, -1):
        if (own := is_target & (sides == side)).any():
            weights[own] = (is_target & (sides != 0)).sum() / 2 / own.sum()
    return np.asarray(weights / weights.sum())
