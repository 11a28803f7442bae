"""Encode a picture once, into the run of embeddings and positions that stands for it in any prompt."""

from dataclasses import dataclass
from typing import Any

import torch

from scotoma.core.pictures import Picture
from scotoma.models.local.network import Network


@dataclass(frozen=True)
class Span:
    digest: str
    embeddings: torch.Tensor  # [tokens, width]
    positions: torch.Tensor  # [axes, tokens], from 0: one axis, or Qwen's time, height and width

    def __len__(self) -> int:
        return len(self.embeddings)

    @property
    def extent(self) -> int:
        """How far the picture moves the position of the text after it."""
        return int(self.positions.max()) + 1


class _DecoderReached(Exception):
    def __init__(self, inputs: dict[str, Any]) -> None:
        self.inputs = inputs


def encode_picture(picture: Picture, network: Network) -> Span:
    """Run the model on the picture alone, and stop where its text decoder would start.

    What the decoder was about to get is the span. So the family's own code does the tiling, the
    projection and the positions, and none of it is repeated here.
    """
    inputs = network.processor(
        text=[network.picture_token], images=[[picture.open()]], add_special_tokens=False, return_tensors="pt"
    ).to(network.device, network.dtype)

    def stop(module: Any, arguments: Any, keywords: dict[str, Any]) -> None:
        raise _DecoderReached(keywords)

    with network.model.get_decoder().register_forward_pre_hook(stop, with_kwargs=True):
        try:
            network.model(**inputs, use_cache=False)
        except _DecoderReached as reached:
            embeddings, positions = reached.inputs["inputs_embeds"][0], reached.inputs.get("position_ids")
    if positions is None:
        positions = torch.arange(len(embeddings))
    return Span(picture.digest, embeddings, positions.reshape(-1, len(embeddings))[-3:].cpu())
