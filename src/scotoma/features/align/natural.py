"""The control: natural images, each with its label for a notation."""

import itertools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from scotoma.core.errors import InputError, PictureError
from scotoma.core.hashing import seeded_random
from scotoma.core.pictures import Picture
from scotoma.datasets.dataset import BadRow, listing
from scotoma.datasets.formats import Wanted, open_table
from scotoma.datasets.images import PictureFinder, looks_like_picture
from scotoma.datasets.table import Table
from scotoma.datasets.values import scalar_text
from scotoma.features.align.cifar import read_cifar
from scotoma.features.align.pairs import Pair

_LABEL_COLUMNS = ("fine_label", "label", "label_name", "class", "class_name", "category")
_PICTURE_COLUMNS = ("image", "img", "picture", "file_name", "filename", "path")
_FOLDER_COLUMNS = ("id", "image", "category")  # of a folder that holds only images
_LABEL_REPEATS = 3  # as in SEAM: one word alone would be a mean over a single token


def read_natural(source: Any, label_column: str | None, count: int, seed: int) -> list[Pair]:
    """At most `count` labelled images, spread evenly over the labels."""
    labels, picture_at = _open(source, label_column)
    rows: dict[str, list[int]] = {}
    for row in seeded_random(seed, "natural").sample(range(len(labels)), len(labels)):
        if label := " ".join(labels[row].replace("_", " ").split()):
            rows.setdefault(label, []).append(row)
    if not rows:
        raise InputError(
            "--control has no labels; fill their column, or put a picture in a folder named after its label"
        )
    if all(label.lstrip("-").replace(".", "", 1).isdecimal() for label in rows):
        raise InputError("--control has numbers for labels; name a column of words with --control-label")
    turns = itertools.zip_longest(*([(label, row) for row in own] for label, own in rows.items()))
    pairs = []
    for label, row in itertools.islice(filter(None, itertools.chain(*turns)), count):
        try:
            picture = picture_at(row)
        except (BadRow, PictureError) as error:
            raise InputError(f"--control, picture {row + 1}: {error}") from error
        if picture is None:
            raise InputError(f"--control: row {row + 1} has a label but no picture")
        pairs.append(Pair(f"{label}/{row + 1}", picture, " ".join([label] * _LABEL_REPEATS)))
    return pairs


def _open(source: Any, label_column: str | None) -> tuple[Sequence[str], Callable[[int], Picture | None]]:
    """Every row's label, and a way to its image, since only a few of them will be wanted."""
    if isinstance(source, str | os.PathLike) and (cifar := read_cifar(Path(source).expanduser())):
        pixels, labels = cifar
        return labels, lambda row: Picture.from_image(Image.fromarray(pixels[row]))
    names = frozenset((*_LABEL_COLUMNS, *_PICTURE_COLUMNS, label_column or "label"))
    table = open_table(source, Wanted(names, question_given=True))
    if not table.records:
        raise InputError(f"--control: {table.source} has no rows")
    if broken := next((record for record in table.records if record.fault), None):
        raise InputError(f"--control, {table.unit} {broken.line}: {broken.fault}")
    cells = [record.cells for record in table.records]
    pictures, finder = _picture_column(table), PictureFinder(table.folder)
    if table.columns == _FOLDER_COLUMNS and Path(table.source).is_dir() and label_column is None:
        labels = [Path(each["image"]).parent.name for each in cells]  # below any train/ or test/
    else:
        column = _named(table, [label_column] if label_column else _LABEL_COLUMNS)
        if column is None:
            raise InputError(
                f'--control has no column "{label_column or "label"}"; name one of {listing(table.columns)} '
                "with --control-label"
            )
        labels = [scalar_text(each.get(column)) or "" for each in cells]
    return labels, lambda row: finder.from_cell(cells[row].get(pictures))


def _picture_column(table: Table) -> str:
    first = table.records[0].cells
    found = [column for column, cell in first.items() if isinstance(cell, bytes) or looks_like_picture(cell)]
    if column := (found[0] if found else _named(table, _PICTURE_COLUMNS)):
        return column
    raise InputError(f"--control has no column of pictures among {listing(table.columns)}")


def _named(table: Table, names: Sequence[str]) -> str | None:
    columns = {column.casefold(): column for column in table.columns}
    return next((columns[name.casefold()] for name in names if name.casefold() in columns), None)
