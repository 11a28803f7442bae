import json
import math
import socket

import pytest

from scotoma.core.errors import ModelError
from scotoma.core.messages import Status
from scotoma.core.pictures import Picture
from scotoma.models.hosted import batches
from scotoma.models.hosted.anthropic_api import AnthropicBatches
from scotoma.models.hosted.openai_api import OpenAIBatches
from tests.support.asking import request
from tests.support.fakes import picture
from tests.support.provider_replies import CUT, Http, Say


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    return request.param


class Died(BaseException):
    pass


class Ledger(dict):
    """Keeps only JSON, and can die at its Nth write."""

    dies_at = None
    writes = 0

    def __setitem__(self, name, value):
        self.writes += 1
        if self.writes == self.dies_at:
            raise Died
        super().__setitem__(name, json.loads(json.dumps(value)))


def numbered(*numbers):
    return [request(str(number)) for number in numbers]


def batch(model, requests, ledger=None, tell=lambda line: None):
    answered = list(model.ask_in_batches(requests, Ledger() if ledger is None else ledger, tell))
    assert sorted(index for index, _ in answered) == list(range(len(requests)))
    return [reply for _, reply in sorted(answered, key=lambda each: each[0])]


def texts(replies):
    return "".join(reply.text or "-" for reply in replies)


def interrupted(model, requests, ledger):
    def tell(line):
        if line.startswith("Waiting"):
            raise Died

    with pytest.raises(Died):
        batch(model, requests, ledger, tell)


def creating(route):
    return route.startswith("POST") and route.endswith("batches")


def test_shuffled_and_partial_results_are_joined_by_id(server, connect, provider):
    script = {"2": CUT, "4": Http(500, {"error": {"message": "oops"}}), "5": Say("", "length")}
    server.script, ledger = lambda asked: script.get(asked.prompt), Ledger()
    replies = batch(connect(provider), numbered(1, 2, 3, 4, 5, 1), ledger)
    assert texts(replies) == "1-3--1"
    assert "no result for this request" in replies[1].error and "oops" in replies[3].error
    assert (replies[4].status, replies[0].input_tokens, ledger) == (Status.TRUNCATED, 100, {})
    server.script = None
    assert texts(batch(connect(provider), numbered(2, 4), ledger)) == "24"
    assert not any(asked.path for asked in server.asked)


def test_jobs_are_split_by_count_and_bytes(server, connect, provider, monkeypatch):
    assert texts(batch(connect(provider, batch_size=2), numbered(*range(5)))) == "01234"
    assert [len(job.results) for job in server.batches.jobs] == [2, 2, 1]
    most = server.batches.jobs[0].size * 2 - 30
    monkeypatch.setattr(OpenAIBatches if provider == "openai" else AnthropicBatches, "most_bytes", most)
    assert texts(batch(connect(provider), numbered(*range(7)))) == "0123456"
    assert [len(job.results) for job in server.batches.jobs[3:]] == [3, 3, 1]


@pytest.mark.parametrize("ending", ["expired", "cancelled"])
def test_a_job_that_ends_early_keeps_its_results(server, connect, provider, ending):
    server.batches.ending = ending
    replies = batch(connect(provider), numbered(*range(4)))
    assert texts(replies) == "01--" and ending[:6] in replies[3].error


def test_a_later_call_reattaches_with_more_or_fewer_requests(server, connect, provider):
    ledger = Ledger()
    shown = request(picture("red", (40, 20)), "0")
    interrupted(connect(provider, max_side=10), [shown, *numbered(1, 2)], ledger)
    assert [job["id"] for job in ledger.values()] == ["batch_0"]
    assert texts(batch(connect(provider, max_side=10), numbered(1, 3), ledger)) == "13"
    replies = batch(connect(provider, max_side=10), [shown, *numbered(2)], ledger)
    assert texts(replies) == "02" and replies[0].details["resized"][0]["to"] == [10, 5]
    assert ([asked.prompt for asked in server.asked], ledger) == (list("0123"), {})


def test_replies_that_were_not_yet_stored_stay_in_the_ledger(server, connect, provider):
    ledger = Ledger()
    replies = connect(provider).ask_in_batches(numbered(0, 1, 2), ledger, print)
    assert [next(replies)[0], next(replies)[0]] == [0, 1]
    replies.close()
    assert texts(batch(connect(provider), numbered(1, 2), ledger)) == "12"
    assert (len(server.batches.jobs), ledger) == (1, {})


def test_dying_between_creating_a_job_and_saving_its_id_pays_nothing_twice(server, connect, provider):
    ledger = Ledger()
    ledger.dies_at = 2
    with pytest.raises(Died):
        batch(connect(provider), numbered(0, 1), ledger)
    assert [job["id"] for job in ledger.values()] == [None] and len(server.batches.jobs) == 1
    # Another model's job, newer, and with the very same requests.
    server.script = lambda asked: Say("X")
    assert texts(batch(connect(provider, "other"), numbered(0, 1), ledger)) == "XX"
    assert texts(batch(connect(provider), numbered(0, 1), ledger)) == "01"
    assert (len(server.batches.jobs), ledger) == (2, {})


def test_a_job_that_was_never_made_is_made_now(server, connect, provider):
    batch(connect(provider), numbered(8, 9))
    failures = [Http(500, {})]
    server.before = lambda route: failures.pop() if failures and creating(route) else None
    assert texts(batch(connect(provider), numbered(0, 1))) == "01"
    assert len(server.batches.jobs) == 2


def test_a_job_whose_creation_went_unheard_is_not_made_again(server, connect, provider):
    server.after = lambda route: CUT if creating(route) else None
    assert texts(batch(connect(provider), numbered(0, 1))) == "01"
    assert len(server.batches.jobs) == 1


def test_polling_and_fetching_survive_faults(server, connect, provider):
    faults = iter([Http(503, b"down"), CUT, Http(200, b"{"), Http(200, {}), None, Http(429, {}), None, CUT])
    server.before = lambda route: next(faults, None) if route.startswith("GET") else None
    assert texts(batch(connect(provider), numbered(0, 1))) == "01"
    assert len(server.batches.jobs) == 1 and next(faults, "spent") == "spent"


def test_polls_back_off_up_to_poll_seconds(server, connect, monkeypatch):
    waits, server.batches.polls = [], 8
    model = connect(poll_seconds=0.01)
    monkeypatch.setattr("time.sleep", lambda seconds: seconds and waits.append(seconds))
    batch(model, numbered(0))
    assert waits == sorted(waits) and (waits[0], waits[-1], len(waits)) == (0.002, 0.01, 8)


def test_a_job_that_the_provider_has_lost_gives_errors_and_is_forgotten(server, connect, provider):
    ledger, server.batches.polls = Ledger(), math.inf
    interrupted(connect(provider), numbered(0), ledger)
    server.batches.jobs.clear()
    assert "unknown to the provider" in batch(connect(provider), numbered(0), ledger)[0].error
    assert ledger == {}


def test_a_refused_default_is_dropped_and_the_requests_go_again(server, connect, provider):
    server.script = lambda asked: asked.error(400, "no temperature") if "temperature" in asked.body else None
    replies = batch(connect(provider), numbered(0, 1))
    assert texts(replies) == "01" and "temperature" in replies[1].notes[0]
    assert len(server.batches.jobs) == 2


def test_the_providers_own_service_is_tried_once_before_a_job_is_made(server, connect, provider, official):
    server.script = lambda asked: asked.error(400, "no temperature") if "temperature" in asked.body else None
    assert texts(batch(connect(provider), numbered(0, 1))) == "01"
    assert len(server.batches.jobs) == 1


def test_what_no_request_escapes_stops_the_run(server, connect, provider):
    ledger = Ledger()
    server.script = lambda asked: asked.error(400, "top_k is unknown")
    with pytest.raises(ModelError, match='refuses the option "top_k"'):
        batch(connect(provider, top_k=1), numbered(0, 1), ledger)
    server.before = lambda route: Http(401, {"error": {"message": "bad key"}})
    with pytest.raises(ModelError, match="bad key"):
        batch(connect(provider), numbered(0, 1), ledger)
    assert ledger == {}


def test_a_job_too_large_for_openais_queue_goes_in_parts(server, connect):
    server.batches.failure = lambda size: (
        {"code": "token_limit_exceeded", "message": "full"} if size > 2 else None
    )
    assert texts(batch(connect(), numbered(*range(8)))) == "01234567"
    assert len(server.asked) == 8
    server.batches.failure = lambda size: {"code": "model_not_found", "message": "no such model"}
    with pytest.raises(ModelError, match="failed: no such model"):
        batch(connect(), numbered(0))


def test_a_damaged_picture_fails_alone(server, connect, provider):
    damaged = Picture.from_bytes(picture("red").read()[:45], "broken.png")
    replies = batch(connect(provider), [request(damaged, "0"), request("1")])
    assert texts(replies) == "-1" and "broken.png" in replies[0].error


def test_a_server_without_batches_says_so(server, connect, provider):
    server.before = lambda route: Http(404, {"error": {"message": "Not found"}})
    with pytest.raises(ModelError, match="no batch API: leave out --batch"):
        batch(connect(provider), numbered(0))


def test_a_dead_server_is_not_waited_for_as_an_outage_is(connect, provider, monkeypatch):
    monkeypatch.setattr(batches, "_LONGEST_OUTAGE", 1)
    told = []
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        model = connect(provider, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(ModelError, match="cannot connect"):
            batch(model, numbered(0), tell=told.append)
    assert told == []
