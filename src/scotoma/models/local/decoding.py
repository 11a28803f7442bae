"""Choosing tokens. Both paths use this, so that they can differ in their logits alone."""

import re
from collections.abc import Sequence

import torch

from scotoma.core.messages import LAST_LIMIT, Reply, Request, Status
from scotoma.models.local.network import Network

_THOUGHT = re.compile(r"(<(?:seed:)?think>|\[THINK\]|◁think▷|<\|channel>thought)\s*\Z")
_LOOP, _LONGEST_CYCLE = 768, 192  # tokens: a reply that ends in this many of one cycle will not leave it


def open_thought(prompt: str) -> str:
    """The tag with which the chat template has opened a thought, if it has."""
    found = _THOUGHT.search(prompt[-40:])
    return found[1] if found else ""


class Draft:
    """One request's reply, as it grows."""

    def __init__(self, request: Request, network: Network, prompt: str) -> None:
        self.request = request
        self.tokens: list[int] = []
        self.input_tokens = 0
        self._network = network
        self._probabilities: dict[str, float] | None = None
        self._broken = False
        # A template that opens the reasoning block itself would hide from the grader that it never closed.
        self._opening = open_thought(prompt)
        self._labels = {label: network.label_tokens(label) for label in request.labels}
        # Its own generator, so that a sampled reply does not depend on its batch.
        self._random = torch.Generator().manual_seed(request.decoding.seed or 0)

    @property
    def limit(self) -> int:
        """The request's own, or what the model's context has room for."""
        wanted, context = self.request.decoding.max_tokens, self._network.context
        return min(wanted, max(1, context - self.input_tokens)) if context else wanted

    @property
    def finished(self) -> bool:
        return self._broken or self._ended or len(self.tokens) >= self.limit

    @property
    def _ended(self) -> bool:
        return bool(self.tokens) and self.tokens[-1] in self._network.end_tokens

    def extend(self, logits: torch.Tensor, likeliest: int, sound: bool) -> None:
        self._broken = not sound
        token = likeliest
        if sound and self.request.decoding.temperature > 0:
            weights = torch.softmax(logits.float().cpu() / self.request.decoding.temperature, -1)
            token = int(torch.multinomial(weights, 1, generator=self._random))
        self.tokens.append(token)
        if (
            self._probabilities is None
            and not self._opening
            and any(token in ids for ids in self._labels.values())
        ):
            self._record_probabilities(logits)

    def reply(self) -> Reply:
        if self._broken:
            return Reply.failure("the model's scores are not numbers; try -M dtype=float32")
        is_final = not self._ended and (self.limit < self.request.decoding.max_tokens or self._is_looping())
        return Reply(
            self._network.decode(self.tokens, self._opening),
            Status.ANSWERED if self._ended else Status.TRUNCATED,
            input_tokens=self.input_tokens,
            output_tokens=len(self.tokens),
            probabilities=self._probabilities,
            details={LAST_LIMIT: self.limit} if is_final else None,
            notes=self._network.notes_on(self.request),
        )

    def _is_looping(self) -> bool:
        end = self.tokens[-_LOOP:]
        return len(end) == _LOOP and any(end[n:] == end[:-n] for n in range(1, _LONGEST_CYCLE + 1))

    def _record_probabilities(self, logits: torch.Tensor) -> None:
        """Each label's share at the first place where the model writes one."""
        if all(self._labels.values()):
            scores = torch.stack([logits[ids].float().logsumexp(0) for ids in self._labels.values()])
            self._probabilities = dict(zip(self._labels, scores.softmax(0).tolist(), strict=True))


def extend_drafts(drafts: Sequence[Draft], logits: torch.Tensor) -> None:
    """Give each unfinished draft its next token, from its row of `logits`."""
    peaks, likeliest = logits.max(-1)
    rows = zip(drafts, logits, likeliest.tolist(), peaks.isfinite().tolist(), strict=True)
    for draft, row, token, sound in rows:
        if not draft.finished:
            draft.extend(row, token, sound)
