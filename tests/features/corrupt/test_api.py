import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

import scotoma
from scotoma.core.hashing import derive_seed
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from tests.support import commands
from tests.support.fakes import always_a, animal_items, picture

FOG = {"kinds": "fog", "severities": 1}


def save(name, colour="teal", size=(40, 30)):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, colour).save(name)
    return name


def written(folder="out"):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def test_the_command_writes_lossless_copies_that_the_manifest_can_remake():
    source = save("cat.jpg")
    done = commands.scotoma(
        "corrupt", source, "--out", "out", "--kinds", "snow,fog", "--severities", "0,3", "--seed", 5
    )
    assert written() == ["clean/0/cat.png", "fog/3/cat.png", "manifest.json", "snow/3/cat.png"]
    entry = json.loads(Path(done.stdout.strip()).read_text())["pictures"]["snow/3/cat.png"]
    assert entry["seed"] == derive_seed(5, Picture.from_path(Path(source)).digest, "snow", 3)
    expected = scotoma.corrupt(Image.open(source), "snow", 3, entry["seed"])
    assert Image.open("out/snow/3/cat.png").tobytes() == expected.tobytes()


def test_copies_are_what_the_probe_shows_a_model():
    items, seen = animal_items(6), set()

    def model(prompt, images):
        seen.add(images[0].tobytes())
        return "A"

    scotoma.run(items, model, ["corrupt:kinds=snow:severities=2"], seed=3, limit=2)
    scotoma.write_corrupted(items, "out", kinds=["snow"], severities=[0, 2], seed=3, limit=2)
    assert {Image.open(path).tobytes() for path in Path("out").rglob("*.png")} == seen


def test_a_data_set_becomes_items_that_a_run_reads(caplog):
    originals = animal_items(4, paired=True)
    two = Item("two", "Same? <image 1> <image 2>", (picture("red"), picture("blue")), answer="no")
    path = scotoma.write_corrupted(
        [*originals, two, Item("text", "Why?")], "out", kinds="fog", severities="1,2"
    )
    assert "left out 1 item with no image" in caplog.text
    copies = {item.id: item for item in scotoma.load(path)}
    assert len(copies) == 10
    copy = copies["3/fog/2"]
    assert copy.metadata == {"side": "left", "original": "3", "corruption": "fog", "severity": 2}
    assert (
        replace(copy, id="3", pair="pair-1", pictures=originals[3].pictures, metadata={"side": "left"})
        == originals[3]
    )
    assert copy.pair == copies["2/fog/2"].pair != copies["2/fog/1"].pair
    assert len(set(copies["two/fog/1"].pictures)) == 2
    assert scotoma.run(path, always_a, []).report().to_dict()["items"] == 10


def test_captions_stay_captions(reference_data):
    coco = reference_data / "coco"
    (item,) = scotoma.load(
        scotoma.write_corrupted(coco / "captions.json", "out", images=coco / "images", limit=1, **FOG)
    )
    assert (item.kind, len(item.references)) == ("caption", 5)


def test_a_folder_needs_no_question_and_names_never_collide():
    for name, colour in (
        ("a/cat.png", "red"),
        ("b/CAT.png", "blue"),
        ("b/..odd name.x.jpg", "grey"),
        ("b/odd name.jpg", "tan"),
    ):
        save(f"photos/{name}", colour)
    for _ in range(2):  # the second time, the copies lie among the originals
        scotoma.write_corrupted("photos", "photos/out", **FOG)
        names = written("photos/out")
        assert len({name.lower() for name in names}) == 4
        assert {"fog/1/odd_name.png", "manifest.json"} <= set(names)
    assert len(scotoma.load(scotoma.write_corrupted("photos/a", "out", question="What is it?", **FOG))) == 1


def test_a_second_call_adds_to_the_manifest():
    scotoma.write_corrupted(animal_items(1), "out", **FOG)
    scotoma.write_corrupted(Image.open(save("cat.png")), "out", kinds="snow", severities=1, size=20)
    scotoma.write_corrupted(animal_items(1), "out", kinds="frost", severities=1)
    listed = json.loads(Path("out/manifest.json").read_text())["pictures"]
    assert list(listed) == [name for name in written() if name.endswith(".png")]
    assert listed["snow/1/picture.png"]["size"] == [20, 15]


@pytest.mark.parametrize("name", ["items.jsonl", "manifest.json"])
def test_a_file_that_is_not_ours_is_never_replaced(name):
    Path("out").mkdir()
    Path("out", name).write_text("{}")
    with pytest.raises(scotoma.InputError, match=f"{name} is not as"):
        scotoma.write_corrupted(animal_items(1), "out", **FOG)
    assert written() == [name]
    assert Path("out", name).read_text() == "{}"


def test_a_damaged_picture_is_named_or_skipped():
    damaged = Picture.from_bytes(picture("red", (64, 64)).read()[:60], "cut.png")
    items = [*animal_items(1), Item("cut", "What?", (damaged,))]
    with pytest.raises(scotoma.InputError, match=r"cut\.png is damaged.*--skip-bad"):
        scotoma.write_corrupted(items, "out", **FOG)
    path = scotoma.write_corrupted(items, "out", skip_bad=True, **FOG)
    assert [item.id for item in scotoma.load(path)] == ["0/fog/1"]


def test_a_sheet_has_a_row_for_each_kind_corrupted_at_the_size_shown():
    source = save("cat.png", size=(448, 200))
    sheet = Image.open(scotoma.write_corrupted(source, "out", kinds="snow,fog", severities="1,5", sheet=True))
    assert written() == ["cat-sheet.png"]
    assert sheet.size == (8 + 3 * 232, 28 + 2 * 128)
    scotoma.write_corrupted(source, "small", kinds="fog", severities=5, size=224)
    assert sheet.crop((472, 176, 696, 276)).tobytes() == Image.open("small/fog/5/cat.png").tobytes()
    assert sheet.crop((472, 156, 696, 176)).convert("L").getextrema()[0] < 128  # its label


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        ("cat.png", {"severities": "1-9"}, "--severities"),
        ("cat.png", {"severities": []}, "--severities"),
        ("cat.png", {"kinds": "fgo"}, "did you mean fog"),
        ("cat.png", {"size": 0}, "--size"),
        ("cat.png", {"limit": 0}, "--limit"),
        ("cat.png", {"out": "cat.png"}, "cannot write"),
        ("dog.png", {}, "cannot read dog.png"),
        (".", {"out": "."}, "where the originals are"),
        ([{"question": "Why?"}], {}, "no item has an image"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(source, settings, message):
    save("cat.png")
    with pytest.raises(scotoma.InputError, match=message):
        scotoma.write_corrupted(source, **{"out": "out"} | settings)
    assert written(".") == ["cat.png"]


def test_a_failure_at_the_manifest_does_not_bar_the_next_try(monkeypatch):
    write = partial(scotoma.write_corrupted, animal_items(2), "out", kinds="contrast", severities=1)
    with monkeypatch.context() as patch, pytest.raises(scotoma.InputError, match="cannot write"):
        patch.setattr("scotoma.features.corrupt.copies.MANIFEST", "items.jsonl/manifest.json")
        write()
    assert len(scotoma.load(write())) == 2
