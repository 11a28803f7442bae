import asyncio
import sys
import threading
from pathlib import Path

import pytest

import scotoma
from scotoma.core.errors import InputError, ModelError
from scotoma.core.messages import Decoding, Request, Status, Turn
from scotoma.models import open_model
from tests.support.asking import ask, request
from tests.support.fakes import animal_items, picture

CHAT = Request((Turn("system", ("Be brief.",)), Turn("user", (picture("red"), "Why?"))), Decoding(8))


def reply_of(source, asked=CHAT, **options):
    model = open_model(source, options)
    model.load()
    return ask(model, [asked])[0]


def test_several_turns_arrive_as_one_transcript():
    assert (
        reply_of(lambda prompt, images: f"{prompt}|{len(images)}").text == "System: Be brief.\nUser: Why?|1"
    )


@pytest.mark.parametrize(
    "function",
    [
        lambda prompt, images, messages: repr(messages),
        lambda prompt, images, *, messages=None: repr(messages),
        lambda messages, images: repr(messages),
    ],
)
def test_a_messages_parameter_gets_the_turns_as_a_list(function):
    expected = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Why?"}]
    assert reply_of(function).text == repr(expected)


def test_settings_and_options_go_to_a_function_that_names_them():
    def model(prompt, images, temperature, seed, top_k=0):
        return repr((temperature, seed, top_k))

    assert reply_of(model, request("Hi", temperature=0.5, seed=3), top_k="40").text == "(0.5, 3, 40)"


def test_a_seed_parameter_is_none_when_nothing_is_sampled():
    assert reply_of(lambda prompt, images, seed: repr(seed)).text == "None"


def test_an_option_that_a_function_does_not_take_is_reported(caplog):
    reply_of(lambda prompt, images: "A", tiles=1, temperature=0.7)
    assert 'does not use the option "tiles"' in caplog.text and '"temperature"' in caplog.text
    with pytest.raises(InputError, match='no option "top_k"'):
        reply_of(lambda prompt, images: "A", top_k=1)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda p, i: 1 / 0, "ZeroDivisionError"),
        (lambda p, i: sys.exit(0), "SystemExit"),
        (lambda p, i: None, "NoneType, not text"),
    ],
)
def test_an_exception_or_a_non_text_is_an_error(function, cause):
    reply = reply_of(function)
    assert reply.status is Status.ERROR and cause in reply.error


def test_a_function_that_draws_on_its_picture_spoils_no_other_request():
    def vandal(prompt, images):
        colour = images[0].getpixel((0, 0))
        images[0].putpixel((0, 0), (0, 0, 0))
        return str(colour)

    model = open_model(vandal)
    model.load()
    assert [reply.text for reply in ask(model, [CHAT, CHAT])] == ["(255, 0, 0)"] * 2


def test_a_module_is_found_from_the_working_directory(monkeypatch):
    monkeypatch.setattr("sys.path", [])
    Path("my_own_model.py").write_text("def answer(prompt, images): return 'B'\ndef lone(prompt): ...")
    assert reply_of("python:my_own_model:answer").text == "B"
    for spec, cause in [
        ("python:my_own_model:missing", 'no function "missing"'),
        ("python:my_own_model:lone", r"must take \(prompt, images\)"),
        ("python:no_such_module:answer", 'cannot import "no_such_module"'),
    ]:
        with pytest.raises(ModelError, match=cause):
            reply_of(spec)


@pytest.mark.parametrize(
    ("spec", "cause"), [("python:only", "MODULE:FUNCTION"), ("pyton:a:b", "no back end")]
)
def test_a_malformed_spec_is_refused(spec, cause):
    with pytest.raises(InputError, match=cause):
        open_model(spec)


def test_a_function_named_without_its_prefix_or_its_probe_is_put_right():
    Path("mine.py").write_text("def draw(prompt): ...")
    for given, meant in (("mine.py", "FUNCTION"), ("mine:draw", "draw"), ("mine.py:draw", "draw")):
        with pytest.raises(InputError, match=f"write python:mine:{meant}$"):
            open_model(given)
    generator = open_model(lambda prompt: None)
    generator.load()
    with pytest.raises(ModelError, match="needs --probe draw"):
        ask(generator, [CHAT])


@pytest.mark.parametrize("is_async", [True, False])
def test_a_function_is_called_many_times_at_once_and_its_probabilities_are_kept(is_async):
    meeting, answer = (
        threading.Barrier(4, timeout=20),
        {"text": "A", "probabilities": {"a": 0.3, "B": 0.1, "x": 0.6}},
    )

    def plain(prompt, images):
        meeting.wait()
        return answer

    async def awaitable(prompt, images):
        return await asyncio.to_thread(plain, prompt, images)

    run = scotoma.run(animal_items(8), awaitable if is_async else plain, [], model_options={"concurrency": 4})
    assert run.complete and run.trials().probabilities[0] == pytest.approx(
        {"A": 0.75, "B": 0.25, "C": 0, "D": 0}
    )
    assert run.report().to_dict()["speed"]["latency_p95"] > 0


def test_log_probabilities_are_refused_with_the_cause():
    run = scotoma.run(animal_items(1), lambda prompt, images: {"text": "A", "probabilities": {"A": -0.1}}, [])
    assert "return their exp" in run.trials().error[0]
