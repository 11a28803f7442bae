"""A corrupted image as a recipe: rebuilt whenever it is wanted, and never stored."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from PIL import Image

from scotoma.core.errors import InputError, PictureError
from scotoma.core.hashing import content_key, derive_seed
from scotoma.core.messages import part_record
from scotoma.core.pictures import Picture, Size
from scotoma.transforms import corruptions


def picture_seed(run_seed: int, picture: Picture, kind: str, severity: int) -> int:
    """By the image, so that the items that share it share one corrupted copy and its encoding."""
    return derive_seed(run_seed, picture.digest, kind, severity)


@dataclass(frozen=True)
class Corrupted:
    source: Picture
    kind: str
    severity: int
    seed: int
    version: str
    size: Size | None  # what the source is shrunk to first, if anything

    @classmethod
    def in_run(cls, source: Picture, kind: str, severity: int, run_seed: int, size: Size | None) -> Corrupted:
        seed = picture_seed(run_seed, source, kind, severity)
        return cls(source, kind, severity, seed, corruptions.find(kind).version, size)

    @classmethod
    def from_dict(cls, record: Mapping[str, Any], read: Callable[[Mapping[str, Any]], Picture]) -> Corrupted:
        source = read(record.get("on") or {"picture": record["source"]})
        size = record["size"] and tuple(record["size"])
        return cls(source, record["kind"], record["severity"], record["seed"], record["version"], size)

    def to_dict(self) -> dict[str, Any]:
        """Part of the cache key of every request that shows it."""
        record: dict[str, Any] = {"source": self.source.digest, "kind": self.kind, "severity": self.severity}
        record |= {"seed": self.seed, "version": self.version, "size": self.size}
        return record | ({"on": part_record(self.source)} if self.source.recipe else {})

    def picture(self) -> Picture:
        return Picture(content_key(self.to_dict()), self, f"{self.source.label}, {self.kind} {self.severity}")

    def render(self) -> Image.Image:
        try:
            if corruptions.find(self.kind).version != self.version:
                raise PictureError(f"the corruption {self.kind} has changed since this image was made")
            return corruptions.corrupt(_clean(self.source, self.size), self.kind, self.severity, self.seed)
        except InputError as error:  # one image's failure, not the run's
            raise PictureError(str(error)) from error

    def final_size(self) -> Size:
        return self.size or self.source.size()

    def portable(self) -> Corrupted | None:
        return replace(self, source=self.source.portable()) if corruptions.find(self.kind).built_in else None


@functools.lru_cache(maxsize=4)  # a sweep takes one image through many corruptions in a row
def _clean(source: Picture, size: Size | None) -> Image.Image:
    image = source.open()
    return image.resize(size, Image.Resampling.LANCZOS) if size else image
