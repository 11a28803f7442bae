import itertools
import random
import socket
import threading
import time

import pytest

from scotoma.core.errors import ModelError
from scotoma.core.messages import Status
from tests.support.asking import ask, request
from tests.support.fakes import picture
from tests.support.provider_replies import CUT, Http


def numbered(count, **settings):
    return [request(str(number), **settings) for number in range(count)]


def texts(replies):
    return [reply.text for reply in replies]


def meet(signal):
    signal.wait(60)


FAULTS = {
    "HTTP 429": lambda asked: asked.error(429),
    "HTTP 500": lambda asked: asked.error(500),
    "HTTP 529": lambda asked: asked.error(529),
    "HTTP 502: Bad gateway": lambda asked: Http(502, b"<html><h1>Bad gateway</h1></html>"),
    "connection was cut": lambda asked: CUT,
    "not valid JSON": lambda asked: Http(200, b'{"choices": ['),
    "not in the provider's format": lambda asked: Http(200, {}),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_passing_fault_is_retried_in_one_layer(server, connect, provider, words):
    model = connect(provider, retries=2)
    server.script = lambda asked: FAULTS[words](asked) if len(server.asked) <= 5 else None
    (failed,), (passed,) = ask(model, numbered(1)), ask(model, numbered(1))
    assert failed.status is Status.ERROR and words in failed.error and "3 tries" in failed.error
    assert (passed.text, len(server.asked)) == ("0", 6)


def test_a_time_out_is_an_error_that_names_the_option(server, connect, provider):
    server.script = lambda asked: time.sleep(5)
    (reply,) = ask(connect(provider, timeout=0.2, retries=1), numbered(1))
    assert "-M timeout" in reply.error and "2 tries" in reply.error


def test_an_error_inside_http_200_is_an_error(server, connect):
    server.script = lambda asked: Http(200, {"error": {"code": 502, "message": "upstream is down"}})
    assert ask(connect(retries=0), numbered(1))[0].error == "HTTP 502: upstream is down"


def test_retry_after_is_honoured(server, connect, provider):
    said = (
        {"details": [{"retryDelay": "0.4s"}]} if provider == "google" else {"headers": {"Retry-After": "0.4"}}
    )
    server.script = lambda asked: asked.error(429, **said) if len(server.asked) == 1 else None
    assert texts(ask(connect(provider), numbered(1))) == ["0"]
    assert server.asked[1].time - server.asked[0].time >= 0.4


def test_concurrency_is_reached_and_never_passed(server, connect, provider):
    together = threading.Barrier(6)
    server.script = lambda asked: meet(together)
    assert texts(ask(connect(provider, concurrency=6), numbered(18))) == list(map(str, range(18)))
    assert server.busiest == 6


def test_it_backs_off_from_a_crowded_server_and_recovers(server, connect):
    model = connect(concurrency=16, retries=12)
    server.delay = 0.02
    server.script = lambda asked: asked.error(429) if server.busy > 3 else None
    assert texts(ask(model, numbered(80))) == list(map(str, range(80)))
    assert len(server.asked) < 160
    server.script, server.delay = None, 0
    ask(model, numbered(130))
    together = threading.Barrier(16)
    server.script = lambda asked: meet(together)
    assert all(texts(ask(model, numbered(16))))


def test_a_server_that_fails_three_in_ten_never_stops_the_run(server, connect):
    draw = random.Random(0)
    server.script = lambda asked: draw.choice([*FAULTS.values()])(asked) if draw.random() < 0.3 else None
    server.delay = 0.02  # so that failures come back before replies do
    assert texts(ask(connect(concurrency=64, retries=14), numbered(300))) == list(map(str, range(300)))


@pytest.mark.parametrize(
    ("provider", "status", "message", "fields"),
    [
        ("openai", 401, "Incorrect API key provided", {}),
        ("openai", 403, "Your account was flagged", {}),
        ("openai", 404, "The model m does not exist", {}),
        ("openai", 400, "m is not a valid model ID", {}),
        ("openai", 429, "You exceeded your current quota", {"code": "insufficient_quota"}),
        ("openai", 429, "Come back tomorrow", {"headers": {"Retry-After": "80000"}}),
        ("openai", 400, "Nothing here can see", {}),
        ("openai", 503, "No healthy upstream", {}),
        ("anthropic", 401, "invalid x-api-key", {}),
        ("anthropic", 404, "model: m", {}),
        ("anthropic", 400, "Your credit balance is too low", {}),
        ("google", 400, "API key not valid", {}),
        ("google", 404, "models/m is not found", {}),
        ("google", 429, "Quota exceeded", {"details": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}),
    ],
)
def test_what_no_request_escapes_stops_the_run_with_the_cause(
    server, connect, provider, status, message, fields
):
    server.script = lambda asked: asked.error(status, message, **fields)
    with pytest.raises(ModelError, match=f"HTTP {status}: {message}"):
        ask(connect(provider, concurrency=4), numbered(500))
    assert len(server.asked) < 60


def test_a_dead_server_stops_the_run(connect, provider):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"{url} cannot be asked: cannot connect"):
            ask(connect(provider, base_url=url), numbered(1))


def test_replies_that_are_paid_for_come_before_the_stop(server, connect):
    both = threading.Barrier(2)

    def script(asked):
        meet(both)
        return asked.error(402) if asked.prompt == "1" else time.sleep(0.3)

    server.script = script
    replies = connect().ask(numbered(2))
    assert next(replies)[1].text == "0"
    with pytest.raises(ModelError, match="402"):
        next(replies)


@pytest.mark.parametrize("status", [400, 500])
def test_many_bad_requests_in_a_row_do_not_condemn_a_sound_server(server, connect, status):
    server.script = lambda asked: asked.error(status) if asked.prompt.isdigit() else None
    *bad, good = ask(connect(concurrency=2, retries=1), [*numbered(30), request("fine")])
    assert {reply.status for reply in bad} == {Status.ERROR} and good.text == "fine"


def test_closing_does_not_wait_for_the_server_and_asks_no_more(server, connect):
    release = threading.Event()
    answered = []
    server.script = lambda asked: None if asked.prompt == "0" else answered.append(meet(release))
    model = connect(concurrency=4)
    replies = model.ask(numbered(100))
    next(replies)
    replies.close()
    model.close()
    assert not answered
    release.set()
    for thread in threading.enumerate():
        if thread.name == "scotoma-request":
            thread.join(60)
    assert len(server.asked) <= 5


def test_a_pictures_requests_go_together(server, connect):
    pictures = [picture((number, 0, 0)) for number in range(3)]
    ask(connect(concurrency=1), [request(each, text) for text, each in itertools.product("abc", pictures)])
    assert [asked.images[0].getpixel((0, 0))[0] for asked in server.asked] == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_one_forbidden_prompt_fails_alone(server, connect):
    server.script = lambda asked: asked.error(403, "Blocked") if asked.prompt in ("0", "3") else None
    blocked = "HTTP 403: Blocked"
    replies = ask(connect(concurrency=1), numbered(5))
    assert [reply.text or reply.error for reply in replies] == [blocked, "1", "2", blocked, "4"]
