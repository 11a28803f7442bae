import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

import scotoma
from scotoma.core.errors import DiskError, InputError, WorkspaceError
from scotoma.store import database, migrations
from scotoma.store.workspace import open_workspace
from tests.support.commands import SEEING, write_items
from tests.support.fakes import Counting, animal_items, seeing
from tests.support.in_process import command

FOLDER = Path(".scotoma")
DATABASE = FOLDER / "scotoma.db"
NOBODY = 65534


@contextmanager
def full_disk(room):
    """No file grows beyond this many bytes."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture
def public_folder(monkeypatch):
    """Pytest's own folders are closed to other users."""
    if os.name != "posix" or (os.getuid() == 0 and not hasattr(os, "setresuid")):
        pytest.skip("cannot make a folder read-only here")
    with tempfile.TemporaryDirectory() as name, monkeypatch.context() as patch:
        Path(name).chmod(0o777)
        patch.chdir(name)
        yield


@contextmanager
def read_only(folder):
    """Root ignores permissions, so it becomes another user for the while."""
    paths, is_root = [folder, *folder.rglob("*")], os.getuid() == 0
    for path in paths:
        path.chmod(0o555)
    if is_root:
        os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        if is_root:
            os.setresuid(0, 0, 0)
        for path in paths:
            path.chmod(0o755)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stored_run(count=4, name="run"):
    return scotoma.run(animal_items(count), seeing, [], name)


def test_a_run_that_fills_the_disk_keeps_its_replies_and_resumes():
    model, items = Counting(), animal_items(30)
    with full_disk(300_000), pytest.raises(DiskError, match="free some space"):
        scotoma.run(items, model, [], "run")
    stored, model.calls = len(scotoma.open_run("run").trials()), []
    assert 0 < stored < 30
    assert scotoma.run(items, model, [], "run").complete
    assert len(model.calls) == 30 - stored


@pytest.mark.parametrize("room", [0, 5000, 40_000])
def test_a_disk_that_is_full_from_the_start_leaves_a_run_incomplete_and_in_nobodys_way(room):
    arguments = ["run", write_items(3), "--model", SEEING, "--probe", "none"]
    with full_disk(room):
        assert "free some space" in command(*arguments, status=1).err
    command(*arguments)


def test_fresh_on_a_disk_that_fills_before_the_first_reply_keeps_the_old_run(monkeypatch):
    def fill(self, requests):
        self._connection.execute("PRAGMA max_page_count = 1")
        self._connection.execute("INSERT INTO requests VALUES ('', zeroblob(100000))")

    run = stored_run()
    before = run.trials()
    monkeypatch.setattr("scotoma.store.replies.ReplyCache.keep_requests", fill)
    with pytest.raises(DiskError, match="disk is full"):
        scotoma.run(animal_items(4), seeing, [], "run", fresh=True)
    assert run.trials().equals(before)


def test_a_full_disk_is_still_read_and_a_bundle_is_not_blamed_for_it():
    run = stored_run()
    run.export("run.bundle", bundle=True)
    before = run.trials()
    with full_disk(100):
        assert run.trials().equals(before)
        with pytest.raises(DiskError, match="free some space"):
            scotoma.save_selection("some", run, ["1"])
        with pytest.raises(DiskError, match="temporary folder"):
            scotoma.compare(["run.bundle", run])
    assert run.trials().equals(before)


@pytest.mark.parametrize("state", ["closed", "in use", "copied while in use", "older"])
def test_a_read_only_workspace_is_read_in_full_and_left_as_it_was(state, public_folder, monkeypatch):
    stored_run(name="first").report().render("html")  # as another user, nothing more need be imported
    with closing(sqlite3.connect(DATABASE)) as holder:
        if "in use" in state:  # the second run then stays in the log
            holder.execute("SELECT * FROM runs").fetchall()
        trials, compared = stored_run().trials(), scotoma.compare(["first", "run"]).to_dict()
        left_out = ["*-shm"] * (state == "copied while in use")
        folder = Path(shutil.copytree(FOLDER, "a copy?", ignore=shutil.ignore_patterns(*left_out)))
    if state == "older":
        monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, "CREATE TABLE later (x);"))
    before = contents(folder)
    with read_only(folder):
        run = scotoma.open_run("run", folder)
        assert run.trials().equals(trials)
        assert scotoma.compare(["first", "run"], workspace=folder).to_dict() == compared
        for write in (
            lambda: scotoma.run(animal_items(4), seeing, workspace=folder),
            lambda: scotoma.run(animal_items(4), seeing, workspace=folder / "below"),
            lambda: scotoma.save_selection("some", run, ["1"]),
        ):
            with pytest.raises(WorkspaceError, match=r"is read-only|Check its permissions"):
                write()
        for out in (folder / "new.html", folder / "scotoma.db"):
            with pytest.raises(InputError, match=r"cannot write|own files of the workspace"):
                run.report().save(out, "html")
    assert contents(folder) == before


def test_what_was_read_without_a_lock_is_not_trusted_after_a_write(monkeypatch):
    stored_run()
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    with pytest.raises(WorkspaceError, match="while it was read"), open_workspace(FOLDER):
        os.utime(DATABASE, (0, 0))


DAMAGE = {
    "empty": lambda data: b"",
    "one byte": lambda data: data[:1],
    "garbage": lambda data: b"garbage!" * (len(data) // 8),
    "half": lambda data: data[: len(data) // 8192 * 4096],
    "last page cut": lambda data: data[:-100],
    "pages zeroed": lambda data: data[:8192] + bytes(len(data) - 8192),
    "schema": lambda data: data.replace(b"CREATE TABLE items", b"CREATE \xff\xff\xff\xff\xff items"),
    "a value's JSON": lambda data: data.replace(b'"pictures": [', b'"pictures"; ['),
    "a value's encoding": lambda data: data.replace(b"What is in", b"What is \xff\xff"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_database_is_named_with_a_way_out_and_left_alone(kind):
    stored_run()
    DATABASE.write_bytes(DAMAGE[kind](DATABASE.read_bytes()))
    before = contents(FOLDER)
    for arguments in ("report run", "export run out.csv", "compare run run", "regrade run"):
        said = command(*arguments.split(), status=2).err
        assert "is damaged" in said and "backup" in said
    assert contents(FOLDER) == before


def test_a_fault_of_the_code_is_not_blamed_on_a_sound_database():
    scotoma.run([{"question": "Why?", "answer": "so", "size": float("inf")}], lambda prompt, images: "so", [])
    with pytest.raises(KeyError), open_workspace(FOLDER):
        raise KeyError


def test_the_log_of_a_removed_database_is_not_played_into_a_new_one():
    stored_run(name="first")
    with open_workspace(FOLDER):
        stored_run(name="second")
        shutil.copytree(FOLDER, "copy", ignore=shutil.ignore_patterns("*.db"))
    scotoma.run(animal_items(1), seeing, [], "new", workspace="copy")
    assert [run.name for run in scotoma.list_runs("copy")] == ["new"]


def test_lost_pictures_cost_no_report_and_the_same_command_puts_them_back(caplog):
    run, before = stored_run(), contents(FOLDER / "pictures")
    missing, damaged, *_ = before
    missing.unlink()
    damaged.write_bytes(before[damaged][::-1])
    assert run.report().render("html")
    run.export("run.bundle", bundle=True, pictures=True)
    assert "left out 2 images" in caplog.text
    stored_run()
    assert contents(FOLDER / "pictures") == before


def test_a_database_that_another_process_keeps_locked_is_named(monkeypatch):
    stored_run()
    monkeypatch.setattr(database, "_PATIENCE", 0)
    with open_workspace(FOLDER) as other, other.transaction():
        assert scotoma.open_run("run").complete
        with pytest.raises(WorkspaceError, match="another process keeps"):
            stored_run(name="second")
