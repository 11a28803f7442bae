"""What a model's processor does to an image's size, worked out from its configuration alone.

Planning a run needs this, and must not wait for torch. The tests hold each rule to the real processor.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from scotoma.core.pictures import Size

Config = Mapping[str, Any]


@dataclass(frozen=True)
class View:
    size: Size  # of the whole image at its sharpest, before any cropping or padding
    encoded_pixels: int  # in all that the vision encoder gets, with padding and overview tiles


def shrunk(size: Size, max_side: int | None) -> Size:
    """The size under the `max_side` option."""
    if not max_side or max(size) <= max_side:
        return size
    width, height = (max(1, round(side * max_side / max(size))) for side in size)
    return width, height


def view_of(size: Size, processor: Config, one_tile: bool) -> View | None:
    """How an image of `size` reaches the vision encoder, or None for a processor that is not known."""
    kind = str(processor.get("image_processor_type")).partition("ImageProcessor")[0]
    if kind not in _RULES or not processor.get("do_resize", True):
        return None
    try:
        return _RULES[kind](size, processor, one_tile)
    except (KeyError, TypeError, ValueError, ZeroDivisionError):  # it leans on defaults that only code holds
        return None


def _one_frame(size: Size, processor: Config, one_tile: bool) -> View:
    frame = processor["size"]
    if isinstance(frame, int):  # an old form, which means the shorter side only for CLIP
        by_side = processor["image_processor_type"].startswith("CLIP")
        frame = {"shortest_edge": frame} if by_side else {"width": frame, "height": frame}
    padded = processor["image_processor_type"].startswith("Llava") and processor.get("do_pad")
    if frame.get("width"):
        seen = frame["width"], frame["height"]
        pixels = math.prod(seen)
        if padded:
            seen = _scaled(size, seen[0], max(size))
        return View(seen, pixels)
    side = frame["shortest_edge"]
    return View(_scaled(size, side, max(size) if padded else min(size)), side * side)


def _idefics(size: Size, processor: Config, one_tile: bool) -> View:
    tile = processor["max_image_size"]["longest_edge"]
    if one_tile or not processor.get("do_image_splitting", True):
        return View((tile, tile), tile * tile)
    long, short = max(size), min(size)
    aspect = long / short
    long = processor["size"]["longest_edge"]
    short = max(1, math.ceil(int(long / aspect) / 2) * 2)
    along = math.ceil(long / tile)
    across = max(1, math.ceil(int(along * tile / (long / short)) / tile))
    return _tiled((along, across) if size[0] >= size[1] else (across, along), (tile, tile))


def _internvl(size: Size, processor: Config, one_tile: bool) -> View:
    tile = processor["size"]["width"], processor["size"]["height"]
    splits = processor.get("crop_to_patches") or processor.get("processor_class") == "InternVLProcessor"
    least, most = (processor["min_patches"], processor["max_patches"]) if splits and not one_tile else (1, 1)
    grids = [(columns, rows) for columns in range(1, most + 1) for rows in range(1, most // columns + 1)]
    best, best_error = (1, 1), math.inf
    for grid in sorted((grid for grid in grids if math.prod(grid) >= least), key=math.prod):
        error = abs(size[0] / size[1] - grid[0] / grid[1])
        fills_half = 2 * math.prod(size) > math.prod(tile) * math.prod(grid)
        if error < best_error or (error == best_error and fills_half):
            best, best_error = grid, error
    return _tiled(best, tile)


def _llava_next(size: Size, processor: Config, one_tile: bool) -> View:
    def scale(canvas: Size) -> float:
        return min(canvas[0] / size[0], canvas[1] / size[1])

    def merit(canvas: Size) -> tuple[int, int]:
        kept = int(size[0] * scale(canvas)) * int(size[1] * scale(canvas))
        return min(kept, math.prod(size)), -math.prod(canvas)

    canvas = max(((width, height) for height, width in processor["image_grid_pinpoints"]), key=merit)
    width, height = (
        min(math.ceil(side * scale(canvas)), most) for side, most in zip(size, canvas, strict=True)
    )
    overview = _one_frame(size, processor, one_tile).encoded_pixels
    return View((width, height), math.prod(canvas) + overview)


def _qwen(size: Size, processor: Config, one_tile: bool) -> View:
    step = processor["patch_size"] * processor["merge_size"]
    least = processor.get("min_pixels") or processor["size"]["shortest_edge"]
    most = processor.get("max_pixels") or processor["size"]["longest_edge"]
    area = math.prod(size)
    width, height = (round(side / step) * step for side in size)
    if width * height > most:
        width, height = (max(1, math.floor(side / math.sqrt(area / most) / step)) * step for side in size)
    elif width * height < least:
        width, height = (math.ceil(side * math.sqrt(least / area) / step) * step for side in size)
    return View((width, height), width * height)


def _gemma(size: Size, processor: Config, one_tile: bool) -> View | None:
    return (
        None if processor.get("do_pan_and_scan") and not one_tile else _one_frame(size, processor, one_tile)
    )


def _tiled(grid: tuple[int, int], tile: Size) -> View:
    tiles = math.prod(grid)
    return View((grid[0] * tile[0], grid[1] * tile[1]), (tiles + (tiles > 1)) * math.prod(tile))


def _scaled(size: Size, times: int, over: int) -> Size:
    return max(1, size[0] * times // over), max(1, size[1] * times // over)


_RULES: dict[str, Callable[[Size, Config, bool], View | None]] = {
    **dict.fromkeys(("CLIP", "Siglip", "Blip", "Llava"), _one_frame),
    **dict.fromkeys(("Idefics3", "SmolVLM"), _idefics),
    **dict.fromkeys(("Qwen2VL", "Qwen2_5_VL"), _qwen),
    "GotOcr2": _internvl,
    "LlavaNext": _llava_next,
    "Gemma3": _gemma,
}
