import json

import pytest

from scotoma.core.errors import InputError
from scotoma.core.items import Kind
from scotoma.datasets import load, read
from tests.support.published import coco, png, write_json, write_photographs


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("file", "pictures", "images"),
    [
        ("captions.json", "elsewhere", "elsewhere"),
        ("captions.json", "images", None),
        ("captions.json", ".", None),
        ("coco/annotations/captions_val2017.json", "coco/val2017", None),
        ("coco/annotations/captions_val2017.json", "coco/images/val2017", None),
    ],
)
def test_a_picture_and_its_captions_are_one_item(write, file, pictures, images, indent):
    write_photographs(pictures)
    dataset = load(write(file, json.dumps(coco(), indent=indent)), images)
    assert (dataset.layout, [item.id for item in dataset], dataset.problems) == ("COCO", ["1", "2", "3"], ())
    item = dataset[1]
    assert (item.kind, item.pictures[0].read(), item.metadata) == (Kind.CAPTION, png(2), {"width": 4})
    assert item.references == ("A brown dog in a field.", "A dog is standing on the grass.")


def test_without_pictures_the_references_are_read_but_cannot_be_run():
    file = write_json("captions.json", coco())
    assert [len(item.references) for item in read(file)] == [2, 2, 2]
    with pytest.raises(InputError, match="no images were found for these COCO items: pass --images"):
        load(file)


def test_what_does_not_join_is_named():
    document = coco(4)
    del document["images"][0]
    document["annotations"] = [each for each in document["annotations"] if each["image_id"] != 2]
    write_photographs("images")
    dataset = load(write_json("captions.json", document), skip_bad=True)
    assert [item.id for item in dataset] == ["3"]
    stray, bare, unpictured = dataset.problems
    assert stray.cause == 'the captions of 1 image not in "images" are left out: ids "1"'
    assert (bare.item, bare.cause) == ("2", "the image has no captions")
    assert (unpictured.item, "no image file" in unpictured.cause) == ("4", True)


def test_object_annotations_are_not_taken_for_captions():
    file = write_json("instances.json", coco() | {"annotations": [{"image_id": 1, "category_id": 3}]})
    write_photographs("images")
    with pytest.raises(InputError, match="hold no captions"):
        load(file)
    assert len(load(file, question="Is there a cat?")) == 3


def test_one_item_with_several_pictures_is_no_catalogue():
    write_photographs(".", 1)
    record = {"images": [{"path": "000000000001.png"}] * 2, "prompt": "Which?"}
    assert len(load(write_json("one.json", record), columns={"question": "prompt"})[0].pictures) == 2


def test_the_real_file(reference_data):
    dataset = load(reference_data / "coco" / "captions.json")
    assert (len(dataset), dataset.problems) == (300, ())
    assert {(len(item.pictures), len(item.references)) for item in dataset} == {(1, 5)}
    assert all(int(item.pictures[0].name.removesuffix(".jpg")) == int(item.id) for item in dataset)
