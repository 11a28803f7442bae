"""Keep what a vision tower has worked out, so that it sees no image, and no tile of one, twice."""

import hashlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from transformers.modeling_outputs import BaseModelOutputWithPooling

from scotoma.models.local.lru import Lru
from scotoma.models.local.network import Network

# Their towers take a batch of tiles, each on its own, and only the last layer is used.
_TILED = ("idefics3", "smolvlm", "internvl")
# An adaptive run or a sweep passes over all its images several times, and would encode each again.
FEATURE_BYTES = 256 * 2**20


@contextmanager
def _wrapped(owner: Any, name: str, wrap: Callable[..., Any]) -> Iterator[None]:
    """For a while only, since the model may be the user's own. `wrap` gets the method first."""
    own, usual = vars(owner).get(name), getattr(owner, name)
    vars(owner)[name] = lambda *arguments, **keywords: wrap(usual, *arguments, **keywords)
    try:
        yield
    finally:
        del vars(owner)[name]
        vars(owner).update({name: own} if own else {})


def tensor_bytes(value: Any) -> int:
    return sum(leaf.nbytes for leaf in torch.utils._pytree.tree_leaves(value) if torch.is_tensor(leaf))


class TileCache:
    """An edit to one part of an image then costs only the tiles that it touches."""

    def __init__(self, network: Network) -> None:
        is_tiled = network.model.config.model_type in _TILED
        self._tower = network.model.get_encoder("image") if is_tiled else None
        self._kept: Lru[torch.Tensor] = Lru(FEATURE_BYTES, most=1024)
        self.clear = self._kept.clear

    def remembering(self) -> AbstractContextManager[None]:
        return nullcontext() if self._tower is None else _wrapped(self._tower, "forward", self._encode)

    def _encode(self, forward: Callable[..., Any], pixel_values: torch.Tensor, **others: Any) -> Any:
        if len(pixel_values) == 1 or others.get("output_hidden_states"):
            return forward(pixel_values, **others)
        by_tile = {name: value for name, value in others.items() if torch.is_tensor(value)}
        inputs = [each.cpu() for each in (pixel_values, *by_tile.values())]
        keys = [tuple(_digest(each[tile]) for each in inputs) for tile in range(len(pixel_values))]
        found = {key: kept for key in keys if (kept := self._kept.get(key)) is not None}
        if new := list({key: tile for tile, key in enumerate(keys) if key not in found}.values()):
            output = forward(
                pixel_values[new], **others | {name: value[new] for name, value in by_tile.items()}
            )
            for tile, features in zip(new, output.last_hidden_state, strict=True):
                found[keys[tile]] = features.clone()
                self._kept.put(keys[tile], found[keys[tile]], features.nbytes)
        return BaseModelOutputWithPooling(last_hidden_state=torch.stack([found[key] for key in keys]))


def _digest(tensor: torch.Tensor) -> bytes:
    return hashlib.sha256(tensor.contiguous().view(torch.uint8).numpy().data).digest()


class FeatureCache:
    """By a prompt's images, what the model's `get_image_features` gave."""

    def __init__(self, network: Network, budget: int) -> None:
        owners = (network.model.base_model, network.model)
        self._owner = next((each for each in owners if hasattr(each, "get_image_features")), None)
        self._kept: Lru[Any] = Lru(budget, most=128, spare=FEATURE_BYTES)
        self._tiles = TileCache(network)

    def clear(self) -> None:
        self._kept.clear()
        self._tiles.clear()

    def remembering(self, key: Hashable) -> AbstractContextManager[None]:
        def features(usual: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
            if (output := self._kept.get(key)) is None:
                with self._tiles.remembering():
                    output = usual(*arguments, **keywords)
                self._kept.put(key, output, tensor_bytes(output))
            return type(output)(**output) if isinstance(output, dict) else output  # callers write into it

        return nullcontext() if self._owner is None else _wrapped(self._owner, "get_image_features", features)
