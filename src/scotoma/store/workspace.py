"""Open a workspace folder, and turn its faults into clear messages."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock

from scotoma.core.errors import WorkspaceError
from scotoma.core.files import write_file
from scotoma.core.hashing import content_key
from scotoma.core.pictures import Picture
from scotoma.store import migrations

DEFAULT_FOLDER = ".scotoma"
_DATABASE = "scotoma.db"


class Workspace:
    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self.connection = connection

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing. Without `write`, one unchanging view while other processes go on writing."""
        self.connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self.connection:
            yield

    @contextmanager
    def sole_writer(self, run_name: str) -> Iterator[None]:
        """Hold a run against other processes. The system frees the lock however this process ends."""
        with _explained(self.folder, OSError):
            (self.folder / "locks").mkdir(exist_ok=True)
            lock = filelock.FileLock(self.folder / "locks" / content_key(run_name))
            try:
                lock.acquire(timeout=0)
            except filelock.Timeout as error:
                raise WorkspaceError(f'another process is working on the run "{run_name}"') from error
        try:
            yield
        finally:
            lock.release()

    def picture(self, digest: str, name: str = "") -> Picture:
        return Picture(digest, self._picture_path(digest), name)

    def keep_picture(self, picture: Picture) -> None:
        path = self._picture_path(picture.digest)
        if not path.exists():
            write_file(path, picture.read())

    def _picture_path(self, digest: str) -> Path:
        return self.folder / "pictures" / digest[:2] / digest


def workspace_folder(folder: str | os.PathLike[str] | None) -> Path:
    return Path(folder or DEFAULT_FOLDER).expanduser().absolute()


def workspace_exists(folder: Path) -> bool:
    return (folder / _DATABASE).is_file()


@contextmanager
def open_workspace(folder: Path, *, create: bool = False) -> Iterator[Workspace]:
    if not workspace_exists(folder):
        if not create:
            raise WorkspaceError(f"there is no workspace at {folder}; start a run, or give --workspace")
        with _explained(folder, OSError):
            folder.mkdir(parents=True, exist_ok=True)
    with (
        _explained(folder, sqlite3.Error),
        closing(sqlite3.connect(folder / _DATABASE, timeout=60, isolation_level=None)) as connection,
    ):
        workspace = Workspace(folder, connection)
        _prepare(workspace)
        yield workspace


def _prepare(workspace: Workspace) -> None:
    connection, known = workspace.connection, len(migrations.MIGRATIONS)
    with workspace.transaction(write=False):
        found = migrations.format_of(connection)
        application = connection.execute("PRAGMA application_id").fetchone()[0]
        tables = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
    if found > known:
        raise WorkspaceError(
            f"the workspace {workspace.folder} has format {found}, newer than this scotoma knows ({known}); "
            "upgrade scotoma"
        )
    if tables and application != migrations.APPLICATION_ID:
        raise WorkspaceError(f"{workspace.folder / _DATABASE} is another program's database")
    if found < known:
        # Switching the journal fails at once, without waiting, if another process is doing the same.
        with _explained(workspace.folder, OSError), filelock.FileLock(workspace.folder / "migration.lock"):
            connection.execute("PRAGMA journal_mode = WAL")
            with workspace.transaction():
                migrations.migrate(connection)
    connection.execute("PRAGMA foreign_keys = ON")
    # In WAL mode this survives a killed process; a power cut may cost the last replies, never the database.
    connection.execute("PRAGMA synchronous = NORMAL")
    # Keys are hashes, so writes land all over the indexes. Fewer checkpoints write each page fewer times.
    connection.execute("PRAGMA wal_autocheckpoint = 16000")
    connection.execute("PRAGMA cache_size = -65536")


@contextmanager
def _explained(folder: Path, kind: type[Exception]) -> Iterator[None]:
    try:
        yield
    except kind as error:
        cause = getattr(error, "strerror", None) or error
        raise WorkspaceError(f"cannot use the workspace {folder}: {cause}") from error
