import json

import pytest

import scotoma
from scotoma.core.items import Item
from tests.support.fakes import metric, picture

IMAGES = [picture((number, 0, 0)) for number in range(200)]


def report_of(answers, reply, probes=(), question="Is there a cat in view {}?"):
    items = [Item(str(n), question.format(n), (IMAGES[n],), answer=each) for n, each in enumerate(answers)]

    def model(prompt, images):
        return reply(images[0].getpixel((0, 0))[0], prompt)

    return scotoma.run(items, model, list(probes)).report().to_dict()


def values(report, *names):
    return [metric(report, "baseline", name)["value"] for name in names]


def test_missed_objects_are_a_finding_though_accuracy_is_fair():
    report = report_of(["yes", "no"] * 100, lambda number, _: "yes" if number % 4 == 0 else "no")
    assert values(report, "accuracy", "precision", "recall", "f1", "yes_rate") == pytest.approx(
        [0.75, 1, 0.5, 2 / 3, 0.25]
    )
    assert [each["metric"] for each in report["findings"]] == ["yes_rate"]


def test_a_right_model_on_lopsided_data_has_no_lean():
    assert not report_of(["yes", "no", "no", "no"] * 50, lambda n, _: "no" if n % 4 else "yes")["findings"]


def test_a_result_that_belongs_to_the_instruction_is_a_finding():
    def reply(number, prompt):
        return "no" if number % 2 or ("yes or no" in prompt and number % 4) else "yes"

    found = report_of(["yes", "no"] * 60, reply, ["instruction"])["findings"]
    assert any(each["probe"] == "instruction" and each["by"]["instruction"] == "none" for each in found)


def test_counts_get_their_errors():
    report = report_of(["2", "6"] * 10, lambda n, _: "4" if n % 2 else "three", question="How many in {}?")
    assert values(report, "mean_error", "mean_abs_error") == [-0.5, 1.5]


def test_rows_are_matched_in_any_order_and_scored_by_field():
    rows = [
        {"name": name, "price": price} for name, price in (("tea", 2.5), ("jam", 4), ("egg", 1), ("ham", 7))
    ]
    said = [
        rows[2],
        {"name": "tea", "price": 25},
        rows[1],
        {"name": "bag", "price": 9.9},
        {"name": "tip", "price": 3},
    ]
    report = report_of([{"lines": rows}], lambda *_: json.dumps({"lines": said}), question="Read {}.")
    assert values(report, "row_recall", "row_precision") == [3 / 4, 3 / 5]
    by_field = [
        metric(report, "baseline", "field_accuracy", field=f"lines.{each}")["value"]
        for each in ("name", "price")
    ]
    assert by_field == [3 / 4, 2 / 4]
