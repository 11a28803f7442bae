import json
import sqlite3
from contextlib import closing

import pytest

import scotoma
from scotoma.core.errors import ModelError
from scotoma.core.messages import Status
from scotoma.core.trials import Verdict
from tests.inference.test_judge import ITEMS, accuracy, listener, mimic
from tests.support import commands
from tests.support.fakes import Counting, gullible


def test_case_06_a_better_reader_needs_no_model_and_stale_children_leave(monkeypatch, caplog):
    model = Counting(gullible)
    with monkeypatch.context() as earlier:
        earlier.setattr(
            "scotoma.tasks.base.grade", lambda *_: Verdict("choice", Status.UNPARSED, None, 0.0, False)
        )
        run = scotoma.run(ITEMS, model, ["mislead"], "run")
    assert accuracy(run) == (0, 12) and len(run.trials()) == 12 * 15
    asked = len(model.calls)

    scotoma.regrade("run")
    assert accuracy(run) == (12, 12) and len(model.calls) == asked
    assert not run.complete and "144 trials rested on answers that have changed" in caplog.text
    assert {each.get("cue") for each in run.trials().condition} == {None, "neutral", "truthful"}

    scotoma.run(ITEMS, model, ["mislead"], "run")
    assert run.complete and run.trials().equals(scotoma.run(ITEMS, gullible, ["mislead"]).trials())


def test_regrading_with_the_same_rules_changes_nothing_and_keeps_a_judges_verdicts():
    run = scotoma.run(ITEMS, mimic, ["mislead", "order"], judge=listener)
    before = run.trials()
    assert scotoma.regrade(run).complete and run.trials().equals(before)


def test_another_judge_replaces_the_first_and_one_that_dies_changes_nothing():
    run = scotoma.run(ITEMS, mimic, [])
    assert accuracy(scotoma.regrade(run, listener)) == (12, 12)
    with pytest.raises(ModelError, match="cannot import"):
        scotoma.regrade(run, "python:no_such_module:judge")
    assert run.complete and accuracy(run) == (12, 12)
    assert accuracy(scotoma.regrade(run, lambda prompt, images: "UNCLEAR")) == (8, 12)


def test_the_command_says_what_changed():
    commands.scotoma(
        "run", commands.write_items(4), "--model", commands.SEEING, "--probe", "none", "--name", "run"
    )
    with closing(sqlite3.connect(".scotoma/scotoma.db")) as database, database:
        database.execute("UPDATE verdicts SET correct = 0, score = 0 WHERE item = '1'")
    done = commands.scotoma("regrade", "run", "--format", "json")
    assert "Read 4 replies; 1 verdict changed." in done.stderr
    assert json.loads(done.stdout)["metrics"][0]["k"] == 4
