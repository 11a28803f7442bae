"""The plain path: left-padded batches through `generate`. It works for any family, and shares nothing."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
import transformers

from scotoma.core.messages import Reply, Request
from scotoma.models.local.decoding import Draft, extend_drafts
from scotoma.models.local.network import Network


class PlainPath:
    def __init__(self, network: Network) -> None:
        self._network = network
        # A CPU gains little from a wide batch, and each row holds its own copy of the pictures.
        self.batch_size = 4 if network.device.type == "cpu" else 16

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        # Many processors mishandle a batch whose rows have different numbers of pictures.
        for count in sorted({len(request.pictures) for request in requests}):
            rows = [row for row, request in enumerate(requests) if len(request.pictures) == count]
            yield from zip(rows, self._generate_alike([requests[row] for row in rows]), strict=True)

    def forget(self) -> None:
        """Nothing is kept between batches."""

    @torch.inference_mode()
    def _generate_alike(self, requests: Sequence[Request]) -> list[Reply]:
        network = self._network
        texts = [network.prompt_text(request) for request in requests]
        pictures = [request.pictures for request in requests]
        inputs = network.encode(texts, pictures, network.needs_special_tokens(texts[0]))
        network.check_length(inputs["input_ids"].shape[1])
        drafts = [Draft(request, network, text) for request, text in zip(requests, texts, strict=True)]
        for draft, length in zip(drafts, inputs["attention_mask"].sum(1).tolist(), strict=True):
            draft.input_tokens = length
        network.model.generate(
            **inputs,
            do_sample=False,
            max_new_tokens=max(request.decoding.max_tokens for request in requests),
            logits_processor=transformers.LogitsProcessorList([_Chooser(drafts, min(network.end_tokens))]),
        )
        return [draft.reply() for draft in drafts]


class _Chooser:
    """Makes `generate` write the tokens that the drafts choose, and end each row at its own limit."""

    def __init__(self, drafts: Sequence[Draft], end_token: int) -> None:
        self._drafts = drafts
        self._end_token = end_token

    def __call__(self, input_ids: Any, scores: torch.Tensor) -> torch.Tensor:
        extend_drafts(self._drafts, scores)
        chosen = [self._end_token if draft.finished else draft.tokens[-1] for draft in self._drafts]
        forced = torch.full_like(scores, -torch.inf)
        forced[range(len(chosen)), chosen] = 0
        return forced
