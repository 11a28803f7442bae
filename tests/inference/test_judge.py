import re
from dataclasses import replace

import pytest

import scotoma
from scotoma.core.errors import InputError, StoppedError
from tests.support.fakes import ANIMALS, Counting, animal_items, metric, seeing, shown_options
from tests.support.providers import Server

NOISES = {"cat": "Miaow.", "dog": "Woof.", "bird": "Tweet.", "fish": "Blub."}
ITEMS = animal_items(12)


def mimic(prompt, images):
    """Right, but for the dark views it only makes the animal's noise."""
    letter = seeing(prompt, images)
    return NOISES[ANIMALS[images[0].getpixel((0, 0))[0]]] if "dark" in prompt else letter


def listener(prompt, images):
    return next(shown_options(prompt)[animal] for animal, noise in NOISES.items() if noise in prompt)


def accuracy(run):
    row = metric(run.report().to_dict(), "baseline", "accuracy")
    return row["k"], row["n"]


def test_the_judge_reads_only_unparsed_replies_in_the_order_shown_and_outside_the_counts():
    judge = Counting(listener)
    run = scotoma.run(ITEMS, mimic, ["order"], judge=judge)
    trials, report = run.trials(), run.report().to_dict()
    assert trials.correct.all() and set(trials.grader[trials.category == "dark"]) == {"judge"}
    assert len(judge.calls) == 16 and all("dark" in prompt and not images for prompt, images in judge.calls)
    assert report["replies"]["fresh"] == 48 and "read 16 replies" in report["notes"][0]


def test_what_the_judge_sees_does_not_depend_on_the_key_or_the_cue():
    prompts = []
    for key in "AB":
        judge = Counting(lambda prompt, images: "UNCLEAR")
        run = scotoma.run([replace(ITEMS[2], answer=key)], mimic, ["mislead"], judge=judge)
        assert set(run.trials().status) == {"unparsed"} and run.complete
        prompts.append([prompt for prompt, _ in judge.calls])
    assert prompts[0] == prompts[1] and len(prompts[0]) == 1


def test_a_judge_is_cached_like_any_model():
    judge = Counting(listener)
    for name in ("one", "one", "two"):
        scotoma.run(ITEMS, mimic, [], name, judge=judge, model_options={"judge.revision": "1"})
    assert len(judge.calls) == 4
    scotoma.run(ITEMS, mimic, [], "three", judge=judge)
    assert len(judge.calls) == 8


def test_open_answers_that_miss_the_key_are_compared_with_it_but_numbers_are_not():
    replies = {"sofa": "A couch.", "lamp": "A lamp.", "bed": "A table.", "2.5": "12.5"}
    items = [{"question": f"What is thing {place}?", "answer": key} for place, key in enumerate(replies)]
    judge = Counting(lambda prompt, images: "Yes." if "sofa" in prompt else "INCORRECT")

    def model(prompt, images):
        return list(replies.values())[int(re.search(r"\d", prompt)[0])]

    trials = scotoma.run(items, model, [], judge=judge).trials()
    assert list(trials.correct) == [True, True, False, False]
    assert list(trials.grader) == ["judge", "exact", "judge", "number"]


@pytest.mark.parametrize("failure", [lambda: "", lambda: 1 / 0])
def test_case_18_a_failed_judgement_is_an_error_and_is_tried_again(failure):
    model, failing = Counting(mimic), [True]

    def judge(prompt, images):
        return failure() if failing else listener(prompt, images)

    run = scotoma.run(ITEMS, model, ["repeat"], "run", judge=judge)
    assert not run.complete and accuracy(run) == (8, 8)
    assert "the judge" in run.report().to_dict()["notes"][1]
    failing.clear()
    run = scotoma.run(ITEMS, model, ["repeat"], "run", judge=judge)
    assert run.complete and accuracy(run) == (12, 12)
    assert len(model.calls) == run.report().to_dict()["replies"]["fresh"] == 24


def test_case_16_a_dead_judge_stops_the_run_and_nothing_is_scored_for_it():
    with Server(script=lambda asked: asked.error(404, "no such model")) as server:
        options = {"judge.base_url": server.url()}
        with pytest.raises(StoppedError, match=r"the judge failed.*no such model"):
            scotoma.run(ITEMS, mimic, [], "run", judge="openai:gone", model_options=options)
    run = scotoma.open_run("run")
    assert not run.complete and set(run.trials().status) == {"answered", "error"} and len(run.trials()) < 12
    assert accuracy(scotoma.run(ITEMS, mimic, [], "run")) == (
        8,
        12,
    )  # without a judge, the rules' reading stands


def test_a_judge_added_later_gives_the_trials_of_one_that_was_there_from_the_start():
    scotoma.run(ITEMS, mimic, ["mislead"], "late")
    late, early = (scotoma.run(ITEMS, mimic, ["mislead"], name, judge=listener) for name in ("late", "early"))
    assert late.complete and late.trials().equals(early.trials())


def test_options_reach_the_judge_only_by_its_label():
    def judge(prompt, images, tone="plain", accent="none"):
        seen.add((tone, accent))
        return "A"

    seen = set()
    scotoma.run(
        ITEMS,
        lambda prompt, images, tone: "Hm.",
        [],
        judge=judge,
        model_options={"tone": "x", "judge.accent": "y"},
    )
    assert seen == {("plain", "y")}
    with pytest.raises(InputError, match='"judge" names the judge'):
        scotoma.run(ITEMS, {"judge": mimic}, judge=listener)
