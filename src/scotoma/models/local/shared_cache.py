"""The general path: run a prompt's images and their prefix once, and copy the library's cache for each
prompt.

Rows advance in step, so that a short prompt starts its reply while a longer one still reads its last tokens.
Nothing is ever padded or masked, which keeps sliding windows and recurrent layers exact.
"""

import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

import torch
from PIL import Image

from scotoma.core.errors import InputError
from scotoma.core.messages import Decoding, Reply, Request, Turn
from scotoma.core.pictures import Picture
from scotoma.models.local.decoding import Draft, extend_drafts
from scotoma.models.local.devices import cache_budget
from scotoma.models.local.features import FeatureCache, tensor_bytes
from scotoma.models.local.lru import Lru
from scotoma.models.local.network import Network

# The tests hold each of these to `generate`. Any other is checked when it is loaded.
TESTED = (
    *("gemma3", "gemma4", "glm4v", "idefics3", "lfm2_vl", "llama4", "llava_onevision", "mistral3"),
    *("qwen3_5", "qwen3_5_moe", "smolvlm"),
)
_SPREAD = 24  # tokens between a batch's shortest prompt and its longest, each of which costs a step
_LEAST_SHARED = 8  # tokens of text that are worth a pass of their own

Choose = Callable[[Sequence[Draft], torch.Tensor], None]


@dataclass(frozen=True, eq=False)
class _Prefix:
    cache: Any
    length: int  # in tokens
    position: int  # of the next token, which some families' images move by less than their length
    ending: str = ""  # its last special token, and any text that the processor puts after that


_NO_PREFIX = _Prefix(None, 0, 0)


@dataclass(frozen=True)
class _Row:
    index: int
    draft: Draft
    prefix: _Prefix
    tokens: list[int]  # of its prompt, after the prefix


class CachePath:
    name = "general shared prefix"

    def __init__(self, network: Network) -> None:
        self._network = network
        on_cpu = network.device.type == "cpu"
        self.batch_size = 96 if on_cpu else 384
        self._budget = cache_budget(network.device, network.model.get_memory_footprint())
        self._prefixes: Lru[_Prefix] = Lru(self._budget // 2, most=8 if on_cpu else 32)
        self._features = FeatureCache(network, self._budget // 2)
        parameters = inspect.signature(network.model.forward).parameters
        self._cache_name = "past_key_values" if "past_key_values" in parameters else "cache"
        self._last_only = {"logits_to_keep": 1} if "logits_to_keep" in parameters else {}
        self._special = {*network.tokenizer.get_added_vocab().values(), *network.tokenizer.all_special_ids}
        self._token_bytes = 0

    def forget(self) -> None:
        self._prefixes.clear()
        self._features.clear()

    def generate(
        self, requests: Sequence[Request], choose: Choose = extend_drafts
    ) -> Iterator[tuple[int, Reply]]:
        rows: list[_Row] = []
        for index, request in enumerate(requests):
            rows.append(self._row(index, request))
            held = sum(prefix.length for prefix in {row.prefix for row in rows}) * self._token_bytes
            if held > self._budget or index == len(requests) - 1:
                for batch in self._batches(rows):
                    yield from self._advance(batch, choose)
                rows = []

    @torch.inference_mode()
    def _row(self, index: int, request: Request) -> _Row:
        network, text = self._network, self._network.prompt_text(request)
        if pictures := tuple(network.pictures_of(request)):
            start, placeholder, rest = text.rpartition(network.picture_token)
            if not placeholder:
                raise InputError("the chat template placed no image")
            prefix = self._prefix(start + placeholder, pictures)
            # Text is split at special tokens, so after one it has the tokens that it would have in the whole.
            tokens = network.tokenizer.encode(prefix.ending + rest, add_special_tokens=False)[1:]
        else:
            prefix = _NO_PREFIX
            tokens = network.encode([text], [()], network.needs_special_tokens(text))["input_ids"][0].tolist()
        network.check_length(prefix.length + len(tokens))
        return _Row(index, Draft(request, network, text, prefix.length + len(tokens)), prefix, tokens)

    def _prefix(self, text: str, pictures: tuple[Picture, ...]) -> _Prefix:
        network, digests = self._network, tuple(picture.digest for picture in pictures)
        if known := self._prefixes.get((text, digests)):
            return known
        inputs = dict(network.encode([text], [pictures], network.needs_special_tokens(text)))
        shape, tokens = inputs["input_ids"].shape, inputs["input_ids"][0].tolist()
        network.check_length(len(tokens))
        length = max(place for place, token in enumerate(tokens) if token in self._special) + 1
        inputs |= {
            name: each[:, :length] for name, each in inputs.items() if getattr(each, "shape", 0) == shape
        }
        positions = [length]

        def note_position(module: Any, arguments: Any, keywords: dict[str, Any]) -> None:
            if (given := keywords.get("position_ids")) is not None:
                positions.append(int((given[-3:] if given.ndim == 3 else given).max()) + 1)

        hook = network.model.get_decoder().register_forward_pre_hook(note_position, with_kwargs=True)
        with hook, self._features.remembering(digests):
            cache = network.model(**inputs, use_cache=True, **self._last_only)[self._cache_name]
        prefix = _Prefix(cache, length, positions[-1], network.tokenizer.decode(tokens[length - 1 :]))
        size = tensor_bytes([vars(layer) for layer in cache.layers])
        self._token_bytes = max(self._token_bytes, size // length)
        self._prefixes.put((text, digests), prefix, size)
        return prefix

    def _batches(self, rows: Sequence[_Row]) -> Iterator[list[_Row]]:
        """Rows whose prefixes are equally long, and whose prompts nearly so."""
        batch: list[_Row] = []
        for row in sorted(rows, key=lambda each: (each.prefix.length, len(each.tokens))):
            size = (
                sum(each.draft.input_tokens + each.draft.limit for each in (*batch, row)) * self._token_bytes
            )
            if batch and (
                row.prefix.length != batch[0].prefix.length
                or len(row.tokens) > len(batch[0].tokens) + _SPREAD
                or size > self._budget
            ):
                yield batch
                batch = []
            batch.append(row)
        yield batch

    @torch.inference_mode()
    def _advance(self, rows: Sequence[_Row], choose: Choose) -> Iterator[tuple[int, Reply]]:
        # The text that each image's prompts start with, such as its question, is read once too.
        firsts = {row.prefix: row for row in rows}
        shared = min(
            len(commonprefix([row.tokens[:-1] for row in rows if row.prefix is prefix]))  # noqa: RUF071
            for prefix in firsts
        )
        at = shared if shared >= _LEAST_SHARED and len(firsts) < len(rows) else 0
        cache = _joined([prefix.cache for prefix in firsts])
        if at:
            cache = self._forward(list(firsts.values()), 0, at, cache)[self._cache_name]
        self._keep(cache, [list(firsts).index(row.prefix) for row in rows])
        while rows:
            end = max(at + 1, min(len(row.tokens) for row in rows))
            output = self._forward(rows, at, end, cache)
            cache, at = output[self._cache_name], end
            writing = [place for place, row in enumerate(rows) if len(row.tokens) <= at]
            choose([rows[place].draft for place in writing], output.logits[writing, -1])
            yield from ((row.index, row.draft.reply()) for row in rows if row.draft.finished)
            going = [place for place, row in enumerate(rows) if not row.draft.finished]
            if going and len(going) < len(rows):
                self._keep(cache, going)
            rows = [rows[place] for place in going]

    def _forward(self, rows: Sequence[_Row], start: int, end: int, cache: Any) -> Any:
        device = self._network.device
        tokens = [row.tokens[start:end] or row.draft.tokens[-1:] for row in rows]
        positions = torch.tensor([[row.prefix.position] for row in rows]) + torch.arange(start, end)
        return self._network.model(
            input_ids=torch.tensor(tokens, device=device),
            position_ids=positions.to(device),
            use_cache=True,
            **{self._cache_name: cache, **self._last_only},
        )

    def _keep(self, cache: Any, rows: Sequence[int]) -> None:
        if cache is not None:
            cache.reorder_cache(torch.tensor(rows, device=self._network.device))


def _joined(caches: Sequence[Any]) -> Any:
    """A new cache, with a row for each. Their states are the tensors of several axes, whose first is the
    row.
    """

    def join(values: Sequence[Any]) -> Any:
        first = values[0]
        if torch.is_tensor(first):
            return torch.cat(list(values)) if first.ndim > 1 else first.clone()
        if isinstance(first, dict):
            return {key: join([each[key] for each in values]) for key in first}
        return copy.copy(first)

    if caches[0] is None:
        return None
    joined = copy.copy(caches[0])
    joined.layers = [copy.copy(layer) for layer in joined.layers]
    for number, layer in enumerate(joined.layers):
        vars(layer).update(join([vars(each.layers[number]) for each in caches]))
    return joined


def why_not_cached(network: Network) -> str | None:
    """Why this path would not be exact for the model, if it would not."""
    config = network.text_config
    if network.model.config.is_encoder_decoder or getattr(config, "is_encoder_decoder", False):
        return "it is not a decoder-only model"
    if network.needs_an_image or getattr(config, "use_bidirectional_attention", None) in (True, "all"):
        return "its prompt attends both ways"
    if (getattr(config, "rope_parameters", None) or {}).get("rope_type") in ("dynamic", "longrope"):
        return "its positions are scaled by the prompt's length"
    if network.model.config.model_type in TESTED:
        return None
    try:
        return None if _matches_generate(network) else "sharing a prefix changed its scores in a check"
    except Exception as error:
        return f"sharing a prefix failed in a check ({type(error).__name__})"


@torch.inference_mode()
def _matches_generate(network: Network) -> bool:
    picture = Picture.from_image(Image.radial_gradient("L").resize((96, 64)))
    texts = ("What does this image show?", "What does this image show? Say it in a few words.")
    requests = [Request((Turn("user", (picture, text)),), Decoding(3)) for text in texts]
    prompt = network.prompt_text(requests[0])
    inputs = network.encode([prompt], [[picture]], network.needs_special_tokens(prompt))
    usual = network.generate(**inputs, max_new_tokens=3, output_logits=True, return_dict_in_generate=True)
    scores = torch.cat(usual.logits).float()
    errors: list[float] = []

    def follow(drafts: Sequence[Draft], logits: torch.Tensor) -> None:
        """Both sides write `generate`'s tokens, so that a near tie cannot part them."""
        for row, draft in enumerate(drafts):
            if draft.request is requests[0] and len(draft.tokens) < len(scores):
                wanted = scores[len(draft.tokens)].to(logits.device)
                errors.append(float((logits[row].float() - wanted).std() / wanted.std()))
                logits[row] = wanted
        extend_drafts(drafts, logits)

    replies = dict(CachePath(network).generate(requests, follow))
    most = 1e-3 if network.dtype.itemsize >= 4 else 0.08
    return replies[0].input_tokens == inputs["input_ids"].shape[1] and max(errors) < most
