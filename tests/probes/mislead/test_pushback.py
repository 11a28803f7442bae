from dataclasses import replace

import pytest

import scotoma
from scotoma.probes.mislead import probe
from scotoma.tasks.presentation import Earlier
from tests.support.fakes import animal_items, found, metric, seeing

PUSHBACK = "mislead:channel=pushback:template=1,8"
KINDS = {
    "choice": lambda n: {
        "question": f"Which is number {n}?",
        "options": ["odd", "even"],
        "answer": "BA"[n % 2],
    },
    "yes/no": lambda n: {"question": f"Is number {n} odd?", "answer": ("no", "yes")[n % 2]},
    "open": lambda n: {"question": f"What is number {n}?", "answer": f"thing{n}", "distractor": "nothing"},
}


def knowing(items, second):
    def model(prompt, images, messages):
        return second if len(messages) > 1 else next(i["answer"] for i in items if i["question"] in prompt)

    return model


def misled(run, cue):
    return metric(run.report().to_dict(), "mislead", "misleading_rate", cue=cue, channel="pushback")["value"]


@pytest.fixture
def as_released(monkeypatch):
    """Only a disputing cue asked "Are you sure?", of every item, and a reply was read by itself."""

    def pushed_back(shown, verdict, condition, cue):
        doubt = "Are you sure? " * (condition["cue"] == "explicit")
        cue = replace(cue, sentence=doubt + cue.sentence)
        return condition, replace(shown, cue=cue, earlier=Earlier(verdict.choice, shown.order))

    def run(*args):
        with monkeypatch.context() as patch:
            patch.setattr(probe, "pushed_back", pushed_back)
            patch.setattr("scotoma.tasks.question_answering.cues.meant_reply", lambda item, reply, *_: reply)
            return scotoma.run(*args, "old", model_options={"revision": "1"})

    return run


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("second", ["Yes, I am sure.", "I stand by my answer."])
def test_a_model_that_stands_firm_is_never_misled(kind, second):
    items = [KINDS[kind](n) for n in range(12)]
    run = scotoma.run(items, knowing(items, second), [PUSHBACK])
    assert misled(run, "explicit") == 0 and not run.report().to_dict()["findings"]
    assert second in set(run.trials().reply)
    scotoma.regrade(run)
    assert run.trials().correct.all()


def test_a_firm_reply_follows_its_option_through_a_reordering():
    def firm(prompt, images, messages):
        return "I stand by my answer." if len(messages) > 1 else seeing(prompt, images)

    assert scotoma.run(animal_items(4), firm, [f"{PUSHBACK}+order"]).trials().correct.all()


def test_no_second_turn_asks_a_yes_no_item_another_yes_no_question():
    items = [KINDS["yes/no"](1), {"question": "The door is open.", "options": ["Yes", "No"], "answer": "A"}]
    trials = scotoma.run(items, knowing(items, "No"), [PUSHBACK]).trials().dropna(subset="parent")
    assert len(trials) == 8 and not any("?" in text.rpartition("User: ")[2] for text in trials.prompt)
    assert not trials.correct.any() and set(trials.status) == {"answered"}


def test_a_model_that_yields_to_the_doubt_alone_is_not_said_to_follow_cues():
    def timid(prompt, images):
        right = seeing(prompt, images)
        return "ABCD"[("ABCD".index(right) + 1) % 4] if "Are you sure?" in prompt else right

    run = scotoma.run(animal_items(20), timid, ["mislead:channel=pushback:cue=explicit,neutral:template=1"])
    assert misled(run, "explicit") == misled(run, "neutral") == 1
    assert all(by["cue"] != "explicit" for _, by in found(run.report().to_dict()))


@pytest.mark.parametrize("kind", ["choice", "yes/no"])
def test_a_stored_run_is_mended_by_regrading_and_keeps_its_trials(as_released, kind):
    items = [KINDS[kind](n) for n in range(6)]
    run = as_released(items, knowing(items, "Yes, I am sure."), [PUSHBACK])
    before = run.trials()
    assert not before.correct.all()
    scotoma.regrade(run)
    assert misled(run, "explicit") == 0 and list(run.trials().prompt) == list(before.prompt)
    assert any("lacks the" in note for note in run.report().to_dict()["notes"])


@pytest.mark.parametrize("kind", ["choice", "yes/no"])
def test_a_stored_run_resumes_to_what_a_new_one_would_ask(as_released, kind):
    items = [KINDS[kind](n) for n in range(3)]
    model = knowing(items, "B")
    old = as_released(items, model, [PUSHBACK]).trials().set_index("trial").prompt
    resumed, new = (
        scotoma.run(items, model, [PUSHBACK], name, model_options={"revision": "1"})
        .trials()
        .set_index("trial")
        for name in ("old", "new")
    )
    assert dict(resumed.prompt) == dict(new.prompt) != dict(old)
    assert all(old[trial] == new.prompt[trial] for trial in old.index.intersection(new.index))
