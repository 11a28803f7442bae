import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import scotoma
from scotoma.core.errors import WorkspaceError
from scotoma.core.items import Item
from scotoma.core.messages import Status
from scotoma.core.trials import Authority, Trial, Verdict
from scotoma.store import migrations, runs
from scotoma.store.trials import save_trial
from scotoma.store.workspace import open_workspace
from tests.support import commands
from tests.support.fakes import always_a, animal_items, picture, seeing

FOLDER = Path(".scotoma")
DATABASE = FOLDER / "scotoma.db"


def execute(statement):
    with closing(sqlite3.connect(DATABASE)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_a_workspace_is_in_wal_mode_and_has_a_format():
    scotoma.run(animal_items(1), seeing, [])
    assert execute("PRAGMA journal_mode") == [("wal",)]
    assert execute("PRAGMA user_version") == [(len(migrations.MIGRATIONS),)]


def test_a_newer_format_is_refused_untouched():
    scotoma.run(animal_items(1), seeing, [])
    execute("PRAGMA user_version = 999")
    before = {path: path.read_bytes() for path in FOLDER.rglob("*") if path.is_file()}
    with pytest.raises(WorkspaceError, match="format 999, newer"):
        scotoma.run(animal_items(2), seeing, [])
    assert {path: path.read_bytes() for path in FOLDER.rglob("*") if path.is_file()} == before


def test_a_migration_keeps_the_runs_and_a_failed_one_changes_nothing(monkeypatch):
    run = scotoma.run(animal_items(2), seeing)
    before, released = run.trials(), migrations.MIGRATIONS
    step = "ALTER TABLE runs ADD COLUMN note TEXT;\n"
    monkeypatch.setattr(migrations, "MIGRATIONS", (*released, step + "nonsense;\n"))
    with pytest.raises(WorkspaceError, match="syntax error"):
        run.trials()
    monkeypatch.setattr(migrations, "MIGRATIONS", (*released, step))
    assert run.trials().equals(before)
    assert execute("PRAGMA user_version") == [(len(released) + 1,)]


def test_a_damaged_or_foreign_database_is_named_and_left_alone():
    FOLDER.mkdir()
    DATABASE.write_text("not a database, though long enough to be taken for one" * 9)
    with pytest.raises(WorkspaceError, match="not a database"):
        scotoma.run(animal_items(1), seeing)
    DATABASE.unlink()
    execute("CREATE TABLE theirs (x)")
    with pytest.raises(WorkspaceError, match="another program's"):
        scotoma.run(animal_items(1), seeing)
    assert execute("SELECT name FROM sqlite_master") == [("theirs",)]


def test_reading_creates_no_workspace():
    assert scotoma.list_runs() == []
    with pytest.raises(WorkspaceError, match="no workspace"):
        scotoma.open_run("run")
    assert not FOLDER.exists()


def test_several_processes_can_start_in_one_new_workspace():
    arguments = [*commands.COMMAND, "run", commands.write_items(30), "--model", commands.GULLIBLE, "--name"]
    processes = [subprocess.Popen([*arguments, name], env=commands.ENVIRONMENT) for name in "abc"]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert [len(run.trials()) for run in scotoma.list_runs()] == [30 * 22] * 3


def test_a_moved_workspace_needs_nothing_of_the_original_data():
    scotoma.run(commands.write_items(4), always_a, name="run")
    for path in Path().glob("*.*g"):
        path.unlink()
    shutil.move(FOLDER, "elsewhere")
    assert "data:image/jpeg" in scotoma.open_run("run", "elsewhere").report().render("html")


def test_every_field_of_an_item_is_stored():
    items = [
        Item(
            "1",
            "問?",
            (picture("red"),),
            ("a", "b"),
            "A",
            "c",
            "p",
            "8/8",
            "fen",
            ("r",),
            "i",
            "e",
            ("m",),
            ("h",),
            "s",
            "g",
        ),
        Item("2", answer=("x", "y"), metadata={"nested": {"list": [1, None]}}),
        Item("3", answer={"total": [1, 2]}),
    ]
    with open_workspace(FOLDER, create=True) as workspace:
        run = runs.create_run(workspace, "run", "model", {})
        runs.add_items(workspace, run, enumerate(items))
        assert runs.load_items(workspace, run) == items


def test_a_persons_verdict_overrides_a_rules_and_both_are_kept():
    (item,) = [replace(each, answer="B") for each in animal_items(1)]
    run = scotoma.run([item], always_a, [], "run")
    verdict = Verdict("person", Status.ANSWERED, "B", 1.0, True, Authority.PERSON)
    with open_workspace(FOLDER) as workspace:
        trial = Trial(run.trials().trial[0], item, "baseline", {}, None, verdict)
        save_trial(workspace, runs.get_run(workspace, "run"), trial, None)
    assert list(run.trials().grader) == ["person"]
    assert execute("SELECT grader, correct FROM verdicts ORDER BY authority") == [
        ("choice", 0),
        ("person", 1),
    ]


def test_a_reply_that_is_not_valid_unicode_is_kept():
    run = scotoma.run(animal_items(1), lambda prompt, images: "Answer: A\n\ud83d\x00", [])
    run.export("trials.jsonl")
    assert json.loads(Path("trials.jsonl").read_text())["reply"] == "Answer: A\n\\ud83d\x00"
