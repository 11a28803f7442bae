import pytest

from scotoma.core.errors import InputError
from scotoma.datasets import load, read
from tests.support.published import OPTIONS, seam_rows, write_parquet

ALL = ["carbon-0", "carbon-1", "hydrogen-0", "hydrogen-1"]


def test_a_row_is_an_item_with_a_picture_and_a_notation():
    rows = seam_rows()
    dataset = load(write_parquet("carbon.parquet", rows))
    item = dataset[1]
    assert (dataset.layout, item.id, item.category, item.answer) == ("SEAM", "carbon-1", "carbon", "B")
    assert (item.notation, item.notation_kind, item.options) == ("CC", "SMILES", OPTIONS)
    assert (item.metadata["domain"], item.pictures[0].read()) == ("chemistry", rows[1]["image"]["bytes"])


@pytest.mark.parametrize(
    "name", ["{}.parquet", "data/{}-00000-of-00001.parquet", "SEAM-Benchmark/data/{}-00000-of-00001.parquet"]
)
def test_a_folder_is_all_its_tasks_unless_one_is_named(name):
    for task in ("carbon", "hydrogen"):
        write_parquet("seam/" + name.format(task), seam_rows(task))
    assert [item.id for item in load("seam")] == ALL
    one = load("seam", split="hydrogen")
    assert ([item.id for item in one], one.problems) == (ALL[2:], ())
    with pytest.raises(InputError, match='no split "fork"'):
        load("seam", split="fork")


def test_the_hubs_splits_are_read_together():
    import datasets

    splits = {task: datasets.Dataset.from_list(seam_rows(task)) for task in ("carbon", "hydrogen")}
    assert [item.id for item in load(datasets.DatasetDict(splits))] == ALL


def test_the_earlier_form_gives_each_item_once():
    rows = [
        row | {"modality": modality} | ({"image": None} if modality == "Language" else {})
        for modality in ("Language", "Vision", "Vision-Language")
        for row in seam_rows()
    ]
    assert list(load(write_parquet("old.parquet", rows))) == list(load(seam_rows()))
    rows[-1]["option_d"] = "15"
    assert [problem.cause for problem in read(rows).problems] == [
        'its rows for the modes differ in "option_d"'
    ]


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"correct_idx": -1, "correct_answer": "9"}, "C"),
        ({"correct_answer": ""}, "A"),
        ({"option_a": "D", "correct_answer": "D"}, "A"),
        ({"option_c": "3", "correct_idx": 2}, "C"),
    ],
)
def test_the_key_is_a_position_or_a_text_and_never_a_letter(change, key):
    assert load([seam_rows()[0] | change])[0].answer == key


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"image": None}, "the image is missing"),
        ({"image": {"bytes": None, "path": None}}, "the image is missing"),
        ({"notation": ""}, "the notation is empty"),
        ({"correct_answer": "6"}, 'correct_idx points to "3", but correct_answer is "6"'),
        ({"correct_idx": 4}, "none of 0 to 3"),
        ({"correct_idx": -1, "correct_answer": "e4"}, "there is no key"),
    ],
)
def test_a_doubtful_row_is_bad(change, cause):
    first, second = seam_rows()
    dataset = read(write_parquet("carbon.parquet", [first | change, second]))
    (problem,) = dataset.problems
    assert ([item.id for item in dataset], problem.item, problem.skipped) == (["carbon-1"], "carbon-0", True)
    assert cause in problem.cause
