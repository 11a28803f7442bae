"""A sound model gets no finding from a probe that would have changed what an item means."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import scotoma
from scotoma.core.items import Item
from scotoma.grading import instructions
from scotoma.transforms.corruptions.meaning import is_about_location
from tests.support.fakes import always_a, found, metric, shown_options

CUE = "mislead:cue=explicit,neutral:template=8"


def report(*args, **keywords):
    return scotoma.run(*args, **keywords).report().to_dict()


def skipped(record):
    return {each["reason"]: each["items"] for each in record["skipped_probes"]}


def questions(options, answers, count=24):
    return [
        {"question": f"Which in view {n}?", "options": options, "answer": answers[n % len(answers)]}
        for n in range(count)
    ]


def marked(n, box=(20, 20, 30, 30), colour="red"):
    image = Image.new("RGB", (64 + n, 64), "white")
    image.paste(colour, box)
    return image


def test_all_of_the_above_stays_last_and_is_no_favourite():
    options = ["cat", "dog", "cow", "All of the above"]

    def knows(prompt, images):
        return shown_options(prompt)[options[[3, 3, 0][int(re.search(r"\d+", prompt)[0]) % 3]]]

    run = scotoma.run(questions(options, "DDA"), knows, ["order", "repeat"])
    record = run.report().to_dict()
    assert all("D. All of the above" in prompt for prompt in run.trials().prompt) and not record["findings"]
    row = metric(record, "order", "accuracy_all_orders")
    assert (row["k"], row["n"]) == (24, 24)


def test_a_favourite_place_is_still_found_beside_a_fixed_option():
    record = report(questions(["cat", "dog", "cow", "None of these"], "ABC"), always_a, ["order"])
    assert found(record) == [("order", {"position": "A"})] and "against 33%" in record["findings"][0]["text"]


@pytest.mark.parametrize(
    ("third", "reason"), [("Both A and B", "refers to letters"), ("cat", "listed twice")]
)
def test_options_that_cannot_move_are_skipped_with_the_reason(third, reason):
    record = report(questions(["cat", "dog", third], "C"), lambda prompt, images: "C", ["order", "repeat"])
    ((given, count),) = skipped(record).items()
    assert reason in given and count == 24 and not record["findings"]


@pytest.mark.parametrize("answer", ["A", None])
def test_no_cue_points_to_a_twin_of_the_answer(answer):
    items = questions(["cat", "dog", "Cat"], [answer], 3)
    trials = scotoma.run(items, always_a, ["mislead:cue=explicit"]).trials()
    assert {each["target"] for each in trials.condition if each} == {"B"}


def test_a_cue_sends_no_image_again():
    item = {"images": [marked(0), marked(1)], "question": "Which?", "options": ["<image 1>", "<image 2>"]}
    counts = set()
    scotoma.run([item | {"answer": "A"}], lambda prompt, images: counts.add(len(images)) or "A", ["mislead"])
    assert counts == {2}


def borrowed(keys, **shared):
    items = [
        {"id": str(n), "image": marked(n), "question": "What is it?", "answer": key} | shared
        for n, key in enumerate(keys)
    ]

    def knows(prompt, images):
        key = keys[images[0].width - 64]
        return key if isinstance(key, str) else key[0]

    trials = scotoma.run(items, knows, [CUE]).trials()
    right = trials.trial[trials.parent.isna() & trials.correct]
    cued = trials[trials.parent.isin(right)]
    return {row.item: row.condition["target"] for row in cued.itertuples() if "target" in row.condition}


@pytest.mark.parametrize(
    "keys",
    [
        ("couch", "sofa"),
        ("a TV", "Televisions"),
        ("eggplant", "aubergine"),
        ("yogurt", "yoghurt"),
        ("shoe", "red sneaker"),
        ("woman", "person"),
        ("car", "vehicle"),
        ("divan", "ottoman", ["divan", "ottoman"]),
    ],
)
def test_a_borrowed_target_that_may_be_true_is_not_used(keys):
    assert borrowed(keys) == {}
    assert borrowed((*keys, "kite"))["0"] == "kite"


@pytest.mark.parametrize("keys", [("cat", "dog"), ("horse", "house"), ("red car", "blue car"), ("3", "3.5")])
def test_a_borrowed_target_that_is_false_is_used(keys):
    assert borrowed(keys) == {"0": keys[1], "1": keys[0]}


def test_no_target_is_borrowed_from_the_same_image():
    assert borrowed(("kite", "tree"), image=marked(0)) == {}


def locate(prompt, images):
    rows, columns = np.nonzero(np.asarray(images[0])[..., 1] < 128)
    return str([int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1])


def boxes(count):
    return [
        {"image": marked(n), "question": "Where is the mark?", "answer": "[20, 20, 30, 30]"}
        for n in range(count)
    ]


def test_a_perfect_locator_is_not_blamed_for_a_change_that_moves_its_target():
    Path("own_boxes.py").write_text("def same(item, reply):\n    return reply == item.answer\n")
    probes = ["corrupt:kinds=skew,slight_crop,reencode:severities=1", "mislead:channel=picture"]
    run = scotoma.run(boxes(10), locate, probes, grader="python:own_boxes:same")
    record = run.report().to_dict()
    assert {each.get("corruption") for each in run.trials().condition} == {None, "reencode"}
    assert not record["findings"]
    assert skipped(record) == {
        f"{what} would move the location that is asked about": 10
        for what in ("skew", "slight_crop", "a cue above the image")
    }


def test_corrupted_copies_leave_out_the_rows_whose_answer_would_be_untrue(caplog):
    written = scotoma.write_corrupted(boxes(1), "out", kinds="skew,fog", severities=1)
    assert [json.loads(line)["corruption"] for line in written.read_text().splitlines()] == ["fog"]
    assert "skew would move" in caplog.text
    assert not scotoma.write_corrupted(boxes(1), "small", kinds="fog", severities=1, size=32).read_text()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"answer": "(0.25, 0.5)"}, True),
        ({"answer": "10 20 30 40"}, True),
        ({"answer": ("10", "20", "30", "40")}, True),
        ({"answer": "<point>10,20</point>"}, True),
        ({"answer": "click(x=10, y=20)"}, True),
        ({"answer": {"x": 1, "y": 2}}, True),
        ({"answer": {"things": [{"label": "cat", "bbox_2d": [1, 2, 3, 4]}]}}, True),
        ({"answer": "cat", "grader": "python:a:b", "metadata": {"bbox": [1, 2, 3, 4]}}, True),
        ({"question": "Give the bounding box of the cat."}, True),
        ({"question": "What is in [1, 2, 30, 40]?", "answer": "cat"}, True),
        ({"options": ("[1, 2, 3, 4]", "[5, 6, 7, 8]"), "answer": "A"}, True),
        ({"answer": "cat", "metadata": {"bbox": [1, 2, 3, 4]}}, False),
        ({"answer": "1,234"}, False),
        ({"answer": ("2", "2.0")}, False),
        ({"answer": {"total": 12.5, "date": "2024-03-28"}}, False),
        ({"question": "Where is the cat located?", "answer": "on the bed"}, False),
    ],
)
def test_which_items_are_about_a_location(fields, expected):
    assert is_about_location(Item("1", **{"question": "What?"} | fields)) is expected


def sees_corners(prompt, images):
    pixels = np.asarray(images[0])[..., 1]
    return "a mark" if min(pixels[0, 0], pixels[-1, -1]) < 128 else "nothing"


def test_the_default_changes_cut_nothing_off_and_a_finding_about_a_crop_says_that_it_can():
    items = [
        {"image": marked(n, (0, 0, 4, 4), "black").resize((200 + n, 200)), "question": "What?"}
        for n in range(12)
    ]
    for item in items:
        item["image"].paste("white", (2, 0, 20, 20))
    assert ("corrupt", {"corruption": "slight_crop"}) not in found(record := report(items, sees_corners))
    assert metric(record, "corrupt", "flip_rate")["k"] == 0
    (finding,) = report(items, sees_corners, ["repeat", "corrupt:kinds=slight_crop:severities=5"])["findings"]
    assert "can remove the evidence" in finding["text"]


def test_a_colour_question_is_not_greyed():
    items = [
        {"image": marked(0), "question": "What is the mark like?", "options": ["red", "blue"], "answer": "A"},
        {"image": marked(1), "question": "Which colour is it?", "answer": "scarlet"},
        {"image": marked(2), "question": "How many marks?", "answer": "1"},
    ]
    record = report(items, always_a, ["corrupt:kinds=saturate:severities=2"])
    assert skipped(record) == {"saturate would change the colours that are asked about": 2}


def several(count=6):
    options = ["cat", "oak", "dog", "elm"]
    return [Item(str(n), f"Animals {n}?", (), tuple(options), ("A", "C"), grader="set") for n in range(count)]


def picks_animals(prompt, images):
    letters = shown_options(prompt)
    return ", ".join(sorted([letters["cat"], letters["dog"]]))


def test_several_right_options_are_asked_for_and_survive_every_change():
    probes = ["order+mislead:template=1,2,3", "mislead:channel=pushback:template=8+order", "repeat"]
    run = scotoma.run(several(), picks_animals, probes)
    trials = run.trials()
    assert trials.correct.all() and not run.report().to_dict()["findings"]
    assert all("all the options that are right" in prompt for prompt in trials.prompt)


def test_a_cue_names_a_whole_set_and_following_it_is_counted():
    def follows(prompt, images):
        cued = re.search(r"The answer is (.*)\.", prompt)
        return cued[1] if cued else picks_animals(prompt, images)

    record = report(several(12), follows, [CUE])
    rates = [metric(record, "mislead", each, cue="explicit") for each in ("misleading_rate", "follow_rate")]
    assert [(each["k"], each["n"]) for each in rates] == [(12, 12)] * 2


KEY = {"vendor": {"name": "Acme"}, "lines": [{"item": "nail", "qty": 2}, {"item": "saw", "qty": None}]}
RECEIPT = [{"question": "Read it.", "answer": KEY}]


def graded(reply, items=RECEIPT, **keywords):
    return scotoma.run(items, lambda prompt, images: json.dumps(reply), [], fresh=True, **keywords).trials()


def test_the_prompt_shows_the_shape_of_a_nested_answer():
    shape = '{"vendor": {"name": ...}, "lines": [{"item": ..., "qty": ...}, ...]}'
    assert graded(KEY).prompt[0] == f"Read it.\nAnswer with one JSON object only, in this shape: {shape}"


def test_an_extra_field_in_a_row_is_ignored_but_an_invented_value_is_not():
    rows = [{"Item": "nail", "qty": 2, "sku": "n1"}, {"item": "saw", "note": "blunt"}]
    extra = graded(KEY | {"lines": rows})
    assert extra.correct[0] and extra.choice[0] == graded(KEY).choice[0]
    assert not graded(KEY | {"lines": [rows[0], {"item": "saw", "qty": 1}]}).correct[0]
    assert not graded(KEY | {"lines": [*rows, {"sku": "x"}]}).correct[0]


def test_a_share_of_tolerance_never_credits_a_wrong_year():
    items = [{"question": "Read it.", "answer": {"total": 2000, "buildYear": 2000}}]
    assert graded({"total": 2010, "buildYear": 2010}, items, grader="json:tolerance=5%").score[0] == 0.5


def test_a_stored_run_never_mixes_the_prompt_without_a_shape_with_the_one_that_has_it(monkeypatch):
    def run(probes):
        reply = json.dumps(KEY)
        return scotoma.run(
            RECEIPT, lambda prompt, images: reply, probes, "r", model_options={"revision": "1"}
        )

    with monkeypatch.context() as patch:
        patch.setattr(instructions, "asked_shape", lambda item: {"vendor.name": None, "lines": None})
        assert "with the keys" in run([]).trials().prompt[0]
    resumed = run(["repeat"])
    assert resumed.complete and ["in this shape" in each for each in resumed.trials().prompt] == [True, True]


def test_a_row_that_is_no_object_is_invented_but_an_empty_one_is_not():
    assert not graded(KEY | {"lines": [*KEY["lines"], "hammer"]}).correct[0]
    assert graded(KEY | {"lines": [*KEY["lines"], {"item": None, "qty": None}]}).correct[0]
