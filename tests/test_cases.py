"""Small files that other tools' bug reports, and published benchmarks, showed to be read wrongly."""

import json
import shutil
from pathlib import Path

import pytest

import scotoma
from scotoma import InputError
from tests.support.fakes import metric


@pytest.fixture
def case(reference_data, tmp_path):
    def enter(name):
        folder = reference_data.parent / "cases" / name
        if not folder.is_dir():
            pytest.skip(f"no case at {folder}")
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)

    return enter


def accuracy(run):
    row = metric(run.report().to_dict(), "baseline", "accuracy")
    return row["k"], row["n"]


@pytest.mark.parametrize(
    ("name", "results", "flags", "right", "count"),
    [
        ("join-file-name-to-row-number", "replies.jsonl", {"data": "items.jsonl"}, 4, 4),
        ("join-two-benchmarks-outside-model-folder", "got", {}, 4, 4),
        ("key-one-and-zero-for-yes-no", "replies.jsonl", {}, 2, 2),
        ("key-or-marker", "replies.jsonl", {}, 2, 2),
        ("read-number-from-context", "replies.jsonl", {}, 5, 5),
        ("read-phrase-cut-wrongly", "replies.jsonl", {}, 5, 5),
        ("read-wrappers", "replies.jsonl", {}, 4, 4),
        ("refuse-inspect-log", "log.json", {}, 1, 1),
        ("refuse-marks-in-one-picture", "replies.jsonl", {"data": "items.jsonl"}, 2, 2),
        ("refuse-results-without-id", "results.json", {}, 2, 2),
        ("score-circular-fixed-last-option", "toy", {}, 2, 2),
        ("score-stated-precision", "replies.jsonl", {"grader": "number:precision=key"}, 1, 1),
        ("score-year-within-tolerance", "replies.jsonl", {}, 0, 1),
    ],
)
def test_an_import_scores_as_it_should(case, name, results, flags, right, count):
    case(name)
    run = scotoma.import_run(results, "r", **flags)
    assert accuracy(run) == (right, count)
    assert not right or set(run.trials().query("probe == 'baseline'").score) == {1}


@pytest.mark.parametrize(
    ("name", "column", "values"),
    [
        ("read-boxed-value-overruled", "correct", [False, False, False, True]),
        ("read-contrast-gives-other-option", "status", ["answered", "answered", "refused", "answered"]),
        ("read-latex-formula", "correct", [True, False]),
        ("read-number-from-context", "choice", ["2", "3", "0", "2019", "25"]),
    ],
)
def test_each_reply_is_read_as_it_should(case, name, column, values):
    case(name)
    assert list(scotoma.import_run("replies.jsonl", "r").trials()[column]) == values


def test_a_final_value_that_is_no_option_gets_no_letter(case):
    case("read-boxed-value-overruled")
    trials = scotoma.import_run("replies.jsonl", "r").trials()
    assert list(trials.status[:2]) == ["unparsed"] * 2 and trials.choice[2] != "9" and trials.choice[3] == "B"


def test_the_option_that_a_reply_turns_to_is_its_answer(case):
    case("read-contrast-gives-other-option")
    assert list(scotoma.import_run("replies.jsonl", "r").trials().choice.dropna()) == ["B", "A", "B"]


@pytest.mark.parametrize(
    ("name", "results", "data", "cause"),
    [
        ("join-prompt-not-checked", "replies.jsonl", "items.jsonl", "prompt"),
        ("key-lmms-target-is-placeholder", "20250101_000000_samples_textvqa_val.jsonl", None, "--data"),
    ],
)
def test_an_import_that_would_be_wrong_stops(case, name, results, data, cause):
    case(name)
    with pytest.raises(InputError, match=cause):
        scotoma.import_run(results, "r", data)


def test_an_image_is_found_by_its_name_and_not_by_its_row(case):
    case("join-picture-by-row-number")
    assert [item.pictures[0].name for item in scotoma.load("items.jsonl", "png")] == [
        "3.png",
        "1.png",
        "2.png",
    ]


@pytest.mark.parametrize("file", ["a.jsonl", "b.jsonl", "c.jsonl"])
def test_the_ground_truth_is_found_under_its_other_names(case, file):
    case("key-column-unnoticed")
    assert all(item.answer for item in scotoma.load(file))


@pytest.mark.parametrize(
    ("name", "file", "images", "answers"),
    [
        ("refuse-chat-layouts", "conversations.json", None, ["red"]),
        ("refuse-chat-layouts", "messages.jsonl", None, ["red", "red"]),
        ("refuse-headerless-tabs", "count.txt", None, ["yes", "no"]),
        ("refuse-text-and-label", "items.json", None, ["yes"]),
    ],
)
def test_a_layout_loads_with_no_flag(case, name, file, images, answers):
    case(name)
    items = scotoma.load(file, images)
    assert [item.answer.lower() for item in items] == answers and all(item.pictures for item in items)


def test_a_coco_image_id_finds_its_file(case):
    case("refuse-coco-image-id")
    (item,) = scotoma.load("questions.json", "val2014")
    assert item.pictures[0].name.endswith("COCO_val2014_000000000042.jpg")


def test_repeated_ids_are_kept_with_a_note(case):
    case("refuse-repeated-ids")
    items = scotoma.load("items.jsonl")
    assert len({item.id for item in items}) == 2 and items.problems


def test_several_right_options_are_a_set(case):
    case("refuse-several-right-options")
    assert [item.answer for item in scotoma.load("items.jsonl")] == [("A", "B")]


def test_circular_scoring_leaves_a_last_option_in_its_place(case):
    case("score-circular-fixed-last-option")
    row = metric(scotoma.import_run("toy", "r").report().to_dict(), "order", "accuracy_all_orders")
    assert (row["k"], row["n"]) == (1, 2)


def test_absent_images_still_make_the_clusters(case):
    case("score-clusters-without-pictures")
    report = scotoma.import_run("replies.jsonl", "r", "items.jsonl").report().to_dict()
    assert metric(report, "baseline", "accuracy")["units"] == 40


def test_ten_annotators_give_a_soft_score(case):
    case("score-ten-annotators")
    report = scotoma.import_run("replies.jsonl", "r").report().to_dict()
    assert metric(report, "baseline", "mean_score")["value"] == pytest.approx(0.3)


def test_chartqa_s_own_rule_credits_a_near_year(case):
    case("score-year-within-tolerance")
    row = json.loads(Path("replies.jsonl").read_text()) | {"grader": "exact:relaxed=chartqa"}
    assert accuracy(scotoma.import_run([row], "r")) == (1, 1)
