"""No output replaces a run's input, or a workspace's own file."""

import json
import os
import shutil
from pathlib import Path

import pytest

import scotoma
from tests.support import commands
from tests.support.documents import RED, pdf
from tests.support.fakes import always_a, seeing

refused = pytest.raises(scotoma.InputError, match="hoose another name")


@pytest.fixture
def run():
    return scotoma.run(commands.write_items(4), seeing, "none", "first", limit=2)


def spared(run, *names):
    for name in names:
        before = Path(name).read_bytes()
        with refused:
            run.report().save(name, "json")
        with refused:
            run.export(name, bundle=True)
        assert Path(name).read_bytes() == before


def test_the_data_and_every_image_are_spared_under_any_name(run):
    Path("soft.csv").symlink_to("items.jsonl")
    Path("here").symlink_to(".")
    os.link("0.png", "hard.csv")
    spared(run, "items.jsonl", "0.png", "1.png", "2.png", "3.png", "soft.csv", "hard.csv", "here/items.jsonl")
    assert not list(Path().glob(".*.partial"))


def test_the_command_line_refuses_in_a_later_process(run):
    for command in ("export", "report"):
        done = commands.scotoma(
            command, "first", "--out", "items.jsonl", *["--format", "csv"] * (command == "report"), status=2
        )
        assert 'is an input of the run "first"' in done.stderr
    assert len(scotoma.load("items.jsonl")) == 4


def test_a_workspaces_own_files_are_spared(run):
    other = scotoma.run("items.jsonl", seeing, "none", "other", workspace="elsewhere")
    Path("link").symlink_to(".scotoma")
    os.link(".scotoma/scotoma.db", "hard.json")
    image = next(Path(".scotoma/pictures").glob("*/*"))
    spared(run, ".scotoma/scotoma.db", "link/scotoma.db", "hard.json", "elsewhere/scotoma.db", image)
    for new in (".scotoma/scotoma.db-wal", "link/pictures/a.json", ".scotoma/fetched/a", "elsewhere/locks/a"):
        with refused:
            run.report().save(new, "json")
    with refused:
        scotoma.write_corrupted("items.jsonl", ".scotoma/pictures", kinds="fog", severities="1")
    assert run.complete and other.complete


def test_the_inputs_of_other_runs_and_of_imports_are_spared(run):
    Path("data").mkdir()
    Path("data/a.pdf").write_bytes(pdf(RED))
    Path("data/rows.csv").write_text("image,question,answer\na.pdf,Is it red?,yes\n")
    Path("system.txt").write_text("Be brief.")
    scotoma.run(scotoma.load("data")[:1], always_a, "none", "second", system="@system.txt")
    Path("replies.csv").write_text("id,reply\n0,A\n")
    scotoma.import_run("replies.csv", "third", "items.jsonl")
    spared(run, "data/a.pdf", "data/rows.csv", "system.txt", "replies.csv")


def test_a_project_may_be_moved(monkeypatch):
    Path("old").mkdir()
    monkeypatch.chdir("old")
    scotoma.run(commands.write_items(2), seeing, "none", "first")
    monkeypatch.chdir("..")
    Path("old").rename("new")
    spared(scotoma.open_run("first", "new/.scotoma"), "new/items.jsonl", "new/0.png")


def test_a_run_of_format_3_has_its_inputs_spared(run):
    shutil.rmtree(".scotoma/inputs")
    spared(run, "items.jsonl", f"{run.trials().item[0]}.png")


def test_a_bundle_is_replaced_only_by_a_bundle(run):
    for _ in range(2):
        run.export("base.json", bundle=True, pictures=bool(_))
    with refused:
        scotoma.compare(["base.json", run]).save("base.json")


def test_earlier_outputs_are_replaced_as_ever(run):
    for name in ("trials.jsonl", ".scotoma/trials.jsonl"):
        Path(name).write_text("old")
        run.export(name)
        assert json.loads(Path(name).read_text().splitlines()[0])["probe"] == "baseline"


def test_generated_data_may_be_made_again_but_not_changed_under_a_run():
    made = scotoma.make("patterns", "drawn", tasks=["colour"], per_task=2)
    scotoma.run(made, always_a, "none", "first")
    scotoma.make("patterns", "drawn", tasks=["colour"], per_task=2)
    with refused:
        scotoma.make("patterns", "drawn", tasks=["colour"], per_task=2, seed=1)
    scotoma.delete_run("first")
    scotoma.make("patterns", "drawn", tasks=["colour"], per_task=2, seed=1)
