"""Encode an image once, into the run of embeddings and positions that stands for it in any prompt."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from scotoma.core.files import write_file
from scotoma.core.pictures import Picture
from scotoma.models.local.network import Network


@dataclass(frozen=True)
class Span:
    digest: str
    # [depth, tokens, width]: the embeddings, then what Qwen3-VL adds to them after each early layer.
    features: torch.Tensor
    positions: torch.Tensor  # [axes, tokens], from 0: one axis, or Qwen's time, height and width

    def __len__(self) -> int:
        return self.features.shape[1]

    @property
    def extent(self) -> int:
        """How far the image moves the position of the text after it."""
        return int(self.positions.max()) + 1


class _DecoderReached(Exception):
    def __init__(self, inputs: dict[str, Any]) -> None:
        self.inputs = inputs


_folder: ContextVar[Path | None] = ContextVar("spans", default=None)


@contextmanager
def kept_in(folder: Path) -> Iterator[None]:
    """Keep every span on disk meanwhile. Only for models that differ in nothing but their text decoder."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def encode_picture(picture: Picture, network: Network) -> Span:
    if (folder := _folder.get()) is None:
        return _encode(picture, network)
    path = folder / picture.digest
    if not path.exists():
        span, buffer = _encode(picture, network), io.BytesIO()
        torch.save((span.features.cpu(), span.positions.clone()), buffer)
        write_file(path, buffer.getvalue())
    features, positions = torch.load(path, weights_only=True)
    return Span(picture.digest, features.to(network.device), positions)


def _encode(picture: Picture, network: Network) -> Span:
    """Run the model on the image alone, and stop where its text decoder would start.

    What the decoder was about to get is the span. So the family's own code does the tiling, the
    projection and the positions, and none of it is repeated here.
    """
    inputs = network.encode([network.picture_token], [[picture]], special_tokens=False)

    def stop(module: Any, arguments: Any, keywords: dict[str, Any]) -> None:
        raise _DecoderReached(keywords)

    with network.model.get_decoder().register_forward_pre_hook(stop, with_kwargs=True):
        try:
            network.model(**inputs, use_cache=False)
        except _DecoderReached as reached:
            given = reached.inputs
    embeddings, later = given["inputs_embeds"], given.get("deepstack_visual_embeds") or []
    features = torch.cat([embeddings, *(torch.zeros_like(embeddings) for _ in later)])
    for depth, addition in enumerate(later, 1):
        features[depth, given["visual_pos_masks"][0]] = addition
    length = features.shape[1]
    positions = torch.arange(length) if given.get("position_ids") is None else given["position_ids"]
    return Span(picture.digest, features, positions.reshape(-1, length)[-3:].cpu())
