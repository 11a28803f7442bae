import pytest

from scotoma.core.errors import InputError
from scotoma.datasets import load, read


def test_a_folder_of_pictures(write, png):
    for name in ("10.png", "2.png", "2.jpg", "cats/1.png", ".cache/3.png", "._2.png"):
        write(f"photos/{name}", png())
    write("photos/camera.json", "{}")
    dataset = load("photos", question="A cat?")
    assert [(item.id, item.category, item.question) for item in dataset] == [
        ("2.jpg", None, "A cat?"),
        ("2.png", None, "A cat?"),
        ("10", None, "A cat?"),
        ("cats/1", "cats", "A cat?"),
    ]


def test_a_folder_with_a_data_file(write, png):
    write("set/a.png", png())
    write("set/labels.json", "{}")
    write("set/metadata.csv", "file_name,question\na.png,Red?\ngone.png,Red?\n")
    dataset = read("set")
    assert (dataset.name, dataset.source, dataset[0].pictures[0].name) == ("set", "set", "a.png")
    assert dataset.problems[0].source.endswith("metadata.csv")


def test_split_names_a_file(write):
    write("set/train.csv", "question\na?\n")
    write("set/test.csv", "question\nb?\n")
    dataset = load("set", split="train")
    assert (dataset[0].question, dataset.problems) == ("a?", ())


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a.png"], "--question TEXT"),
        (["a.csv", "b.csv"], 'name one of "a.csv", "b.csv"'),
        (["README.md"], "no data file and no images"),
    ],
)
def test_a_folder_that_does_not_say_enough(write, names, message):
    for name in names:
        write(f"set/{name}", "x")
    with pytest.raises(InputError, match=message):
        read("set")
