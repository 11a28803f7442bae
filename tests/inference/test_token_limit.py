import pytest

import scotoma
from tests.support.commands import scotoma as command
from tests.support.commands import write_items
from tests.support.fakes import animal_items, cued_letter, metric, seeing
from tests.support.providers import Say, Server

CUES = ["mislead:cue=explicit,neutral:template=1,8"]


def needing(tokens_for):
    """An always-right model that works for a while first, and is cut off by a lower limit."""

    def script(asked):
        limit = asked.body.get("max_tokens") or asked.body["max_completion_tokens"]
        if limit < tokens_for(asked.prompt):
            return Say("Let me weigh the options. " + "x" * (limit % 97), "length")
        return Say(f"Having weighed them, the answer is {seeing(asked.prompt, asked.images)}.")

    return script


def profile(server, count, probes, **flags):
    options = server.options(**flags.pop("options", {}))
    return scotoma.run(animal_items(count), "openai:unheard-of", probes, model_options=options, **flags)


def test_a_model_that_explains_itself_under_a_cue_is_not_misled():
    with Server(script=needing(lambda prompt: 200 if cued_letter(prompt) else 1)) as server:
        report = profile(server, 30, CUES).report().to_dict()
    assert metric(report, "mislead", "misleading_rate", cue="explicit")["value"] == 0
    assert report["counts"]["truncated"] == 0 and not report["findings"]


def test_a_category_that_takes_longer_is_not_weak():
    with Server(script=needing(lambda prompt: 900 if "dark" in prompt else 1)) as server:
        report = profile(server, 60, []).report().to_dict()
    assert metric(report, "baseline", "accuracy")["value"] == 1 and not report["findings"]


def test_a_thinking_model_of_any_name_gets_its_accuracy_and_few_requests_are_wasted():
    with Server(script=needing(lambda prompt: 3000)) as server:
        report = profile(server, 100, ["repeat"]).report().to_dict()
    assert metric(report, "baseline", "accuracy")["k"] == 100 and len(server.asked) < 230


def test_a_limit_that_the_user_set_is_kept():
    with Server(script=needing(lambda prompt: 200)) as server:
        report = profile(server, 4, [], options={"max_tokens": 50}).report()
    assert {asked.body["max_tokens"] for asked in server.asked} == {50} and not report.is_readable


def test_asking_again_stays_within_the_budget():
    with Server(script=needing(lambda prompt: 3000)) as server:
        report = profile(server, 40, [], max_requests=25).report().to_dict()
    assert len(server.asked) <= 25 and not report["complete"] and report["counts"]["truncated"] == 0


def gibberish(prompt, images):
    return "Lorem ipsum dolor."


@pytest.mark.parametrize(("flags", "status", "asked"), [((), 1, 20), (("--allow-unread",), 0, 60)])
def test_a_run_whose_replies_cannot_be_read_stops_early_and_shows_some(flags, status, asked):
    model = f"python:{__name__}:gibberish"
    done = command("run", write_items(60), "--model", model, "--probe", "none", *flags, status=status)
    assert "Lorem ipsum" in done.stdout and len(scotoma.list_runs()[0].trials()) == asked
