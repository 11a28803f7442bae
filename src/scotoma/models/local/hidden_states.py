"""Look inside a model: its mean hidden state at each layer, over an image's tokens or a text's."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from scotoma.core.errors import InputError, ModelError
from scotoma.core.messages import Decoding, Request, Turn
from scotoma.core.pictures import Picture
from scotoma.models.local.captioners import Captioner
from scotoma.models.local.network import Network

States = NDArray[np.float32]  # [layers, width]: the decoder's input, each layer's output, its final norm

_PLACE = "\ue000"  # stands for the text while its place in the template is found
_CROSS_ATTENDING = ("mllama", "idefics")
_READING_AHEAD = ("paligemma",)


class _DecoderDone(Exception):
    pass


class StateReader:
    """The chat template is applied as usual, but its own tokens are in no mean."""

    def __init__(self, network: Network) -> None:
        config = network.model.config
        self._network = network
        self._decoder = network.model.get_decoder()
        self._picture_token = getattr(config, "image_token_id", None)
        if (
            isinstance(network, Captioner)
            or config.is_encoder_decoder
            or config.model_type in _CROSS_ATTENDING
            or self._picture_token is None
            or not hasattr(self._decoder, "layers")
        ):
            raise ModelError(
                f"align cannot look inside {config.model_type} models: it needs a decoder that reads a "
                "picture as tokens, and a text with no picture"
            )

    def of_text(self, text: str) -> States:
        inputs, words = self._inputs((), text)
        return self._means(inputs, [words])[0]

    def of_picture(self, picture: Picture, text: str) -> tuple[States, States]:
        """The states of the image alone, and of the image followed by the text.

        No token sees those after it, so one pass gives both, and the image is encoded once.
        """
        inputs, words = self._inputs((picture,), text)
        pictured = inputs["input_ids"][0].cpu() == self._picture_token
        if not pictured.any():
            raise ModelError("the model's chat template leaves the picture out")
        alone, both = self._means(inputs, [pictured, pictured | words])
        comes_first = pictured.nonzero().max() < words.nonzero().min()
        if not comes_first or self._network.model.config.model_type in _READING_AHEAD:
            bare = self._encode(self._prompt((picture,), ""), (picture,))
            alone = self._means(bare, [bare["input_ids"][0].cpu() == self._picture_token])[0]
        return alone, both

    def _inputs(self, pictures: tuple[Picture, ...], text: str) -> tuple[Any, torch.Tensor]:
        """The model's inputs, and which of their tokens spell `text`."""
        network, text = self._network, text.strip()
        prompt = self._prompt(pictures, text)
        start = self._prompt(pictures, _PLACE).index(_PLACE)
        inputs = self._encode(prompt, pictures)
        tokens = network.tokenizer(
            prompt, add_special_tokens=network.needs_special_tokens(prompt), return_offsets_mapping=True
        )
        inside = [
            place
            for place, (first, last) in enumerate(tokens["offset_mapping"])
            if last > start and first < start + len(text)
        ]
        # The processor has since widened the image's placeholder, which lies on one side of the text.
        given = inputs["input_ids"][0].tolist()
        for shift in (len(given) - len(tokens["input_ids"]), 0):
            places = [place + shift for place in inside]
            if inside and [given[at] for at in places] == [tokens["input_ids"][at] for at in inside]:
                return inputs, torch.isin(torch.arange(len(given)), torch.tensor(places))
        raise InputError("the text cannot be found among the prompt's tokens")

    def _prompt(self, pictures: tuple[Picture, ...], text: str) -> str:
        return self._network.prompt_text(Request((Turn("user", (*pictures, text)),), Decoding(1)))

    def _encode(self, prompt: str, pictures: tuple[Picture, ...]) -> Any:
        inputs = self._network.encode([prompt], [pictures], self._network.needs_special_tokens(prompt))
        self._network.check_length(inputs["input_ids"].shape[1])
        return inputs

    @torch.inference_mode()
    def _means(self, inputs: Any, masks: Sequence[torch.Tensor]) -> list[States]:
        weights = torch.stack([mask / mask.sum() for mask in masks])
        layers = []

        def keep(hidden: torch.Tensor) -> None:
            layers.append((weights.to(hidden.device) @ hidden[0].float()).cpu())

        def before_layers(module: Any, arguments: Any, keywords: dict[str, Any]) -> None:
            keep(arguments[0] if arguments else keywords["hidden_states"])

        def after_layer(module: Any, arguments: Any, output: Any) -> None:
            keep(output if torch.is_tensor(output) else output[0])

        def after_decoder(module: Any, arguments: Any, output: Any) -> None:
            keep(output[0])
            raise _DecoderDone  # the scores over the vocabulary are not needed

        with ExitStack() as hooks, suppress(_DecoderDone):
            hooks.enter_context(
                self._decoder.layers[0].register_forward_pre_hook(before_layers, with_kwargs=True)
            )
            for layer in self._decoder.layers:
                hooks.enter_context(layer.register_forward_hook(after_layer))
            hooks.enter_context(self._decoder.register_forward_hook(after_decoder))
            self._network.model(**inputs, use_cache=False)
        states = torch.stack(layers, 1)
        if not states.isfinite().all():
            raise ModelError("the model's states are not numbers; try -M dtype=float32")
        return list(states.numpy())
