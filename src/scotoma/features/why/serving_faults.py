"""The faults that a server or a pipeline may do to a request, each with its usual settings."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from scotoma.core.messages import Part, Request, Turn
from scotoma.core.pictures import Picture
from scotoma.transforms.base import Transform
from scotoma.transforms.geometry import Crop, Resize, Rotate
from scotoma.transforms.pixels import Compress, SwapChannels

# By a file's EXIF orientation, the turn that undoes it.
_UNTURNED = {3: 180, 6: 90, 8: 270}


class Fault(NamedTuple):
    cause: str
    detail: str
    apply: Callable[[Request], Request]
    is_fine: bool = False  # a setting that is tried only once its cause leads


def faults() -> Iterator[Fault]:
    yield Fault("channel_order", "red and blue are swapped", _images(lambda each: SwapChannels()))
    yield Fault("orientation", "the EXIF rotation is ignored", _images(_unturned))
    for degrees in (90, 180, 270):
        yield Fault(
            "orientation", f"the image is turned by {degrees}°", _images(partial(_just, Rotate(degrees)))
        )
    for side in (32, 48, 56, 64, 96, 112, 128, 160, 224, 256, 336, 384, 448, 512, 768, 1024):
        shrunk = _images(partial(_to_side, side))
        yield Fault(
            "downscale", f"the longer side is cut to {side} pixels", shrunk, side not in (64, 112, 224, 448)
        )
    for times in (2, 3, 4, 6, 8, 16):
        shrunk = _images(partial(_just, Resize(1 / times)))
        yield Fault("downscale", f"the image is made {times} times smaller", shrunk, times not in (4, 8))
    for quality in (*range(1, 20), *range(20, 80, 5)):
        compressed = _images(partial(_just, Compress(quality)))
        yield Fault(
            "compression",
            f"it is saved as JPEG of quality {quality}",
            compressed,
            quality not in (2, 5, 10, 30),
        )
    yield Fault("crop", "the image is cut to its central square", _images(_square))
    for kept in (0.4, 0.5, 0.6, 2 / 3, 0.7, 0.75, 0.8, 0.875, 0.9):
        edge = round((1 - kept) / 2, 4)
        cropped = _images(partial(_just, Crop(edge, edge, 1 - edge, 1 - edge)))
        yield Fault(
            "crop",
            f"only the central {kept:.0%} of each side is kept",
            cropped,
            kept not in (0.5, 0.7, 0.875),
        )
    yield Fault("image_dropped", "no image arrives", partial(_kept, slice(0)))
    yield Fault("image_dropped", "only the first image arrives", partial(_kept, slice(1)))
    yield Fault("image_dropped", "only the last image arrives", partial(_kept, slice(-1, None)))
    yield Fault("image_order", "the images arrive in reverse", _reversed)
    yield Fault("image_position", "the images follow the text", partial(_moved, True))
    yield Fault("image_position", "all images precede the text", partial(_moved, False))
    yield Fault("system_dropped", "the system message is lost", _without_system)


def _just(transform: Transform, picture: Picture) -> Transform:
    return transform


def _unturned(picture: Picture) -> Transform | None:
    degrees = _UNTURNED.get(picture.orientation())
    return Rotate(degrees) if degrees else None


def _to_side(side: int, picture: Picture) -> Transform | None:
    return Resize(side / max(picture.size())) if max(picture.size()) > side else None


def _square(picture: Picture) -> Transform | None:
    width, height = picture.size()
    x, y = (width - min(width, height)) // 2, (height - min(width, height)) // 2
    side = min(width, height)
    return Crop(x / width, y / height, (x + side) / width, (y + side) / height) if width != height else None


def _images(choose: Callable[[Picture], Transform | None]) -> Callable[[Request], Request]:
    def changed(part: Part) -> Part:
        return transform.of(part) if isinstance(part, Picture) and (transform := choose(part)) else part

    return lambda request: _with_parts(request, lambda turn: tuple(map(changed, turn.parts)))


def _with_parts(request: Request, parts_of: Callable[[Turn], tuple[Part, ...]]) -> Request:
    return replace(request, turns=tuple(Turn(turn.role, parts_of(turn)) for turn in request.turns))


def _kept(which: slice, request: Request) -> Request:
    kept = request.pictures[which]
    return _with_parts(
        request, lambda turn: tuple(each for each in turn.parts if isinstance(each, str) or each in kept)
    )


def _reversed(request: Request) -> Request:
    pictures = reversed(request.pictures)
    return _with_parts(
        request, lambda turn: tuple(each if isinstance(each, str) else next(pictures) for each in turn.parts)
    )


def _moved(to_end: bool, request: Request) -> Request:
    return _with_parts(
        request, lambda turn: tuple(sorted(turn.parts, key=lambda each: isinstance(each, str) != to_end))
    )


def _without_system(request: Request) -> Request:
    return replace(request, turns=tuple(turn for turn in request.turns if turn.role != "system"))
