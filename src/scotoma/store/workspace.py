"""A workspace folder: its database, its locks and its images."""

from __future__ import annotations

import json
import os
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path

import filelock

from scotoma.core.errors import InputError, PictureError, ScotomaError, WorkspaceError
from scotoma.core.files import write_file
from scotoma.core.hashing import content_key
from scotoma.core.inputs import claim_inputs
from scotoma.core.pictures import Picture
from scotoma.store import database, errors

DEFAULT_FOLDER = ".scotoma"
RECENT_FOLDERS: deque[Path] = deque(maxlen=8)  # the workspaces whose runs' inputs an output must spare
_DELETION_LOCK = "deletion.lock"


class Workspace:
    def __init__(
        self, folder: Path, connection: sqlite3.Connection, hindrance: WorkspaceError | None
    ) -> None:
        self.folder = folder
        self.connection = connection
        self.hindrance = hindrance  # why it can only be read, if so
        self.trust_code = False  # whether showing an image may import a corruption that a bundle names
        self.own_corruptions: dict[str, bool] = {}  # by kind, whether a run of the user's names it
        self._sound_pictures: set[str] = set()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing. Without `write`, one unchanging view while other processes go on writing."""
        self.connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self.connection:
            yield

    @contextmanager
    def sole_writer(self, run_name: str) -> Iterator[None]:
        """Hold a run against other processes. The system frees the lock however this process ends."""
        if self.hindrance:
            raise self.hindrance
        with _explained(self.folder):
            (self.folder / "locks").mkdir(exist_ok=True)
            lock = filelock.FileLock(self.folder / "locks" / content_key(run_name))
            try:
                with filelock.FileLock(self.folder / _DELETION_LOCK):
                    lock.acquire(timeout=0)
            except filelock.Timeout as error:
                raise WorkspaceError(
                    f'another process is working on the run "{run_name}"; try again when that has ended'
                ) from error
        try:
            self._record_inputs(run_name)
            yield
        finally:
            lock.release()

    def is_held(self, run_name: str) -> bool:
        """Whether a live process is working on the run. A writer waits for this look, and is not turned
        away.
        """
        try:
            with filelock.FileLock(self.folder / _DELETION_LOCK, timeout=1):
                try:
                    with filelock.FileLock(self.folder / "locks" / content_key(run_name), timeout=0):
                        return False
                except filelock.Timeout:
                    return True
        except OSError:  # it is read-only, or a deletion holds every run
            return False

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Hold every run, since one in progress has images and requests that no row names yet."""
        if self.hindrance:
            raise self.hindrance
        with ExitStack() as stack:
            with _explained(self.folder):
                stack.enter_context(filelock.FileLock(self.folder / _DELETION_LOCK))
                for file in (self.folder / "locks").glob("*"):
                    try:
                        with filelock.FileLock(file, timeout=0):
                            pass
                    except filelock.Timeout as error:
                        raise WorkspaceError(
                            f"a run is in progress in {self.folder}; try again when that has ended"
                        ) from error
            yield

    def _record_inputs(self, run_name: str) -> None:
        """Each path both whole and from the workspace, so that either may be moved."""
        file, known = inputs_file(self.folder, run_name), set()
        with suppress(OSError, ValueError):
            known = set(json.loads(file.read_bytes()))
        paths, start = claim_inputs(), os.path.realpath(self.folder)
        with suppress(ValueError):  # on another drive
            relative = cache(partial(os.path.relpath, start=start))  # a folder may hold 100,000 of them
            paths |= {relative(folder) + os.sep + name for folder, name in map(os.path.split, paths)}
        if not paths <= known:
            self._write(file, json.dumps(sorted(known | paths)))

    def picture(self, digest: str, name: str = "") -> Picture:
        return Picture(digest, self._picture_path(digest), name)

    def keep_picture(self, picture: Picture) -> None:
        """A stored copy that is missing or damaged is written again."""
        if picture.digest in self._sound_pictures:
            return
        try:
            self.picture(picture.digest).read()
        except PictureError:
            self._write(self._picture_path(picture.digest), picture.read())
        self._sound_pictures.add(picture.digest)

    def _write(self, path: Path, content: str | bytes) -> None:
        with _explained(self.folder):
            try:
                write_file(path, content, is_output=False)
            except InputError as error:
                raise error.__cause__ or error from None

    def _picture_path(self, digest: str) -> Path:
        return self.folder.joinpath("pictures", digest[:2], digest)


def inputs_file(folder: Path, run_name: str) -> Path:
    return folder / "inputs" / content_key(run_name)


def workspace_folder(folder: str | os.PathLike[str] | None) -> Path:
    return Path(folder or DEFAULT_FOLDER).expanduser().absolute()


def workspace_flags(folder: Path) -> list[str]:
    """What a command that is typed in the working directory needs, to use this workspace."""
    if folder == workspace_folder(None):
        return []
    return [
        "--workspace",
        str(folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder),
    ]


def workspace_exists(folder: Path) -> bool:
    with _explained(folder):
        return (folder / database.FILE).is_file()


@contextmanager
def open_workspace(folder: Path, *, create: bool = False, trust_code: bool = False) -> Iterator[Workspace]:
    """`create` is for a command that will write. A fault within the context becomes a clear message."""
    with ExitStack() as stack:
        with _explained(folder):
            if not workspace_exists(folder):
                if not create:
                    raise WorkspaceError(
                        f"there is no workspace at {folder}; start a run, or give --workspace"
                    )
                database.create(folder)
            workspace = Workspace(folder, *stack.enter_context(database.connect(folder)))
        workspace.trust_code = trust_code
        if folder not in RECENT_FOLDERS:
            RECENT_FOLDERS.append(folder)
        if create and workspace.hindrance:
            raise workspace.hindrance
        try:
            yield workspace
        except ScotomaError:
            raise
        except sqlite3.Error as error:
            known = errors.recognise(folder, error, workspace.hindrance)
            known = known or errors.find_damage(folder, workspace.connection)
            raise known or errors.explain(folder, error) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            # A damaged value can fail in any of these ways, and far from where it was read.
            if damage := errors.find_damage(folder, workspace.connection):
                raise damage from error
            raise


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise errors.explain(folder, error) from error
    except UnicodeDecodeError as error:  # SQLite's own message quotes a damaged schema
        raise errors.damaged(folder, "its schema is unreadable") from error
