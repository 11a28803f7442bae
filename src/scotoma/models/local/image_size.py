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
    return _tiled(_nearest_grid(size, tile, least, most), tile)


def _nearest_grid(size: Size, tile: Size, least: int, most: int) -> tuple[int, int]:
    grids = [(columns, rows) for columns in range(1, most + 1) for rows in range(1, most // columns + 1)]
    best, best_error = (1, 1), math.inf
    for grid in sorted((grid for grid in grids if math.prod(grid) >= least), key=math.prod):
        error = abs(size[0] / size[1] - grid[0] / grid[1])
        fills_half = 2 * math.prod(size) > math.prod(tile) * math.prod(grid)
        if error < best_error or (error == best_error and fills_half):
            best, best_error = grid, error
    return best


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
    return _within(size, step, least, most)


def _within(size: Size, step: int, least: float, most: float, least_side: int = 0) -> View:
    area = math.prod(size)
    width, height = (max(least_side, round(side / step) * step) for side in size)
    if width * height > most:
        width, height = (max(1, math.floor(side / math.sqrt(area / most) / step)) * step for side in size)
    elif width * height < least:
        width, height = (math.ceil(side * math.sqrt(least / area) / step) * step for side in size)
    return View((width, height), width * height)


def _gemma(size: Size, processor: Config, one_tile: bool) -> View | None:
    return (
        None if processor.get("do_pan_and_scan") and not one_tile else _one_frame(size, processor, one_tile)
    )


def _gemma4(size: Size, processor: Config, one_tile: bool) -> View:
    step, tokens = processor["patch_size"] * processor["pooling_kernel_size"], processor["max_soft_tokens"]
    scale = math.sqrt(tokens * step**2 / math.prod(size))
    width, height = (min(tokens, max(1, math.floor(side * scale / step))) * step for side in size)
    return View((width, height), width * height)


def _llama4(size: Size, processor: Config, one_tile: bool) -> View:
    tile, most = processor["size"]["width"], 1 if one_tile else processor["max_patches"]
    grids = [(columns, rows) for columns in range(1, most + 1) for rows in range(1, most // columns + 1)]
    scales = {grid: min(grid[0] * tile / size[0], grid[1] * tile / size[1]) for grid in grids}
    enlarging, fills = [each for each in scales.values() if each >= 1], processor.get("resize_to_max_canvas")
    best = min(enlarging) if enlarging and not fills else max(scales.values())
    grid = min((each for each in grids if math.isclose(scales[each], best, rel_tol=1e-7)), key=math.prod)
    frame = [
        count * tile if fills else min(max(side, tile), count * tile)
        for side, count in zip(size, grid, strict=True)
    ]
    narrow = int(frame[0] / size[0] >= frame[1] / size[1])
    seen = [
        max(1, min(math.floor(side * (frame[narrow] / size[narrow])), most))
        for side, most in zip(size, frame, strict=True)
    ]
    seen[narrow] = frame[narrow]
    return View((seen[0], seen[1]), _tiled(grid, (tile, tile)).encoded_pixels)


def _pixtral(size: Size, processor: Config, one_tile: bool) -> View:
    patch = processor["patch_size"]
    step = (patch["width"] if isinstance(patch, dict) else patch) * processor.get("spatial_merge_size", 1)
    ratio = max(1, max(size) / processor["size"]["longest_edge"])
    width, height = (max(1, math.ceil(math.floor(side / ratio) / step)) * step for side in size)
    return View((width, height), width * height)


def _glm(size: Size, processor: Config, one_tile: bool) -> View:
    """Qwen's rule, but its limits count both frames of a still image."""
    step, frames = processor["patch_size"] * processor["merge_size"], processor["temporal_patch_size"]
    scale = max(1, step / min(size))
    limits = (processor["size"][name] / frames for name in ("shortest_edge", "longest_edge"))
    return _within((int(size[0] * scale), int(size[1] * scale)), step, *limits)


def _lfm2(size: Size, processor: Config, one_tile: bool) -> View:
    patch = processor["encoder_patch_size"]
    step = patch * processor["downsample_factor"]
    least, most = (processor[name] * step**2 for name in ("min_image_tokens", "max_image_tokens"))
    whole = _within(size, step, least, most, least_side=step)
    area = math.prod(max(patch, round(side / step) * step) for side in size)
    splits = processor["do_image_splitting"] and not one_tile and processor["max_tiles"] > 1
    if not splits or area <= most * processor["max_pixels_tolerance"]:
        return whole
    tile = processor["tile_size"]
    columns, rows = _nearest_grid(size, (tile, tile), processor["min_tiles"], processor["max_tiles"])
    return View(
        (columns * tile, rows * tile),
        columns * rows * tile**2 + whole.encoded_pixels * processor["use_thumbnail"],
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
    **dict.fromkeys(("LlavaNext", "LlavaOnevision"), _llava_next),
    "Gemma4": _gemma4,
    "Llama4": _llama4,
    "Pixtral": _pixtral,
    **dict.fromkeys(("Glm4v", "Glm46V"), _glm),
    "Lfm2Vl": _lfm2,
    "Gemma3": _gemma,
}
