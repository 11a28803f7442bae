"""A diffusers pipeline as the engine sees it. Torch is imported only when there is something to draw."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scotoma.core.errors import InputError
from scotoma.core.messages import Reply, Request
from scotoma.core.model import Identity, Runtime
from scotoma.models.directions import check_directions
from scotoma.models.local.adapter import DTYPES
from scotoma.models.local.weights import PIPELINE_FILE, Weights, find_weights, hash_file
from scotoma.models.options import KNOWN, Options, is_secret, parse_size, report_unused

if TYPE_CHECKING:
    from scotoma.models.diffusion.pipeline import Pipeline
    from scotoma.models.local.devices import Placement

_OURS_TO_SET = (
    "prompt",
    "generator",
    "seed",
    "latents",
    "num_images_per_prompt",
    "output_type",
    "return_dict",
)
_LORA_FILE = "pytorch_lora_weights.safetensors"


@dataclass(frozen=True)
class DiffusersSettings:
    revision: str | None
    adapter: str | None
    variant: str | None
    dtype: str
    device: str
    offload: bool
    trust_remote_code: bool
    arguments: Mapping[str, Any]  # of the pipeline's call

    @classmethod
    def read(cls, spec: str, options: Options) -> DiffusersSettings:
        return cls(
            revision=options.text("revision"),
            adapter=options.text("adapter"),
            variant=options.text("variant"),
            dtype=options.text("dtype", DTYPES) or "auto",
            device=options.text("device") or "auto",
            offload=options.flag("offload", False),
            trust_remote_code=options.flag("trust_remote_code", False),
            arguments=_arguments(spec, options),
        )


def _arguments(spec: str, options: Options) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    if size := options.text("size"):
        if not (pixels := parse_size(size) or parse_size(f"{size}x{size}")):
            raise InputError(f'the model option size must be WIDTHxHEIGHT, not "{size}"')
        arguments["width"], arguments["height"] = pixels
    if steps := options.count("steps"):
        arguments["num_inference_steps"] = steps
    if "negative_prompt" in options.unread:  # text, even if it reads as JSON
        arguments["negative_prompt"] = str(options.unread.pop("negative_prompt"))
    unused = [name for name in options.unread if name in (*KNOWN, "quality")]
    report_unused(unused, spec)
    for name in [name for name in options.unread if name not in unused]:
        if name in _OURS_TO_SET:
            raise InputError(f'{spec} cannot take the option "{name}", which scotoma sets itself')
        if is_secret(name):
            raise InputError(f'{spec} has no option "{name}"; a gated model needs `hf auth login`')
        arguments[name] = options.value(name)
    return arguments


class DiffusersModel:
    is_generator = True
    temperature = 0.0
    max_tokens: int | None = None

    def __init__(self, spec: str, options: Options) -> None:
        self.spec = spec
        self._source = spec.partition(":")[2].strip()
        if not self._source:
            raise InputError(f'"{spec}" names no pipeline; write diffusers:ID, with a hub id or a folder')
        self.settings = DiffusersSettings.read(spec, options)
        self._pipeline: Pipeline | None = None

    @cached_property
    def weights(self) -> Weights:
        return find_weights(self._source, self.settings.revision, PIPELINE_FILE, nested=True)

    @cached_property
    def adapter(self) -> Weights | None:
        source = self.settings.adapter
        if source and (file := Path(source).expanduser()).is_file():
            return Weights(str(file), None, "sha256:" + hash_file(file))
        return find_weights(source, None, _LORA_FILE) if source else None

    @cached_property
    def _placement(self) -> Placement:
        from scotoma.models.local.devices import choose_placement

        return choose_placement(self.settings.device, self.settings.dtype)

    def identity(self) -> Identity:
        facts = {
            "weights": self.weights.fingerprint,
            "adapter": self.adapter and self.adapter.fingerprint,
            "variant": self.settings.variant,
            "dtype": self.settings.dtype,
            "trust_remote_code": self.settings.trust_remote_code,
            "options": self.settings.arguments,
        }
        return Identity({name: value for name, value in facts.items() if value}, verifiable=True)

    def runtime(self) -> Runtime:
        dtype = str(self._placement.dtype).removeprefix("torch.")
        return Runtime({"dtype": dtype, "device": self._placement.device.type}, block_size=4)

    def load(self) -> Mapping[str, Any]:
        from scotoma.models.diffusion.pipeline import Pipeline

        lora = (self.adapter.file(_LORA_FILE) or Path(self.adapter.source)) if self.adapter else None
        self._pipeline = Pipeline(self.spec, self.weights, lora, self._placement, self.settings)
        revision = self.weights.commit or self.weights.fingerprint
        return {"back_end": "diffusers", "revision": revision, **self._pipeline.describe()}

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """One at a time: in a batch, rounding would make an image depend on its neighbours."""
        assert self._pipeline is not None, "load() comes first"
        check_directions(self, requests)
        for index, request in enumerate(requests):
            yield index, self._pipeline.draw(request.transcript(), request.decoding.seed or 0)

    def close(self) -> None:
        if self._pipeline is not None:
            from scotoma.models.local.devices import release_memory

            self._pipeline = None
            release_memory(self._placement.device)
