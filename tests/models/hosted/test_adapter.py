"""What a model knows before it is loaded. Nothing here connects."""

import pytest

from scotoma.core.errors import InputError, ModelError
from scotoma.core.model import Batching, Estimating, Resizing
from scotoma.models import open_model
from tests.support.asking import request
from tests.support.fakes import picture

URL = "http://127.0.0.1:1/v1"


def test_each_back_end_offers_what_its_provider_has(provider):
    model = open_model(f"{provider}:m")
    assert isinstance(model, Estimating) and isinstance(model, Resizing)
    assert isinstance(model, Batching) == (provider != "google")
    with pytest.raises(ModelError, match=f"set {provider.upper()}_API_KEY"):
        model.load()


def test_an_unknown_back_end_lists_the_known_ones():
    with pytest.raises(InputError, match="openai:NAME, anthropic:NAME, google:NAME"):
        open_model("gemini:pro")


def test_a_server_is_verifiable_only_with_a_revision(provider, monkeypatch):
    spec = f"{provider}:m"
    assert open_model(spec).identity().verifiable
    assert not open_model(spec, {"base_url": URL}).identity().verifiable
    assert open_model(spec, {"base_url": URL, "revision": "1"}).identity().verifiable
    monkeypatch.setenv(f"{provider.replace('google', 'google_gemini').upper()}_BASE_URL", URL)
    assert open_model(spec).identity() == open_model(spec, {"base_url": URL}).identity()
    assert not open_model(spec).identity().verifiable


def test_identity_has_what_can_change_a_reply_and_no_more():
    plain = open_model("openai:m").identity()
    how = {
        "concurrency": 2,
        "timeout": 3,
        "retries": 0,
        "poll_seconds": 1,
        "api_key_env": "K",
        "headers": {"a": "b"},
    }
    assert open_model("openai:m", how).identity() == plain
    for options in ({"detail": "low"}, {"max_side": 9}, {"top_p": 0.5}, {"headers": {"anthropic-beta": "x"}}):
        assert open_model("openai:m", options).identity() != plain
    assert (
        open_model("openai:m", {"top_p": "0.5"}).identity()
        == open_model("openai:m", {"top_p": 0.5}).identity()
    )


@pytest.mark.parametrize(
    ("spec", "options", "words"),
    [
        ("openai:", {}, "names no model"),
        ("openai:m", {"base_url": "localhost:8000"}, "must be a URL"),
        ("openai:m", {"base_url": "http://[oops"}, "must be a URL"),
        ("openai:m", {"concurrency": 0}, "from 1 to 1024"),
        ("openai:m", {"timeout": "nan"}, "number of seconds"),
        ("openai:m", {"stream": True}, "sets itself"),
        ("openai:m", {"reasoning": "{effort: low}"}, "not valid JSON"),
        ("openai:m", {"headers": "x"}, "JSON object"),
        ("google:m", {"thinking_config": 1}, "JSON object"),
    ],
)
def test_bad_options_are_refused_by_name(spec, options, words):
    with pytest.raises(InputError, match=words):
        open_model(spec, options)


@pytest.mark.parametrize(
    ("spec", "options", "limit"),
    [
        ("openai:gpt-4o", {}, None),
        ("openai:o4-mini", {}, 16384),
        ("openai:gpt-5.4", {}, 16384),
        ("openai:gpt-5.4", {"reasoning_effort": "none"}, None),
        ("openai:gpt-5.4", {"max_tokens": 9}, 9),
        ("openai:Qwen/Qwen3-VL-8B-Thinking", {}, 16384),
        ("openai:m", {"reasoning_effort": "low"}, 16384),
        ("openai:m", {"max_completion_tokens": 9}, 9),
        ("anthropic:claude-haiku-4-5", {}, None),
        ("anthropic:claude-opus-5", {}, 16384),
        ("anthropic:claude-haiku-4-5", {"thinking": {"type": "enabled", "budget_tokens": 20000}}, 22048),
        ("google:gemini-2.5-flash", {}, 16384),
        ("google:gemini-2.5-flash", {"thinking_budget": 0}, None),
    ],
)
def test_a_model_that_reasons_gets_room_for_it(spec, options, limit):
    assert open_model(spec, options).max_tokens == limit


# Worked examples of the providers' vision guides.
@pytest.mark.parametrize(
    ("spec", "options", "size", "tokens"),
    [
        ("openai:gpt-4o", {}, (1024, 1024), 765),
        ("openai:gpt-4o", {}, (2048, 4096), 1105),
        ("openai:gpt-4o", {"detail": "low"}, (2048, 4096), 85),
        ("openai:gpt-4.1-mini", {}, (1024, 1024), 1659),
        ("anthropic:claude-haiku-4-5", {}, (1000, 1000), 1296),
        ("anthropic:claude-haiku-4-5", {}, (1920, 1080), 1560),
        ("anthropic:claude-opus-4-7", {}, (1920, 1080), 2691),
        ("anthropic:claude-opus-4-7", {}, (3840, 2160), 4784),
        ("google:gemini-2.5-flash", {}, (384, 384), 258),
        ("google:gemini-3-flash", {"media_resolution": "MEDIA_RESOLUTION_LOW"}, (999, 999), 280),
    ],
)
def test_pictures_are_estimated_by_the_providers_rules(spec, options, size, tokens):
    model, text = open_model(spec, options), "four" * 10
    assert model.estimate_tokens(request(text)) == 15
    assert model.estimate_tokens(request(picture("red", size), text)) == 15 + tokens


def test_the_seen_size_is_given_only_where_it_is_known():
    size = (4096, 2048)
    assert open_model("openai:gpt-4o").seen_size(size) == (1536, 768)
    assert open_model("openai:gpt-4o").seen_size((300, 200)) == (300, 200)
    assert open_model("openai:gpt-4o", {"base_url": URL}).seen_size(size) is None
    assert open_model("openai:gpt-4o", {"base_url": URL, "max_side": 2048}).seen_size(size) == (2048, 1024)
    assert open_model("google:gemini-3-flash").seen_size(size) is None


@pytest.mark.parametrize("spec", ["openai:gpt-4o", "openai:o4-mini", "anthropic:claude-haiku-4-5"])
def test_a_picture_at_the_seen_size_is_not_shrunk_again(spec):
    model = open_model(spec)
    for size in [(width, height) for width in range(1, 9000, 431) for height in range(1, 9000, 377)]:
        seen = model.seen_size(size)
        assert model.seen_size(seen) == seen


def test_a_misspelt_option_is_pointed_out(connect, caplog):
    connect(concurency=2, max_retries=0, min_tokens=1, top_k=1, max_pixels=9, max_completion_tokens=9)
    assert [line.rpartition(" ")[2] for line in caplog.messages] == ['"concurrency"?', '"retries"?']
