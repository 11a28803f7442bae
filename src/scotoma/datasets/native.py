"""Write items as the native file, so that `load` reads them back."""

import json
import mimetypes
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from scotoma.core.errors import PictureError
from scotoma.core.files import write_file
from scotoma.core.items import Item
from scotoma.core.pictures import Picture


def write_native(items: Iterable[Item], out: Path, pictures: Path, *, link: bool = False) -> None:
    """Images are copied to the folder `pictures`. With `link`, one that is a file stays where it is."""
    names: dict[Picture, str] = {}

    def placed(picture: Picture) -> Picture:
        if picture not in names:
            names[picture] = _relative(_file_of(picture, pictures, link), out.parent)
        return replace(picture, name=names[picture])

    lines = []
    for item in items:
        variants = {style: placed(each) for style, each in item.image_variants.items()}
        record = replace(item, pictures=tuple(map(placed, item.pictures)), image_variants=variants).to_dict()
        lines.append(json.dumps(record, ensure_ascii=False, default=str) + "\n")
    write_file(out, "".join(lines))


def _file_of(picture: Picture, folder: Path, link: bool) -> Path:
    if link and isinstance(picture.source, Path):
        return picture.source
    try:
        suffix = mimetypes.guess_extension(picture.media_type()) or ".img"
    except PictureError:
        suffix = ".img"  # a damaged image stays its own item's error
    path = folder / f"{picture.digest[:16]}{suffix}"
    write_file(path, picture.read())
    return path


def _relative(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path.parent.resolve() / path.name, start.resolve())).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()
