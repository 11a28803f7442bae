import pandas as pd
import pytest

from scotoma.core.errors import InputError
from scotoma.datasets import load
from tests.support.published import png, write_json, write_photographs

RECORDS = [
    {"filepath": "val2014", "filename": f"{n:012}.png", "imgid": n - 1, "cocoid": 500 + n, "split": split}
    | {"sentids": [1, 2], "sentences": [{"raw": f"Cat {n}.", "tokens": ["cat"]}, {"tokens": ["a", "pet"]}]}
    for n, split in enumerate(["train", "test", "restval", "Test"], 1)
]


@pytest.fixture
def file():
    write_photographs("coco/val2014", 4)
    return write_json("dataset_coco.json", {"images": RECORDS, "dataset": "coco"})


@pytest.mark.parametrize("images", ["coco", "coco/val2014", "flat"])
def test_the_test_split_is_read_by_default_under_cocos_ids(file, images):
    write_photographs("flat", 4)
    dataset = load(file, images)
    assert (dataset.layout, [item.id for item in dataset]) == ("Karpathy", ["502", "504"])
    assert (dataset[0].references, dataset[0].pictures[0].read()) == (("Cat 2.", "a pet"), png(2))
    assert "--split names another" in dataset.problems[0].cause


def test_a_split_is_chosen_by_name(file):
    dataset = load(file, "coco", split="restval")
    assert ([item.id for item in dataset], dataset.problems) == (["503"], ())
    with pytest.raises(InputError, match='no split "dev"; there are "train", "test", "restval"'):
        load(file, "coco", split="dev")


def test_flickr_as_a_table_has_plain_sentences_and_no_coco_id():
    write_photographs("images", 1)
    rows = [
        {"filename": "000000000001.png", "imgid": 0, "split": "test", "sentences": '["A cat.", "A pet."]'}
    ]
    pd.DataFrame(rows).to_csv("flickr.csv", index=False)
    (item,) = load("flickr.csv")
    assert (item.id, item.references, len(item.pictures)) == ("0", ("A cat.", "A pet."), 1)
