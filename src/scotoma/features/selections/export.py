"""Write a selection as a data set: its items, their images as the model saw them, and a manifest."""

import json
import mimetypes
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.core.items import Item, Kind
from scotoma.core.pictures import Picture
from scotoma.core.text import shorten
from scotoma.datasets.native import write_native
from scotoma.features.corrupt.copies import MANIFEST, file_stems
from scotoma.features.slices.item_errors import Scopes
from scotoma.features.slices.result import Report
from scotoma.store.outcomes import conditions_by_probe, requests_of
from scotoma.store.runs import RunRecord, load_items
from scotoma.store.selections import Selection
from scotoma.store.workspace import Workspace
from scotoma.transforms.corruptions.recipe import Corrupted
from scotoma.transforms.text_overlay import Written

FILES = {"native": "items.jsonl", "coco": "annotations.json"}
_WRITER = "scotoma selections"
_IMAGES = "images"

Entries = dict[str, dict[str, Any]]  # what the manifest says of each image, by its file's name


@dataclass(frozen=True)
class Copy:
    """An item under one corruption, or as it is."""

    item: Item
    pictures: tuple[Picture, ...]
    corruption: tuple[str, int] | None = None
    as_seen: bool = True  # an imported run has no record of its images, so they are made anew

    @property
    def folder(self) -> str:
        """An imported file may name its corruption anything, such as "../x"."""
        return "/".join(re.sub(r"[^\w.-]+|^\.+", "_", str(part)) for part in self.corruption or ("clean",))

    @property
    def labels(self) -> dict[str, Any]:
        return dict(zip(("corruption", "severity"), self.corruption, strict=True)) if self.corruption else {}


def copies_of(workspace: Workspace, run: RunRecord, selection: Selection) -> Iterator[Copy]:
    """One for each corruption that an item met under the selection's condition. If it met none, the item."""
    items = {item.id: item for item in load_items(workspace, run)}
    if gone := [each for each in selection.items if each not in items]:
        raise InputError(f'the run "{run.name}" no longer has the item "{gone[0]}" of "{selection.name}"')
    scopes, seed = Scopes(run.name, conditions_by_probe(workspace, run)), run.definition["seed"]
    corrupting = {
        text: (str(each["corruption"]), int(each["severity"]))
        for text, each in scopes.narrow(selection.probe, selection.condition)[1].items()
        if {"corruption", "severity"} <= each.keys()
    }
    for item in map(items.__getitem__, selection.items):
        seen: dict[tuple[str, int], dict[Picture, Picture]] = {}
        for text, request in requests_of(workspace, run, selection.probe, corrupting, item.id):
            seen.setdefault(corrupting[text], {}).update(_by_source(request.pictures if request else ()))
        for corruption in sorted(seen):
            own = seen[corruption]
            pictures = tuple(own.get(each) or _anew(each, *corruption, seed) for each in item.pictures)
            yield Copy(item, pictures, corruption, own.keys() >= set(item.pictures))
        if not seen:
            yield Copy(item, item.pictures)


def _by_source(pictures: Sequence[Picture]) -> dict[Picture, Picture]:
    """The corrupted ones, without any cue that was written on them."""
    bare = (each.recipe.source if isinstance(each.recipe, Written) else each for each in pictures)
    return {each.recipe.source: each for each in bare if isinstance(each.recipe, Corrupted)}


def _anew(picture: Picture, kind: str, severity: int, run_seed: int) -> Picture:
    if "." in kind:  # a name in someone's file must not choose a module to import
        raise InputError(
            f'the run has no record of its images under "{shorten(kind, 60)}", and they can be made '
            "anew only for one of scotoma's corruptions or a plug-in's"
        )
    return Corrupted.in_run(picture, kind, severity, run_seed, None).picture()


def export(
    workspace: Workspace, run: RunRecord, selection: Selection, out: Path, form: str, report: Report
) -> Path:
    if form not in FILES:
        raise InputError(f'a selection exports as {" or ".join(FILES)}, not "{form}"')
    copies = list(copies_of(workspace, run, selection))
    if form == "coco" and (odd := next((each.item for each in copies if len(each.pictures) != 1), None)):
        raise InputError(
            f'COCO has one image an item, but "{odd.id}" has {len(odd.pictures)}; export as native'
        )
    _check_empty(out)
    manifest = {"written_by": _WRITER, "selection": selection.to_dict(), "model": run.model}
    try:
        written, entries = _write_pictures(copies, out, report)
        if form == "coco":
            write_file(out / FILES[form], json.dumps(_coco(selection, written, entries), default=str) + "\n")
        else:
            write_native(_native(written), out / FILES[form], out / _IMAGES, link=True)
        write_file(out / MANIFEST, json.dumps(manifest | {"pictures": entries}, indent=1) + "\n")
    except BaseException:  # so that the same command can be tried again
        shutil.rmtree(out / _IMAGES, ignore_errors=True)
        with suppress(OSError):
            (out / FILES[form]).unlink()
        raise
    return out / FILES[form]


def _check_empty(out: Path) -> None:
    try:
        is_taken = out.exists() and any(out.iterdir())
    except OSError as error:
        raise InputError(f"cannot write into {out}: {error.strerror or error}") from error
    if is_taken:
        raise InputError(f"{out} is not empty; choose a new folder")


def _write_pictures(copies: Sequence[Copy], out: Path, report: Report) -> tuple[list[Copy], Entries]:
    """The same copies, with files for images."""
    stems = file_stems(picture for copy in copies for picture in copy.item.pictures)
    files: dict[Picture, Picture] = {}
    entries: Entries = {}
    for done, copy in enumerate(copies):
        report("Writing the images", done, len(copies))
        for source, picture in zip(copy.item.pictures, copy.pictures, strict=True):
            if picture not in files:
                suffix = ".png" if picture.recipe else mimetypes.guess_extension(picture.media_type())
                name = f"{_IMAGES}/{copy.folder}/{stems[source]}{suffix or '.img'}"
                write_file(out / name, picture.read())
                files[picture] = Picture.from_path(out / name, name)
                entries[name] = _entry(source, picture, files[picture], copy.as_seen)
    return [replace(copy, pictures=tuple(files[each] for each in copy.pictures)) for copy in copies], entries


def _entry(source: Picture, picture: Picture, file: Picture, as_seen: bool) -> dict[str, Any]:
    entry = {
        "source": source.label,
        "source_sha256": source.digest,
        "sha256": file.digest,
        "size": file.size(),
    }
    if not isinstance(made := picture.recipe, Corrupted):
        return entry
    recipe = {"corruption": made.kind, "severity": made.severity, "seed": made.seed, "version": made.version}
    return entry | recipe | {"as_seen": as_seen}


def _native(copies: Sequence[Copy]) -> Iterator[Item]:
    """Named and labelled as `scotoma corrupt` does."""
    for copy in copies:
        item, suffix = copy.item, f"/{copy.folder}" if copy.corruption else ""
        yield replace(
            item,
            id=item.id + suffix,
            pair=item.pair and item.pair + suffix,
            pictures=copy.pictures,
            image_variants={},
            metadata={**item.metadata, "original": item.id, **copy.labels} if suffix else item.metadata,
        )


def _coco(selection: Selection, copies: Sequence[Copy], entries: Entries) -> Mapping[str, Any]:
    images: dict[str, dict[str, Any]] = {}
    annotations: list[dict[str, Any]] = []
    for copy in copies:
        item, name = copy.item, copy.pictures[0].name
        width, height = entries[name]["size"]
        image = {"id": len(images) + 1, "file_name": name, "width": width, "height": height, **copy.labels}
        about = {"image_id": images.setdefault(name, image)["id"], "item": item.id}
        contents = [{"caption": text} for text in item.references]
        if item.kind is not Kind.CAPTION:
            contents = [{k: v for k, v in item.to_dict().items() if k in ("question", "options", "answer")}]
        for content in contents:
            annotations.append({"id": len(annotations) + 1, **about, **content})
    info = {"description": f'The selection "{selection.name}" of the run "{selection.run}"'}
    return {"info": info, "licenses": [], "images": list(images.values()), "annotations": annotations}
