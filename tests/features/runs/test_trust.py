"""Nothing that a data file or a bundle names is imported without --trust-code."""

import json
import shutil
import sqlite3
import sys
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

import scotoma
from scotoma.core.trust import probe_code
from tests.support import commands
from tests.support.dashboard import Client
from tests.support.fakes import always_a, animal_items, seeing

SOURCE = """
from pathlib import Path
def note(what):
    with Path("calls").open("a") as file:
        file.write(what + " ")
note("imported")
def grade(item, reply):
    note("graded")
    return True
def darken(image, severity, rng):
    note("corrupted")
    return image.point(lambda level: level // (1 + severity))
"""
refused = pytest.raises(scotoma.InputError, match="--trust-code")


@pytest.fixture
def module(monkeypatch):
    name = f"theirs_{uuid.uuid4().hex}"
    Path(f"{name}.py").write_text(SOURCE)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return name


@pytest.fixture
def data(module):
    rows = map(json.loads, Path(commands.write_items(4)).read_text().splitlines())
    lines = (json.dumps(row | {"grader": f"python:{module}:grade"}) + "\n" for row in rows)
    Path("items.jsonl").write_text("".join(lines))
    return "items.jsonl"


def calls():
    found = set(Path("calls").read_text().split()) if Path("calls").exists() else set()
    Path("calls").unlink(missing_ok=True)
    return found


def restored(run):
    run.export("sent.bundle", bundle=True, pictures=True)
    shutil.rmtree(run.workspace)
    calls()
    return scotoma.import_run("sent.bundle")


@pytest.mark.parametrize("flags", [{}, {"dry_run": True}, {"grader": "choice"}, {"skip_bad": True}])
def test_a_run_refuses_a_grader_that_its_data_names(data, flags):
    for items in (data, scotoma.load(data), scotoma.load(data)[:2]):
        with refused:
            scotoma.run(items, always_a, "none", **flags)
    assert not calls()


def test_inspect_lists_it_and_import_refuses_it(data):
    assert "--trust-code" in str(scotoma.inspect(data).problems[0])
    with refused:
        scotoma.import_run({"0": "A"}, "replies", data)
    assert not calls()
    assert not scotoma.inspect(data, trust_code=True).problems
    scotoma.import_run({"0": "A"}, "replies", data, trust_code=True)
    assert calls() == {"imported", "graded"}


def test_trust_lasts_for_one_command(data):
    run = scotoma.run(data, always_a, "none", "trusted", trust_code=True)
    assert run.trials().correct.all() and "graded" in calls()
    for command in (
        lambda: scotoma.run(data, always_a, "none", "trusted"),
        lambda: scotoma.regrade(run),
        lambda: scotoma.regrade(run, grader="choice"),
        lambda: scotoma.repair(run, "fix", export_only=True),
    ):
        with refused:
            command()
    run.report().save("report.html")
    assert not calls()
    scotoma.regrade(run, trust_code=True)
    assert calls() == {"graded"}


def test_the_flag_on_the_command_line(data):
    command = ("run", data, "--model", commands.SEEING, "--probe", "none", "--dry-run")
    assert "--trust-code" in commands.scotoma(*command, status=2).stderr and not calls()
    commands.scotoma(*command, "--trust-code")
    assert calls() == {"imported"}


def test_code_that_the_user_names_needs_no_flag(data, module):
    probe = f"corrupt:kinds={module}.darken:severities=5"
    run = scotoma.run(data, always_a, probe, "mine", grader=f"python:{module}:grade")
    calls()
    scotoma.regrade(run)
    assert "graded" in calls()
    assert _shown(Client(run.workspace, "words"), run).status_code == 200 and calls() == {"corrupted"}


def test_a_bundles_grader_is_not_run(module):
    run = restored(scotoma.run(animal_items(4), always_a, "none", "r", grader=f"python:{module}:grade"))
    with refused:
        scotoma.regrade(run)
    with refused:
        scotoma.repair(run, "fix", export_only=True)
    scotoma.compare([run, "sent.bundle"]).render("html")
    scotoma.regrade(run, grader="choice")
    assert not calls()


@pytest.mark.parametrize("is_format_3", [False, True])
def test_a_bundles_corruption_is_not_run(module, is_format_3):
    def seeing_by_day(prompt, images):
        return "A" if images[0].getpixel((0, 0))[1] < 10 else "B"

    items = [
        {"question": f"Is {n} lit?", "options": ["no", "yes"], "answer": "B", "image": _grey(40 + n)}
        for n in range(16)
    ]
    run = restored(scotoma.run(items, seeing_by_day, f"corrupt:kinds={module}.darken:severities=5", "r"))
    if is_format_3:  # which did not mark a bundle's run
        with closing(sqlite3.connect(run.workspace / "scotoma.db")) as connection, connection:
            connection.execute("UPDATE runs SET token = 'a'")
            connection.execute("UPDATE replies SET model_key = 'imported a'")
    scotoma.save_selection("dark", run, ["1"], probe="corrupt")
    run.report().render("html")
    assert "--trust-code" in _shown(Client(run.workspace, "words"), run).json()["error"]
    for command in (lambda: scotoma.regrade(run), lambda: scotoma.export_selection("dark", "out")):
        with refused:
            command()
    assert not calls()
    for command in (
        lambda: run.report(trust_code=True).render("html"),
        lambda: _shown(Client(run.workspace, "words", trust_code=True), run),
        lambda: scotoma.export_selection("dark", "trusted", trust_code=True),
    ):
        command()
        assert calls() == {"corrupted"}


def test_a_bundles_model_is_not_opened_by_repair(module):
    run = restored(scotoma.run(animal_items(4), seeing, "none", "r"))
    with closing(sqlite3.connect(run.workspace / "scotoma.db")) as connection, connection:
        facts = json.dumps({"weights": "w", "trust_remote_code": True})
        query = "UPDATE runs SET model = 'folder', definition = json_set(definition, '$.model', json(?))"
        connection.execute(query, (facts,))
    with refused:
        scotoma.repair(run, "fix")


def test_only_a_corruptions_name_is_code_in_a_probe():
    specs = ["repeat:temperature=0.7", "order+corrupt: kinds = fog, a.b :severities=1", "corrupt:kinds=c.d.e"]
    assert probe_code(specs) == {"a.b", "c.d.e"}


def _grey(level):
    return Image.new("RGB", (8, 8), (level,) * 3)


def _shown(client, run):
    view = client.ask("item", run=run.name, item="1", probe="corrupt")
    return client.get(view["trial"]["pictures"][0], params={"size": "large"})
