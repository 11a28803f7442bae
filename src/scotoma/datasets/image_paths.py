"""Which column names a source's images, and in which folder they are."""

from collections.abc import Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from scotoma.core.errors import InputError
from scotoma.datasets.columns import Columns
from scotoma.datasets.dataset import listing, quote
from scotoma.datasets.images import PictureFinder, is_picture_file, looks_like_picture, written_name
from scotoma.datasets.layouts import Layout
from scotoma.datasets.names import GUESSES, normalise
from scotoma.datasets.table import Table
from scotoma.datasets.urls import is_url, is_web_url
from scotoma.datasets.values import is_list, without_decimals

_ROWS_SAMPLED = 20


class ImagePaths(NamedTuple):
    folder: Path
    left_off: str = ""  # the leading folders of every path that `folder` itself stands for
    by_id: bool = False  # no column names the files: each is <id>.<extension>
    id_column: str | None = None  # where that id is the image's own, and not the item's


def image_column(table: Table, columns: Columns, images: Path | None) -> str | None:
    """The column that names the images under a less usual heading."""
    sample = table.records[:200]
    holding = {
        column: names
        for column in columns.metadata
        if (names := [cell for each in sample if looks_like_picture(cell := each.cells.get(column))])
    }
    finder = PictureFinder(images or table.folder)
    at_hand = [
        column
        for column, cells in holding.items()
        if any(not (name := written_name(cell)) or finder.locate(name) for cell in cells[:_ROWS_SAMPLED])
    ]
    usual = [column for name in GUESSES["image"] for column in holding if normalise(column) == name]
    if named := [column for column in usual if column in at_hand]:
        return named[0]
    if images and len(at_hand) > 1:
        raise InputError(
            f"{table.source}: {listing(at_hand)} all name images; choose with --column image=THEIRS, "
            f"or show them all with --column image={','.join(at_hand)}"
        )
    if images and at_hand:
        return at_hand[0]
    if images and any(finder.stands_for(_written(table, columns.fields.get("id", ())))):
        return None  # such a column only tells where the images came from
    return next(iter(usual or (holding if images and len(holding) == 1 else ())), None)


def find_images(table: Table, columns: Columns, layout: Layout, images: Path | None) -> ImagePaths | None:
    """None where the items have no images, or those of a layout that keeps them apart are not at hand."""
    root = images or table.folder
    inside = [root / name for name in (*table.image_folders, *layout.picture_folders)]
    folders = [root, *(folder for folder in inside if folder.is_dir())]
    if columns.has_pictures:
        if layout.pictures_apart and not images:
            return ImagePaths(nearby) if (nearby := _folder_nearby(table, columns)) else None
        return _by_name(_paths(table, columns), folders, may_shorten=images is not None)
    ids = _written(table, columns.fields.get("id", ()))
    column = next((each for each in columns.metadata if normalise(each) == "image_id"), None)
    if column and "question" in columns.fields:
        image_ids = _written(table, (column,))
        if folder := next((each for each in folders if any(PictureFinder(each).stands_for(image_ids))), None):
            return ImagePaths(folder, by_id=True, id_column=column)
        # Only an id of the item's own may name its image: VQA's question 42 is not about image 42.
        has_own_ids = images and columns.fields.get("id", ("",))[0].lower() == "id"
        if not (has_own_ids and any(PictureFinder(root).stands_for(ids))):
            return ImagePaths(root, by_id=True, id_column=column)
    if images and table.records and not ids:
        raise InputError(
            f"{table.source} has no column of images and none of ids, so --images cannot tell which image is "
            f"whose: a file's number is never taken for a row's. Its columns are {listing(table.columns)}. "
            "Name one with --column image=THEIRS or --column id=THEIRS"
        )
    folder = images or next((each for each in folders[1:] if ids and PictureFinder(each).by_stem), None)
    return ImagePaths(folder, by_id=True) if folder else None


def _written(table: Table, spellings: Sequence[str]) -> list[str]:
    texts = (record.text(column) for record in table.records for column in spellings)
    return [without_decimals(text) for text in texts if text]


def _paths(table: Table, columns: Columns) -> list[str]:
    cells = (cell for record in table.records for cell in columns.picture_cells(record.cells))
    names = (each for cell in cells for each in (cell if is_list(cell) else [cell]) if isinstance(each, str))
    paths = (written_name(name) for name in names if looks_like_picture(name) and not is_url(name))
    return list(dict.fromkeys(filter(None, paths)))


def _by_name(paths: list[str], folders: list[Path], *, may_shorten: bool) -> ImagePaths:
    """The first place that has some of them.

    `--images` may be any of the folders that all the paths begin with, whatever it is called now.
    """
    levels = zip(*(path.split("/")[:-1] for path in paths if may_shorten), strict=False)
    shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
    places = [ImagePaths(folder) for folder in folders]
    places += [ImagePaths(folders[0], "/".join([*shared[:depth], ""])) for depth in range(1, len(shared) + 1)]
    spread = paths[:: len(paths) // 200 + 1] if len(places) > 1 else []
    fitting = (
        each for each in places if any(map(PictureFinder(each.folder, left_off=each.left_off).locate, spread))
    )
    return next(fitting, places[0])


def _folder_nearby(table: Table, columns: Columns) -> Path | None:
    """Where COCO's archives unpack to: annotations/captions_val2017.json has its images in ../val2017."""
    cells = [
        record.cells.get(column) for record in table.records for column in columns.fields.get("image", ())
    ]
    names = [cell for cell in cells if isinstance(cell, str) and is_picture_file(Path(cell))]
    names = [name for name in names if not is_web_url(name)]
    if not names:
        return table.folder if any(cells) else None  # the images are embedded, or URLs
    part = table.name.rpartition("_")[2]
    for root in (table.folder, table.folder.absolute().parent):
        for folder in (root / part, root / "images" / part, root / "images", root):
            if any(map(PictureFinder(folder, flat=True).locate, names[:_ROWS_SAMPLED])):
                return folder
    return None


def why_no_pictures(table: Table, columns: Columns, layout: Layout) -> str | None:
    """A warning where text-only items are unlikely to be what was meant."""
    if layout.pictures_hint:
        return layout.no_pictures
    for record in islice(table.records, _ROWS_SAMPLED):
        for column, cell in record.cells.items():
            if column in columns.metadata and (looks_like_picture(cell) or normalise(column) == "image_url"):
                flags = f"--column image={column}" + " --allow-urls" * is_web_url(str(cell)[:20])
                return f"the items have no images; if {quote(column)} holds them, pass {flags}"
    return None
