import json
import shlex

import pytest

import scotoma
from scotoma.core.errors import InputError
from tests.support.commands import SEEING, write_items
from tests.support.commands import scotoma as typed
from tests.support.fakes import always_a, animal_items, seeing
from tests.support.in_process import command


def test_runs_are_renamed_noted_and_filtered():
    first = scotoma.run(write_items(4), seeing, [], name="first")
    scotoma.run(animal_items(4), always_a, [], name="second")
    scotoma.correct(first, "0", exclude=True)  # which does not make it the newest
    command("rename", "latest", "baseline")
    command("note", "baseline", "before the new prompt")
    with pytest.raises(InputError, match="already"):
        first.rename("baseline")
    for word, names in (("PROMPT", ["baseline"]), ("items.jsonl", ["first"]), ("nothing", [])):
        assert [each["run"] for each in json.loads(command("runs", word, "--format", "json").out)] == names
    assert first.describe()["headline"]["value"] == 1


def test_a_stopped_run_gives_the_command_that_ends_it_even_after_a_rename():
    typed("run", write_items(6), "--model", SEEING, "--max-requests", 8, status=1)
    run = scotoma.open_run("latest")
    run.rename("half done")
    line = run.describe()
    assert (line["state"], "--max-requests" in line["reason"]) == ("stopped", True)
    typed(*shlex.split(line["command"])[1:])
    assert [(each.name, each.describe()["state"]) for each in scotoma.list_runs()] == [
        ("half done", "complete")
    ]
