"""Choosing tokens. Every path uses this, so that they can differ in their logits alone."""

import math
import random
import re
from collections.abc import Mapping, Sequence

import torch

from scotoma.core.messages import LAST_LIMIT, Reply, Request, Status
from scotoma.grading.parse.reasoning import without_reasoning
from scotoma.models.local.network import Network

_THOUGHT = re.compile(r"(<(?:seed:)?think>|\[THINK\]|◁think▷|<\|channel>thought)\s*\Z")
_LOOP, _LONGEST_CYCLE = 768, 192  # tokens: a reply that ends in this many of one cycle will not leave it


def open_thought(prompt: str) -> str:
    """The tag with which the chat template has opened a thought, if it has."""
    found = _THOUGHT.search(prompt[-40:])
    return found[1] if found else ""


class Draft:
    """One request's reply, as it grows."""

    def __init__(self, request: Request, network: Network, prompt: str, input_tokens: int) -> None:
        self.request = request
        self.tokens: list[int] = []
        self.input_tokens = input_tokens
        self.finished = False
        # The request's own limit, or what the model's context has room for.
        wanted, context = request.decoding.max_tokens, network.context
        self.limit = min(wanted, max(1, context - input_tokens)) if context else wanted
        self.temperature = request.decoding.temperature
        # Its own generator, so that a sampled reply does not depend on its batch.
        self.random = random.Random(request.decoding.seed or 0)
        self._network = network
        self._probabilities: dict[str, float] | None = None
        self._broken = False
        # A template that opens the reasoning block itself would hide from the grader that it never closed.
        self._opening = open_thought(prompt)
        self._labels = {label: network.label_tokens(label) for label in request.labels}
        is_scored = all(self._labels.values())
        self.awaited = {token for tokens in self._labels.values() for token in tokens if is_scored}

    def extend(self, token: int, is_sound: bool) -> bool:
        """Tells whether this is the first label that it writes outside a thought."""
        self.tokens.append(token)
        self._broken = not is_sound
        self.finished = self._broken or token in self._network.end_tokens or len(self.tokens) >= self.limit
        if token not in self.awaited:
            return False
        is_first = len(self.tokens) == 1 and not self._opening
        return is_first or without_reasoning(self._network.decode(self.tokens, self._opening)) is not None

    def record_probabilities(self, logits: Mapping[int, float]) -> None:
        peak = max(logits[token] for token in self.awaited)
        weights = {
            label: sum(math.exp(logits[at] - peak) for at in own) for label, own in self._labels.items()
        }
        self._probabilities = {label: weight / sum(weights.values()) for label, weight in weights.items()}
        self.awaited = set()

    def reply(self) -> Reply:
        if self._broken:
            return Reply.failure("the model's scores are not numbers; try -M dtype=float32")
        has_ended = self.tokens[-1] in self._network.end_tokens
        is_final = not has_ended and (self.limit < self.request.decoding.max_tokens or self._is_looping())
        return Reply(
            self._network.decode(self.tokens, self._opening),
            Status.ANSWERED if has_ended else Status.TRUNCATED,
            input_tokens=self.input_tokens,
            output_tokens=len(self.tokens),
            probabilities=self._probabilities,
            details={LAST_LIMIT: self.limit} if is_final else None,
            notes=self._network.notes_on(self.request),
        )

    def _is_looping(self) -> bool:
        end = self.tokens[-_LOOP:]
        return len(end) == _LOOP and any(end[n:] == end[:-n] for n in range(1, _LONGEST_CYCLE + 1))


def extend_drafts(drafts: Sequence[Draft], logits: torch.Tensor) -> None:
    """Give each unfinished draft its next token, from its row of `logits`. Only the tokens leave the
    device.
    """
    peaks, chosen = logits.max(-1)
    if sampled := [row for row, draft in enumerate(drafts) if draft.temperature and not draft.finished]:
        chosen[sampled] = _sample([drafts[row] for row in sampled], logits[sampled])
    rows = enumerate(zip(drafts, chosen.tolist(), peaks.isfinite().tolist(), strict=True))
    labelled = [
        row for row, (draft, token, is_sound) in rows if not draft.finished and draft.extend(token, is_sound)
    ]
    if labelled:
        tokens = sorted({token for row in labelled for token in drafts[row].awaited})
        for row, own in zip(labelled, logits[:, tokens][labelled].float().tolist(), strict=True):
            drafts[row].record_probabilities(dict(zip(tokens, own, strict=True)))


def _sample(drafts: Sequence[Draft], logits: torch.Tensor) -> torch.Tensor:
    draws = torch.tensor([(each.temperature, each.random.random()) for each in drafts], device=logits.device)
    totals = (logits.float() / draws[:, :1]).softmax(-1).cumsum(-1)
    return torch.searchsorted(totals, draws[:, 1:] * totals[:, -1:])[:, 0].clamp(max=logits.shape[1] - 1)
