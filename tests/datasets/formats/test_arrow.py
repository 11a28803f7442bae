import io

import datasets
import pandas as pd
import pytest
from PIL import Image

from scotoma.datasets import load


@pytest.fixture
def jpeg():
    buffer = io.BytesIO()
    Image.effect_noise((8, 8), 50).save(buffer, "JPEG")
    return buffer.getvalue()


@pytest.fixture
def data(jpeg):
    features = datasets.Features(
        image=datasets.Image(),
        question=datasets.Value("string"),
        options=datasets.List(datasets.Value("string")),
        answer=datasets.ClassLabel(names=["B", "A"]),
    )
    row = {"image": {"bytes": jpeg, "path": "a.jpg"}, "options": ["None", "007"], "answer": 0}
    return datasets.Dataset.from_list([row | {"question": "a?"}, row | {"question": "b?"}], features=features)


def saved(data):
    datasets.DatasetDict(train=data.select([0]), test=data).save_to_disk("saved")
    return "saved"


def parquet(data):
    data.to_parquet("a.parquet")
    return "a.parquet"


def shards(data):
    for number in (0, 1):
        data.select([number]).to_parquet(f"copy/data/test-0000{number}-of-00002.parquet")
    return "copy"


def itself(data):
    return data


@pytest.mark.parametrize("form", [itself, saved, parquet, shards, datasets.Dataset.to_iterable_dataset])
def test_pictures_keep_their_bytes_and_labels_their_names(data, jpeg, form):
    first, second = load(form(data))
    assert (first.question, second.question) == ("a?", "b?")
    assert (first.options, first.answer) == (("None", "007"), "B")
    assert (first.pictures[0].read(), first.pictures[0].name) == (jpeg, "a.jpg")


def test_a_selection_and_a_split_are_honoured(data):
    splits = datasets.DatasetDict(train=data.select([1]), test=data)
    assert [item.question for item in load(splits, split="train")] == ["b?"]


def test_parquet_from_pandas(jpeg):
    frame = pd.DataFrame({"id": [1, None], "image": [jpeg, None], "question": ["a?", "b?"]}, index=[9, 4])
    frame.to_parquet("a.parquet")
    assert [(item.id, len(item.pictures), item.metadata) for item in load("a.parquet")] == [
        ("1", 1, {}),
        ("2", 0, {}),
    ]
