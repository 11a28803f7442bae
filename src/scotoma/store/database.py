"""Connect to a workspace's database: a new one, one of an older format, or one that cannot be written."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import filelock

from scotoma.core.errors import WorkspaceError
from scotoma.store import errors, migrations

FILE = "scotoma.db"
_LOG, _LOG_INDEX = f"{FILE}-wal", f"{FILE}-shm"
_PATIENCE = 60  # seconds, for another process to finish a write
_SMALLEST_PAGE = 512


def create(folder: Path) -> None:
    """It appears whole or not at all, so an empty file is always a damaged one."""
    folder.mkdir(parents=True, exist_ok=True)
    with _migration_lock(folder):
        if (folder / FILE).exists():
            return
        draft = folder / f".{FILE}.partial"
        # Also the log of a database that has been removed, which would be played into this one.
        for leftover in (*folder.glob(f"{draft.name}*"), folder / _LOG, folder / _LOG_INDEX):
            leftover.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            migrations.migrate(connection)
            connection.execute("PRAGMA journal_mode = WAL")
        draft.replace(folder / FILE)


@contextmanager
def connect(folder: Path) -> Iterator[tuple[sqlite3.Connection, WorkspaceError | None]]:
    """A connection, and why it can only read, if so."""
    if (size := _size(folder / FILE)) < _SMALLEST_PAGE:  # SQLite may take it for a new one, and drop its log
        raise errors.damaged(folder, f"{FILE} has {size} bytes, and is not a database")
    with ExitStack() as stack:
        hindrance = None
        if not all(os.access(path, os.W_OK) for path in (folder, folder / FILE)):
            hindrance = errors.read_only(folder)
        else:
            try:
                connection = stack.enter_context(_for_writing(folder))
            except (sqlite3.Error, OSError) as error:
                if not errors.is_disk_fault(error):  # even a reader needs room, for the index of the log
                    raise
                hindrance = errors.explain(folder, error)
        if hindrance:
            connection = stack.enter_context(_for_reading(folder))
        connection.execute("PRAGMA cache_size = -65536")
        yield connection, hindrance


@contextmanager
def _for_writing(folder: Path) -> Iterator[sqlite3.Connection]:
    with _opened(folder, "mode=rw") as connection:
        if _is_outdated(folder, connection):
            # Switching the journal fails at once, without waiting, if another process is doing the same.
            with _migration_lock(folder):
                connection.execute("PRAGMA journal_mode = WAL")
                migrations.migrate(connection)
        connection.execute("PRAGMA foreign_keys = ON")
        # In WAL mode this survives a killed process. A power cut may cost the last replies, and no more.
        connection.execute("PRAGMA synchronous = NORMAL")
        # Keys are hashes, so writes land all over the indexes. Fewer checkpoints write each page fewer times.
        connection.execute("PRAGMA wal_autocheckpoint = 16000")
        yield connection


@contextmanager
def _for_reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """It leaves no file behind, since one of another owner or mode would keep the next writer out."""
    with ExitStack() as stack:
        is_shared = _size(folder / _LOG_INDEX) and (folder / _LOG).exists()
        connection = stack.enter_context(
            _opened(folder, "mode=ro&readonly_shm=1") if is_shared else _alone(folder)
        )
        if _is_outdated(folder, connection):
            copy = stack.enter_context(closing(sqlite3.connect(":memory:", isolation_level=None)))
            connection.backup(copy)
            migrations.migrate(connection := copy)
            connection.execute("PRAGMA query_only = ON")
        yield connection


@contextmanager
def _alone(folder: Path) -> Iterator[sqlite3.Connection]:
    """With no index of the log there are no locks, so what a writer has moved meanwhile is not trusted."""
    changed = (folder / FILE).stat().st_mtime_ns
    unlocked = f"mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none"
    try:
        with _opened(folder, unlocked if _size(folder / _LOG) else "immutable=1") as connection:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # which keeps that index in memory
            yield connection
    finally:
        if (folder / FILE).stat().st_mtime_ns != changed:
            raise WorkspaceError(
                f"another process wrote in the workspace {folder} while it was read; try again"
            )


def _opened(folder: Path, settings: str) -> closing[sqlite3.Connection]:
    address = f"{(folder / FILE).absolute().as_uri()}?{settings}"
    if not address.startswith("file:///"):  # a Windows share, whose server SQLite wants in the path
        address = address.replace("file://", "file:////", 1)
    return closing(sqlite3.connect(address, timeout=_PATIENCE, isolation_level=None, uri=True))


def _is_outdated(folder: Path, connection: sqlite3.Connection) -> bool:
    """Refuses, untouched, a database that is newer, another program's or cut short."""
    found, application, page, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_user_version, pragma_application_id, pragma_page_size"
    ).fetchone()
    if found > (known := len(migrations.MIGRATIONS)):
        raise WorkspaceError(
            f"the workspace {folder} has format {found}, newer than this scotoma knows ({known}); "
            "upgrade scotoma"
        )
    if tables and application != migrations.APPLICATION_ID:
        raise WorkspaceError(f"{folder / FILE} is another program's database")
    # SQLite would read the rest of the page as zeros. A full disk leaves such a page too, but in the log.
    if not _size(folder / _LOG) and _size(folder / FILE) % page:
        raise errors.damaged(folder, f"{FILE} is cut short")
    return bool(found < known)


def _migration_lock(folder: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(folder / "migration.lock")


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
