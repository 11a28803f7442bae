"""Whole runs against a server."""

import itertools
import random
import signal
import subprocess
import threading

import pandas as pd
import pytest

import scotoma
from scotoma.core.errors import ModelError
from tests.support import commands
from tests.support.fakes import always_a, animal_items, gullible, metric, seeing
from tests.support.provider_replies import CUT, Http, Say

COLUMNS = ["trial", "parent", "item", "probe", "condition", "prompt", "reply", "status", "choice", "correct"]


def run(server, items, provider="openai", probes=(), options=None, **keywords):
    options = server.options(provider, **options or {})
    return scotoma.run(items, f"{provider}:m", list(probes), model_options=options, **keywords)


def trials(finished):
    return finished.trials()[COLUMNS].sort_values("trial").reset_index(drop=True)


def test_a_hosted_run_has_the_trials_of_the_same_model_run_here(server, provider):
    server.model, items = gullible, animal_items(3)
    probes = ["blind", "mislead:cue=explicit"]
    expected = trials(scotoma.run(items, gullible, probes))
    pd.testing.assert_frame_equal(trials(run(server, items, provider, probes)), expected)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_two_stage_probe_takes_a_second_batch(server, provider):
    server.model, items, probes = gullible, animal_items(3), ["mislead:cue=explicit"]
    expected = trials(scotoma.run(items, gullible, probes))
    pd.testing.assert_frame_equal(trials(run(server, items, provider, probes, batch=True)), expected)
    assert len(server.batches.jobs) == 2 and not any(asked.path for asked in server.asked)


def test_a_new_checkpoint_under_an_old_name_is_asked_afresh(server):
    items = animal_items(4)
    server.model = seeing
    assert set(run(server, items, name="old").trials().correct) == {True}
    server.model = always_a
    assert set(run(server, items, name="new").trials().reply) == {"A"}
    for name in ("vouched for", "vouched for again"):
        run(server, items, name=name, options={"revision": "2"})
    assert len(server.asked) == 12


def test_a_server_that_always_says_404_leaves_no_accuracy(server):
    server.script = lambda asked: Http(404, b"Not Found")
    with pytest.raises(ModelError, match="HTTP 404: Not Found"):
        run(server, animal_items(50), name="r")
    assert len(server.asked) <= 16
    with pytest.raises(scotoma.InputError):
        scotoma.open_run("r")


def test_requests_that_stay_rate_limited_are_errors_and_not_wrong_answers(server):
    server.model, items = seeing, animal_items(10)
    server.script = lambda asked: asked.error(429) if asked.prompt.split("?")[0][-1] in "37" else None
    report = run(server, items, options={"retries": 3}).report().to_dict()
    accuracy = metric(report, "baseline", "accuracy")
    assert (accuracy["k"], accuracy["n"], report["counts"]["error"], report["complete"]) == (8, 8, 2, False)
    server.script, server.asked = None, []
    # Besides the two, the eight stored requests show that the server still has the same model.
    assert run(server, items).report().complete and len(server.asked) == 2 + 8


def test_a_higher_limit_misses_the_cache(server):
    server.script = lambda asked: Say("", "length", "Hm") if asked.body["max_tokens"] < 999 else Say("A")
    items = animal_items(2)
    report = run(server, items, options={"revision": "1", "max_tokens": 64}).report()
    assert report.to_dict()["counts"]["truncated"] == 2 and "max_tokens" in report.render()
    assert set(run(server, items, options={"revision": "1", "max_tokens": 999}).trials().status) == {
        "answered"
    }


def start(server, *more):
    command = [
        *commands.COMMAND,
        "run",
        "items.jsonl",
        "-m",
        "openai:m",
        "-M",
        f"base_url={server.url()}",
        *more,
    ]
    return subprocess.Popen(
        command, env=commands.ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )


def test_random_failures_and_three_kills_lose_and_double_nothing(server):
    server.model, data = gullible, commands.write_items(8)
    expected = trials(run(server, data, probes=["mislead:cue=explicit"], name="calm"))
    draw, answered = random.Random(0), itertools.count(1)
    faults = [Http(500, {}), Http(429, {}, {"Retry-After": "0"}), Http(200, b"{"), CUT]

    def script(asked):
        if draw.random() < 0.3:
            return draw.choice(faults)
        if next(answered) in (5, 35, 70):
            process.kill()
        return None

    server.script, statuses = script, []
    for _ in range(4):
        process = start(server, "--probe=mislead:cue=explicit", "--name=rough")
        process.communicate()
        statuses.append(process.returncode)
    assert statuses == [-signal.SIGKILL] * 3 + [0]
    pd.testing.assert_frame_equal(trials(scotoma.open_run("rough")), expected)


def test_ctrl_c_does_not_wait_for_the_server(server):
    commands.write_items(2)
    heard, release = threading.Event(), threading.Event()
    server.script = lambda asked: heard.set() or (release.wait(300) and CUT)
    process = start(server)
    try:
        assert heard.wait(120)
        process.send_signal(signal.SIGINT)
        assert b"Stopped." in process.communicate(timeout=120)[1] and process.returncode == 1
    finally:
        process.kill()
        release.set()
