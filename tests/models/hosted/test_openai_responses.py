import pytest

import scotoma
from scotoma.core.messages import Status
from tests.support.asking import ask, request
from tests.support.fakes import animal_items, picture, seeing
from tests.support.provider_replies import Say

ELSEWHERE = "This model is only supported in v1/responses and not in v1/chat/completions."


def test_a_model_that_is_on_responses_alone_is_found_there_and_its_cache_is_priced(server, official):
    server.model = seeing
    server.script = lambda asked: asked.error(404, ELSEWHERE) if asked.provider == "openai" else None
    prices = {"input_price": 10, "output_price": 0, "cached_input_price": 1, "reasoning_effort": "low"}
    report = (
        scotoma.run(animal_items(2), "openai:m", ["order"], model_options=prices | {"concurrency": 1})
        .report()
        .to_dict()
    )
    assert report["complete"] and report["counts"]["answered"] == 8
    last = server.asked[-1].body
    assert (last["store"], last["reasoning"], last["prompt_cache_options"]) == (
        False,
        {"effort": "low"},
        {"mode": "explicit"},
    )
    assert last["input"][0]["content"][0]["prompt_cache_breakpoint"] == {"mode": "explicit"}
    assert report["cost"] == pytest.approx(8 * (60 * 1 + 40 * 12.5) / 1e6)


@pytest.mark.parametrize(
    ("say", "status"),
    [
        (Say("A", likeliest={"A": 0.6, "B": 0.2}), Status.ANSWERED),
        (Say("", "length"), Status.TRUNCATED),
        (Say("No.", "refusal"), Status.REFUSED),
    ],
)
def test_its_replies_are_read(say, status, server, connect):
    server.script = lambda asked: say
    (reply,) = ask(connect(api="responses"), [request(picture("red"), "Which?", labels=("A", "B"))])
    assert (reply.text, reply.status) == (say.text, status) and reply.seconds > 0
    assert reply.probabilities == (say.likeliest and pytest.approx({"A": 0.75, "B": 0.25}))
