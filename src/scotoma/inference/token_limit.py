"""How many tokens a request may take, where the limit is scotoma's own. It is learnt from the replies."""

import zlib
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from scotoma.core.messages import LAST_LIMIT, UNKNOWN_ENDING, Decoding, Reply, Request, Status
from scotoma.core.model import Model
from scotoma.grading.captions.replies import visible_text

_STEPS = (256, 1024, 4096, 16384)
SAMPLE = 4  # requests that try a limit before the others do
_CHEAP, _CHEAP_TRIES = 1024, 16  # a limit this low gets more tries
_TRY_EVERY = 16  # of the requests that were refused more room; the next may be one that ends
_PROMPT_TOKENS = 500  # what asking again costs, besides the reply that is thrown away
_UNUSED_SHARE = 1 / 16  # room is not free: it narrows a local batch, and counts towards a rate limit
_REMEMBERED = 200


class _Outcome(NamedTuple):
    limit: int  # the least that it needed, or the one that it ran to
    ended: bool


class TokenLimit:
    """A limit that the user set has one step, and nothing to learn."""

    def __init__(
        self, first: int, *, is_ours: bool, start: int | None = None, also: int | None = None
    ) -> None:
        self.steps = [first]
        if is_ours:
            self.steps = sorted({first, also or first, *(step for step in _STEPS if step > first)})
        self.start = start if start in self.steps else first
        self._outcomes: deque[_Outcome] = deque(maxlen=_REMEMBERED)
        # By limit, and by whether the reply had been repeating itself: what more room has led to.
        self._ended: Counter[tuple[int, bool]] = Counter()
        self._wasted: Counter[tuple[int, bool]] = Counter()
        self._refused: Counter[tuple[int, bool]] = Counter()

    def after(self, limit: int, reply: Reply, before: Reply | None) -> int | None:
        """The limit for asking again, if this one cut the reply off and a larger one could help.

        It does so even if an answer could be read, since an explanation may weigh an option and reject it.
        """
        if not is_cut_off(reply, limit) or LAST_LIMIT in (reply.details or {}):
            return None
        if (
            before
            and reply.text == before.text
            and reply.output_tokens == before.output_tokens
            and reply.text
        ):
            return None  # something else ends it there
        return next((step for step in self.steps if step > limit), None)

    def is_worth_trying(self, limit: int, cut: Reply, in_flight: int = 0) -> bool:
        """Repetition alone proves no loop, so a few such replies get all the room, and show if it helps."""
        key = (limit, repeats_itself(cut.text))
        patience = _CHEAP_TRIES if limit <= _CHEAP and not key[1] else SAMPLE
        tries = patience + SAMPLE * self._ended[key] + self._refused[key] // _TRY_EVERY
        return self._wasted[key] + in_flight < tries

    def note_refusal(self, limit: int, cut: Reply) -> None:
        self._refused[limit, repeats_itself(cut.text)] += 1

    def learn(self, limit: int, reply: Reply, cut: Sequence[tuple[int, Reply]]) -> None:
        """From a request's last reply, and those that lower limits cut off."""
        if len(self.steps) == 1 or reply.status is Status.ERROR:
            return
        ended = not is_cut_off(reply, limit) or bool(cut and reply.status is not Status.TRUNCATED)
        limits = [*(each for each, _ in cut), limit]
        for tried, (_, before) in zip(limits[1:], cut, strict=True):
            (self._ended if ended else self._wasted)[tried, repeats_itself(before.text)] += 1
        if ended and reply.output_tokens and not cut:
            limit = next((step for step in self.steps if step > reply.output_tokens), limit)
        self._outcomes.append(_Outcome(limit, ended))

    def review(self) -> None:
        """Start with the limit that would have wasted the fewest tokens on the latest replies."""
        if outcomes := Counter(self._outcomes):
            self.start = min(
                self.steps,
                key=lambda start: sum(n * self._waste(start, each) for each, n in outcomes.items()),
            )

    def _waste(self, start: int, outcome: _Outcome) -> float:
        if not outcome.ended:
            return start
        too_low = (step for step in self.steps if start <= step < outcome.limit)
        return start * _UNUSED_SHARE + sum(_PROMPT_TOKENS + step for step in too_low)


def limit_for(model: Model, decoding: Decoding, usual: int, start: int | None = None) -> TokenLimit:
    """`usual` is the prompt's own limit. The decoding's may be a guess from the model's name or options."""
    first = usual if getattr(model, "may_start_lower", False) and is_ours(model) else decoding.max_tokens
    return TokenLimit(first, is_ours=is_ours(model), start=start, also=decoding.max_tokens)


def is_ours(model: Model) -> bool:
    return model.max_tokens is None or getattr(model, "is_limit_a_guess", False)


def with_limit(request: Request, limit: int) -> Request:
    if limit == request.decoding.max_tokens:
        return request
    return replace(request, decoding=replace(request.decoding, max_tokens=limit))


def is_cut_off(reply: Reply, limit: int) -> bool:
    """A function does not say why its reply ended, so any that could have filled the limit may be cut off."""
    if UNKNOWN_ENDING.items() <= (reply.details or {}).items():
        return len(reply.text) >= limit or not visible_text(reply.text)
    return reply.status is Status.TRUNCATED


def repeats_itself(text: str) -> bool:
    """Prose compresses to about a half, and a loop to far less."""
    end = text[-2000:].encode(errors="replace")
    return len(zlib.compress(end)) < len(end) / 4
