"""Write corrupted copies of images, and of the items that show them."""

import hashlib
import io
import json
import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

from PIL import Image

from scotoma.core.errors import InputError
from scotoma.core.files import check_place, write_file
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from scotoma.core.text import plural
from scotoma.transforms.corruptions.meaning import is_about_location, why_unfit
from scotoma.transforms.corruptions.recipe import picture_seed
from scotoma.transforms.corruptions.record import Corruption

log = logging.getLogger("scotoma")

MANIFEST, ITEMS = "manifest.json", "items.jsonl"
_WRITER = "scotoma corrupt"


@dataclass(frozen=True)
class Variant:
    corruption: Corruption
    severity: int

    @property
    def name(self) -> str:
        return self.corruption.name if self.severity else "clean"

    @property
    def folder(self) -> str:
        return f"{self.name}/{self.severity}"

    def seed_for(self, picture: Picture, seed: int) -> int:
        return picture_seed(seed, picture, self.corruption.name, self.severity)

    def render(self, picture: Picture, image: Image.Image, seed: int) -> Image.Image:
        return self.corruption.apply(image, self.severity, self.seed_for(picture, seed))


def variants(corruptions: Sequence[Corruption], severities: Sequence[int]) -> list[Variant]:
    """Every kind at every severity, but severity 0 only once."""
    every = (Variant(corruption, severity) for severity in severities for corruption in corruptions)
    return list({variant.folder: variant for variant in every}.values())


def file_stems(pictures: Iterable[Picture]) -> dict[Picture, str]:
    """A safe name for each: its own, with its digest added where another has that too."""
    stems: dict[Picture, str] = {}
    taken: set[str] = set()
    for picture in dict.fromkeys(pictures):
        file, _, page = picture.name.partition("#page=")
        stem = re.sub(r"[^\w-]+", "_", PurePath(file).stem)[:50].strip("_") or "picture"
        stem += f"-page-{page}" * page.isdecimal()
        stems[picture] = f"{stem}-{picture.digest[:12]}" if stem.lower() in taken else stem
        taken.add(stems[picture].lower())
    return stems


def write_png(path: Path, image: Image.Image) -> None:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=2)
    write_file(path, buffer.getvalue())


class Copies:
    """A folder of copies. Its manifest grows with each call, and no one else's file is replaced."""

    def __init__(self, out: Path, wanted: Sequence[Variant], seed: int, with_items: bool) -> None:
        self._out = out
        self._variants = wanted
        self._seed = seed
        self._stems: dict[Picture, str] = {}
        self._shrunk: set[Picture] = set()
        self._wrote_items = False
        self._manifest = self._earlier_manifest()
        items = out / ITEMS
        if with_items and items.exists() and _digest(_read(items)) != self._manifest.get("items_sha256"):
            raise _not_ours(items)

    def add(self, picture: Picture, image: Image.Image, stem: str) -> None:
        def write(variant: Variant) -> None:
            name = f"{variant.folder}/{stem}.png"
            write_png(self._out / name, variant.render(picture, image, self._seed))
            self._manifest["pictures"][name] = {
                "source": picture.label,
                "source_sha256": picture.digest,
                "corruption": variant.name,
                "severity": variant.severity,
                "seed": variant.seed_for(picture, self._seed),
                "version": variant.corruption.version,
                "size": image.size,
            }

        # A user's function may not be safe in threads, and a large image leaves no room for several.
        alone = image.width * image.height > 4e6 or not all(v.corruption.built_in for v in self._variants)
        with ThreadPoolExecutor(1 if alone else min(8, os.cpu_count() or 1)) as pool:
            list(pool.map(write, self._variants))
        self._stems[picture] = stem
        if image.size != picture.size():
            self._shrunk.add(picture)

    def write_items(self, items: Sequence[Item]) -> Path:
        copied = [item for item in items if set(item.pictures) <= self._stems.keys()]
        reasons = Counter(self._why_left_out(item, variant) for item in copied for variant in self._variants)
        for reason in filter(None, reasons):
            log.warning("%s lacks %s: %s", ITEMS, plural(reasons[reason], "row"), reason)
        rows = (row for item in copied for row in self._rows(item))
        text = "".join(json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in rows)
        content = text.encode(errors="backslashreplace")
        # The manifest vouches for the earlier list, so this loses nothing even if a run was made from it.
        check_place(self._out)
        write_file(self._out / ITEMS, content, is_output=False)
        self._manifest["items_sha256"], self._wrote_items = _digest(content), True
        return self._out / ITEMS

    def write_manifest(self) -> Path:
        try:
            write_file(self._out / MANIFEST, json.dumps(self._manifest, indent=1, sort_keys=True) + "\n")
        except BaseException:
            if self._wrote_items:  # with no record of them, the next try would take them for the user's own
                (self._out / ITEMS).unlink(missing_ok=True)
            raise
        return self._out / MANIFEST

    def _why_left_out(self, item: Item, variant: Variant) -> str | None:
        if not self._shrunk.isdisjoint(item.pictures) and is_about_location(item):
            return "--size would move the location that is asked about"
        return why_unfit(item, variant.corruption) if variant.severity else None

    def _rows(self, item: Item) -> Iterator[Mapping[str, Any]]:
        for variant in self._variants:
            if self._why_left_out(item, variant):
                continue
            copy = replace(
                item,
                id=f"{item.id}/{variant.folder}",
                pair=item.pair and f"{item.pair}/{variant.folder}",
                pictures=tuple(
                    replace(picture, name=f"{variant.folder}/{self._stems[picture]}.png")
                    for picture in item.pictures
                ),
                image_variants={},
            )
            yield copy.to_dict() | {
                "original": item.id,
                "corruption": variant.name,
                "severity": variant.severity,
            }

    def _earlier_manifest(self) -> dict[str, Any]:
        path = self._out / MANIFEST
        if not path.exists():
            return {"written_by": _WRITER, "pictures": {}}
        content = _read(path)
        try:
            match json.loads(content):
                case {"written_by": writer, "pictures": dict()} as manifest if writer == _WRITER:
                    return dict(manifest)
        except ValueError:
            pass
        raise _not_ours(path)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _not_ours(path: Path) -> InputError:
    return InputError(f"{path} is not as `{_WRITER}` left it; move it away, or choose another --out")
