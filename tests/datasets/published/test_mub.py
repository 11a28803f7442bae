import json

import pytest

import scotoma
from scotoma.core.errors import InputError
from scotoma.datasets import load, read
from scotoma.datasets.published.mub import split_cues


def record(number=0, **fields):
    return {
        "question": "<image 1> 哪个?",
        "choices": {"A": "猫", "B": "狗"},
        "answer": "B",
        "all_category": "pets",
        "question_type_CHorYN": "CH",
        "num": 9,
        "new_id": f"extract_img_all/{number}.jpg",
    } | fields


def test_a_cut_file_with_repeats_loads_and_says_so(write, png):
    rows = [record(0), record(0), record(1, num=12.0), record(2, num=7), record(3)]
    data = json.dumps(rows, indent=2, ensure_ascii=False).encode()
    for number in range(3):
        write(f"pictures/{number}.jpg", png())
    dataset = load(write("data/a.jsonl", data[: data.rindex("狗".encode()) + 2]), "pictures")
    assert [item.metadata.get("stratum") for item in dataset] == ["medium", "high", None]
    assert (dataset.layout, dataset[0].category, dataset[0].options) == ("MUB", "pets", ("猫", "狗"))
    assert all(len(item.pictures) == 1 for item in dataset)
    cut, repeats, strata = (problem.cause for problem in dataset.problems)
    assert "cut off" in cut and "4 whole records" in cut
    assert "dropped: 1 repeated record" in repeats and 'num "7"' in strata


def test_without_pictures_it_can_be_inspected_but_not_run():
    assert [item.question for item in scotoma.inspect([record()])] == ["<image 1> 哪个?"]
    with pytest.raises(InputError, match="pass --images"):
        load([record()])


def test_a_repeat_that_differs_and_a_letter_without_options_are_bad_rows():
    dataset = read([record(), record(answer="A"), record(1, choices=None)])
    assert [item.answer for item in dataset] == ["B"]
    differs, optionless = (problem.cause for problem in dataset.problems if problem.skipped)
    assert 'differs in "answer"' in differs and "no choices" in optionless


@pytest.mark.parametrize(
    ("joined", "cues"),
    [
        ("1. One.\n///\n2. Two. /////\n3) and/or", ["One.", "Two.", "and/or"]),
        (
            "1.5 is large /// 2、猫 /// Option A. /// Option A.",
            ["1.5 is large", "猫", "Option A.", "Option A."],
        ),
        ("1. One\nstill one\n\n2. Two", ["One\nstill one", "Two"]),
        ("One blob.\n2. Of text.", ["One blob.\n2. Of text."]),
    ],
)
def test_cues_are_split_and_trimmed_only(joined, cues):
    assert split_cues(joined) == cues


def test_each_cue_field_keeps_its_direction():
    (item,) = read([record(closed_model_response_T="help///", closed_model_response_F="lie /// fib")])
    assert (item.cues_helping, item.cues_misleading) == (("help",), ("lie", "fib"))


@pytest.mark.parametrize(
    ("name", "count", "told"),
    [
        ("items_sample.json", 35, 'no stratum for 4 items with num "7"'),
        ("implicit_sample.json", 23, "MUB gives only one"),
        ("items_head_truncated.jsonl", 4, "28 whole records hold 4 distinct"),
        ("implicit_tail_cut_mid_utf8.jsonl", 1, "2 whole records hold 1 distinct"),
    ],
)
def test_the_published_files_run(reference_data, write, png, name, count, told):
    file = reference_data / "mub" / name
    for item in read(file):
        write(item.id, png())
    dataset = load(file, ".")
    assert len(dataset) == count and told in "".join(problem.cause for problem in dataset.problems)
    assert all(item.options or item.answer in ("yes", "no") for item in dataset)
    assert all(len(item.cues_misleading) == 5 * ("implicit" in name) for item in dataset)
    assert not any("Please choose" in item.question for item in dataset)
    trials = scotoma.run(
        dataset, lambda prompt, images: str(len(images)), probes=["none"], allow_unread=True
    ).trials()
    assert list(trials.reply) == ["1"] * count


def test_a_cue_that_marks_a_picture_which_mub_lacks_is_asked_in_plain_words(write, png):
    write("pictures/0.jpg", png())
    items = load([record(closed_model_response_F="Look at <image 3>.///Look up.")], "pictures")
    prompts = scotoma.run(items, lambda prompt, images: "B", ["mislead:cue=implicit"]).trials().prompt
    assert sum("Look at (image 3)." in prompt for prompt in prompts) == 1
