"""Image-text models of the SigLIP and CLIP families. Torch is imported only to embed something."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from scotoma.core.errors import InputError, ModelError
from scotoma.core.model import Embedder, Identity
from scotoma.core.pictures import Picture
from scotoma.models.local.adapter import DTYPES
from scotoma.models.local.weights import Weights, find_weights
from scotoma.models.options import Options, report_unused

if TYPE_CHECKING:
    from scotoma.models.local.devices import Placement

T = TypeVar("T")

# SigLIP reads a text's meaning off its last position and was trained with every text padded to full length,
# unmasked. Shorter padding, or a mask, gives other vectors. CLIP stops at the end mark, so either will do.
_PADDING = {"siglip": "max_length", "siglip2": "max_length", "clip": "longest"}
_BATCH_SIZES = {"cpu": 16, "cuda": 128, "mps": 32}


@dataclass(frozen=True)
class _Loaded:
    model: Any
    processor: Any
    placement: Placement


class LocalEmbedder:
    def __init__(self, spec: str, options: Options) -> None:
        self.spec = spec
        self._revision = options.text("revision")
        self._device = options.text("device") or "auto"
        # Cosines are held against fixed thresholds, so the default rounds alike on every machine.
        self._dtype = options.text("dtype", DTYPES) or "float32"
        self._batch_size = options.count("batch_size")
        report_unused(options.unread, spec)
        self._loaded: _Loaded | None = None

    @cached_property
    def _weights(self) -> Weights:
        return find_weights(self.spec, self._revision, "config.json")

    def identity(self) -> Identity:
        return Identity({"weights": self._weights.fingerprint, "dtype": self._dtype}, verifiable=True)

    def embed_pictures(self, pictures: Sequence[Picture]) -> NDArray[np.float32]:
        return self._embed(pictures, _picture_features)

    def embed_texts(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed(texts, _text_features)

    def close(self) -> None:
        if self._loaded is not None:
            from scotoma.models.local.devices import release_memory

            device, self._loaded = self._loaded.placement.device, None
            release_memory(device)

    def _embed(
        self, inputs: Sequence[T], features: Callable[[_Loaded, Sequence[T]], Any]
    ) -> NDArray[np.float32]:
        if not inputs:
            return np.zeros((0, 0), np.float32)
        import torch

        loaded = self._loaded = self._loaded or _load(self._weights, self._device, self._dtype)
        size = self._batch_size or _BATCH_SIZES[loaded.placement.device.type]
        with torch.inference_mode():
            rows = [features(loaded, inputs[start : start + size]) for start in range(0, len(inputs), size)]
            return torch.nn.functional.normalize(torch.cat(rows).float(), dim=1).cpu().numpy()


def open_embedder(spec: str, options: Mapping[str, Any] | None = None) -> Embedder:
    """A hub id or a folder. Its weights are read on first use."""
    if not spec.strip():
        raise InputError("name an image-text model: a hub id or a folder")
    return LocalEmbedder(spec, Options(options))


def _load(weights: Weights, device: str, dtype: str) -> _Loaded:
    import transformers

    from scotoma.models.local.devices import choose_placement
    from scotoma.models.local.loader import explained

    placement = choose_placement(device, dtype)
    source = {"revision": weights.commit, "trust_remote_code": False}
    with explained(weights.source):
        family = transformers.PreTrainedConfig.get_config_dict(weights.source, **source)[0].get("model_type")
        if family not in _PADDING:
            raise ModelError(f'{weights.source} is not a SigLIP or CLIP model: its type is "{family}"')
        # Pillow's resizing, so that the vectors do not depend on whether torchvision is installed.
        processor = transformers.AutoProcessor.from_pretrained(weights.source, backend="pil", **source)
        model, found = transformers.AutoModel.from_pretrained(
            weights.source,
            dtype=placement.dtype,
            device_map=placement.device,
            output_loading_info=True,
            **source,
        )
    if found["missing_keys"]:  # transformers would go on with random values in their place
        raise ModelError(f"{weights.source} lacks weights, such as {min(found['missing_keys'])}")
    return _Loaded(model.eval(), processor, placement)


def _picture_features(loaded: _Loaded, pictures: Sequence[Picture]) -> Any:
    inputs = loaded.processor.image_processor([picture.open() for picture in pictures], return_tensors="pt")
    inputs = inputs.to(device=loaded.placement.device, dtype=loaded.placement.dtype)
    return loaded.model.get_image_features(**inputs).pooler_output


def _text_features(loaded: _Loaded, texts: Sequence[str]) -> Any:
    config = loaded.model.config
    tokens = loaded.processor.tokenizer(
        [
            text.lower() for text in texts
        ],  # both families learnt from lower case; not every tokenizer sees to it
        padding=_PADDING[config.model_type],
        padding_side="right",
        truncation=True,
        max_length=config.text_config.max_position_embeddings,
        return_tensors="pt",
    )
    return loaded.model.get_text_features(
        input_ids=tokens["input_ids"].to(loaded.placement.device)
    ).pooler_output
