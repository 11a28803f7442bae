"""`write_corrupted`: corrupted copies of an image or a data set, or contact sheets."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image
from rich.console import Console
from rich.progress import track

from scotoma import datasets
from scotoma.core.errors import InputError, PictureError
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from scotoma.core.text import plural
from scotoma.datasets.images import is_picture_file
from scotoma.datasets.pages import Document, split_choice
from scotoma.engine.sampling import seeded_sample
from scotoma.features.corrupt.contact_sheet import SIDE, contact_sheet
from scotoma.features.corrupt.copies import Copies, file_stems, variants, write_png
from scotoma.features.runs.api import Location
from scotoma.transforms.corruptions import SEVERITIES, expand, find

log = logging.getLogger("scotoma")

_NO_QUESTION = "(an image alone)"


def write_corrupted(
    source: Any,
    out: Location,
    *,
    kinds: str | Sequence[str] | None = None,
    severities: str | int | Iterable[int] | None = None,
    seed: int = 0,
    limit: int | None = None,
    size: int | None = None,
    sheet: bool = False,
    images: Location | None = None,
    columns: Mapping[str, str] | None = None,
    question: str | None = None,
    split: str | None = None,
    skip_bad: bool = False,
    answer_columns: str | Sequence[str] | None = None,
    allow_urls: bool = False,
    workspace: Location | None = None,
) -> Path:
    """Write corrupted copies as `out/KIND/SEVERITY/NAME.png`, with a manifest.

    Args:
        source: An image, the path of one or of a PDF, a folder of them, or whatever `load` reads.
        kinds: Names of kinds, families and presets. The default is the standard 15.
        severities: From 1 to 5, all by default. 0 is a clean copy.
        limit: Only this many items: those that `run` takes with this seed and limit.
        size: First shrink each image until no side is longer than this.
        sheet: Write a contact sheet for each image instead. `size` is then 224 and `limit` 1, unless given.

    The other arguments are those of `load`.

    Returns:
        The items.jsonl for a data set, else the manifest; with `sheet`, the sheet or the folder of several.
    """
    folder = Path(out).expanduser()
    wanted = variants([find(kind) for kind in expand(kinds)], _read_severities(severities))
    if size is not None and size < 1:
        raise InputError(f"--size must be at least 1, not {size}")
    load = partial(
        datasets.load,
        images=images,
        columns=columns,
        split=split,
        skip_bad=skip_bad,
        answer_columns=answer_columns,
        allow_urls=allow_urls,
        workspace=workspace,
    )
    items = _with_pictures(_read_items(source, folder, question, load))
    items = seeded_sample(items, seed, 1 if sheet and limit is None else limit)
    stems = file_stems(picture for item in items for picture in item.pictures)

    if sheet:
        sheets = []
        for picture, image in _decoded(list(stems), size or SIDE, skip_bad):
            sheets.append(folder / f"{stems[picture]}-sheet.png")
            write_png(sheets[-1], contact_sheet(picture, image, wanted, seed))
        return sheets[0] if len(sheets) == 1 else folder

    with_items = items[0].question != _NO_QUESTION
    copies = Copies(folder, wanted, seed, with_items)
    try:
        for picture, image in _decoded(list(stems), size, skip_bad):
            copies.add(picture, image, stems[picture])
        items_file = copies.write_items(items) if with_items else None
    finally:  # so that it is true of a folder that was left half-written too
        manifest = copies.write_manifest()
    return items_file or manifest


def _read_severities(given: str | int | Iterable[int] | None) -> list[int]:
    if given is None:
        return list(SEVERITIES)
    listed = given.split(",") if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
    texts = {str(each).strip() for each in listed}
    if not texts or not texts <= {"0", *map(str, SEVERITIES)}:
        raise InputError(f'--severities takes whole numbers from 0 to 5, such as 1,3,5, not "{given}"')
    return sorted(map(int, texts))


def _read_items(
    source: Any, out: Path, question: str | None, load: Callable[..., Sequence[Item]]
) -> Sequence[Item]:
    """Images that come without a question get `_NO_QUESTION`."""
    if isinstance(source, Image.Image):
        return [Item("picture", question or _NO_QUESTION, (Picture.from_image(source, "picture"),))]
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    file, choice = split_choice(str(path))
    if path and is_picture_file(Path(file)):
        with closing(Document(Path(file), file)) as document:
            pages = [document.pictures(file, str(n), keep_open=True)[0] for n in document.numbers(choice)]
        return [Item(stem, question or _NO_QUESTION, (page,)) for page, stem in file_stems(pages).items()]
    if not (path and path.is_dir()):
        return load(source, question=question)
    if path.resolve() == out.resolve():
        raise InputError(f"--out is {path}, where the originals are; choose another folder")
    items = _read_folder(path, question, load)
    if out.resolve().is_relative_to(path.resolve()):  # the copies of an earlier call are no originals
        return [item for item in items if not any(_lies_in(picture, out) for picture in item.pictures)]
    return items


def _read_folder(folder: Path, question: str | None, load: Callable[..., Sequence[Item]]) -> Sequence[Item]:
    with suppress(InputError):  # such as for want of a question
        return load(folder, question=question)
    items = load(folder, question=question or _NO_QUESTION)
    are_bare = all(item.question == _NO_QUESTION for item in items)
    return items if are_bare else load(folder, question=question)  # which says what is wrong


def _lies_in(picture: Picture, folder: Path) -> bool:
    return isinstance(picture.source, Path) and picture.source.resolve().is_relative_to(folder.resolve())


def _with_pictures(items: Sequence[Item]) -> list[Item]:
    kept = [item for item in items if item.pictures]
    if not kept:
        raise InputError("no item has an image to corrupt; if they lie elsewhere, give --images DIR")
    if len(kept) < len(items):
        log.warning("left out %s with no image", plural(len(items) - len(kept), "item"))
    return kept


def _decoded(
    pictures: Sequence[Picture], size: int | None, skip_bad: bool
) -> Iterator[tuple[Picture, Image.Image]]:
    console = Console(stderr=True)
    readable = 0
    for picture in track(
        pictures, "Corrupting", console=console, transient=True, disable=not console.is_terminal
    ):
        try:
            image = picture.open()
        except PictureError as error:
            if not skip_bad:
                raise PictureError(
                    f"{error}{'; --skip-bad goes on without it' * (len(pictures) > 1)}"
                ) from error
            log.warning("%s", error)
            continue
        if size:
            image.thumbnail((size, size), Image.Resampling.LANCZOS, reducing_gap=None)
        readable += 1
        yield picture, image
    if not readable:
        raise PictureError("none of the images can be read")
