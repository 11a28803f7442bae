"""Remove runs from the disk.

The cache does not say whom a judge's call or a replaced run's reply was for. So all that the remaining runs
use is kept, and everything else goes.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scotoma.core.errors import WorkspaceError
from scotoma.core.hashing import content_key
from scotoma.core.messages import Request
from scotoma.store.inputs import recorded_inputs
from scotoma.store.rows import picture_digests, tables_of
from scotoma.store.runs import RunRecord, drop_set_aside, list_runs, newest_reply
from scotoma.store.workspace import Workspace, inputs_file

_OUR_FILE = re.compile(r"[0-9a-f]{64}|\.[0-9a-f]{32}\.partial")  # a workspace may be any folder of the user's


@dataclass
class Needs:
    """What the remaining runs use, besides their own rows."""

    judge_calls: set[str] = field(default_factory=set)  # by `said`
    texts: set[str] = field(default_factory=set)  # whose embeddings are wanted


def said(request: Request | str) -> str:
    """The key of what a request, or its stored body, shows and says, whatever its decoding."""
    return content_key(json.loads(request if isinstance(request, str) else request.body)["turns"])


def delete_runs(workspace: Workspace, doomed: Sequence[RunRecord], needs: Needs) -> None:
    """The runs' own rows go last, so a deletion that is cut short can be given again."""
    execute = workspace.connection.execute
    execute("PRAGMA secure_delete = ON")
    with workspace.transaction():
        for run in doomed:
            _empty(workspace, run)
        _sweep_cache(workspace, needs.judge_calls)
        pictures = _pictures_in_use(workspace)
        _keep_only(workspace, "embeddings", "content", pictures | needs.texts)
    _sweep_files(workspace, pictures, {run.name for run in doomed})
    execute("VACUUM")  # free pages hold what --fresh and regrade have replaced
    _empty_log(workspace)
    with workspace.transaction():
        workspace.connection.executemany("DELETE FROM runs WHERE id = ?", [(run.id,) for run in doomed])
    _empty_log(workspace)


def _empty(workspace: Workspace, run: RunRecord) -> None:
    execute = workspace.connection.execute
    drop_set_aside(workspace, run.name)
    execute("DELETE FROM ledger WHERE run = ?", (run.id,))
    for table, columns in tables_of(workspace.connection).items():
        if "run" in columns:
            execute(f"DELETE FROM {table} WHERE run = ?", (run.name if columns["run"] == "TEXT" else run.id,))
    query = "UPDATE runs SET state = '{}', definition = json_set(definition, '$.prompt', NULL) WHERE id = ?"
    execute(query, (run.id,))


def _sweep_cache(workspace: Workspace, judge_calls: Collection[str]) -> None:
    execute = workspace.connection.execute
    replies = {number for (number,) in execute("SELECT reply FROM trials WHERE reply IS NOT NULL")}
    requests = {key for (key,) in execute("SELECT request FROM trials WHERE request IS NOT NULL")}
    requests |= {
        key for (key,) in execute("SELECT request FROM replies WHERE id IN (SELECT reply FROM trials)")
    }
    unused = execute("SELECT key, body FROM requests") if judge_calls else ()
    judged = {key for key, body in unused if key not in requests and said(body) in judge_calls}
    replies |= {number for number, key in execute("SELECT id, request FROM replies") if key in judged}
    requests |= judged
    # An open batch job's replies are yet to come, and its requests were stored when it was sent.
    jobs = " ".join(value for (value,) in execute("SELECT value FROM ledger"))
    _keep_only(workspace, "replies", "id", replies)
    _keep_only(workspace, "requests", "key", requests | set(re.findall("[0-9a-f]{32,64}", jobs)))
    # New replies take the numbers after the newest, and must not be hidden as from before a --fresh.
    execute("UPDATE runs SET reply_floor = min(reply_floor, ?)", (newest_reply(workspace),))


def _keep_only(workspace: Workspace, table: str, column: str, kept: Collection[object]) -> None:
    connection = workspace.connection
    gone = [
        (row,)
        for row, value in connection.execute(f"SELECT rowid, {column} FROM {table}")
        if value not in kept
    ]
    connection.executemany(f"DELETE FROM {table} WHERE rowid = ?", gone)


def _pictures_in_use(workspace: Workspace) -> set[str]:
    def rows(table: str, column: str) -> Iterator[dict[str, str]]:
        return ({column: value} for (value,) in workspace.connection.execute(f"SELECT {column} FROM {table}"))

    columns = {"items": "body", "replies": "picture", "requests": "body"}
    return set(picture_digests({table: rows(table, column) for table, column in columns.items()}))


def _sweep_files(workspace: Workspace, pictures: Collection[str], doomed: Collection[str]) -> None:
    folder = workspace.folder
    inputs = {run.name: recorded_inputs(folder, run.name) or () for run in list_runs(workspace)}
    others = {name: paths for name, paths in inputs.items() if name not in doomed}
    # A fetched PDF, or an image beyond --limit, has no copy under pictures/ to tell that it is in use.
    in_use = {path for paths in others.values() for path in paths}
    try:
        for file in _ours((folder / "pictures").glob("*/*")):
            if file.name not in pictures:
                file.unlink()
        for file in _ours((folder / "fetched").glob("*")):
            is_theirs = str(file.resolve()) in in_use and not any(
                str(file.resolve()) in inputs[name] for name in doomed
            )
            if not is_theirs and hashlib.sha256(file.read_bytes()).hexdigest() not in pictures:
                file.unlink()
        if (folder / "cache" / "derived").is_dir():
            shutil.rmtree(folder / "cache" / "derived")
        for name in doomed:
            inputs_file(folder, name).unlink(missing_ok=True)
    except OSError as error:
        raise WorkspaceError(
            f"cannot remove {error.filename}: {error.strerror}. Mend that, and delete the run again"
        ) from error


def _ours(files: Iterable[Path]) -> list[Path]:
    return [file for file in files if _OUR_FILE.fullmatch(file.name)]


def _empty_log(workspace: Workspace) -> None:
    is_busy, *_ = workspace.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise WorkspaceError(
            f"another process is reading the workspace {workspace.folder}, so the database's log still "
            "holds the run. Delete it again when that has ended"
        )
