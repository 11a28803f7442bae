"""The tuned path: encode each image once, keep its keys and values, and run only the tokens that differ."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from scotoma.core.errors import InputError
from scotoma.core.messages import Reply, Request
from scotoma.core.pictures import Picture
from scotoma.models.local.attention import TreeDecoder, cache_shape
from scotoma.models.local.decoding import Draft, extend_drafts
from scotoma.models.local.devices import cache_budget
from scotoma.models.local.features import FEATURE_BYTES, TileCache
from scotoma.models.local.lru import Lru
from scotoma.models.local.network import Network
from scotoma.models.local.spans import Span, encode_picture
from scotoma.models.local.tree import TokenTree, Unit, token_count, unit_key

# Families whose images each enter a causal decoder on their own. The tests hold each to the plain path.
FAMILIES = ("idefics3", "smolvlm", "llava", "llava_next", "internvl", "qwen2_vl", "qwen2_5_vl", "qwen3_vl")
_DECODERS = ("llama", "mistral", "qwen2", "qwen3", "qwen2_vl_text", "qwen2_5_vl_text", "qwen3_vl_text")

_TOKENS_PER_PASS = 1024  # bounds the activations, however long the prompts


def is_tested(config: Any) -> bool:
    return config.model_type in FAMILIES and config.get_text_config().model_type in _DECODERS


def why_not_shared(network: Network) -> str | None:
    """Why the tree would not be exact for this model, if it would not."""
    family, config = network.model.config.model_type, network.text_config
    if len(network.devices) > 1:
        return "its layers lie on several devices"
    if family not in FAMILIES:
        return f"prefix sharing is not known to be exact for {family} models"
    if config.model_type not in _DECODERS:
        return f"prefix sharing is not known to be exact for {config.model_type} decoders"
    layers = getattr(config, "layer_types", None)
    if set(layers) != {"full_attention"} if layers else getattr(config, "sliding_window", None):
        return "its decoder attends through a sliding window"
    if (getattr(config, "rope_parameters", None) or {}).get("rope_type") in ("dynamic", "longrope"):
        return "its positions are scaled by the prompt's length"
    if len(network.tokenizer.encode(network.picture_token, add_special_tokens=False)) != 1:
        return "its image placeholder is not one token"
    return None


def prompt_units(
    network: Network, request: Request, text: str, span_of: Callable[[Picture], Span]
) -> list[Unit]:
    """The tokens of the request's `text`, with each image's span in its placeholder's place."""
    units = network.tokenizer.encode(text, add_special_tokens=network.needs_special_tokens(text))
    placeholder = network.tokenizer.convert_tokens_to_ids(network.picture_token)
    places = [place for place, token in enumerate(units) if token == placeholder]
    if len(places) != len(request.pictures):
        raise InputError(f"the chat template placed {len(places)} of {len(request.pictures)} images")
    for place, picture in zip(places, request.pictures, strict=True):
        units[place] = span_of(picture)
    return list(units)


@dataclass(frozen=True)
class _Prompt:
    row: int
    draft: Draft
    units: list[Unit]
    prefix_key: tuple[int | str, ...]  # the units up to the end of the last image
    prefix_length: int  # in tokens


class SharedPath:
    name = "shared prefix"

    def __init__(self, network: Network) -> None:
        self._network = network
        on_cpu = network.device.type == "cpu"
        self.batch_size = 96 if on_cpu else 384
        # Small chunks skip most masked pairs, which a CPU gains by. A GPU gains more by fewer launches.
        self.prompt_chunk = 64 if on_cpu else 512
        self.reply_chunk = 16 if on_cpu else None
        budget = cache_budget(network.device, network.model.get_memory_footprint())
        self.slot_budget = budget // (math.prod(cache_shape(network.text_config)) * network.dtype.itemsize)
        self._tiles = TileCache(network)
        self._spans: Lru[Span] = Lru(budget // 2, most=128, spare=FEATURE_BYTES)
        self._prefixes: Lru[torch.Tensor] = Lru(budget // 2, most=8 if on_cpu else 32)

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        batch: list[_Prompt] = []
        slots = 0
        for row, request in enumerate(requests):
            prompt = self._prepare(row, request)
            alone = prompt.draft.input_tokens + prompt.draft.limit
            shares = any(other.prefix_key == prompt.prefix_key for other in batch)
            slots += alone - shares * prompt.prefix_length
            if batch and slots > self.slot_budget:
                yield from self._generate(batch)
                batch, slots = [], alone
            batch.append(prompt)
        yield from self._generate(batch)

    def forget(self) -> None:
        self._spans.clear()
        self._tiles.clear()
        self._prefixes.clear()

    @torch.inference_mode()
    def _prepare(self, row: int, request: Request) -> _Prompt:
        network = self._network
        text = network.prompt_text(request)
        units = prompt_units(network, request, text, self._span)
        places = [place for place, unit in enumerate(units) if isinstance(unit, Span)]
        draft = Draft(request, network, text, token_count(units))
        network.check_length(draft.input_tokens)
        prefix = units[: places[-1] + 1] if places else []
        return _Prompt(row, draft, units, tuple(map(unit_key, prefix)), token_count(prefix))

    def _span(self, picture: Picture) -> Span:
        span = self._spans.get(picture.digest)
        if span is None:
            with self._tiles.remembering():
                span = encode_picture(picture, self._network)
            self._spans.put(picture.digest, span, span.features.nbytes)
        return span

    @torch.inference_mode()
    def _generate(self, prompts: Sequence[_Prompt]) -> Iterator[tuple[int, Reply]]:
        room = sum(prompt.draft.limit for prompt in prompts)
        tree = TokenTree([prompt.units for prompt in prompts], room, self._network.device)
        decoder = TreeDecoder(tree, self._network)
        hidden = self._read_prompts(prompts, tree, decoder)
        head = self._network.model.get_output_embeddings()
        rows = list(range(len(prompts)))
        while True:
            extend_drafts([prompts[row].draft for row in rows], head(hidden))
            for row in rows:
                if prompts[row].draft.finished:
                    yield prompts[row].row, prompts[row].draft.reply()
            rows = [row for row in rows if not prompts[row].draft.finished]
            if not rows:
                return
            slots = tree.grow(rows, [prompts[row].draft.tokens[-1] for row in rows])
            hidden = decoder.run(slots, self.reply_chunk) if self.reply_chunk else decoder.step(rows, slots)

    def _read_prompts(
        self, prompts: Sequence[_Prompt], tree: TokenTree, decoder: TreeDecoder
    ) -> torch.Tensor:
        """Fill the cache for every prompt, and return the hidden state at the end of each."""
        prefixes = {
            prompt.prefix_key: path[: prompt.prefix_length]
            for prompt, path in zip(prompts, tree.paths, strict=True)
            if prompt.prefix_length
        }
        known: set[int] = set()
        for key, slots in list(prefixes.items()):
            if (kept := self._prefixes.get(key)) is not None:
                decoder.cache[:, slots] = kept
                known.update(prefixes.pop(key))
        ends = {path[-1] for path in tree.paths}
        pending = [slot for slot in range(len(tree.tokens)) if slot not in known or slot in ends]

        last_states: dict[int, torch.Tensor] = {}
        per_pass = math.ceil(len(pending) / math.ceil(len(pending) / _TOKENS_PER_PASS))
        for start in range(0, len(pending), per_pass):
            slots = pending[start : start + per_pass]
            hidden = decoder.run(slots, self.prompt_chunk)
            last_states |= {slot: hidden[at].clone() for at, slot in enumerate(slots) if slot in ends}

        for key, slots in prefixes.items():
            kept = decoder.cache[:, slots]
            self._prefixes.put(key, kept, kept.nbytes)
        return torch.stack([last_states[path[-1]] for path in tree.paths])
