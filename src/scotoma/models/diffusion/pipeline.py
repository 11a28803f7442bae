"""Load a pipeline, and draw with it."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from scotoma.core.errors import InputError, ModelError
from scotoma.core.extras import need
from scotoma.core.messages import Reply
from scotoma.core.pictures import Picture
from scotoma.core.text import shorten
from scotoma.models.diffusion.adapter import DiffusersSettings
from scotoma.models.drawn import is_flagged, refusal
from scotoma.models.local.devices import Placement, device_name, is_out_of_memory
from scotoma.models.local.loader import explained, quiet
from scotoma.models.local.weights import Weights

_TOKENIZERS = ("tokenizer", "tokenizer_2", "tokenizer_3", "tokenizer_4")
_CUT = "Some prompts are longer than the {} tokens that the pipeline reads, so it did not see their ends."
_NOT_FINITE = "the pipeline gave values that are not numbers; try -M dtype=float32 or bfloat16"
_TOO_LARGE = "try -M offload=true, or a smaller -M size"


class Pipeline:
    def __init__(
        self,
        spec: str,
        weights: Weights,
        lora: Path | None,
        placement: Placement,
        settings: DiffusersSettings,
    ) -> None:
        self._spec, self._placement, self._arguments = spec, placement, settings.arguments
        with explained(weights.source), _quiet():
            self._pipeline = _load(weights, placement, settings)
        self._parameters = inspect.signature(self._pipeline.__call__).parameters
        self._check_arguments()
        if lora:
            with explained(str(lora)), _quiet():
                self._pipeline.load_lora_weights(lora.parent, weight_name=lora.name)
            if not self._pipeline.get_list_adapters():  # diffusers would go on without it
                raise ModelError(f"{lora} has no LoRA weights that fit {spec}")
        try:
            if settings.offload and placement.device.type != "cpu":
                self._pipeline.enable_model_cpu_offload(device=placement.device)
            else:
                self._pipeline.to(placement.device)
        except Exception as error:
            raise ModelError(f"cannot load {spec}: {_cause(error)}") from error
        self._pipeline.set_progress_bar_config(disable=True)
        self._has_drawn = False

    def describe(self) -> dict[str, Any]:
        scheduler = getattr(self._pipeline, "scheduler", None)
        return {
            "pipeline": type(self._pipeline).__name__,
            "scheduler": scheduler and type(scheduler).__name__,
            "hardware": device_name(self._placement.device),
            **{package: version(package) for package in ("torch", "transformers", "diffusers")},
        }

    def draw(self, prompt: str, seed: int) -> Reply:
        noise = torch.Generator("cpu").manual_seed(seed)  # the same on every device
        try:
            with _quiet(), torch.inference_mode():
                output = self._pipeline(prompt=prompt, generator=noise, output_type="np", **self._arguments)
                notes = self._notes(prompt)
            levels = np.asarray(output.images[0], dtype=np.float32)
        except Exception as error:
            if self._has_drawn:
                return Reply.failure(_cause(error))
            # Prompts differ little to a pipeline, so the settings are the cause.
            raise ModelError(f"{self._spec} cannot draw: {_cause(error)}") from error
        self._has_drawn = True
        if is_flagged(output):
            return refusal("the pipeline's safety checker")
        if not np.isfinite(levels).all():  # it would be saved as a black image
            return Reply.failure(_NOT_FINITE)
        pixels = np.rint(levels.clip(0, 1) * 255).astype(np.uint8)
        image = Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
        return Reply(picture=Picture.from_image(image), notes=notes)

    def _check_arguments(self) -> None:
        kind = type(self._pipeline).__name__
        if "prompt" not in self._parameters or "num_frames" in self._parameters:
            raise ModelError(f"{self._spec} is a {kind}, which does not draw an image from a prompt")
        for name in self._arguments:  # most pipelines would swallow a slip in their **kwargs
            if name not in self._parameters:
                raise InputError(f'{self._spec} has no option "{name}"; see the call of diffusers.{kind}')

    def _notes(self, prompt: str) -> tuple[str, ...]:
        """A pipeline with several text encoders loses the end only if all of them do."""
        given = self._parameters.get("max_sequence_length")
        longest = self._arguments.get("max_sequence_length", given and given.default)
        limits = []
        for name in _TOKENIZERS:
            tokenizer = getattr(self._pipeline, name, None)
            if tokenizer is not None and hasattr(tokenizer, "model_max_length"):
                own = type(tokenizer).__name__.startswith("CLIP") or not isinstance(longest, int)
                limits.append(tokenizer.model_max_length if own else longest)
                if len(tokenizer(prompt).input_ids) <= limits[-1]:
                    return ()
        return (_CUT.format(max(limits)),) if limits else ()


def _load(weights: Weights, placement: Placement, settings: DiffusersSettings) -> Any:
    diffusers = need("diffusers", "diffusers")
    arguments: dict[str, Any] = {
        "revision": weights.commit,
        "dtype": placement.dtype,
        "variant": settings.variant,
    }
    arguments |= {"trust_remote_code": True} if settings.trust_remote_code else {}
    try:  # which also finds the text-to-image pipeline of weights that were saved for another task
        return diffusers.AutoPipelineForText2Image.from_pretrained(weights.source, **arguments)
    except ValueError as error:
        if "AutoPipeline can't find" not in str(error):
            raise
    return diffusers.DiffusionPipeline.from_pretrained(weights.source, **arguments)


@contextmanager
def _quiet() -> Iterator[None]:
    chatter = need("diffusers", "diffusers").utils.logging
    with quiet(), quiet(chatter), warnings.catch_warnings(action="ignore", category=FutureWarning):
        yield


def _cause(error: Exception) -> str:
    cause = shorten(f"{type(error).__name__}: {' '.join(str(error).split())}", 400)
    return f"{cause} ({_TOO_LARGE})" if is_out_of_memory(error) else cause
