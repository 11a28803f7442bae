import pytest

from scotoma.core.errors import ModelError
from scotoma.core.messages import Status
from tests.support.asking import ask, request
from tests.support.fakes import picture
from tests.support.provider_replies import Http

LABELLED = [request(str(number), labels=("A", "B")) for number in range(12)]


def refusing(refusals):
    def script(asked):
        return next((asked.error(*said) for name, said in refusals.items() if name in asked.settings), None)

    return script


def test_a_reasoning_model_gets_our_defaults_dropped_or_swapped_once(server, connect):
    server.script = refusing(
        {
            "max_tokens": (400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
            "temperature": (400, "Unsupported value: 'temperature' does not support 0 with this model."),
            "logprobs": (403, "You are not allowed to request logprobs from this model"),
        }
    )
    model = connect(concurrency=1, retries=0)
    replies = ask(model, LABELLED[:6]) + ask(model, LABELLED[6:])
    assert [reply.text for reply in replies] == list(map(str, range(12)))
    assert len(server.asked) == 12 + 3
    assert server.asked[-1].body.keys() == {"model", "messages", "max_completion_tokens"}
    (notes,) = {reply.notes for reply in replies}
    assert [note.split()[3].strip(",") for note in notes] == ["temperature", "logprobs", "max_tokens"]


def test_our_temperature_gives_way_to_the_users_thinking(server, connect):
    server.script = refusing(
        {"temperature": (400, "`temperature` may only be set to 1 when thinking is enabled")}
    )
    replies = ask(connect("anthropic", thinking='{"type": "adaptive"}'), LABELLED)
    assert all(reply.text and "temperature" in reply.notes[0] for reply in replies)


def test_a_refused_seed_is_dropped_but_the_temperature_stays(server, connect):
    server.script = refusing({"seed": (400, 'Unknown name "seed"')})
    (reply,) = ask(connect("google", temperature=0.7), [request("?", temperature=0.7, seed=3)])
    assert [asked.settings.get("seed") for asked in server.asked] == [3, None]
    assert server.asked[1].settings["temperature"] == 0.7 and "seed" in reply.notes[0]


@pytest.mark.parametrize("status", [400, 500])
def test_logprobs_that_break_a_server_without_a_word_are_dropped(server, connect, status):
    server.script = refusing({"logprobs": (status, "Oops")})
    replies = ask(connect(), LABELLED)
    assert all(reply.text and "logprobs" in reply.notes[0] for reply in replies)


@pytest.mark.parametrize("option", ["temperature", "verbosity"])
def test_a_refused_option_of_the_users_stops_the_run(server, connect, provider, option):
    server.script = refusing({option: (400, f"{option} is not supported here")})
    with pytest.raises(
        ModelError, match=f'refuses the option "{option}": HTTP 400: {option} is not supported here'
    ):
        ask(connect(provider, **{option: 0}), [request("?")])


def test_a_refusal_that_echoes_the_request_blames_only_its_own_field(server, connect):
    def script(asked):
        problem = {"loc": ["body", "logprobs"], "msg": "Extra inputs are not permitted", "input": asked.body}
        return Http(422, {"detail": [problem]}) if "logprobs" in asked.body else None

    server.script = script
    (reply,) = ask(connect(), LABELLED[:1])
    assert len(reply.notes) == 1 and server.asked[1].body["temperature"] == 0


def test_a_prompt_that_is_too_long_fails_alone(server, connect):
    words = "'max_tokens' is too large: this model's maximum context length is 4096 tokens"
    server.script = lambda asked: asked.error(400, words) if asked.prompt == "long" else None
    long, short = ask(
        connect(concurrency=1, max_tokens=8), [request(picture("red"), "long"), request("short")]
    )
    assert (long.status, long.error) == (Status.ERROR, f"HTTP 400: {words}")
    assert (short.text, short.notes) == ("short", ())


def test_logprobs_that_are_rejected_without_a_word_cost_three_requests(server, connect):
    server.script = refusing({"logprobs": (400, "Oops")})
    ask(connect(concurrency=1), LABELLED)
    assert len(server.asked) == len(LABELLED) + 3
