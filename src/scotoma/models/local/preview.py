"""What a model's small files tell about its inputs, with no weights loaded and no torch."""

import json
from functools import cached_property, lru_cache
from typing import Any

from scotoma.core.pictures import Size
from scotoma.models.local.geometry import View, shrunk, view_of
from scotoma.models.local.weights import Weights


class Preview:
    def __init__(self, weights: Weights, one_tile: bool, max_side: int | None) -> None:
        self._weights = weights
        self._one_tile = one_tile
        self._max_side = max_side
        self._view = lru_cache(4096)(self._work_out_view)

    def seen_size(self, size: Size) -> Size | None:
        given, view = shrunk(size, self._max_side), self._view(size)
        if given == size:
            return view.size if view else None
        # Enlarging it again brings back none of the detail that `max_side` took.
        return (min(given[0], view.size[0]), min(given[1], view.size[1])) if view else given

    def _work_out_view(self, size: Size) -> View | None:
        return view_of(shrunk(size, self._max_side), self._processor, self._one_tile)

    @cached_property
    def _processor(self) -> dict[str, Any]:
        whole = self._read("processor_config.json")
        return whole | (whole.get("image_processor") or self._read("preprocessor_config.json"))

    def _read(self, name: str) -> dict[str, Any]:
        path = self._weights.file(name)
        try:
            return dict(json.loads(path.read_bytes())) if path else {}
        except (ValueError, TypeError):  # loading the model will say what is wrong with it
            return {}
