"""Read a stored recipe back, whatever its kind."""

from collections.abc import Callable, Mapping
from typing import Any

from scotoma.core.pictures import Picture
from scotoma.transforms import geometry, pixels  # noqa: F401 (importing them registers their transforms)
from scotoma.transforms.base import Transformed
from scotoma.transforms.corruptions.recipe import Corrupted
from scotoma.transforms.text_overlay import Written

Record = Mapping[str, Any]


def read_recipe(recipe: Record, read: Callable[[Record], Picture]) -> Corrupted | Written | Transformed:
    """`read` gives the image of a request's part."""
    if "transform" in recipe:
        return Transformed.from_dict(recipe, read)
    return (Written if "written" in recipe else Corrupted).from_dict(recipe, read)


def source_digest(part: Record) -> str:
    """The stored image that a request's part shows, under all its changes."""
    if "recipe" not in part:
        return str(part["picture"])
    recipe = part["recipe"]
    return source_digest(recipe["on"]) if "on" in recipe else str(recipe["source"])


def source_of(picture: Picture) -> Picture:
    source = getattr(picture.recipe, "source", None)
    return source_of(source) if source else picture
