"""A deleted run leaves no byte behind, and the other runs are whole."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import scotoma
from scotoma.core.messages import Decoding, Reply, Request, Turn
from scotoma.store.derived import Derived
from scotoma.store.embeddings import Embeddings
from scotoma.store.replies import ReplyCache
from scotoma.store.runs import create_run, get_run, start_afresh
from scotoma.store.workspace import open_workspace, workspace_folder
from tests.support import commands
from tests.support.fakes import animal_items, picture, seeing
from tests.support.painters import drawable_items, painter

SECRET = "zq-confidential"


def on_disk():
    files = (file for file in Path(".scotoma").rglob("*") if file.is_file())
    return b"".join(file.name.encode() + file.read_bytes() for file in files)


def secret_items(count, shade=200):
    return [
        replace(item, question=f"{SECRET} {item.question}", pictures=(picture((0, shade, int(item.id))),))
        for item in animal_items(count)
    ]


class Counted:
    def __init__(self, reply):
        self.reply, self.calls = reply, 0

    def __call__(self, prompt, images):
        self.calls += 1
        return self.reply


def test_nothing_of_it_is_left():
    kept, items = scotoma.run(animal_items(6), seeing, "order", "kept"), secret_items(6)
    before = kept.report().to_dict()
    with open_workspace(kept.workspace) as reader:  # as a dashboard's, it keeps the log from being removed
        for number in range(2):
            model, judge = Counted(f"Hmm, {SECRET} {number}. " * 400), Counted(f"A\n{SECRET}")
            scotoma.run(items, model, "repeat", "gone", system=SECRET, judge=judge, fresh=bool(number))
            assert judge.calls
        scotoma.save_selection(SECRET, "gone", ["1"])
        for kind, content in (("text", SECRET), ("picture", items[0].pictures[0].digest)):
            Embeddings(reader, "embedder").add(kind, [content], [np.ones(4, np.float32)])
        Derived(reader).get("slices", lambda: SECRET)
        traces = [SECRET.encode(), items[0].pictures[0].read(), items[0].pictures[0].digest.encode()]
        assert all(trace in on_disk() for trace in traces)
        scotoma.delete_run("gone")
        assert not any(trace in on_disk() for trace in traces)
    assert [run.name for run in scotoma.list_runs()] == ["kept"] and scotoma.list_selections() == []
    assert kept.report().to_dict() == before
    assert all(item.pictures[0].read() in on_disk() for item in animal_items(6))


def test_what_an_import_replaced_goes_too():
    items = secret_items(2, shade=100)
    scotoma.import_run({"0": SECRET, "1": SECRET}, "gone", items)
    run = scotoma.import_run({"0": "A", "1": "B"}, "gone", animal_items(2), fresh=True)
    scotoma.delete_run(run)
    assert SECRET.encode() not in on_disk() and not list(Path(".scotoma/pictures").glob("*/*"))


def test_another_run_keeps_the_replies_and_judgements_that_it_shares():
    model, judge = Counted("Hmm."), Counted("A")
    options = {"judge": judge, "model_options": {"revision": "1", "judge.revision": "1"}}
    for name in ("gone", "kept"):
        scotoma.run(animal_items(4), model, "none", name, **options)
    scotoma.run(animal_items(4), Counted(f"Hmm, {SECRET}."), "none", "other", judge=judge)
    calls = model.calls, judge.calls
    scotoma.delete_run(["gone", "other"])
    assert SECRET.encode() not in on_disk()
    assert scotoma.run(animal_items(4), model, "none", "new", **options).complete
    assert (model.calls, judge.calls) == calls == (4, 8)


def test_drawings_go_and_the_judges_calls_for_the_others_stay():
    judge, items = Counted("yes"), drawable_items(4)
    options = {"judge": judge, "model_options": {"revision": "1", "judge.revision": "1"}}
    scotoma.run(items, painter, "draw", "kept", **options)
    drawn = picture((1, 2, 3))
    scotoma.run(items, lambda prompt, images: drawn.open(), "draw", "gone", **options)
    calls, digest = judge.calls, hashlib.sha256(drawn.read()).hexdigest().encode()
    assert digest in on_disk()
    scotoma.delete_run("gone")
    scotoma.run(items, painter, "draw", "new", **options)
    assert digest not in on_disk() and judge.calls == calls


def test_a_run_made_afresh_still_finds_its_later_replies():
    scotoma.run(secret_items(8), seeing, "none", "gone")
    with open_workspace(workspace_folder(None)) as workspace:
        run = start_afresh(workspace, create_run(workspace, "kept", "m", {"model": {}}))
    assert run.reply_floor == 8
    scotoma.delete_run("gone")
    with open_workspace(workspace_folder(None)) as workspace:
        cache = ReplyCache(workspace, "m", get_run(workspace, "kept").reply_floor)
        request = Request((Turn("user", ("What?",)),), Decoding(8, 0))
        cache.add(request, Reply("A"))
        assert cache.find(request).reply.text == "A"


def test_nothing_is_deleted_for_a_wrong_name_or_beside_a_run_in_progress():
    run = scotoma.run(animal_items(2), seeing, "none", "first")
    with pytest.raises(scotoma.InputError, match="did you mean first"):
        scotoma.delete_run(["first", "firs"])
    with (
        open_workspace(run.workspace) as workspace,
        workspace.sole_writer("second"),
        pytest.raises(scotoma.ScotomaError, match="in progress"),
    ):
        scotoma.delete_run("first")
    assert run.complete


def test_the_users_own_files_in_the_folder_are_left():
    scotoma.run(animal_items(2), seeing, "none", "first", workspace=".")
    Path("pictures/holiday").mkdir()
    Path("pictures/holiday/beach.png").write_bytes(b"mine")
    scotoma.delete_run("first", ".")
    assert [file.name for file in Path("pictures").glob("*/*")] == ["beach.png"]


def test_the_command_wants_a_yes():
    scotoma.run(animal_items(2), seeing, "none", "first")
    assert "--yes" in commands.scotoma("delete", "first", status=2).stderr and scotoma.list_runs()
    commands.scotoma("delete", "first", "--yes")
    assert not scotoma.list_runs()
