"""Writes a suite's items and images to a folder, without harming a file that someone else wrote."""

import hashlib
import io
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from PIL import Image

from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.suites.suite import DrawnItem

ITEMS_FILE = "items.jsonl"
# The digest of each items file written in the folder. A digest, unlike a mark inside the file, tells
# our own output from a copy that its owner has since edited or filtered.
RECEIPTS_FILE = ".scotoma-made"


def write_items(
    items: Iterable[DrawnItem], out: Path, on_progress: Callable[[int, int], None] | None = None
) -> Path:
    """Write the images and then the items file, so that the file never names a missing image."""
    listed = list(items)
    content = "".join(json.dumps(_row(item), ensure_ascii=False) + "\n" for item in listed).encode()
    target, receipts = out / ITEMS_FILE, out / RECEIPTS_FILE
    try:
        known = set(receipts.read_bytes().split()) if receipts.exists() else set()
        known.add(_digest(content))
        if target.exists() and _digest(target.read_bytes()) not in known:
            raise InputError(
                f"{target} was not written by scotoma, or has been edited since. "
                "Move it away, or choose another folder."
            )
        (out / "images").mkdir(parents=True, exist_ok=True)
        for done, item in enumerate(listed, start=1):
            picture = item.draw()
            write_file(out / _picture_name(item), _png(picture))
            for style, restyle in item.variants.items():
                write_file(out / _picture_name(item, style), _png(restyle(picture)))
            if on_progress:
                on_progress(done, len(listed))
        write_file(receipts, b"\n".join(sorted(known)) + b"\n")
        write_file(target, content)
    except OSError as error:
        raise InputError(f"Cannot write the suite in {out}: {error.strerror or error}.") from error
    return target


def _row(item: DrawnItem) -> dict[str, Any]:
    row: dict[str, Any] = {"id": item.id, "image": _picture_name(item)}
    if item.variants:
        row["image_variants"] = {style: _picture_name(item, style) for style in item.variants}
    return {**row, **item.fields}


def _picture_name(item: DrawnItem, style: str | None = None) -> str:
    return f"images/{style}/{item.id}.png" if style else f"images/{item.id}.png"


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def _png(picture: Image.Image) -> bytes:
    """Pixels alone: Pillow writes no text chunk unless it is asked to."""
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=3, icc_profile=None)
    return buffer.getvalue()
