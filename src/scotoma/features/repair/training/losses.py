"""The loss on a batch's answers alone. The vision tower is frozen, so it need see an image only once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

import torch
from torch.nn.functional import cross_entropy

from scotoma.features.repair.samples import Sample
from scotoma.features.repair.training.answers import SoftTarget, answer_tokens, soft_target
from scotoma.models.local.captioners import Blip, Captioner
from scotoma.models.local.lru import Lru
from scotoma.models.local.network import Network
from scotoma.models.local.prefix_cache import prompt_units, why_not_shared
from scotoma.models.local.spans import encode_picture
from scotoma.models.local.tree import TokenTree, Unit, token_count

_TOKENS_A_PASS = 2048
_UNSHARED_TOKENS_A_PASS = 384  # a CPU pays for every masked pair of tokens, and little for a further pass
_KEPT_BYTES = 2 * 2**30


class Losses(Protocol):
    def __call__(self, samples: Sequence[Sample]) -> Iterator[torch.Tensor]:
        """Pass by pass, the sum of some samples' losses. A sample's is the mean over its answer's tokens."""


def losses_for(network: Network) -> Losses:
    return (
        PlainLosses(network)
        if isinstance(network, Captioner) or why_not_shared(network)
        else TreeLosses(network)
    )


class _Row(NamedTuple):
    units: list[Unit]
    answer: list[int]
    target: SoftTarget | None


class TreeLosses:
    """Samples go through the decoder as one tree, so those that share an image share its tokens too."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, samples: Sequence[Sample]) -> Iterator[torch.Tensor]:
        rows: list[_Row] = []
        on_cpu = self._network.device.type == "cpu"
        for number, sample in enumerate(samples):
            row = self._row(sample)
            shares = sample.request.pictures == samples[number - 1].request.pictures
            most = _UNSHARED_TOKENS_A_PASS if on_cpu and not shares else _TOKENS_A_PASS
            if rows and len(TokenTree([each.units for each in (*rows, row)], 0).tokens) > most:
                yield self._loss(rows)
                rows = []
            rows.append(row)
        yield self._loss(rows)

    @torch.no_grad()
    def _row(self, sample: Sample) -> _Row:
        network = self._network
        text = network.prompt_text(sample.request)
        units = prompt_units(network, sample.request, text, lambda picture: encode_picture(picture, network))
        answer = answer_tokens(network, sample, text)
        network.check_length(token_count(units) + len(answer))
        return _Row([*units, *answer[:-1]], answer, soft_target(network, sample, text))

    def _loss(self, rows: Sequence[_Row]) -> torch.Tensor:
        network, tree = self._network, TokenTree([row.units for row in rows], 0)
        decoder, slots = network.model.get_decoder(), range(len(tree.tokens))
        features, positions = tree.inputs(slots, decoder.get_input_embeddings())
        mask = torch.where(tree.visible(slots), 0.0, -torch.inf).to(network.device, network.dtype)
        later: dict[str, Any] = {}
        if len(features) > 1:
            everywhere = torch.ones(1, len(slots), dtype=torch.bool, device=network.device)
            later = {"visual_pos_masks": everywhere, "deepstack_visual_embeds": list(features[1:])}
        hidden = decoder(
            inputs_embeds=features[:1],
            position_ids=positions[:, None] if len(positions) > 1 else positions,
            attention_mask=mask[None, None],
            use_cache=False,
            **later,
        ).last_hidden_state[0]
        asked = [
            slot for path, row in zip(tree.paths, rows, strict=True) for slot in path[-len(row.answer) :]
        ]
        logits = network.model.get_output_embeddings()(hidden[asked]).split([len(row.answer) for row in rows])
        return torch.stack(
            [_mean_loss(own, row.answer, row.target) for own, row in zip(logits, rows, strict=True)]
        ).sum()


class PlainLosses:
    """One sample at a time through the whole model, for any family."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._tower = getattr(network.model, "vision_model", None) or network.model.get_encoder("image")
        self._seen: Lru[Any] = Lru(_KEPT_BYTES, most=10**5)

    def __call__(self, samples: Sequence[Sample]) -> Iterator[torch.Tensor]:
        network = self._network
        for sample in samples:
            text, pictures = network.prompt_text(sample.request), network.pictures_of(sample.request)
            inputs = dict(network.encode([text], [pictures], network.needs_special_tokens(text)))
            answer = answer_tokens(network, sample, text)
            with self._remembering(tuple(picture.digest for picture in pictures)):
                logits = network.model(**self._with_answer(inputs, answer)).logits[0]
            yield _mean_loss(logits[-len(answer) :], answer, soft_target(network, sample, text))

    def _with_answer(self, inputs: dict[str, Any], answer: Sequence[int]) -> dict[str, Any]:
        network, ids = self._network, inputs["input_ids"]
        if getattr(network.text_config, "is_encoder_decoder", False):
            return inputs | {"labels": ids.new_tensor([answer])}
        by_token = [name for name, value in inputs.items() if getattr(value, "shape", None) == ids.shape]
        if isinstance(network, Blip):  # as its `generate` does: its own first token, and no closing one
            ids[0, 0] = network.text_config.bos_token_id
            inputs |= {name: inputs[name][:, :-1] for name in by_token}
        # In PaliGemma type 0 is the prefix, which attends both ways and would see its own answer.
        ones = ("attention_mask", *["token_type_ids"] * (network.model.config.model_type == "paligemma"))
        inputs.pop("labels", None)
        for name in (name for name in by_token if name in inputs):
            more = answer[:-1] if name == "input_ids" else [int(name in ones)] * (len(answer) - 1)
            inputs[name] = torch.cat([inputs[name], inputs[name].new_tensor([more])], dim=1)
        return inputs

    @contextmanager
    def _remembering(self, digests: tuple[str, ...]) -> Iterator[None]:
        tower = self._tower
        if tower is self._network.model:  # it names no tower, so each image is encoded each time
            yield
            return
        usual, calls = tower.forward, iter(range(2**31))

        def forward(*arguments: Any, **keywords: Any) -> Any:
            key = (digests, next(calls))
            if (output := self._seen.get(key)) is None:
                output = usual(*arguments, **keywords)
                leaves = torch.utils._pytree.tree_leaves(output)
                self._seen.put(key, output, sum(leaf.nbytes for leaf in leaves if torch.is_tensor(leaf)))
            return type(output)(**output) if isinstance(output, dict) else output  # callers write into it

        tower.forward = forward
        try:
            yield
        finally:
            tower.forward = usual


def _mean_loss(logits: torch.Tensor, answer: Sequence[int], target: SoftTarget | None) -> torch.Tensor:
    losses = cross_entropy(logits.float(), torch.tensor(answer, device=logits.device), reduction="none")
    if target is None:
        return losses.mean()
    shares = losses.new_tensor(target.shares)
    own = logits[target.place].float().log_softmax(-1)[target.tokens]
    divergence = (torch.xlogy(shares, shares) - shares * own).sum()
    return (losses.sum() - losses[target.place] + divergence) / len(answer)
