"""The plain path: left-padded batches through `generate`. It works for any family, and shares nothing."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
import transformers

from scotoma.core.messages import Reply, Request
from scotoma.models.local.captioners import Captioner
from scotoma.models.local.decoding import Draft, extend_drafts
from scotoma.models.local.network import Network
from scotoma.models.local.text_only import TextOnly


class PlainPath:
    name = "plain"

    def __init__(self, network: Network) -> None:
        self._network = network
        # Each row holds its own copy of the images, which a CPU has room for only in a captioner's batch.
        self.batch_size = (
            4 if network.device.type == "cpu" and not isinstance(network, Captioner | TextOnly) else 16
        )

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        alike: dict[tuple[int, int], list[int]] = {}
        for row, request in enumerate(requests):
            alike.setdefault(self._shape(request), []).append(row)
        for _, rows in sorted(alike.items()):
            yield from zip(rows, self._generate_alike([requests[row] for row in rows]), strict=True)

    def forget(self) -> None:
        """Nothing is kept between batches."""

    def _shape(self, request: Request) -> tuple[int, int]:
        """What a batch's rows must have in common. Many processors mishandle unequal numbers of images."""
        network = self._network
        length = 0 if network.pads else len(network.tokenizer.encode(network.prompt_text(request)))
        return len(network.pictures_of(request)), length

    @torch.inference_mode()
    def _generate_alike(self, requests: Sequence[Request]) -> list[Reply]:
        network = self._network
        texts = [network.prompt_text(request) for request in requests]
        pictures = [network.pictures_of(request) for request in requests]
        inputs = network.encode(texts, pictures, network.needs_special_tokens(texts[0]))
        network.check_length(inputs["input_ids"].shape[1])
        rows = zip(requests, texts, inputs["attention_mask"].sum(1).tolist(), strict=True)
        drafts = [Draft(request, network, text, length) for request, text, length in rows]
        network.generate(
            **inputs,
            max_new_tokens=max(draft.limit for draft in drafts),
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
