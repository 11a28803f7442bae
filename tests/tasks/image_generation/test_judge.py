from dataclasses import replace

import pytest

import scotoma
from scotoma.core.errors import InputError, ModelError
from tests.support.fakes import Counting, metric, shown_options
from tests.support.painters import (
    drawable_items,
    is_drawn,
    no_dogs_in_the_dark,
    painter,
    sharp_eyed,
    short_sighted,
)

ITEMS = drawable_items(18)
EXPLICIT = "draw:prompt=explicit"


def standings(run):
    return {row["category"]: row["standing"] for row in run.report().to_dict()["judge"]["categories"]}


def test_the_judge_sees_the_real_pictures_first_then_each_drawing_in_both_orders_and_only_once():
    judge = Counting(sharp_eyed)
    for _ in range(2):
        run = scotoma.run(ITEMS, painter, EXPLICIT, "a", judge=judge)
    assert [is_drawn(images[0]) for _, images in judge.calls] == [False] * 36 + [True] * 36
    assert [list(shown_options(prompt)) for prompt, _ in judge.calls[-2:]] == [["cat", "dog"], ["dog", "cat"]]
    assert run.report().to_dict()["replies"]["fresh"] == 18 and run.trials().correct.all()


def test_an_answer_that_follows_the_order_or_names_no_option_does_not_pass():
    for reply in ("A", "There is no animal here."):
        judge = Counting(
            lambda p, images, reply=reply: reply if is_drawn(images[0]) else sharp_eyed(p, images)
        )
        trials = scotoma.run(ITEMS[:6], painter, EXPLICIT, judge=judge).trials()
        assert list(trials.correct) == [False] * 6 and trials.choice.isna().all()


def test_a_category_where_the_judge_is_at_chance_is_unjudged_until_a_better_judge_comes():
    run = scotoma.run(ITEMS, painter, "draw", judge=short_sighted)
    report, trials = run.report().to_dict(), run.trials()
    assert report["judge"]["unjudged"] == ["far"] and run.complete
    assert list(trials.correct.isna()) == list(trials.category == "far")
    assert metric(report, "draw", "accuracy", prompt="explicit")["n"] == 12
    row = metric(report, "draw", "judge_accuracy", prompt="explicit", category="far")
    assert (row["k"], row["n"]) == (0, 6) and "Unjudged: far (0/6)" in report["notes"][0]
    assert scotoma.regrade(run, sharp_eyed).trials().correct.all()


def test_a_judge_that_does_not_look_cannot_pass_on_lopsided_keys():
    items = [item for item in drawable_items(40) if item.answer == "A" or item.id == "1"]
    items = [replace(item, category=None) for item in items]
    run = scotoma.run(items, painter, EXPLICIT, judge=lambda prompt, images: shown_options(prompt)["cat"])
    assert standings(run) == {None: "unjudged"} and run.trials().correct.isna().all()


def test_a_faultless_judge_on_too_few_pictures_is_untested_until_the_run_grows():
    assert set(standings(scotoma.run(ITEMS, painter, EXPLICIT, "a", limit=4, judge=sharp_eyed)).values()) == {
        "untested"
    }
    assert set(standings(scotoma.run(ITEMS, painter, EXPLICIT, "a", judge=sharp_eyed)).values()) == {"judged"}


def test_a_judge_that_sees_every_subject_everywhere_is_warned_of():
    def agreeable(prompt, images):
        return sharp_eyed(prompt, images) if shown_options(prompt) else "Yes"

    notes = scotoma.run(ITEMS, painter, "draw", judge=agreeable).report().to_dict()["notes"]
    assert any("subject from another (18/36)" in note for note in notes)


@pytest.mark.parametrize(("on_drawings", "errors"), [(True, 1), (False, 6)])
def test_a_failed_judgement_is_an_error_that_is_tried_again_without_drawing_again(on_drawings, errors):
    down = [True]

    def flaky(prompt, images):
        if down and is_drawn(images[0]) == on_drawings and images[0].getpixel((0, 0))[:2] == (0, 0):
            raise TimeoutError("no reply")
        return sharp_eyed(prompt, images)

    generator = Counting(lambda prompt, images: painter(prompt, 0))
    run = scotoma.run(ITEMS, generator, EXPLICIT, "a", judge=flaky)
    assert not run.complete and run.trials().error.str.contains("the judge failed").sum() == errors
    down.clear()
    run = scotoma.run(ITEMS, generator, EXPLICIT, "a", judge=flaky)
    assert run.complete and run.trials().correct.all() and len(generator.calls) == 18


def test_a_dead_judge_is_found_before_anything_is_drawn():
    generator = Counting(lambda prompt, images: painter(prompt, 0))
    with pytest.raises(ModelError, match=r"the judge failed.*ZeroDivisionError"):
        scotoma.run(ITEMS, generator, "draw", judge=lambda prompt, images: 1 / 0)
    assert not generator.calls and not scotoma.list_runs()


def test_regrading_pictures_needs_a_judge():
    with pytest.raises(InputError, match="give --judge"):
        scotoma.regrade(scotoma.run(ITEMS[:1], painter, "draw"))


def test_a_judge_that_is_never_understood_fails_no_picture():
    def only_letters(prompt, images):
        return sharp_eyed(prompt, images) if shown_options(prompt) else "Banana."

    run = scotoma.run(ITEMS[:6], painter, "draw", judge=only_letters)
    report = run.report().to_dict()
    assert [metric(report, "draw", "accuracy", prompt=each)["n"] for each in ("explicit", "implicit")] == [
        6,
        0,
    ]
    assert run.complete and any("grades of 6 images do not count" in note for note in report["notes"])
    unmeasured = [replace(item, pictures=()) for item in ITEMS[:2]]
    run = scotoma.run(unmeasured, painter, "draw", judge=lambda prompt, images: "Banana.")
    assert run.trials().correct.isna().all()
    notes = scotoma.regrade(run, lambda prompt, images: "A").report().to_dict()["notes"]
    assert any("failed 2 images by giving no answer" in note for note in notes)


def test_the_report_names_a_category_under_the_thresholds_though_it_is_the_only_one():
    dark = [item for item in drawable_items(36) if item.category == "dark"]
    report = scotoma.run(dark, no_dogs_in_the_dark, EXPLICIT, judge=sharp_eyed).report()
    row = {"category": "dark", "prompt": "explicit", "pictures": "6/12", "pairs": "0/6", "sure": "yes"}
    assert report.to_dict()["lists"]["weak_categories"] == [row]
    assert "70% of pairs right in: dark." in report.render("html")
    for generator, judge in ((painter, sharp_eyed), (no_dogs_in_the_dark, lambda prompt, images: "A")):
        report = scotoma.run(dark, generator, EXPLICIT, judge=judge).report()
        assert report.to_dict()["lists"]["weak_categories"] == []
