import os
import threading

import pytest

import scotoma
from scotoma.core.errors import InputError
from scotoma.features.grades.api import grade_picture
from scotoma.web import run_cache as module
from scotoma.web.jobs import PendingError
from scotoma.web.run_cache import RunCache
from tests.support.fakes import animal_items, seeing
from tests.support.painters import drawable_items, painter


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "PATIENCE", 600)
    return RunCache(tmp_path / ".scotoma")


def grow(count, name="growing"):
    return scotoma.run(animal_items(8), seeing, "repeat", name, limit=count)


def test_a_run_is_analysed_again_only_when_it_changes(library):
    grow(4)
    first = library.snapshot("growing")
    grow(2, "another")
    assert library.snapshot("growing") is first
    grow(8)
    assert (first.result.items, library.snapshot("growing").result.items) == (4, 8)


def test_a_workspace_at_rest_is_not_read_again_until_it_is_written(library, monkeypatch):
    grow(4)
    os.utime(library.folder / "scotoma.db", (1, 1))
    before = library.stamp("growing")
    with monkeypatch.context() as patch:
        patch.setattr(module, "run_stamp", None)
        assert library.stamp("growing") == before
    grow(8)
    assert library.stamp("growing").trials == 2 * before.trials


def test_two_grades_that_swap_are_noticed(library):
    one, other = scotoma.run(drawable_items(2), painter, "draw", "drawn").trials().trial[:2]
    stamps = set()
    for right, wrong in ((one, other), (other, one)):
        grade_picture(None, "drawn", right, True)
        grade_picture(None, "drawn", wrong, False)
        stamps.add(library.stamp("drawn"))
    assert len(stamps) == 2


def test_during_a_slow_analysis_the_last_one_is_served_and_before_any_its_progress(library, monkeypatch):
    grow(4)
    first, go_on, analyse = library.snapshot("growing"), threading.Event(), module.analyse
    monkeypatch.setattr(module, "analyse", lambda *given: go_on.wait(600) and analyse(*given))
    monkeypatch.setattr(module, "PATIENCE", 0.01)
    monkeypatch.setattr(module, "_REST", 0)
    grow(8)
    assert library.snapshot("growing") is first
    with pytest.raises(PendingError) as pending:
        RunCache(library.folder).snapshot("growing")
    assert pending.value.progress["stage"] == "Reading 16 trials"
    go_on.set()
    monkeypatch.setattr(module, "PATIENCE", 600)
    assert library.snapshot("growing").result.items == 8


def test_the_runs_least_lately_used_are_forgotten(library, monkeypatch):
    monkeypatch.setattr(module, "_MOST_TRIALS_KEPT", 1)
    kept = {name: grow(1, name) and library.snapshot(name) for name in "abc"}
    assert [library.snapshot(name) is kept[name] for name in "cba"] == [True, True, False]
    with pytest.raises(InputError, match="no run"):
        library.snapshot("d")
