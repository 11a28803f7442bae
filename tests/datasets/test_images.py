import base64
import io
import json

import pytest
from PIL import Image

from scotoma.core.errors import InputError
from scotoma.core.pictures import Picture
from scotoma.datasets import images, load, read


def test_every_form_gives_the_same_bytes(item_of, write, png):
    data = png()
    encoded = base64.b64encode(data).decode()
    path = write("sub/a.png", data)
    forms = [
        "sub/a.png",
        "sub\\a.png",
        path.absolute(),
        path.absolute().as_uri(),
        data,
        encoded,
        base64.encodebytes(data).decode(),
        f"data:image/png;base64,{encoded}",
        {"bytes": data, "path": "gone.png"},
        {"bytes": None, "path": "sub/a.png"},
        json.dumps([encoded]),
        "['sub/a.png']",
    ]
    assert [item_of(image=form).pictures[0].read() for form in forms] == [data] * len(forms)
    assert item_of(image=Image.open(io.BytesIO(data))).pictures[0].open().getpixel((0, 0)) == (255, 0, 0)


def test_paths_start_at_the_file_or_at_images(write, png):
    write("set/a.png", png("red"))
    write("other/a.png", png("blue"))
    file = write("set/items.csv", "image,question\na.png,Red?\n")
    assert load(file)[0].pictures[0].read() == png("red")
    (picture,) = load(file, "other")[0].pictures
    assert (picture.read(), picture.name) == (png("blue"), "a.png")
    assert load([{"image": "other/a.png", "question": "Red?"}], "other")[0].pictures == (picture,)


def test_a_picture_missing_from_images_is_not_taken_from_elsewhere(write, png):
    write("a.png", png())
    write("other/b.png", png())
    dataset = read(write("items.csv", "image,question\na.png,Red?\n"), images="other")
    assert 'no image file "a.png"' in dataset.problems[0].cause


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("gone.png", 'there is no image file "gone.png"'),
        ("a/long/path/that/is/also/valid/base64/text", "there is no image file"),
        ("notes.png", "notes.png is not an image"),
        ("https://example.org/a.png", "is a URL, which is not fetched"),
        ("data:image/png;base64,%%%", "valid base64"),
        ("QUJD" * 2000, "is not an image"),
        ("nul\0.png", "there is no image file"),
        (7, "not int"),
        (["gone.png"] * 65, "65 images, over the limit of 64"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unreadable_pictures(write, written, cause):
    write("notes.png", "just text")
    with pytest.raises(InputError, match="has 1 bad row") as refusal:
        load([{"question": "Which?", "image": written}])
    assert cause in str(refusal.value)


def test_the_base64_limit(cause_of, monkeypatch):
    monkeypatch.setattr(images, "MAX_BASE64_BYTES", 2**20)
    assert "over the limit of 1 MB of base64" in cause_of(image="A" * (2**20 + 4))


def test_a_truncated_picture_is_left_for_its_own_trial(item_of, write, png):
    assert item_of(image=write("cut.png", png()[:45])).pictures[0].name == "cut.png"


def test_each_file_is_hashed_once(write, png, monkeypatch):
    write("a.png", png())
    hashed = []
    from_bytes = Picture.from_bytes
    monkeypatch.setattr(
        Picture, "from_bytes", lambda data, name: hashed.append(name) or from_bytes(data, name)
    )
    dataset = load([{"image": name} for name in ("a.png", "./a.png", "a.png")], question="Red?")
    assert hashed == ["a.png"]
    assert [item.pictures[0].name for item in dataset] == ["a.png", "./a.png", "a.png"]


def test_pictures_are_found_by_id(write, png):
    for name, colour in {"7.PNG": "red", "8.png": "red", "8.jpg": "blue"}.items():
        write(f"pictures/{name}", png(colour))
    dataset = load([{"id": id} for id in (7.0, 8, "../9")], "pictures", question="Red?", skip_bad=True)
    assert [item.pictures[0].name for item in dataset] == ["7.PNG"]
    several, missing = dataset.problems
    assert "several images" in several.cause
    assert 'no image named "../9"' in missing.cause


@pytest.mark.parametrize(
    "cell", ["new\\top.png", "new\top.png", r'["new\top.png"]', r"C:\me\set\new\top.png"]
)
def test_a_windows_path_finds_its_picture(write, png, cell):
    write("set/new/top.png", png())
    (picture,) = load([{"question": "Red?", "image": cell}], "set")[0].pictures
    assert picture.read() == png() and picture.name.endswith("new/top.png")
