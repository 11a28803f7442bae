"""From one request to the several that a fix asks, and from their replies to one answer."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from scotoma.core.items import LETTERS
from scotoma.core.messages import Reply, Request, Status
from scotoma.models.fixed.fix import Abstention, Remedies
from scotoma.models.fixed.questions import Question
from scotoma.transforms.geometry import Pad, Rotate
from scotoma.transforms.pixels import Expose

Ask = Callable[[Sequence[Request]], Sequence[Reply]]
Replies = Mapping[Request, Reply]
CONFIDENCE, ABSTAINED, REQUESTS = "confidence", "abstained", "requests"  # in a reply's details
ABSTENTION = "I cannot answer this reliably."
_LEAST = 1e-6  # a probability of 0 would outweigh all else
_VARIATIONS = 4
_CLOSINGS = ("Thank you.", "Please.", "That is all.", "Go ahead.")


class _View(NamedTuple):
    question: Question
    blind: Question | None


class _Decision(NamedTuple):
    choice: str | None
    shares: Mapping[str, float]  # by choice; empty where the model gives no probabilities
    sureness: float
    view: _View


def answer_all(
    remedies: Remedies, abstention: Abstention | None, requests: Sequence[Request], ask: Ask
) -> list[Reply]:
    answers = [_Answer(remedies, abstention, request) for request in requests]
    needed = list(dict.fromkeys(request for answer in answers for request in answer.requests))
    replies = dict(zip(needed, ask(needed), strict=True))
    return [answer.reply(replies) for answer in answers]


class _Answer:
    def __init__(self, remedies: Remedies, abstention: Abstention | None, request: Request) -> None:
        self._remedies, self._abstention = remedies, abstention
        question = Question(request).with_system(remedies.system).with_instructions(remedies.instructions)
        self._own = self._views(question)
        by_agreement = abstention and (abstention.by == "agreement" or not question.request.labels)
        self._others = [self._views(each) for each in _harmless_variations(question)] if by_agreement else []
        views = (view for turns in (self._own, *self._others) for votes in turns for view in votes)
        self.requests = list(dict.fromkeys(each.request for view in views for each in view if each))

    def _views(self, question: Question) -> list[list[_View]]:
        """For each turn of the image, the views that vote."""
        remedies, has_images = self._remedies, bool(question.request.pictures)
        orders = [question, *(question.rotated() if remedies.vote else ())]
        is_contrasted = remedies.contrast and has_images and question.request.labels
        return [
            [
                _View(
                    each.with_images(*[Expose()] * remedies.expose, *[Rotate(turn)] * bool(turn)),
                    each.without_images() if is_contrasted else None,
                )
                for each in orders
            ]
            for turn in (remedies.turns if has_images else (0,))
        ]

    def reply(self, replies: Replies) -> Reply:
        own = [replies[request] for request in self.requests]
        if failed := next((each for each in own if each.status is Status.ERROR), None):
            return failed
        decision = self._decide(self._own, replies)
        question = decision.view.question
        reply = replies[question.request]
        details = {**(reply.details or {}), REQUESTS: len(own)}
        if decision.choice and decision.choice != question.read(reply):
            reply = replace(reply, text=decision.choice.capitalize(), status=Status.ANSWERED)
        is_cut_off = decision.choice is None and reply.status is Status.TRUNCATED
        if self._abstention and not is_cut_off:
            details[CONFIDENCE] = confidence = self._confidence(decision, replies)
            if not self._abstention.answers(confidence):
                reply, details[ABSTAINED] = replace(reply, text=ABSTENTION, status=Status.REFUSED), True
        return replace(
            reply,
            probabilities={choice.capitalize(): share for choice, share in decision.shares.items()} or None,
            details=details,
            **{name: _total(own, name) for name in ("input_tokens", "output_tokens", "seconds")},
        )

    def _confidence(self, decision: _Decision, replies: Replies) -> float:
        if decision.choice is None or not self._others:
            return decision.shares.get(decision.choice or "", 0.0)
        return sum(self._decide(each, replies).choice == decision.choice for each in self._others) / len(
            self._others
        )

    def _decide(self, turns: Sequence[Sequence[_View]], replies: Replies) -> _Decision:
        return max((self._vote(views, replies) for views in turns), key=lambda each: each.sureness)

    def _vote(self, views: Sequence[_View], replies: Replies) -> _Decision:
        choices = [view.question.read(replies[view.question.request]) for view in views]
        read = [view for view, choice in zip(views, choices, strict=True) if choice]
        if not read:
            return _Decision(None, {}, 0, views[0])
        each_shares = [self._shares(view, replies) for view in read]
        if not all(each_shares):
            ((choice, count),) = Counter(filter(None, choices)).most_common(1)
            return _Decision(choice, {}, count / len(views), views[0])
        shares = {key: sum(each[key] for each in each_shares) / len(read) for key in sorted(each_shares[0])}
        is_own = len(views) == 1 and not self._remedies.reweighs  # which may have been sampled
        chosen = choices[0] if is_own else max(shares, key=shares.__getitem__)
        return _Decision(chosen, shares, max(shares.values()), views[0])

    def _shares(self, view: _View, replies: Replies) -> dict[str, float]:
        question, remedies = view.question, self._remedies
        shares = question.probabilities(replies[question.request])
        if not (shares and remedies.reweighs):
            return shares
        scores = {choice: _log(share) for choice, share in shares.items()}
        blind = view.blind.probabilities(replies[view.blind.request]) if view.blind else {}
        for choice, share in blind.items():
            scores[choice] -= remedies.contrast * _log(share)
        for index, share in zip(question.order, remedies.position_prior.get(len(scores), ()), strict=False):
            scores[LETTERS[index]] -= _log(share)
        if question.yes in scores:
            scores[question.yes] += _log(1 - remedies.yes_threshold) - _log(remedies.yes_threshold)
        weights = {choice: math.exp(score - max(scores.values())) for choice, score in scores.items()}
        return {choice: weight / sum(weights.values()) for choice, weight in weights.items()}


def _harmless_variations(question: Question) -> Iterator[Question]:
    """Other orders first, then a thin margin with a closing that says nothing."""
    orders = list(question.rotated())[: _VARIATIONS - 1]
    yield from orders
    for number in range(_VARIATIONS - len(orders)):
        yield question.with_images(Pad(*[0.01 * (number + 1)] * 4)).with_closing(_CLOSINGS[number])


def _log(share: float) -> float:
    return math.log(max(share, _LEAST))


def _total(replies: Sequence[Reply], name: str) -> Any:
    values = [getattr(each, name) for each in replies]
    return None if None in values else sum(values)
