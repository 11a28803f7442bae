"""What a model's small files tell about its inputs, with no weights loaded and no torch."""

import json
import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from scotoma.core.errors import PictureError
from scotoma.core.messages import Request
from scotoma.core.pictures import Picture, Size
from scotoma.models.local.image_size import View, shrunk, view_of

_TEMPLATE_TOKENS = 5  # round each turn, and before the reply
_CHARACTERS_PER_TOKEN = 4
_USUAL_PICTURE_TOKENS = 576
_MERGING = ("merge_size", "scale_factor", "spatial_merge_size", "pooling_kernel_size", "downsample_factor")


class DryRun:
    def __init__(self, file: Callable[[str], bytes | None], one_tile: bool, max_side: int | None) -> None:
        self._file = file
        self._one_tile = one_tile
        self._max_side = max_side
        self._view = lru_cache(4096)(self._work_out_view)
        self._picture_tokens = lru_cache(256)(self._count_picture_tokens)

    @property
    def sees_pictures(self) -> bool:
        return bool(self._processor) or "vision_config" in self._config

    def seen_size(self, size: Size) -> Size | None:
        given, view = shrunk(size, self._max_side), self._view(size)
        if given == size:
            return view.size if view else None
        # Enlarging it again brings back none of the detail that `max_side` took.
        return (min(given[0], view.size[0]), min(given[1], view.size[1])) if view else given

    def estimate_tokens(self, request: Request) -> int:
        texts = [part for turn in request.turns for part in turn.parts if isinstance(part, str)]
        pictures = sum(self._picture_tokens(picture) for picture in request.pictures)
        return sum(map(self._text_tokens, texts)) + pictures + _TEMPLATE_TOKENS * (len(request.turns) + 1)

    def _text_tokens(self, text: str) -> int:
        if self._tokenizer is None:
            return math.ceil(len(text) / _CHARACTERS_PER_TOKEN)
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def _count_picture_tokens(self, picture: Picture) -> int:
        config, processor = self._config, self._processor
        if fixed := config.get("mm_tokens_per_image") or config.get("num_query_tokens"):
            return int(fixed)
        try:
            view = self._view(picture.size())
        except PictureError:  # it will fail as its own item's error
            return 0
        patch = config.get("vision_config", {}).get("patch_size") or processor.get("patch_size")
        if view is None or not patch:
            return _USUAL_PICTURE_TOKENS
        # Neighbouring patches are merged into one token, under a name that differs by family.
        given = config | config.get("vision_config", {}) | processor
        ratio = config.get("downsample_ratio") or given.get("pixel_shuffle_ratio") or 1
        merged = next((given[name] for name in _MERGING if given.get(name)), 1 / ratio)
        side = (patch[0] if isinstance(patch, list) else patch) * merged
        return int(view.encoded_pixels / side**2)

    def _work_out_view(self, size: Size) -> View | None:
        return view_of(shrunk(size, self._max_side), self._processor, self._one_tile)

    @cached_property
    def _processor(self) -> dict[str, Any]:
        whole = self._read("processor_config.json")
        return whole | (whole.get("image_processor") or self._read("preprocessor_config.json"))

    @cached_property
    def _config(self) -> dict[str, Any]:
        return self._read("config.json")

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        data = self._file("tokenizer.json")
        try:
            return Tokenizer.from_buffer(data) if data else None
        except Exception:  # the library raises no narrower kind
            return None

    def _read(self, name: str) -> dict[str, Any]:
        data = self._file(name)
        try:
            return dict(json.loads(data)) if data else {}
        except (ValueError, TypeError):  # loading the model will say what is wrong with it
            return {}
