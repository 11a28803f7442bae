"""`local_model`: a transformers model that is already in memory, as in a notebook or a training loop."""

import copy
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import torch

from scotoma.core.errors import InputError
from scotoma.core.hashing import content_key
from scotoma.core.messages import Reply, Request
from scotoma.core.model import Identity, Ready
from scotoma.models.local.adapter import LocalModel
from scotoma.models.local.batching import Generator
from scotoma.models.local.devices import Placement
from scotoma.models.local.loader import as_network, image_options, quiet
from scotoma.models.local.preview import DryRun
from scotoma.models.options import Options

_FOR_LOADING = ("adapter", "device", "dtype", "revision", "trust_remote_code")
_CHUNK = 2**24  # bytes of a weight that are summed at a time
_SAMPLED = 256


def local_model(model: Any, processor: Any, **options: Any) -> Ready:
    """Wrap a loaded model for `scotoma.run`. It is asked as it is at that time, and left as it was.

    `options` are those of `-M`, such as `tiles=1`. They may also be given as `model_options`.
    """
    if not (isinstance(model, torch.nn.Module) and hasattr(model, "generate")):
        raise InputError(
            f"local_model takes a transformers model that can generate, not {type(model).__name__}"
        )
    if not hasattr(processor, "apply_chat_template"):
        raise InputError(f"local_model takes the model's processor second, not {type(processor).__name__}")
    inner: Any = model
    inner = inner.get_base_model() if hasattr(inner, "get_base_model") else inner  # peft's layers stay in it
    name = str(inner.name_or_path or inner.config.model_type).rstrip("/").rpartition("/")[2]
    return Ready(name, lambda given: LoadedModel(f"loaded:{name}", inner, processor, options | dict(given)))


class LoadedModel(LocalModel):
    def __init__(self, spec: str, model: Any, processor: Any, options: Mapping[str, Any]) -> None:
        if given := [name for name in _FOR_LOADING if options.get(name) is not None]:
            raise InputError(f'the model is already loaded, so the option "{given[0]}" cannot apply')
        super().__init__(spec, Options(options))
        self._model, self._processor = model, processor
        self._placement = Placement(model.device, model.dtype, may_spread=False)
        self._preview = DryRun(self._file, self.settings.one_tile, self.settings.max_side)

    def _file(self, name: str) -> bytes | None:
        images = getattr(self._processor, "image_processor", None)
        source = {"config.json": self._model.config, "preprocessor_config.json": images}.get(name)
        return None if source is None else json.dumps(source.to_dict(), default=str).encode()

    def identity(self) -> Identity:
        """Hooks and patches cannot be seen, so its replies serve no other run."""
        facts = {"loaded": self.spec, "tiles": 1 if self.settings.one_tile else None}
        return Identity(facts | self._further_facts(), verifiable=False, source_code=self._fingerprint)

    @cached_property
    def _fingerprint(self) -> str:
        adapters = [
            (getattr(each, "disable_adapters", None), getattr(each, "active_adapters", None))
            for each in self._model.modules()
            if hasattr(each, "lora_A")
        ]
        sums = [_checksum(each) for each in self._model.state_dict().values() if torch.is_tensor(each)]
        settings = (
            (self._file("preprocessor_config.json") or b"").decode(),
            str(self._processor.chat_template),
        )
        return content_key(sums, repr(adapters), settings)

    def load(self) -> Mapping[str, Any]:
        processor = copy.deepcopy(self._processor)  # its padding is changed
        with quiet(), self._evaluating():
            network = as_network(
                self._model, processor, image_options(processor, self.settings, self.spec), self.settings
            )
            self._generator = Generator(network, self.settings.shared_prefix, self.settings.batch_size)
        return {"back_end": "transformers", **network.describe(), **self._generator.describe()}

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        with self._evaluating():
            yield from super().ask(requests)

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        modes = [(module, module.training) for module in self._model.modules()]
        self._model.eval()
        try:
            yield
        finally:
            for module, mode in modes:
                module.training = mode


def _checksum(tensor: torch.Tensor) -> list[int]:
    """Of its bits, worked out where it lies. A step of training changes it."""
    if tensor.is_meta:
        return []
    data = tensor.detach().reshape(-1).view(torch.uint8)
    sums = [int(each[start::2].sum(dtype=torch.int64)) for each in data.split(_CHUNK) for start in (0, 1)]
    return sums + data[:: len(data) // _SAMPLED | 1].tolist()  # sums alone would miss a new order
