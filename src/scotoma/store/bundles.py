"""A bundle: one run in one portable file.

It is a ZIP of a manifest, the run's rows as compressed JSON, and perhaps images by their hashes. The rows
are loaded into a database of the format that they were taken from, so migrations keep old bundles readable.
"""

from __future__ import annotations

import base64
import hashlib
import io
import json
import logging
import lzma
import os
import sqlite3
import tempfile
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from scotoma.core.errors import DiskError, InputError, PictureError, WorkspaceError
from scotoma.core.files import write_file
from scotoma.core.pictures import Picture
from scotoma.core.text import plural, shorten
from scotoma.store import bundle_validation, database, errors, migrations
from scotoma.store.rows import Row, Rows, insert, picture_digests, tables_of, take_rows
from scotoma.store.runs import RunRecord, list_runs
from scotoma.store.trust import FROM_BUNDLE
from scotoma.store.workspace import Workspace, open_workspace

log = logging.getLogger("scotoma")

FORMAT = 1
MAX_BYTES = 2**30  # of its rows, unpacked

_MANIFEST, _ROWS, _PICTURES = "scotoma-bundle.json", "rows.json.xz", "pictures/"
_NAME_STARTS = 30  # in a ZIP, where the first member's name lies
_TYPES: dict[str, Any] = {"TEXT": str, "INTEGER": int, "REAL": (int, float), "BLOB": str}
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, EOFError)


def is_bundle(path: object) -> bool:
    """Whether this is the path of a bundle, even of a damaged one. The file's name plays no part."""
    with suppress(OSError, ValueError, RuntimeError):
        if isinstance(path, str | os.PathLike) and (file := Path(path).expanduser()).is_file():
            with file.open("rb") as opened:
                start = opened.read(_NAME_STARTS + len(_MANIFEST))
            return start.startswith(b"PK") and start[_NAME_STARTS:] == _MANIFEST.encode()
    return False


def write_bundle(workspace: Workspace, rows: Rows, out: Path, *, pictures: bool = False) -> None:
    """The same rows give the same bytes. An image that the workspace lacks is left out."""
    manifest = {"format": FORMAT, "store": migrations.format_of(workspace.connection)}
    # By column, since like values then lie together and pack to less.
    tables = {
        table: {name: [row[name] for row in held] for name in held[0]}
        for table, held in bundle_validation.without_paths(rows).items()
        if held
    }
    text = json.dumps(tables, separators=(",", ":"), default=lambda blob: base64.b64encode(blob).decode())
    if len(text) > MAX_BYTES:
        raise InputError(f"the run is over the limit of {MAX_BYTES >> 30} GB for a bundle's rows")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest))
        archive.writestr(zipfile.ZipInfo(_ROWS), lzma.compress(text.encode(), preset=4))
        wanted = set(picture_digests(rows)) if pictures else set()
        for picture in held_pictures(workspace, rows) if pictures else ():
            archive.writestr(zipfile.ZipInfo(_PICTURES + picture.digest), picture.read())
            wanted.remove(picture.digest)
    if wanted:
        log.warning("left out %s that the workspace lacks, or has damaged", plural(len(wanted), "image"))
    write_file(out, buffer.getvalue())


def held_pictures(workspace: Workspace, rows: Rows) -> Iterator[Picture]:
    for digest in sorted(set(picture_digests(rows))):
        with suppress(PictureError):
            yield Picture(digest, workspace.picture(digest).read())


@contextmanager
def open_bundle(path: str | os.PathLike[str]) -> Iterator[tuple[Workspace, RunRecord]]:
    """The bundle's run, alone in a workspace that lasts as long as the context."""
    if not is_bundle(path):
        raise InputError(f"{path} is not a bundle; `scotoma export RUN --bundle --out FILE` writes one")
    try:
        scratch = tempfile.TemporaryDirectory(prefix="scotoma-")
    except OSError as error:
        raise _no_room(path, error) from error
    with scratch as name:
        folder = Path(name)
        with _explained(path), zipfile.ZipFile(Path(path).expanduser()) as archive:
            _load(archive, folder / database.FILE, path)
            with open_workspace(folder) as workspace:
                (run,) = list_runs(workspace)
                rows = take_rows(workspace, run)
                bundle_validation.vet(workspace, run, rows)
                _unpack_pictures(archive, workspace, set(picture_digests(rows)))
        with open_workspace(folder) as workspace:
            yield workspace, run


def _load(archive: zipfile.ZipFile, file: Path, path: object) -> None:
    # Members are only ever stored, so none is larger than the file.
    if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
        raise ValueError("it has been packed again")
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] > FORMAT or manifest["store"] > len(migrations.MIGRATIONS):
        raise _Newer(path)
    with lzma.open(io.BytesIO(archive.read(_ROWS))) as packed:
        if len(text := packed.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES >> 30} GB for a bundle's rows")
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        migrations.migrate(connection, manifest["store"])
        known = tables_of(connection)
        rows = {table: _rows(columns, known[table]) for table, columns in json.loads(text).items()}
        if bundle_validation.unknown_state(rows):
            raise _Newer(path)
        with connection:
            for table, held in rows.items():
                insert(connection, table, held)
            connection.execute("UPDATE runs SET token = ?", (FROM_BUNDLE,))


def _rows(columns: dict[str, list[Any]], types: dict[str, str]) -> list[Row]:
    for name, values in columns.items():
        if not all(value is None or isinstance(value, _TYPES[types[name]]) for value in values):
            raise ValueError(f"the column {name} has a value of the wrong type")
        if types[name] == "BLOB":
            columns[name] = [value and base64.b64decode(value) for value in values]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _unpack_pictures(archive: zipfile.ZipFile, workspace: Workspace, digests: Collection[str]) -> None:
    """No other member is read, and no member's name becomes a path."""
    members = set(archive.namelist())
    for digest in (each for each in digests if _PICTURES + each in members):
        data = archive.read(_PICTURES + digest)
        if hashlib.sha256(data).hexdigest() != digest:
            raise ValueError("an image does not fit its hash")
        workspace.keep_picture(Picture(digest, data))


class _Newer(InputError):
    def __init__(self, path: object) -> None:
        super().__init__(f"the bundle {path} has a newer format than this scotoma knows; upgrade scotoma")


def _no_room(path: object, error: BaseException) -> DiskError:
    return DiskError(
        f"cannot unpack {path} in the temporary folder: {error}. Free some space, or name another in TMPDIR"
    )


@contextmanager
def _explained(path: object) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, OSError, zipfile.BadZipFile, lzma.LZMAError, sqlite3.Error, WorkspaceError) as raised:
        # The workspace is a scratch one, so advice on it would not help.
        error = (isinstance(raised, WorkspaceError) and raised.__cause__) or raised
        if errors.is_disk_fault(error):
            raise _no_room(path, error) from error
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)
        raise InputError(f"the bundle {path} is damaged: {shorten(cause, 200)}") from error
