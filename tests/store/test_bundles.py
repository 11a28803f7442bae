import json
import lzma
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import scotoma
from scotoma import InputError, import_run
from scotoma.cli.export import export
from scotoma.features.grades.api import grade_picture
from scotoma.grading.captions.checking import phrase
from scotoma.store import bundles, migrations
from scotoma.store.bundles import is_bundle, open_bundle
from scotoma.store.embeddings import Embeddings
from scotoma.store.rows import tables_of, take_rows
from scotoma.store.runs import get_run, load_items, save_run
from scotoma.store.selections import Selection, list_selections, save_selection
from scotoma.store.workspace import open_workspace
from tests.support import commands
from tests.support.fakes import Counting, animal_items, gullible
from tests.support.painters import drawable_items, painter, sharp_eyed

PROBES = ["mislead:template=1,2", "order", "corrupt:kinds=contrast:severities=1"]
OPTIONS = {"revision": "1"}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    scotoma.run(animal_items(3, seed=5), gullible, [], "other", workspace=folder)
    return scotoma.run(animal_items(4), gullible, PROBES, "first", workspace=folder, model_options=OPTIONS)


@pytest.fixture
def bundle(run):
    run.export("first.bundle", bundle=True, pictures=True)
    return Path("first.bundle")


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, change):
    """`change` takes the manifest, the tables and the other members."""
    held = members(path)
    manifest, tables = (
        json.loads(held["scotoma-bundle.json"]),
        json.loads(lzma.decompress(held["rows.json.xz"])),
    )
    change(manifest, tables, held)
    held |= {
        "scotoma-bundle.json": json.dumps(manifest),
        "rows.json.xz": lzma.compress(json.dumps(tables).encode(), preset=0),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in held.items():
            archive.writestr(name, content)


def edit(table, column, change):
    def apply(manifest, tables, held):
        tables[table][column][0] = change(tables[table][column][0])

    return apply


def merged(**fields):
    return lambda text: json.dumps(json.loads(text) | fields)


@pytest.mark.parametrize("pictures", [False, True])
def test_a_restored_run_has_the_same_report_and_trials(run, pictures):
    scotoma.run(animal_items(9)[7:], gullible, [], "in the way")
    run.export("any.name", bundle=True, pictures=pictures)
    restored = import_run("any.name")
    assert (restored.name, restored.report().to_dict()) == ("first", run.report().to_dict())
    assert restored.trials().equals(run.trials())
    assert len(list(restored.workspace.glob("pictures/*/*"))) == 2 + 4 * pictures
    assert len(members("any.name")) == 2 + 4 * pictures


def test_drawings_keep_their_pictures_both_grades_and_their_selections():
    drawn = scotoma.run(drawable_items(4), painter, "draw", "d", workspace="far", judge=sharp_eyed)
    grade_picture(drawn.workspace, "d", drawn.trials().trial[0], False)
    with open_workspace(drawn.workspace) as workspace:
        save_selection(workspace, Selection("odd", "d", ("1",), "draw", {}, "by hand", ""), replace=False)
    drawn.export("b", bundle=True, pictures=True)
    restored = import_run("b", "e")
    assert restored.report().to_dict() == drawn.report().to_dict() | {"run": "e"}
    first = restored.trials().iloc[0]
    assert (first.person_correct, first.judge_correct) == (False, True)
    assert Path(first.picture).read_bytes() == Path(drawn.trials().picture[0]).read_bytes()
    with open_workspace(restored.workspace) as workspace:
        assert [(each.name, each.run) for each in list_selections(workspace)] == [("odd", "e")]


def test_the_same_run_gives_the_same_bytes(run, bundle):
    run.export("again", bundle=True, pictures=True)
    assert Path("again").read_bytes() == bundle.read_bytes()


def test_it_holds_every_table_and_nothing_of_other_runs(run, bundle):
    with open_bundle(bundle) as (workspace, record):
        rows = take_rows(workspace, record)
        assert rows.keys() == tables_of(workspace.connection).keys()
        (replies,) = workspace.connection.execute("SELECT count(*) FROM replies").fetchone()
        assert replies == len({row["reply"] for row in rows["trials"]})
        assert load_items(workspace, record)[0].pictures[0].open().size == (8, 8)
    assert not workspace.folder.exists()


def test_restored_replies_never_answer_another_runs_requests(bundle):
    import_run(bundle)
    again = scotoma.run(animal_items(4), gullible, [], "second", model_options=OPTIONS)
    assert again.report().to_dict()["replies"]["fresh"] == 4


def test_a_restored_run_carries_on_where_it_stopped():
    model = Counting()
    scotoma.run(animal_items(4), model, [], "r", workspace="far", limit=2).export("b", bundle=True)
    import_run("b")
    assert (len(scotoma.run(animal_items(4), model, [], "r").trials()), len(model.calls)) == (4, 4)


def test_only_the_runs_own_vectors_go_with_it_and_they_serve_no_other():
    (item,) = animal_items(1)
    items = [scotoma.Item("1", pictures=item.pictures, references=("a dog",))]
    run = import_run({"1": "a cat"}, "r", items, "far")
    with open_workspace(run.workspace) as workspace:
        record, stored = get_run(workspace, "r"), Embeddings(workspace, "siglip")
        record.state.checker = {"model": "m", "key": "siglip", "thresholds": {"1": 0.5}}
        save_run(workspace, record)
        stored.add("text", [phrase(("cat",)), "a secret"], np.ones((2, 2)))
        stored.add("picture", [item.pictures[0].digest, "0" * 64], np.ones((2, 2)))
    run.export("b", bundle=True)
    restored = import_run("b")
    assert restored.report().to_dict()["metrics"] == run.report().to_dict()["metrics"]
    with open_workspace(restored.workspace) as workspace:
        rows = workspace.connection.execute("SELECT model_key, content FROM embeddings").fetchall()
    assert {content for _, content in rows} == {phrase(("cat",)), item.pictures[0].digest}
    assert "siglip" not in {key for key, _ in rows}


def test_it_names_no_folder_of_the_machine(tmp_path):
    folder = tmp_path / "private folder"
    folder.mkdir()
    animal_items(1)[0].pictures[0].open().save(folder / "a.png")
    (folder / "items.jsonl").write_text(
        json.dumps({"id": 1, "question": "Is /a/b a path?", "image": str(folder / "a.png")})
    )
    (folder / "replies.csv").write_text("id,reply\n1,/a/b is\n2,no\n")
    run = import_run(folder / "replies.csv", "r", folder / "items.jsonl", model=str(folder / "checkpoint"))
    run.export("b", bundle=True)
    text = lzma.decompress(members("b")["rows.json.xz"]).decode()
    assert [word for word in ("private", "folder", tmp_path.name) if word in text] == []
    assert all(
        kept in text for kept in ("items.jsonl", "checkpoint", "replies.csv, line 3", "Is /a/b a", "/a/b is")
    )


def test_a_bundle_opens_after_later_migrations_and_carries_their_tables(run, bundle, monkeypatch):
    later = "ALTER TABLE trials ADD COLUMN cost REAL;\nCREATE TABLE marks (run INTEGER, text TEXT);\n"
    trials = run.trials()
    monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, later))
    restored = import_run(bundle)
    assert restored.trials().equals(trials)
    with open_workspace(restored.workspace) as workspace:
        workspace.connection.execute("INSERT INTO marks SELECT id, 'kept' FROM runs")
    restored.export("later", bundle=True)
    with open_workspace(import_run("later", "copy").workspace) as workspace:
        assert workspace.connection.execute("SELECT * FROM marks").fetchall() == [(1, "kept"), (2, "kept")]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest, *_: manifest.update(format=bundles.FORMAT + 1), "newer format"),
        (lambda manifest, *_: manifest.update(store=len(migrations.MIGRATIONS) + 1), "newer format"),
        (edit("runs", "state", merged(invented=1)), "newer format"),
        (edit("runs", "state", merged(probes=5)), "probes is of the wrong type"),
        (edit("runs", "name", lambda name: "a\nb"), "name is not printable"),
        (edit("items", "body", merged(pictures=[["../../outside", ""]])), "not named by its hash"),
        (edit("items", "body", merged(options=[1, 2])), "options is unreadable"),
        (edit("requests", "body", merged(sample=7)), "does not fit its key"),
        (edit("trials", "item", lambda item: "nobody"), "a trial has no item"),
        (edit("verdicts", "status", lambda status: "fine"), "is not a valid Status"),
        (edit("verdicts", "score", lambda score: "high"), "wrong type"),
        (lambda manifest, tables, held: tables.update({"runs; DROP TABLE items": {}}), "missing or unknown"),
        (lambda manifest, tables, held: held.update({list(held)[-1]: b"other"}), "does not fit its hash"),
    ],
)
def test_a_bundle_that_no_scotoma_wrote_is_refused_and_leaves_nothing(bundle, change, cause):
    rewrite(bundle, change)
    with pytest.raises(InputError, match=cause):
        import_run(bundle)
    assert [path.name for path in Path().iterdir()] == [bundle.name]


def test_other_members_are_never_unpacked(bundle):
    rewrite(bundle, lambda manifest, tables, held: held.update({"pictures/../stray": b"", "stray": b""}))
    with open_bundle(bundle) as (workspace, _):
        assert not list(workspace.folder.rglob("stray"))


def test_a_cut_or_oversized_bundle_is_refused(bundle, monkeypatch):
    Path("cut").write_bytes(bundle.read_bytes()[:900])
    with pytest.raises(InputError, match="the bundle cut is damaged"):
        import_run("cut")
    monkeypatch.setattr(bundles, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        import_run(bundle)


def test_only_a_bundle_is_one(bundle):
    shutil.make_archive("other", "zip")
    assert [is_bundle(each) for each in (bundle, "other.zip", ".", "absent", "x" * 9999, "\0", {})] == [
        True,
        *[False] * 6,
    ]


def test_a_run_of_the_same_name_is_replaced_only_when_asked(bundle):
    scotoma.run(animal_items(1), gullible, [], "first")
    with pytest.raises(InputError, match="replace it with --fresh"):
        import_run(bundle)
    with pytest.raises(InputError, match="takes only --name and --fresh"):
        import_run(bundle, model="m")
    assert import_run(bundle, fresh=True).describe()["items"] == 4


def test_the_command_takes_its_file_either_way(run):
    commands.scotoma("export", "first", "--bundle", "a", "--workspace", run.workspace)
    export("first", out=Path("b"), bundle=True, workspace=run.workspace)
    assert is_bundle("a")
    assert Path("a").read_bytes() == Path("b").read_bytes()


def test_cues_written_on_clean_and_corrupted_pictures_travel_with_their_sources(tmp_path):
    probe = "corrupt:kinds=contrast:severities=1+mislead:cue=explicit:channel=picture:template=1"
    source = scotoma.run(animal_items(2), gullible, [probe], "written", workspace=tmp_path / "source")
    source.export("written.bundle", bundle=True, pictures=True)
    assert sum(name.startswith("pictures/") for name in members("written.bundle")) == 2
    restored = import_run("written.bundle", workspace=tmp_path / "target")
    assert restored.report().to_dict()["metrics"] == source.report().to_dict()["metrics"]
