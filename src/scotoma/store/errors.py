"""What is wrong with a workspace, and what its user can do about it."""

import errno
import sqlite3
from pathlib import Path

from scotoma.core.errors import DiskError, WorkspaceError
from scotoma.core.messages import Status
from scotoma.core.text import shorten

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NOT_ALLOWED = (errno.EACCES, errno.EPERM, errno.EROFS)
_JSON_COLUMNS = {
    "runs": ("definition", "state"),
    "items": ("body",),
    "requests": ("body",),
    "trials": ("condition",),
    "selections": ("body",),
}
_UNKNOWN_STATUS = f"status NOT IN {tuple(status.value for status in Status)}"
# Each gives a row only if the database is damaged. SQLite's own check does not look inside a value.
_SIGNS_OF_DAMAGE = (
    "SELECT integrity_check FROM pragma_integrity_check(1) WHERE integrity_check != 'ok'",
    *(
        # Python writes NaN and Infinity, which SQLite does not take for JSON.
        f"SELECT 'a row of {table} is unreadable' FROM {table}"
        f" WHERE NOT json_valid(replace(replace({column}, 'NaN', '0'), 'Infinity', '0'))"
        for table, columns in _JSON_COLUMNS.items()
        for column in columns
    ),
    f"SELECT 'a reply is unreadable' FROM replies WHERE {_UNKNOWN_STATUS}",
    f"SELECT 'a verdict is unreadable' FROM verdicts WHERE {_UNKNOWN_STATUS}",
    "SELECT 'a trial has no item' FROM trials WHERE (run, item) NOT IN (SELECT run, id FROM items)",
)


def explain(folder: Path, error: Exception) -> WorkspaceError:
    return recognise(folder, error) or WorkspaceError(f"cannot use the workspace {folder}: {_cause(error)}")


def recognise(
    folder: Path, error: Exception, hindrance: WorkspaceError | None = None
) -> WorkspaceError | None:
    """`hindrance` is why the database was opened for reading only, if it was."""
    cause, code = _cause(error), _code(error)
    if is_disk_fault(error):
        return DiskError(
            f"cannot write in the workspace {folder}: {cause}. If its disk is full, free some space. "
            "What was stored is safe, and the same command carries on, without --fresh"
        )
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or cause.startswith("Could not decode"):
        return damaged(folder, cause)
    if code == sqlite3.SQLITE_READONLY:
        return hindrance or read_only(folder)
    if code == sqlite3.SQLITE_BUSY:
        return WorkspaceError(
            f"another process keeps the database of the workspace {folder} locked; "
            "try again when that has ended"
        )
    if code == sqlite3.SQLITE_CANTOPEN or getattr(error, "errno", None) in _NOT_ALLOWED:
        return WorkspaceError(
            f"cannot use the workspace {folder}: {cause}. Check its permissions, or give another --workspace"
        )
    return None


def is_disk_fault(error: BaseException) -> bool:
    """A quota or a limit on a file's size is only an "I/O error" to SQLite."""
    return (
        _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
        or getattr(error, "errno", None) in _NO_ROOM
    )


def read_only(folder: Path) -> WorkspaceError:
    return WorkspaceError(
        f"the workspace {folder} is read-only, and this command writes in it. "
        "Make it writable, or give a copy of it as --workspace"
    )


def damaged(folder: Path, cause: str) -> WorkspaceError:
    return WorkspaceError(
        f"the database of the workspace {folder} is damaged: {shorten(cause, 120)}. "
        "Restore the folder from a backup, or give another --workspace to start anew. "
        "If `scotoma runs` still works, `scotoma export RUN --bundle` saves each run that is unharmed"
    )


def find_damage(folder: Path, connection: sqlite3.Connection) -> WorkspaceError | None:
    """It reads the whole database, so it is for after something has failed."""
    try:
        rows = (connection.execute(query).fetchone() for query in _SIGNS_OF_DAMAGE)
        return next((damaged(folder, row[0]) for row in rows if row), None)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        is_passing = is_disk_fault(error) or _code(error) == sqlite3.SQLITE_BUSY
        return None if is_passing else damaged(folder, str(error))


def _code(error: BaseException) -> int:
    """SQLite's primary result code, or 0."""
    return (getattr(error, "sqlite_errorcode", None) or 0) & 0xFF


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
