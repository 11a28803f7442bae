"""A contact sheet: one image under many corruptions, each labelled."""

from collections.abc import Sequence
from pathlib import PurePath

from PIL import Image, ImageDraw, ImageFont

from scotoma.core.pictures import Picture
from scotoma.features.corrupt.copies import Variant

SIDE = 224  # the size that ImageNet-C's severities were chosen for
_GAP, _LABEL, _COLUMNS = 8, 20, 5
_INK, _FAINT = "#1f2328", "#656d76"


def contact_sheet(picture: Picture, image: Image.Image, wanted: Sequence[Variant], seed: int) -> Image.Image:
    """Each tile is corrupted at the size that it is shown at, since shrinking would hide noise and blur."""
    rows = _rows([variant for variant in wanted if variant.severity])
    font = ImageFont.load_default(13)
    title = (
        f"{PurePath(picture.label).name[:60]}, corrupted at {image.width} x {image.height} with seed {seed}"
    )
    widest = max(font.getlength(_label(variant)) for row in rows for variant in row)
    across, down = max(image.width, int(widest)) + _GAP, image.height + _LABEL + _GAP
    width = max(across * max(map(len, rows)), int(font.getlength(title)) + _GAP) + _GAP
    sheet = Image.new("RGB", (width, down * len(rows) + _LABEL + _GAP), "white")
    pen = ImageDraw.Draw(sheet)
    pen.text((_GAP, _GAP - 2), title, _FAINT, font)
    for row_number, row in enumerate(rows):
        for column, variant in enumerate(row):
            left, top = _GAP + column * across, _GAP + _LABEL + row_number * down
            pen.text((left, top + 2), _label(variant), _INK, font)
            sheet.paste(variant.render(picture, image, seed) if variant else image, (left, top + _LABEL))
    return sheet


def _rows(wanted: Sequence[Variant]) -> list[list[Variant | None]]:
    """A row for each kind, led by the clean image (None); or, with one severity, the kinds side by side."""
    if len({variant.severity for variant in wanted}) <= 1:
        tiles = [None, *wanted]
        return [tiles[start : start + _COLUMNS] for start in range(0, len(tiles), _COLUMNS)]
    kinds = dict.fromkeys(variant.name for variant in wanted)
    return [[None, *(variant for variant in wanted if variant.name == kind)] for kind in kinds]


def _label(variant: Variant | None) -> str:
    return f"{variant.name} {variant.severity}" if variant else "clean"
