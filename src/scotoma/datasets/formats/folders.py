"""A folder: a saved data set, a data file with its images, Parquet shards, or images alone."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from scotoma.core.errors import InputError
from scotoma.datasets.dataset import listing
from scotoma.datasets.formats import headerless
from scotoma.datasets.formats.arrow import parquet_columns, read_hugging_face, read_parquet
from scotoma.datasets.formats.files import data_files, read_file
from scotoma.datasets.formats.read_hints import Wanted
from scotoma.datasets.images import is_picture_file
from scotoma.datasets.pages import Document
from scotoma.datasets.table import Record, Table

_USUAL_STEMS = ("items", "questions", "metadata")
_SHARD = re.compile(r"(.+)-\d{5}-of-\d{5}.*\.parquet")


def read_folder(folder: Path, wanted: Wanted) -> Table:
    name = folder.resolve().name or "items"
    if (folder / "dataset_dict.json").is_file() or _is_saved_split(folder):
        table = _read_saved(folder, wanted)
    elif parts := _parts(folder, wanted):
        table = replace(read_parquet(parts), has_splits=True)
    elif shards := _shards(folder):
        split, notes = wanted.choose(list(shards))
        table = replace(read_parquet(shards[split]), notes=notes, has_splits=True)
    elif file := _data_file(folder, wanted):
        table = read_file(file, wanted)
        has_splits = table.has_splits or file.stem == wanted.split
        return replace(table, name=name, has_splits=has_splits, named_by_folder=name != file.stem)
    else:
        table = _read_question_files(folder, wanted) or _read_pictures(folder, wanted)
    return replace(table, source=str(folder), name=name, folder=folder, named_by_folder=True)


def _is_saved_split(folder: Path) -> bool:
    return (folder / "state.json").is_file() and (folder / "dataset_info.json").is_file()


def _read_saved(folder: Path, wanted: Wanted) -> Table:
    import datasets

    try:
        data = datasets.load_from_disk(str(folder))
    except Exception as error:  # from json, pyarrow or datasets, by what is damaged
        raise InputError(f"{folder} is not a readable saved data set: {error}") from error
    return read_hugging_face(data, wanted)


def _parquet_files(folder: Path) -> list[Path]:
    found = [*folder.glob("*.parquet"), *folder.glob("data/*.parquet"), *folder.glob("*/data/*.parquet")]
    return sorted(path for path in found if not path.name.startswith("."))


def _parts(folder: Path, wanted: Wanted) -> list[Path]:
    """The Parquet files that make one whole, or that one of them which `--split` names."""
    files = _parquet_files(folder)
    if not replace(wanted, split=None).is_whole(map(parquet_columns, files)):
        return []
    if wanted.split is None:
        return files
    splits = {path: match[1] if (match := _SHARD.fullmatch(path.name)) else path.stem for path in files}
    chosen, _ = wanted.choose(list(dict.fromkeys(splits.values())))
    return [path for path in files if splits[path] == chosen]


def _shards(folder: Path) -> dict[str, list[Path]]:
    """The files of each split, as a copy of a hub repository has them."""
    splits: dict[str, list[Path]] = {}
    for path in sorted([*folder.glob("*.parquet"), *folder.glob("data/*.parquet")]):
        if match := _SHARD.fullmatch(path.name):
            splits.setdefault(match[1], []).append(path)
    return splits


def _data_file(folder: Path, wanted: Wanted) -> Path | None:
    files = data_files(folder)
    for stem in (wanted.split, *_USUAL_STEMS):
        if named := [path for path in files if stem and path.stem.lower() == stem.lower()]:
            files = named
            break
    else:
        if wanted.question_given and any(map(is_picture_file, folder.iterdir())):
            return None  # the images are the data, whatever lies among them
    roles = [word for path in files for word in ("annotations", "questions") if word in path.stem.lower()]
    if len(files) == 2 and sorted(roles) == ["annotations", "questions"]:  # VQA's reader joins them
        return files[roles.index("questions")]
    if len(files) > 1:
        raise InputError(f"{folder} holds several data files; name one of {listing([f.name for f in files])}")
    return files[0] if files else None


def _read_question_files(folder: Path, wanted: Wanted) -> Table | None:
    """MME's text files, as one table."""
    paths = [] if wanted.question_given else sorted(folder.rglob("[!.]*.txt"), key=_by_number)
    records: list[Record] = []
    others = []
    for path in paths:
        name = path.relative_to(folder).as_posix()
        try:
            table = read_file(path, wanted, folder)
        except InputError:
            table = Table((), [])
        if table.layout != headerless.LAYOUT:
            others.append(name)
            continue
        for record in table.records:
            fault = record.misfit and f"{name}, line {record.line}: {record.misfit}"
            records.append(Record(len(records) + 1, record.cells, fault=fault))
    notes = (f"left out, as they hold no yes/no questions: {listing(others, 5)}",) if others else ()
    return replace(Table.of(records), notes=notes, layout=headerless.LAYOUT) if records else None


def _read_pictures(folder: Path, wanted: Wanted) -> Table:
    found = (path.relative_to(folder) for path in folder.rglob("*") if is_picture_file(path))
    paths = sorted((path for path in found if not any(part[0] == "." for part in path.parts)), key=_by_number)
    if not paths:
        raise InputError(f"{folder} holds no data file and no images")
    if wanted.needs_question and not wanted.question_given:
        raise InputError(f"{folder} holds images but no data file: say what to ask with --question TEXT")
    stems = Counter(path.with_suffix("") for path in paths)
    return Table.of(
        Record(
            number,
            {
                "id": (path if stems[path.with_suffix("")] > 1 else path.with_suffix("")).as_posix(),
                "image": path.as_posix(),
                "category": path.parts[0] if len(path.parts) > 1 else None,
            },
        )
        for number, path in enumerate(paths, 1)
    )


def read_pages(source: str, path: Path, choice: str | None, wanted: Wanted) -> Table:
    """An image or a document that is itself the data: each page is an item."""
    if wanted.needs_question and not wanted.question_given:
        raise InputError(f"{source} is no table of items: say what to ask of each page with --question TEXT")
    numbers = Document(path, source).numbers(choice)
    records = (Record(number, {"id": number, "image": f"{path.name}#page={number}"}) for number in numbers)
    return replace(Table.of(records, "page"), source=source, name=path.stem, folder=path.parent)


def _by_number(path: Path) -> str:
    """Sorts 2.jpg before 10.jpg."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.as_posix())
