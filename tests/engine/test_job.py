import contextlib
import json
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

import scotoma
from scotoma.core.errors import ModelError, WorkspaceError
from scotoma.core.messages import Status
from scotoma.core.trials import Verdict
from tests.support import commands
from tests.support.fakes import Counting, always_a, animal_items, gullible, metric, seeing

PINNED = {"revision": "v1"}


def stopping_after(count, model):
    def ask(prompt, images):
        if len(model.calls) == count:
            raise KeyboardInterrupt
        return model(prompt, images)

    return ask


def test_case_11_a_second_model_is_not_given_the_first_ones_answers():
    items = animal_items(5)
    for letter in "AB":  # the same name, module and place: only the function differs
        run = scotoma.run(items, lambda prompt, images, letter=letter: letter, [])
        assert set(run.trials().choice) == {letter}


def test_a_function_shares_replies_between_runs_only_under_a_revision():
    items, model = animal_items(5), Counting()
    for name, options, calls in [
        ("a", {}, 5), ("b", {}, 10), ("c", PINNED, 15), ("d", PINNED, 15), ("e", {"revision": "v2"}, 20),
    ]:  # fmt: skip
        scotoma.run(items, model, [], name, model_options=options)
        assert len(model.calls) == calls
    assert scotoma.open_run("d").report().to_dict()["replies"]["cached"] == 5


def test_case_12_new_picture_bytes_miss_the_cache_and_a_new_file_name_hits():
    model = Counting(lambda prompt, images: "yes" if images[0].getpixel((0, 0))[0] else "no")

    def answer(file):
        rows = [{"image": file, "question": "Is it red?", "answer": "yes"}]
        return scotoma.run(rows, model, [], model_options=PINNED).trials().choice[0], len(model.calls)

    Image.new("RGB", (4, 4), "red").save("x.png")
    assert answer("x.png") == ("yes", 1)
    Image.new("RGB", (4, 4), "blue").save("x.png")
    assert answer("x.png") == ("no", 2)
    Path("x.png").rename("y.png")
    assert answer("y.png") == ("no", 2)


def test_case_13_a_run_stopped_at_7_of_20_resumes_with_13_calls():
    items, first, second = animal_items(20), Counting(), Counting()
    with pytest.raises(KeyboardInterrupt):
        scotoma.run(items, stopping_after(7, first), [], "run")
    stopped = scotoma.open_run("run").report().to_dict()
    assert (stopped["complete"], stopped["counts"]["answered"]) == (False, 7)
    run = scotoma.run(items, stopping_after(99, second), [], "run")
    assert (len(second.calls), run.trials()["item"].nunique(), len(run.trials()), run.complete) == (
        13,
        20,
        20,
        True,
    )


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_signal_loses_only_the_request_in_flight(stop):
    Path("slow.py").write_text(
        "import os, time\nfrom tests.support.fakes import gullible\n"
        "def answer(prompt, images):\n"
        "    with open('calls', 'a') as log: log.write('.')\n"
        "    if os.path.getsize('calls') == 50: time.sleep(120)\n"
        "    return gullible(prompt, images)\n"
    )
    arguments = ["run", commands.write_items(6), "--model", "python:slow:answer", "--name", "run"]
    # A shell starts its background jobs with SIGINT ignored, and they would pass that on.
    process = subprocess.Popen(
        [*commands.COMMAND, *arguments],
        env=commands.ENVIRONMENT,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not (Path("calls").exists() and Path("calls").stat().st_size == 50):
        time.sleep(0.05)
    with pytest.raises(WorkspaceError, match="another process is working"):
        scotoma.run("items.jsonl", "python:slow:answer", name="run")
    process.send_signal(stop)
    message = process.communicate()[1]
    if stop == signal.SIGINT:
        assert process.returncode == 1 and "same command carries on" in message and "Traceback" not in message

    commands.scotoma(*arguments)
    undisturbed = Counting(gullible)
    expected = scotoma.run("items.jsonl", undisturbed).trials()
    assert Path("calls").stat().st_size == len(undisturbed.calls) + 1
    assert scotoma.open_run("run").trials().equals(expected)


def test_case_14_the_same_command_again_imports_no_model_and_prints_the_same_report():
    Path("model.py").write_text("from tests.support.fakes import gullible\nopen('loads', 'a').write('.')")
    arguments = ("run", commands.write_items(4), "--model", "python:model:gullible", "--format", "json")
    first, again = commands.scotoma(*arguments), commands.scotoma(*arguments)
    assert json.loads(again.stdout) == json.loads(first.stdout)
    assert Path("loads").read_text() == "." and "Nothing to ask" in again.stderr


def test_case_06_scoring_again_needs_no_model_calls(monkeypatch):
    items, model = (
        animal_items(3),
        Counting(lambda prompt, images: "A. cat\nB. dog\nC. bird\nD. fish\nFinal: C"),
    )
    with monkeypatch.context() as patched:
        patched.setattr("scotoma.tasks.base.grade", lambda *_: Verdict("old", Status.UNPARSED, correct=False))
        assert set(scotoma.run(items, model, [], "old", model_options=PINNED).trials().status) == {"unparsed"}
    assert set(scotoma.run(items, model, [], "new", model_options=PINNED).trials().choice) == {"C"}
    assert len(model.calls) == 3


def test_case_17_refusals_earn_no_chance_credit():
    reports = [
        scotoma.run(
            animal_items(100), lambda prompt, images: "I can't help with that.", [], allow_unread=True
        )
        .report()
        .to_dict()
        for _ in range(2)
    ]
    accuracy = metric(reports[0], "baseline", "accuracy")
    assert (accuracy["k"], accuracy["n"], accuracy["counts"]["refused"]) == (0, 100, 100)
    assert reports[0]["complete"] and reports[0]["metrics"] == reports[1]["metrics"]


def test_case_18_errors_are_not_scored_or_cached_and_are_tried_again():
    outage = True

    def flaky(prompt, images):
        if outage and ("view 3?" in prompt or "view 7?" in prompt):
            raise ConnectionError("429 Too Many Requests")
        return seeing(prompt, images)

    items, model = animal_items(10), Counting(flaky)
    report = scotoma.run(items, model, ["repeat"], "run", model_options=PINNED).report().to_dict()
    accuracy = metric(report, "baseline", "accuracy")
    assert (accuracy["k"], accuracy["n"], accuracy["counts"]["error"], report["complete"]) == (8, 8, 2, False)
    assert metric(report, "repeat", "flip_rate")["n"] == 8
    assert any("items 3, 7" in note and "429" in note for note in report["notes"])

    outage, model.calls = False, []
    report = scotoma.run(items, model, ["repeat"], "run", model_options=PINNED).report().to_dict()
    assert (len(model.calls), report["complete"], report["counts"]["answered"]) == (4, True, 20)


def test_case_28_an_open_thought_is_truncated_and_the_report_gives_advice():
    report = scotoma.run(animal_items(3), lambda prompt, images: "<think>maybe A", []).report().to_dict()
    assert report["counts"]["truncated"] == 3 and "max_tokens" in report["notes"][0]


def test_more_probes_and_a_larger_limit_extend_a_run():
    items, model = animal_items(12), Counting(gullible)
    scotoma.run(items, model, [], "run", limit=4)
    scotoma.run(items, model, ["mislead:form=text"], "run", limit=4)
    extended = scotoma.run(items, model, ["mislead:form=text", "order"], "run")
    at_once = Counting(gullible)
    assert extended.trials().equals(scotoma.run(items, at_once, ["order", "mislead:form=text"]).trials())
    assert len(model.calls) == len(at_once.calls)


def test_a_smaller_limit_completes_a_run_that_was_given_up():
    items = animal_items(40)
    with pytest.raises(KeyboardInterrupt):
        scotoma.run(items, stopping_after(3, Counting()), [], "run")
    report = scotoma.run(items, stopping_after(99, Counting()), [], "run", limit=8).report().to_dict()
    assert (report["complete"], report["items"]) == (True, 8)


def test_a_run_given_up_further_on_reports_only_the_items_that_it_asked():
    items = animal_items(40)
    with pytest.raises(KeyboardInterrupt):
        scotoma.run(items, stopping_after(9, Counting()), [], "run")
    report = scotoma.run(items, stopping_after(99, Counting()), [], "run", limit=2).report().to_dict()
    assert (
        report["items_asked"] == metric(report, "baseline", "accuracy")["n"] == 9 and not report["complete"]
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"items": animal_items(4)}, "other data"),
        ({"items": [replace(item, answer="D") for item in animal_items(3)]}, "other data"),
        ({"model": always_a}, "another model"),
        ({"model_options": {"max_tokens": 3}}, "other model settings"),
        ({"prompt": "reason"}, "another prompt"),
        ({"system": "Be brief."}, "another prompt"),
        ({"seed": 1}, "another seed"),
    ],
)
def test_a_name_belongs_to_one_job(change, cause):
    job = {"items": animal_items(3), "model": seeing, "probes": [], "name": "run"}
    before = scotoma.run(**job).trials()
    with pytest.raises(scotoma.InputError, match=cause):
        scotoma.run(**job | change)
    assert scotoma.open_run("run").trials().equals(before)


def test_fresh_asks_again_even_if_interrupted_and_spares_other_runs():
    items, letter, limit = animal_items(6), "A", 99
    model = Counting(lambda prompt, images: letter)

    def profile(name, **settings):
        return scotoma.run(items, stopping_after(limit, model), [], name, model_options=PINNED, **settings)

    profile("one")
    other = profile("other")
    letter, limit = "B", 8
    with pytest.raises(KeyboardInterrupt):
        profile("one", fresh=True)
    limit = 99
    assert set(profile("one").trials().choice) == {"B"} and len(model.calls) == 12
    assert set(other.trials().choice) == {"A"}


def test_a_model_that_fails_to_load_leaves_its_name_free():
    with pytest.raises(ModelError):
        scotoma.run(animal_items(2), "python:no_such_module:answer", name="run")
    assert scotoma.list_runs() == []


def test_equal_requests_are_asked_once():
    model = Counting()
    items = animal_items(3)
    report = scotoma.run([*items, replace(items[0], id="twin")], model, []).report().to_dict()
    assert (len(model.calls), report["replies"]["fresh"], report["replies"]["cached"]) == (3, 3, 1)
    assert metric(report, "baseline", "accuracy")["units"] == 3


def test_case_11_lambdas_under_one_revision_keep_their_own_answers():
    runs = [
        scotoma.run(animal_items(2), each, [], model_options=PINNED)
        for each in (lambda p, i: "A", lambda p, i: "B")
    ]
    assert [set(run.trials().choice) for run in runs] == [{"A"}, {"B"}]
    with pytest.raises(scotoma.InputError, match="same name and revision"):
        scotoma.run(animal_items(2), {"a": Counting(always_a), "b": Counting(seeing)}, model_options=PINNED)


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_probes_left_unfinished_keep_a_run_incomplete_until_they_are_run(failure):
    failures = [failure]

    def model(prompt, images):
        if failures and "view 3?" in prompt:
            raise failures.pop()
        return seeing(prompt, images)

    items = animal_items(8)
    with contextlib.suppress(KeyboardInterrupt):
        scotoma.run(items, model, ["order", "repeat"], "run")
    report = scotoma.run(items, model, ["repeat"], "run").report().to_dict()
    assert not report["complete"] and report["notes"][0].startswith("Unfinished: order.")
    assert scotoma.run(items, model, ["order"], "run").complete


def test_a_secret_option_reaches_the_function_and_nothing_else():
    def hosted(prompt, images, api_key):
        raise PermissionError(f"bad key {api_key}")

    for key in ("sesame-1", "sesame-2"):  # a new key is no new model
        run = scotoma.run(animal_items(1), hosted, [], "run", model_options={"api_key": key})
    assert run.trials().error[0] == "PermissionError: bad key [hidden]"
    assert not [path for path in Path().rglob("*") if path.is_file() and b"sesame" in path.read_bytes()]
