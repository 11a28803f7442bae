import hashlib
import json
from pathlib import Path

import pytest

import scotoma
from scotoma import InputError
from scotoma.core.items import Item
from scotoma.store.workspace import open_workspace
from tests.support.fakes import Counting, always_a, animal_items
from tests.support.sliced_runs import colour_run, coloured

SWEEP = "corrupt:kinds=snow,gaussian_noise:severities=1,3"


def manifest(folder):
    return json.loads(Path(folder, "manifest.json").read_text())


def test_a_selection_is_saved_listed_replaced_and_deleted():
    assert scotoma.list_selections() == []
    run = colour_run(None, 4, probes=[SWEEP])
    saved = scotoma.save_selection("weak", run, [3, "1", 3], condition={"severity": "3"}, origin="lasso")
    assert (saved.items, saved.probe, saved.condition) == (("1", "3"), "corrupt", {"severity": 3})
    assert scotoma.list_selections() == [scotoma.open_selection("weak")] == [saved]
    with pytest.raises(InputError, match="already"):
        scotoma.save_selection("weak", run, ["2"])
    assert scotoma.save_selection("weak", "colours", "2", replace=True).probe == "baseline"
    assert scotoma.open_selection("weak").items == ("2",)
    with pytest.raises(InputError, match="did you mean weak"):
        scotoma.delete_selection("week")
    scotoma.delete_selection("weak")
    assert scotoma.list_selections() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": ""}, "one line"),
        ({"name": "a\nb"}, "one line"),
        ({"name": "a" * 101}, "1 to 100"),
        ({"items": []}, "at least one"),
        ({"items": ["0", "7", "8"]}, 'no item "7", nor 1 other'),
        ({"probe": "corrupt"}, 'no probe "corrupt"'),
    ],
)
def test_a_bad_selection_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        scotoma.save_selection(**{"name": "a", "run": colour_run(None, 2), "items": ["0"]} | arguments)
    assert scotoma.list_selections() == []


def test_an_export_has_the_very_pictures_that_the_model_saw():
    model = Counting(lambda prompt, images: "yes")
    run = colour_run(None, 4, model=model, probes=[SWEEP], pair=lambda n: str(n // 2))
    scotoma.save_selection("weak", run, ["0", "1"], probe="corrupt:corruption=snow")
    items = scotoma.load(scotoma.export_selection("weak", "out"))
    assert [(item.id, item.pair) for item in items] == [
        (f"{n}/snow/{severity}", f"0/snow/{severity}") for n in (0, 1) for severity in (1, 3)
    ]
    seen = {images[0].tobytes() for _, images in model.calls}
    assert len({item.pictures[0].open().tobytes() for item in items} & seen) == 4
    for item in items:
        entry = manifest("out")["pictures"][item.pictures[0].name]
        original = coloured(["red", "green"][int(item.metadata["original"])], int(item.metadata["original"]))
        again = scotoma.corrupt(original.open(), entry["corruption"], entry["severity"], entry["seed"])
        assert again.tobytes() == item.pictures[0].open().tobytes()
        assert entry["sha256"] == hashlib.sha256(item.pictures[0].read()).hexdigest()
        assert (entry["source_sha256"], entry["as_seen"]) == (original.digest, True)
    with pytest.raises(InputError, match="not empty"):
        scotoma.export_selection("weak", "out")


def test_under_a_stacked_probe_each_corruption_is_written_once_with_no_cue_on_it():
    stacked = "corrupt:kinds=fog:severities=2+mislead:cue=explicit:channel=picture"
    run = scotoma.run(animal_items(2), always_a, probes=[stacked])
    scotoma.save_selection("a", run, ["1"], probe="corrupt+mislead")
    assert [item.id for item in scotoma.load(scotoma.export_selection("a", "out"))] == ["1/fog/2"]
    assert [(e["size"], e["as_seen"]) for e in manifest("out")["pictures"].values()] == [([8, 8], True)]


def test_captions_export_as_coco_and_load_again():
    items = [
        Item(f"i{n}", pictures=(coloured("red", n),), references=("a dog", f"{n} cats")) for n in range(3)
    ]
    run = scotoma.run(items, lambda prompt, images: "a dog", probes=[SWEEP], checker="none")
    scotoma.save_selection("a", run, ["i0", "i2"], probe="corrupt:corruption=snow:severity=3")
    file = scotoma.export_selection("a", "out", format="coco")
    assert [item.references for item in scotoma.load(file)] == [items[0].references, items[2].references]
    image = json.loads(file.read_text())["images"][1]
    assert (image["id"], image["width"], image["corruption"]) == (2, 32, "snow")


def test_clean_items_keep_their_content_and_only_native_takes_any_number_of_pictures():
    run = colour_run(None, 3, model=always_a, pictures=lambda n: tuple(coloured("red", k) for k in range(n)))
    scotoma.save_selection("a", run, range(3))
    with pytest.raises(InputError, match='"0" has 0; export as native'):
        scotoma.export_selection("a", "out", format="coco")
    items = scotoma.load(scotoma.export_selection("a", "out"))
    assert [item.pictures for item in items] == [
        tuple(coloured("red", k) for k in range(n)) for n in range(3)
    ]
    assert len(manifest("out")["pictures"]) == 2


def test_an_imported_runs_pictures_are_corrupted_anew_and_marked():
    items = [Item("1", pictures=(coloured("red", 0),), references=("a dog",))]
    options = {"name": "theirs", "data": items}
    scotoma.import_run([{"image_id": 1, "caption": "a dog"}], **options)
    run = scotoma.import_run([{"image_id": 1, "caption": "a cat"}], corruption="snow", severity=2, **options)
    scotoma.save_selection("a", run, ["1"], probe="corrupt")
    scotoma.export_selection("a", "out")
    assert [(e["corruption"], e["as_seen"]) for e in manifest("out")["pictures"].values()] == [
        ("snow", False)
    ]


def test_a_failed_export_leaves_nothing_in_the_way():
    run = colour_run(None, 2)
    scotoma.save_selection("a", run, range(2))
    with open_workspace(run.workspace) as opened:
        opened.picture(coloured("green", 1).digest).source.unlink()
    with pytest.raises(InputError, match="missing or damaged"):
        scotoma.export_selection("a", "out")
    assert list(Path("out").iterdir()) == []


def test_nor_does_one_that_fails_at_its_last_file(monkeypatch):
    scotoma.save_selection("a", colour_run(None, 2), range(2))
    monkeypatch.setattr("scotoma.features.selections.export.MANIFEST", "items.jsonl/manifest.json")
    with pytest.raises(InputError, match="cannot write"):
        scotoma.export_selection("a", "out")
    assert list(Path("out").iterdir()) == []


def test_a_stored_corruptions_name_leads_to_no_other_folder_and_imports_nothing():
    run = colour_run(None, 1, probes=["corrupt:kinds=snow:severities=1"])
    scotoma.save_selection("a", run, ["0"], probe="corrupt")
    with open_workspace(run.workspace) as opened:
        opened.connection.execute("UPDATE trials SET condition = replace(condition, 'snow', '../../x')")
        scotoma.export_selection("a", "out")
        assert [path.parent for path in Path().rglob("*.png")] == [Path("out/images/__.._x/1")]
        Path("planted.py").write_text("open('imported', 'w')")
        opened.connection.execute(
            "UPDATE trials SET request = NULL, condition = replace(condition, '../../x', 'planted.run')"
        )
    with pytest.raises(InputError, match=r'no record of its images under "planted\.run"'):
        scotoma.export_selection("a", "again")
    assert not Path("imported").exists()
