"""Attention over a token tree, plugged into the model's own decoder through transformers' interface."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from scotoma.models.local.network import Network
from scotoma.models.local.tree import TokenTree

_NAME = "scotoma_tree"
_ALIGNMENT = 16  # of a mask's rows, or the kernel would copy it


def cache_shape(config: Any) -> tuple[int, int, int, int]:
    """What one token keeps: layers, its key and value, key-value heads, and a head's width."""
    heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
    width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    return config.num_hidden_layers, 2, heads, width


class TreeDecoder:
    """Runs a tree's slots through the text decoder, and holds one key and value for each."""

    def __init__(self, tree: TokenTree, network: Network) -> None:
        self._tree = tree
        self._network = network
        self._decoder = network.model.get_decoder()
        layers, *entry = cache_shape(network.text_config)
        self.cache = torch.empty(layers, tree.capacity, *entry, dtype=network.dtype, device=network.device)
        self._group = network.text_config.num_attention_heads // entry[1]
        self._rows: list[int] = []
        self._mask = torch.empty(0)

    def run(self, slots: Sequence[int], chunk: int) -> torch.Tensor:
        """The last hidden states of `slots`, whose ancestors are among them or in the cache already.

        Attention goes by chunks of neighbours, each over only the slots that one of them sees.
        """
        self._chunks = [self._chunk(slots, start, chunk) for start in range(0, len(slots), chunk)]
        return self._forward(slots)

    def step(self, rows: Sequence[int], slots: range) -> torch.Tensor:
        """As `run`, for the slots that `rows` have just grown by, and with nothing for a GPU to wait for.

        All rows attend to the cache where it lies, under one mask that stays on the device.
        """
        network = self._network
        if rows == self._rows:
            self._mask[:, slots.start : slots.stop].fill_diagonal_(0)
        else:
            seen, self._rows = self._tree.seen_by(rows), list(rows)
            width = -(-seen.shape[1] // _ALIGNMENT) * _ALIGNMENT
            self._mask = torch.full(
                (len(rows), width), -torch.inf, dtype=network.dtype, device=network.device
            )
            self._mask[:, : seen.shape[1]].masked_fill_(seen, 0)
        self._chunks, self._end = [], slots.stop
        return self._forward(slots)

    def _forward(self, slots: Sequence[int]) -> torch.Tensor:
        self._slots = torch.tensor(slots, device=self._network.device)
        features, positions = self._tree.inputs(slots, self._decoder.get_input_embeddings())
        later: dict[str, Any] = {}
        if len(features) > 1:  # added to every slot, since those of text hold zeros
            everywhere = torch.ones_like(self._slots, dtype=torch.bool)[None]
            later = {"visual_pos_masks": everywhere, "deepstack_visual_embeds": list(features[1:])}
        config = self._decoder.config
        usual, config._attn_implementation = config._attn_implementation, _NAME
        try:
            output = self._decoder(
                inputs_embeds=features[:1],
                position_ids=positions[:, None] if len(positions) > 1 else positions,
                use_cache=False,
                tree_decoder=self,
                **later,
            )
        finally:
            config._attn_implementation = usual
        hidden: torch.Tensor = output.last_hidden_state[0]
        return hidden

    def attend(
        self, layer: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float | None
    ) -> torch.Tensor:
        """The inputs are [heads, slots, width], and the result [slots, heads, width]."""
        cache = self.cache[layer]
        cache.index_copy_(0, self._slots, torch.stack((key.transpose(0, 1), value.transpose(0, 1)), 1))
        heads, count, width = query.shape
        if not self._chunks:
            keys, values = (
                cache[: self._end].permute(1, 2, 0, 3)[:, :, None].expand(-1, -1, self._group, -1, -1)
            )
            attended = torch.nn.functional.scaled_dot_product_attention(
                query.reshape(-1, self._group, count, width),
                keys,
                values,
                attn_mask=self._mask[None, None, :, : self._end],
                scale=scale,
            )
            return attended.reshape(heads, count, width).transpose(0, 1)
        result = query.new_empty(count, heads, width)
        for rows, seen, mask in self._chunks:
            keys, values = cache.index_select(0, seen).permute(1, 2, 0, 3)
            # Query heads that share a key head are stacked, which spares a copy of the keys for each.
            queries = query[:, rows].reshape(len(keys), -1, width)
            attended = torch.nn.functional.scaled_dot_product_attention(
                queries[None], keys[None], values[None], attn_mask=mask, scale=scale
            )
            result[rows] = attended.reshape(heads, -1, width).transpose(0, 1)
        return result

    def _chunk(self, slots: Sequence[int], start: int, size: int) -> tuple[slice, torch.Tensor, torch.Tensor]:
        rows = slice(start, start + size)
        visible = self._tree.visible(slots[rows])
        seen = visible.any(0).nonzero()[:, 0]
        mask = torch.where(visible[:, seen], 0.0, -torch.inf).repeat(self._group, 1)
        return rows, seen.to(self._network.device), mask.to(self._network.device, self._network.dtype)


def _attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: Any,
    *,
    tree_decoder: TreeDecoder,
    scaling: float | None = None,
    **unused: Any,
) -> tuple[torch.Tensor, None]:
    return tree_decoder.attend(module.layer_idx, query[0], key[0], value[0], scaling)[None], None


transformers.AttentionInterface.register(_NAME, _attention)
