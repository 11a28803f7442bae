"""What a transform is, and the recipe that stands for an image which one has changed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar

from PIL import Image

from scotoma.core.boxes import Frame
from scotoma.core.hashing import content_key
from scotoma.core.messages import part_record
from scotoma.core.pictures import Picture, Size

TRANSFORMS: dict[str, type[Transform]] = {}


@dataclass(frozen=True)
class Transform:
    """A pure change to an image. Its name and fields are stored, and are part of the cache key."""

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        TRANSFORMS[cls.name] = cls

    def apply(self, image: Image.Image) -> Image.Image:
        """A new image. The one given is left as it is."""
        raise NotImplementedError

    def size_of(self, size: Size) -> Size:
        return size

    def frame(self, size: Size) -> Frame:
        """Where it takes the points of an image of this size."""
        return Frame()

    def of(self, picture: Picture) -> Picture:
        return Transformed(picture, self).picture()


@dataclass(frozen=True)
class Transformed:
    source: Picture
    transform: Transform

    @classmethod
    def from_dict(
        cls, record: Mapping[str, Any], read: Callable[[Mapping[str, Any]], Picture]
    ) -> Transformed:
        return cls(read(record["on"]), TRANSFORMS[record["transform"]](**record["settings"]))

    def to_dict(self) -> dict[str, Any]:
        settings = asdict(self.transform)
        return {"transform": self.transform.name, "settings": settings, "on": part_record(self.source)}

    def picture(self) -> Picture:
        return Picture(content_key(self.to_dict()), self, f"{self.source.label}, {self.transform.name}")

    def render(self) -> Image.Image:
        return self.transform.apply(self.source.open())

    def final_size(self) -> Size:
        return self.transform.size_of(self.source.size())

    def portable(self) -> Transformed:
        return replace(self, source=self.source.portable())
