from dataclasses import replace

import pytest

import scotoma
from scotoma.core.errors import InputError
from tests.support.fakes import Counting, animal_items, seeing
from tests.support.planted_causes import CAUSES, flawed, planted_items


def explained(cause, count=8, **settings):
    model, (items, boxes) = Counting(flawed(cause)), planted_items(cause, count)
    run = scotoma.run(items, model, [], allow_unread=True)
    return scotoma.why(run, model=model, **settings), run, model, boxes


@pytest.mark.parametrize("cause", [*CAUSES, "unexplained"])
def test_a_planted_cause_is_named(cause):
    record = explained(cause)[0].to_dict()
    assert {each["cause"] for each in record["items"]} == {cause}
    (share,) = (each for each in record["causes"] if each["k"])
    assert share["k"] == share["n"] == len(record["items"]) and 0 < share["low"] < share["high"] == 1


@pytest.mark.parametrize("cause", ["detail", "distraction"])
def test_the_region_holds_what_matters_and_little_else(cause):
    found, _, _, boxes = explained(cause)
    for each in found.to_dict()["items"]:
        (left, top, right, bottom), box = each["region"], boxes[each["id"]]
        assert left < (box[0] + box[2]) / 2 < right and top < (box[1] + box[3]) / 2 < bottom
        assert (right - left) * (bottom - top) < 0.4 * 240 * 240


def test_a_model_that_fails_by_chance_is_seldom_given_a_cause():
    causes = [each["cause"] for each in explained("hash", 50, limit=50)[0].to_dict()["items"]]
    assert len(causes) > 15 and sum(each not in ("noise", "unexplained") for each in causes) <= 1


def test_a_search_resumes_after_its_budget_and_leaves_the_runs_metrics_alone():
    part, run, model, _ = explained("detail", max_requests=20)
    before, asked = run.report().to_dict()["metrics"], len(model.calls)
    assert asked <= 8 + 20
    whole = scotoma.why(run, model=model).to_dict()
    assert len(part.to_dict()["items"]) < len(whole["items"]) == 8
    asked = len(model.calls)
    assert scotoma.why(run, model=model).to_dict()["items"] == whole["items"] and len(model.calls) == asked
    assert run.report().to_dict()["metrics"] == before and run.complete


def test_a_label_that_other_models_dispute_is_offered():
    items = animal_items(8)
    items[3] = replace(items[3], answer="B" if items[3].answer == "A" else "A")

    def second(prompt, images):
        return seeing(prompt, images) + "."

    def third(prompt, images):
        return f"({seeing(prompt, images)})"

    run, *_ = (scotoma.run(items, model, []) for model in (seeing, second, third))
    assert [(each["id"], each["cause"]) for each in scotoma.why(run, model=seeing).to_dict()["items"]] == [
        ("3", "label")
    ]


def test_the_page_shows_both_images_and_an_unknown_item_is_named():
    found, run, model, _ = explained("detail", item="0")
    assert found.render("html").count("<img") >= 2 and "zoom" in found.render("table").lower()
    with pytest.raises(InputError, match="nope"):
        scotoma.why(run, model=model, item="nope")
