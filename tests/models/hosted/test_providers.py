"""Each provider's requests and replies, through its own SDK."""

import pytest

from scotoma.core.messages import Decoding, Request, Status, Turn
from tests.support.asking import ask, request
from tests.support.fakes import picture
from tests.support.provider_replies import Http, Say

RED, BLUE = picture("red"), picture("blue")


def test_turns_and_pictures_arrive_in_order(server, connect, provider):
    turns = (
        Turn("system", ("Be brief.",)),
        Turn("user", ("Is ", BLUE, " darker than ", RED, "?")),
        Turn("assistant", ("Yes.",)),
        Turn("user", ("Sure? 确定吗",)),
    )
    ask(connect(provider), [Request(turns, Decoding(9))])
    (asked,) = server.asked
    assert [part.get("text") for part in asked.parts] == [
        "Is ",
        None,
        " darker than ",
        None,
        "?",
        "Yes.",
        "Sure? 确定吗",
    ]
    assert [image.getpixel((0, 0)) for image in asked.images] == [(0, 0, 255), (255, 0, 0)]
    assert asked.settings["temperature"] == 0
    if provider == "google":
        assert asked.path.endswith("/models/m:generateContent")
        assert [turn["role"] for turn in asked.body["contents"]] == ["user", "model", "user"]
        assert asked.body["systemInstruction"] == {"parts": [{"text": "Be brief."}]}
        assert asked.settings["maxOutputTokens"] == 9
    else:
        assert (asked.body["model"], asked.body["max_tokens"]) == ("m", 9)
        assert (asked.body.get("system") or asked.body["messages"][0]["content"]) == "Be brief."


def test_thoughts_are_counted_but_kept_out_of_the_answer(server, connect, provider):
    server.script = lambda asked: Say("B", thoughts="Maybe A.")
    (reply,) = ask(connect(provider), [request("?")])
    assert (reply.text, reply.status, reply.input_tokens, reply.output_tokens) == (
        "B",
        Status.ANSWERED,
        100,
        32,
    )
    assert reply.details == {"reasoning_tokens": 30, "cached_tokens": 60, "model": "served"}
    assert reply.notes == ()


def test_stops_become_statuses(server, connect, provider):
    says = {"no": Say("I cannot.", "refusal"), "cut": Say("The ans", "length"), "mute": Say("")}
    server.script = lambda asked: says[asked.prompt]
    replies = ask(connect(provider), list(map(request, says)))
    assert [(reply.text, reply.status, reply.notes) for reply in replies] == [
        ("I cannot.", Status.REFUSED, ()),
        ("The ans", Status.TRUNCATED, ()),
        ("", Status.ANSWERED, ()),
    ]


def test_a_limit_spent_on_thoughts_is_truncated_with_advice(server, connect, provider):
    server.script = lambda asked: Say("", "length", thoughts="A, or")
    (reply,) = ask(connect(provider), [request("?")])
    assert (reply.text, reply.status) == ("", Status.TRUNCATED)
    assert "-M max_tokens" in reply.notes[0]


@pytest.mark.parametrize(
    ("provider", "answer"),
    [
        ("openai", Http(200, {"choices": [{"finish_reason": "content_filter"}]})),
        ("openai", Http(400, {"error": {"message": "Not allowed.", "code": "content_policy_violation"}})),
        ("openai", Http(403, {"error": {"message": "Your input was flagged", "code": 403}})),
        ("anthropic", Http(400, {"error": {"message": "Output blocked by content filtering policy"}})),
        ("google", Http(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})),
        ("google", Http(200, {"candidates": [{"finishReason": "RECITATION"}]})),
    ],
)
def test_a_filter_is_a_refusal_and_is_not_retried(server, connect, provider, answer):
    server.script = lambda asked: answer
    assert ask(connect(provider), [request("?")])[0].status is Status.REFUSED
    assert len(server.asked) == 1


def test_a_server_may_leave_out_usage_and_send_parts(server, connect):
    parts = [{"type": "thinking", "thinking": "A?"}, {"type": "text", "text": "B"}]
    server.script = lambda asked: Http(200, {"choices": [{"message": {"content": parts}}]})
    (reply,) = ask(connect(), [request("?")])
    assert (reply.text, reply.input_tokens, reply.details) == ("B", None, None)


@pytest.mark.parametrize("provider", ["openai", "google"])
def test_logprobs_give_the_options_probabilities(server, connect, provider):
    server.script = lambda asked: Say("B", likeliest={"B": 0.5, " B": 0.1, "A": 0.2, "The": 0.2})
    plain, labelled = ask(
        connect(provider, concurrency=1), [request("?"), request("?", labels=("A", "B", "C"))]
    )
    assert labelled.probabilities == pytest.approx({"A": 0.25, "B": 0.75, "C": 0})
    assert plain.probabilities is None
    assert ["logprobs" in asked.settings for asked in server.asked] == [False, True]


def test_options_pass_through_as_json(server, connect, provider):
    ask(connect(provider, top_k="5", extra='{"a": [true]}', effort="low", tiles=1), [request("?")])
    sent = server.asked[0].settings
    assert (sent["topK" if provider == "google" else "top_k"], sent["extra"], sent["effort"]) == (
        5,
        {"a": [True]},
        "low",
    )
    assert not {"tiles", "base_url"} & sent.keys()


def test_options_go_where_the_provider_wants_them(server, connect):
    ask(connect(detail="low", logprobs="false"), [request(RED, labels=("A",))])
    assert server.asked[0].parts[0]["image_url"]["detail"] == "low"
    assert server.asked[0].body.keys() == {
        "model",
        "messages",
        "temperature",
        "max_tokens",
        "logprobs",
    }
    ask(connect("google", thinking_budget=0, safety_settings="[]"), [request("?")])
    assert server.asked[1].body["safetySettings"] == []
    assert server.asked[1].settings["thinkingConfig"] == {"thinkingBudget": 0}


def test_openai_itself_gets_the_newer_limit_and_a_cache_key(server, connect, official):
    ask(connect(concurrency=1), [request(RED, "a"), request(RED, "b"), request(BLUE, "a")])
    first, second, lone = (asked.body for asked in server.asked)
    assert first["max_completion_tokens"] == 8 and "max_tokens" not in first
    assert first["prompt_cache_key"] == second["prompt_cache_key"]
    assert "prompt_cache_key" not in lone


def test_anthropic_caches_a_picture_only_if_it_is_asked_about_again(server, connect):
    requests = [
        request(RED, BLUE, "a"),
        request(BLUE, "a"),
        request(RED, BLUE, "b"),
        request("a"),
        request("b"),
    ]
    ask(connect("anthropic", concurrency=1), requests)
    marks = [["cache_control" in part for part in asked.parts] for asked in server.asked]
    assert marks == [[False, True, False]] * 2 + [[False, False], [False], [False]]


@pytest.mark.parametrize(
    ("rivals", "shares"),
    [([{"token": "A", "logprob": 0}, {"token": "B", "logprob": None}], {"A": 1, "B": 0}), ({"A": 0}, None)],
)
def test_odd_logprobs_and_usage_do_not_cost_the_reply(server, connect, rivals, shares):
    choice = {"message": {"content": "A"}, "logprobs": {"content": [{"token": "A", "top_logprobs": rivals}]}}
    usage = {"prompt_tokens": 3, "prompt_tokens_details": [1]}
    server.script = lambda asked: Http(200, {"choices": [choice], "usage": usage})
    (reply,) = ask(connect(), [request("?", labels=("A", "B"))])
    assert (reply.text, reply.probabilities, reply.input_tokens) == ("A", shares, 3)


def test_anthropics_base_url_may_end_in_its_version(server, connect):
    ask(connect("anthropic", base_url=server.url("anthropic") + "/v1"), [request("?")])
    assert server.asked[0].path == "/v1/messages"
