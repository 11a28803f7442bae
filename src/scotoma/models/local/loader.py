"""Load a model, its processor and its adapter."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from scotoma.core.errors import InputError, ModelError
from scotoma.core.extras import how_to_install
from scotoma.models.local.adapter import LocalSettings
from scotoma.models.local.captioners import CAPTIONERS
from scotoma.models.local.devices import Placement, device_arguments, model_class, reuse_freed_memory
from scotoma.models.local.kernels import speed_up
from scotoma.models.local.network import Network
from scotoma.models.local.prefix_cache import is_tested
from scotoma.models.local.text_only import TextOnly
from scotoma.models.local.weights import Weights

# What each family's image processor calls its image splitting.
_SPLITTING_SWITCHES = ("do_image_splitting", "crop_to_patches", "do_pan_and_scan")


def load_network(
    weights: Weights, adapter: Weights | None, placement: Placement, settings: LocalSettings
) -> Network:
    source = {"revision": weights.commit, "trust_remote_code": settings.trust_remote_code}
    with explained(weights.source):
        processor = transformers.AutoProcessor.from_pretrained(weights.source, **source)
        sees = hasattr(processor, "image_processor") and hasattr(processor, "tokenizer")
        if not (sees or isinstance(processor, transformers.PreTrainedTokenizerBase)):
            raise ModelError(f"{weights.source} is neither an image-text model nor a language model")
        switches = image_options(processor, settings, weights.source)
        model, found = model_class(weights.source, source).from_pretrained(
            weights.source,
            dtype=placement.dtype,
            output_loading_info=True,
            **device_arguments(placement, weights.source, source),
            **source,
        )
    if not sees and hasattr(model.config, "vision_config"):
        raise ModelError(f"{weights.source} is an image-text model, but it has no image processor")
    if found["missing_keys"]:  # transformers would go on with random values in their place
        raise ModelError(f"{weights.source} lacks weights, such as {min(found['missing_keys'])}")
    if adapter is not None:
        with explained(adapter.source):
            model = _with_adapter(model, adapter)
    if placement.device.type == "cpu":
        reuse_freed_memory()
        _keep_patches_in_rows(model)
        speed_up(model, pack=is_tested(model.config))
    return as_network(model.eval().requires_grad_(False), processor, switches, settings)


def as_network(model: Any, processor: Any, switches: Mapping[str, Any], settings: LocalSettings) -> Network:
    sees = hasattr(processor, "image_processor")
    kind = CAPTIONERS.get(model.config.model_type, Network) if sees else TextOnly
    return kind(model, processor, switches, settings.max_side, settings.chat_template_kwargs)


def _with_adapter(model: Any, adapter: Weights) -> Any:
    """Merging into 16-bit weights would round a small change away, so plain LoRA stays beside those."""
    import peft

    tuned = peft.PeftModel.from_pretrained(model, adapter.source, revision=adapter.commit)
    config = tuned.active_peft_config
    plain = config.peft_type == peft.PeftType.LORA and not (config.use_dora or config.modules_to_save)
    return tuned.get_base_model() if plain and model.dtype.itemsize < 4 else tuned.merge_and_unload()


def _keep_patches_in_rows(model: Any) -> None:
    """Patch embeddings come out transposed, and every layer inherits that and pays to copy it back."""
    for module in model.modules():
        if type(module).__name__.endswith("VisionEmbeddings"):
            module.register_forward_hook(
                lambda module, inputs, output: output.contiguous() if torch.is_tensor(output) else output
            )


def image_options(processor: Any, settings: LocalSettings, name: str) -> dict[str, Any]:
    """Options for each call. Set on the image processor, they would lose to some processors' own defaults."""
    if not (settings.one_tile and (image_processor := getattr(processor, "image_processor", None))):
        return {}
    if hasattr(image_processor, "resize_to_max_canvas"):  # Llama 4 has a count, and no switch
        return {"max_patches": 1}
    if getattr(image_processor, "image_grid_pinpoints", None) or hasattr(image_processor, "max_image_tiles"):
        raise InputError(f"{name} cannot be told not to split images; leave out tiles=1")
    return {switch: False for switch in _SPLITTING_SWITCHES if hasattr(image_processor, switch)}


@contextmanager
def quiet(chatter: Any = transformers.utils.logging) -> Iterator[None]:
    """Keep a Hugging Face library's warnings and progress bars off the screen."""
    verbosity, bars = chatter.get_verbosity(), chatter.is_progress_bar_enabled()
    chatter.set_verbosity_error()
    chatter.disable_progress_bar()
    try:
        yield
    finally:
        chatter.set_verbosity(verbosity)
        if bars:
            chatter.enable_progress_bar()


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Load quietly, and give a failure as one line."""
    try:
        with quiet():
            yield
    except (InputError, ModelError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())
        if isinstance(error, ImportError) and "torchvision" in cause.lower():
            cause = f"it needs torchvision; {how_to_install('torchvision')}"
        elif isinstance(error, ImportError) and "timm" in cause.lower():
            cause = "it needs timm; install that with `pip install timm`"
        elif "trust_remote_code" in cause:
            cause = "it runs code from its own repository; if you trust that, add -M trust_remote_code=true"
        raise ModelError(f"cannot load {name}: {cause[:400]}") from error
