"""What no output may replace: a workspace's own files, and the files that its runs were made from.

Each run has a list under the workspace's inputs/. It stays out of the database, and so out of bundles.
"""

import hashlib
import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from scotoma.core.errors import InputError, WorkspaceError
from scotoma.store import database
from scotoma.store.bundles import is_bundle
from scotoma.store.runs import RunRecord, list_runs
from scotoma.store.workspace import (
    DEFAULT_FOLDER,
    RECENT_FOLDERS,
    Workspace,
    inputs_file,
    open_workspace,
)


def check_output(path: Path, content: Path | None) -> None:
    """Raises InputError if `path` may not be replaced by the file `content`, or with None be removed."""
    target = Path(os.path.realpath(path))
    homes = [place / DEFAULT_FOLDER for place in (Path.cwd(), *target.parents)]
    folders = [
        folder
        for folder in dict.fromkeys([*list(RECENT_FOLDERS), *homes, *target.parents])
        if os.path.isfile(folder / database.FILE)  # noqa: PTH113 (false where it may not be read)
    ]
    if content and is_bundle(target) and not is_bundle(content):
        raise InputError(f"{path} is a bundle, which holds a whole run; choose another name")
    for folder in folders:
        if _same_file(target, folder / database.FILE):
            raise InputError(f"{path} is the database of the workspace {folder}; choose another name")
        with suppress(WorkspaceError), open_workspace(folder) as workspace:
            for run in list_runs(workspace):
                if _is_input(workspace, run, target):
                    raise InputError(
                        f'{path} is an input of the run "{run.name}", and is not written over. '
                        "Choose another name, or remove the file first"
                    )


def recorded_inputs(folder: Path, name: str) -> Collection[str] | None:
    """Where the run's inputs were, and where they are if the workspace has moved with them."""
    try:
        status = (file := inputs_file(folder, name)).stat()
        return _read_list(file, status.st_mtime_ns, status.st_size)
    except (OSError, ValueError):
        return None


@lru_cache(maxsize=16)
def _read_list(file: Path, *version: int) -> frozenset[str]:
    folder = os.path.realpath(file.parent.parent)
    return frozenset(os.path.normpath(Path(folder, each)) for each in json.loads(file.read_bytes()))


def _is_input(workspace: Workspace, run: RunRecord, target: Path) -> bool:
    known = recorded_inputs(workspace.folder, run.name)
    # A run of format 3 has no list, but it has its images' hashes, and its files' names as they were typed.
    if known is None and _has_image(workspace, run, target):
        return True
    paths = set(_named_inputs(workspace, run) if known is None else known)
    if str(target) in paths:
        return True
    # A hard link, or a name that differs in case only.
    is_linked, name = target.stat().st_nlink > 1, str(target).casefold()
    return any(_same_file(target, Path(each)) for each in paths if is_linked or each.casefold() == name)


def _named_inputs(workspace: Workspace, run: RunRecord) -> Iterator[str]:
    names = [run.state.source, *(name for each in run.state.environments for name in each.get("files", ()))]
    for name in names:
        for start in (Path.cwd(), workspace.folder.parent):
            with suppress(ValueError):
                yield os.path.realpath(start / os.path.expanduser(name))  # noqa: PTH111 (never raises)


def _has_image(workspace: Workspace, run: RunRecord, target: Path) -> bool:
    with suppress(OSError), target.open("rb") as file:
        query = "SELECT 1 FROM items WHERE run = ? AND instr(body, ?)"
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        return bool(workspace.connection.execute(query, (run.id, digest)).fetchone())
    return False


def _same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False
