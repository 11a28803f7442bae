"""Object annotations in COCO's or YOLO's layout."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from scotoma.core.boxes import Box
from scotoma.core.encoding import decode
from scotoma.core.errors import InputError
from scotoma.core.inputs import note_input
from scotoma.core.pictures import Picture, Size
from scotoma.datasets.images import is_picture_file
from scotoma.datasets.values import is_set

_NAME_FILES = ("data.yaml", "dataset.yaml", "data.yml", "classes.txt", "obj.names")


class Instance(NamedTuple):
    name: str
    box: Box
    is_crowd: bool = False


class Scene(NamedTuple):
    id: str
    path: Path
    size: Size
    instances: list[Instance]


class Annotations(NamedTuple):
    scenes: list[Scene]
    groups: dict[str, str]  # by name, the group of things that it is easily taken for, or else itself
    absent: list[str]  # the images that are annotated, but not at hand


def read_annotations(path: Path, images: Path) -> Annotations:
    """`path` is COCO's JSON, or for YOLO its data.yaml, its file of class names or its folder of labels."""
    if not path.exists():
        raise InputError(f"--annotations: there is no {path}")
    if not images.is_dir():
        raise InputError(f"--images: no such folder: {images}")
    files = sorted(each for each in images.rglob("*") if each.is_file() and is_picture_file(each))
    try:
        return _coco(path, images, files) if path.suffix.lower() == ".json" else _yolo(path, images, files)
    except (KeyError, TypeError, IndexError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{path} is not in COCO's or YOLO's layout: {cause}") from error


def _text(path: Path) -> str:
    note_input(path)
    return decode(path.read_bytes())[0]


def _coco(path: Path, folder: Path, files: list[Path]) -> Annotations:
    data = json.loads(_text(path))
    names = {each["id"]: str(each["name"]).strip() for each in data["categories"]}
    supers = {names[each["id"]]: str(each.get("supercategory") or "") for each in data["categories"]}
    # Tools that have no groups write one placeholder for all.
    groups = supers if len(set(supers.values())) > 1 else {}
    found: dict[object, list[Instance]] = {}
    for each in data["annotations"]:
        x, y, width, height = map(float, each["bbox"])
        instance = Instance(
            names[each["category_id"]], (x, y, x + width, y + height), is_set(each.get("iscrowd"))
        )
        found.setdefault(each["image_id"], []).append(instance)
    by_name, scenes, absent = {file.name: file for file in files}, [], []
    for image in data["images"]:
        name = str(image["file_name"]).replace("\\", "/")
        if file := (folder / name if (folder / name).is_file() else by_name.get(Path(name).name)):
            size = (
                (round(float(image["width"])), round(float(image["height"])))
                if image.get("width")
                else Picture.from_path(file).size()
            )
            scenes.append(Scene(str(image["id"]), file, size, found.get(image["id"], [])))
        else:
            absent.append(name)
    return Annotations(scenes, {name: groups.get(name) or name for name in names.values()}, absent)


def _yolo(path: Path, folder: Path, files: list[Path]) -> Annotations:
    home = path if path.is_dir() else path.parent
    places = [place / name for place in (home, home.parent, home.parent.parent) for name in _NAME_FILES]
    if not (listing := path if path.is_file() else next(filter(Path.is_file, places), None)):
        raise InputError(
            f"{path}: no class names were found; put a data.yaml or a classes.txt beside the labels"
        )
    names = _class_names(listing)
    labels: dict[str, list[Path]] = {}
    for label in sorted(home.rglob("*.txt")):
        labels.setdefault(label.stem, []).append(label)
    scenes = []
    for file in files:
        # Splits may reuse a name, so the label that shares most folders with the image is its own.
        own = max(
            labels.get(file.stem, []),
            key=lambda each: len(set(each.parts) & set(file.resolve().parts)),
            default=None,
        )
        if own:  # with no file of labels, nothing says that the image is empty
            size, name = Picture.from_path(file).size(), file.relative_to(folder).with_suffix("").as_posix()
            scenes.append(Scene(name, file, size, list(_yolo_rows(own, names, size))))
    return Annotations(scenes, {name: name for name in names.values()}, [])


def _class_names(path: Path) -> dict[int, str]:
    import yaml

    try:
        names: Any = (
            yaml.safe_load(_text(path))["names"]
            if path.suffix in (".yaml", ".yml")
            else _text(path).strip().split("\n")
        )
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error
    return {
        int(key): str(name).strip()
        for key, name in (names.items() if isinstance(names, dict) else enumerate(names))
    }


def _yolo_rows(path: Path, names: dict[int, str], size: Size) -> Iterator[Instance]:
    for number, line in enumerate(decode(path.read_bytes())[0].splitlines(), 1):
        if not line.strip():
            continue
        try:
            kind, *values = map(float, line.split())
            if len(values) in (4, 5):  # a centre and a size, and perhaps a confidence
                xs, ys = ([values[at] - values[at + 2] / 2, values[at] + values[at + 2] / 2] for at in (0, 1))
            else:  # a polygon
                xs, ys = values[0::2], values[1::2]
            if len(values) < 4 or max(*xs, *ys) > 1.5:
                raise ValueError
            yield Instance(
                names[int(kind)], (min(xs) * size[0], min(ys) * size[1], max(xs) * size[0], max(ys) * size[1])
            )
        except (ValueError, KeyError):
            raise InputError(
                f"{path}, line {number}: it should be a known class, then numbers from 0 to 1"
            ) from None
