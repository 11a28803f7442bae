from pathlib import Path
from unittest.mock import Mock

import datasets
import huggingface_hub
import pytest

from scotoma.core.errors import InputError
from scotoma.datasets import load, read


@pytest.fixture(autouse=True)
def loader(monkeypatch):
    mock = Mock()
    monkeypatch.setattr(datasets, "load_dataset", mock)
    return mock


def test_a_hub_name_with_a_config_and_a_split(loader):
    loader.return_value = datasets.Dataset.from_list([{"question": "a?"}])
    dataset = load("lab/quiz:art", split="dev")
    loader.assert_called_once_with("lab/quiz", "art", split="dev")
    assert (dataset.name, dataset.source, dataset[0].question) == ("quiz-art", "lab/quiz:art", "a?")
    assert dataset.problems == ()


def test_case_20_a_csv_on_the_hub_is_read_as_written(loader, write, tmp_path):
    file = str(write("test.csv", "question,A,B,answer\nWhich?,None,007,A\n"))

    def load_csv(name, config, split, **options):
        return datasets.DatasetDict.from_csv({"test": file}, cache_dir=str(tmp_path), **options)

    loader.side_effect = load_csv
    assert load("lab/quiz")[0].options == ("None", "007")


def test_questions_in_a_file_beside_the_pictures(loader, monkeypatch, write, png):
    loader.return_value = datasets.DatasetDict(train=datasets.Dataset.from_list([{"image": png()}]))
    write("copy/MMVP Images/1.jpg", png())
    write("copy/Questions.csv", "lndex,Question,Options,Correct Answer\n1,Up?,(a) Yes (b) No,(a)\n")
    monkeypatch.setattr(huggingface_hub, "snapshot_download", Mock(return_value="copy"))
    dataset = load("MMVP/MMVP")
    assert (dataset.layout, dataset.name, dataset[0].pictures[0].name) == ("MMVP", "MMVP", "1.jpg")


@pytest.mark.parametrize(
    "source", ["items", "data/items.jsonl", "./a/b", "a/b/c", "here/set", Path("a/b"), ""]
)
def test_a_mistyped_path_is_not_sent_to_the_hub(loader, source):
    Path("here").mkdir()
    with pytest.raises(InputError, match="no such file"):
        read(source)
    loader.assert_not_called()


def test_a_hub_failure_gives_both_readings(loader):
    loader.side_effect = ConnectionError("offline")
    with pytest.raises(
        InputError, match=r"no such file: lab/quiz\. Nor can it be loaded from the hub: offline"
    ):
        read("lab/quiz")
