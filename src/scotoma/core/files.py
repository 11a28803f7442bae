"""Write a file whole or not at all, and never over a run's input or into a workspace's own files."""

import errno
import filecmp
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from scotoma.core.errors import InputError

DATABASE = "scotoma.db"
_OWN = {"cache", "fetched", "inputs", "locks", "pictures", "migration.lock", "deletion.lock"}
_STREAMS = (Path("/dev"), Path("/dev/fd"))  # /dev/stdout may lead to a file that the shell is adding to

# Each is given a file and what is to replace it, and may raise InputError. Only the store knows the runs.
GUARDS: list[Callable[[Path, Path | None], None]] = []


def write_file(path: Path, content: str | bytes | Iterable[str], *, is_output: bool = True) -> None:
    """A failure half-way, such as a full disk, leaves the earlier file as it was.

    Content that may not fit in memory comes in pieces. A workspace's own files are no output.
    """
    try:
        if is_output:
            check_place(path)
        with _replacing(path, is_output) as file:
            for piece in [content] if isinstance(content, str | bytes) else content:
                file.write(piece.encode(errors="backslashreplace") if isinstance(piece, str) else piece)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def check_place(path: Path) -> None:
    """Refuses a file or folder that is among the own files of any workspace."""
    for place in dict.fromkeys((Path(os.path.realpath(path)), Path(os.path.normpath(path.absolute())))):
        for part in (place, *place.parents):
            name = part.name.casefold()
            is_own = name in _OWN or name.startswith(DATABASE)
            if is_own and os.path.isfile(part.parent / DATABASE):  # noqa: PTH113 (never raises)
                raise InputError(
                    f"{path} is among the own files of the workspace {part.parent}; choose another name"
                )


def check_removable(paths: Iterable[Path]) -> None:
    """Before a command removes its earlier output, of which a run may since have been made."""
    for path in filter(Path.is_file, paths):
        for guard in GUARDS:
            guard(path, None)


@contextmanager
def _replacing(path: Path, is_output: bool) -> Iterator[BinaryIO]:
    exists = path.exists()
    if exists and (not path.is_file() or path.parent in _STREAMS):  # a device or a pipe must not be replaced
        with path.open("ab") as file:
            yield file
        return
    if exists and not os.access(path, os.W_OK):  # a rename would not ask
        raise PermissionError(errno.EACCES, "it is read-only")
    target = Path(os.path.realpath(path))
    if not target.parent.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        if exists:
            # The same bytes again lose nothing, so a command that made a run's data can be repeated.
            if is_output and not (os.access(target, os.R_OK) and filecmp.cmp(target, partial, shallow=False)):
                for guard in GUARDS:
                    guard(path, partial)
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
