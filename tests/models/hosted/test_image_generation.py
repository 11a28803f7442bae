"""Each image generator, through its real client, against the loopback server."""

import base64

import pytest

import scotoma
from scotoma.core.errors import InputError, ModelError
from scotoma.core.messages import Status
from scotoma.models import open_model
from scotoma.models.ray import spread
from tests.support.asking import ask, drawing, request
from tests.support.fakes import picture
from tests.support.provider_pictures import PICTURE_TOKENS, PROMPT_TOKENS, Draw
from tests.support.provider_replies import CUT, Http

GPT, GEMINI = ("openai", "gpt-image-2"), ("google", "gemini-3-pro-image")
IMAGEN, STABILITY = ("google", "imagen-4.0-generate-001"), ("stability", "core")
BLUE = picture("blue").read()
BLUE_64 = base64.b64encode(BLUE).decode()


@pytest.fixture(params=[GPT, GEMINI, IMAGEN, STABILITY], ids=lambda each: each[1])
def generator(request):
    return request.param


def drawn(model, asked=None):
    return ask(model, [asked or drawing()])[0]


def test_a_picture_is_kept_byte_for_byte(server, connect, generator):
    server.script = lambda asked: Draw(BLUE)
    reply = drawn(connect(*generator), drawing('A "blue" kite,\nünder 雲'))
    assert (reply.status, reply.picture.read()) == (Status.ANSWERED, BLUE)
    assert [each.prompt for each in server.asked] == ['A "blue" kite,\nünder 雲']
    usage = (PROMPT_TOKENS, PICTURE_TOKENS) if generator in (GPT, GEMINI) else (None, None)
    assert (reply.input_tokens, reply.output_tokens) == usage
    assert ("takes no seed" in "".join(reply.notes)) == (generator in (GPT, IMAGEN))


@pytest.mark.parametrize(
    ("model", "options", "path", "settings"),
    [
        (
            GPT,
            {"size": "1536x1024", "quality": "low", "n": "1", "temperature": 1},
            "/v1/images/generations",
            {"model": "gpt-image-2", "prompt": "A red kite", "size": "1536x1024", "quality": "low"},
        ),
        (
            ("openai", "dall-e-3"),
            {},
            "/v1/images/generations",
            {"model": "dall-e-3", "prompt": "A red kite", "response_format": "b64_json"},
        ),
        (
            ("openai", "flux"),
            {"steps": "4"},
            "/v1/images/generations",
            {"model": "flux", "prompt": "A red kite", "seed": 7, "response_format": "b64_json", "steps": 4},
        ),
        (
            GEMINI,
            {"size": "2k", "aspect_ratio": "16:9", "steps": 4},
            "/models/gemini-3-pro-image:generateContent",
            {
                "responseModalities": ["TEXT", "IMAGE"],
                "seed": 7,
                "imageConfig": {"imageSize": "2K", "aspectRatio": "16:9"},
            },
        ),
        (
            IMAGEN,
            {"size": "1024x768", "image_size": "2K", "person_generation": "allow_adult"},
            "/v1beta/models/imagen-4.0-generate-001:predict",
            {"sampleCount": 1, "includeRaiReason": True, "aspectRatio": "4:3", "sampleImageSize": "2K"}
            | {"personGeneration": "allow_adult"},
        ),
        (
            ("stability", "sd3.5-large"),
            {"size": "2100x900", "guidance_scale": "4.5", "negative_prompt": "text"},
            "/v2beta/stable-image/generate/sd3",
            {"prompt": "A red kite", "seed": "8", "output_format": "png", "model": "sd3.5-large"}
            | {"aspect_ratio": "21:9", "cfg_scale": "4.5", "negative_prompt": "text"},
        ),
    ],
    ids=["gpt", "dall-e", "served", "gemini", "imagen", "stability"],
)
def test_a_request_is_in_the_providers_words(server, connect, model, options, path, settings):
    drawn(connect(*model, **options))
    [asked] = server.asked
    assert asked.path.endswith(path) and asked.settings == settings


def test_stability_never_gets_the_seed_that_means_random_or_one_too_large(server, connect):
    ask(connect(*STABILITY), [drawing(seed=seed) for seed in (0, 2**32 - 3, 2**32 - 2, 2**63 - 1)])
    assert all(1 <= int(each.body["seed"]) <= 4294967294 for each in server.asked)


@pytest.mark.parametrize("outcome", [Draw(None), Draw(BLUE, filtered=True), Http(200, {})])
def test_an_empty_success_or_a_filtered_picture_is_refused_once(server, connect, generator, outcome):
    server.script = lambda asked: outcome
    reply = drawn(connect(*generator))
    assert (reply.status, reply.picture, len(server.asked)) == (Status.REFUSED, None, 1)
    assert reply.details["filter"]


@pytest.mark.parametrize(
    ("model", "outcome"),
    [
        (GPT, lambda asked: asked.error(400, "No.", code="moderation_blocked")),
        (GPT, lambda asked: Http(200, asked.error(400, "No.", code="content_policy_violation").body)),
        (GEMINI, lambda asked: Http(200, {"promptFeedback": {"blockReason": "OTHER"}})),
        (GEMINI, lambda asked: Http(200, {"candidates": [{"finishReason": "NO_IMAGE"}]})),
        (GEMINI, lambda asked: Http(200, {"candidates": [{"finishReason": "IMAGE_OTHER"}]})),
        (
            IMAGEN,
            lambda asked: asked.error(400, "It has words that violate Google's Responsible AI practices."),
        ),
        (STABILITY, lambda asked: asked.error(403, "No.", name="content_moderation")),
        (
            STABILITY,
            lambda asked: Http(200, BLUE, {"Content-Type": "image/png", "finish-reason": "CONTENT_FILTERED"}),
        ),
    ],
)
def test_a_moderation_block_is_refused_once(server, connect, model, outcome):
    server.script = outcome
    reply = drawn(connect(*model))
    assert (reply.status, reply.picture, len(server.asked)) == (Status.REFUSED, None, 1)


@pytest.mark.parametrize(
    ("stop", "last", "status"),
    [
        ("STOP", [{"inlineData": {"data": BLUE_64}}], Status.ANSWERED),
        ("STOP", [], Status.REFUSED),
        ("MAX_TOKENS", [], Status.TRUNCATED),
    ],
)
def test_geminis_words_are_kept_and_its_drafts_are_not(server, connect, stop, last, status):
    draft = {"inlineData": {"data": base64.b64encode(picture("red").read()).decode()}, "thought": True}
    candidate = {"content": {"parts": [draft, {"text": "Well."}, *last]}, "finishReason": stop}
    server.script = lambda asked: Http(200, {"candidates": [candidate]})
    reply = drawn(connect(*GEMINI))
    assert (reply.status, reply.text, reply.picture) == (status, "Well.", picture("blue") if last else None)


def test_faults_and_damaged_pictures_are_tried_again(server, connect, generator):
    faults = [Http(500, {}), Http(429, {}), CUT, Http(200, {"hello": 1}), Http(200, b"<html>")]
    faults += [Draw(BLUE[:-30]), Draw(b"no image")]
    server.script = lambda asked: faults.pop() if faults else None
    assert drawn(connect(*generator)).picture.open().getpixel((0, 0)) == (255, 0, 0) and not faults


def test_a_rejected_prompt_is_its_own_error(server, connect, generator):
    server.script = lambda asked: asked.error(422, "English only.") if asked.prompt == "雲" else None
    bad, good = ask(connect(*generator, concurrency=1), [drawing("雲"), drawing()])
    assert bad.error == "HTTP 422: English only." and good.picture
    assert all(each.draws for each in server.asked)


def test_a_bad_key_stops_the_run_and_is_not_shown(server, official, generator):
    server.script = lambda asked: asked.error(401, f"{official} is wrong")
    model = open_model(":".join(generator))
    model.load()
    with pytest.raises(ModelError, match=r"HTTP 401: \[hidden\] is wrong.*_API_KEY"):
        drawn(model)
    model.close()
    assert official in str(server.asked[0].headers) and model.identity().verifiable


def test_no_key_goes_to_a_custom_server_or_after_a_redirect(server, connect, generator, monkeypatch):
    monkeypatch.setenv(f"{generator[0].upper()}_API_KEY", "sk-usual-0123456789")
    server.script = lambda asked: Http(307, {}, {"Location": server.url() + "/images/generations"})
    model = connect(*generator)
    with pytest.raises(ModelError, match="redirects"):
        drawn(model)
    assert len(server.asked) == 1 and "sk-usual" not in str(server.asked[0].headers)
    assert not model.identity().verifiable


def test_a_link_is_not_followed_and_a_data_url_is_read(server, connect):
    model = connect("openai", "flux")
    server.script = lambda asked: Http(200, {"data": [{"url": f"data:image/png;base64,{BLUE_64}"}]})
    assert drawn(model).picture == picture("blue")
    server.script = lambda asked: Http(200, {"data": [{"url": server.url() + "/1.png"}]})
    with pytest.raises(ModelError, match="gives a link"):
        drawn(model)


def test_a_rewritten_prompt_is_recorded(server, connect):
    server.script = lambda asked: Http(200, {"data": [{"b64_json": BLUE_64, "revised_prompt": "A kite!"}]})
    reply = drawn(connect("openai", "dall-e-3"))
    assert reply.details["revised_prompt"] == "A kite!" and "rewrote" in reply.notes[-1]


def test_a_refused_seed_is_dropped_and_a_refused_option_stops_the_run(server, connect):
    def script(asked):
        unknown = [name for name in ("seed", "quality") if name in asked.body]
        return asked.error(400, f"Unknown parameter: '{unknown[0]}'.") if unknown else None

    server.script = script
    reply = drawn(connect("openai", "flux"))
    assert reply.picture and "refuses a seed" in reply.notes[0]
    with pytest.raises(ModelError, match='refuses the option "quality"'):
        drawn(connect(*GPT, quality="best"))


@pytest.mark.parametrize("model", [("openai", "mine"), GEMINI])
def test_a_model_may_both_answer_and_draw(connect, model):
    replies = ask(connect(*model), [drawing(), request("Hi"), drawing("A cat")])
    assert [(each.text, bool(each.picture)) for each in replies] == [("", True), ("Hi", False), ("", True)]


@pytest.mark.parametrize(
    ("spec", "asked", "cause"),
    [
        *((":".join(each), request("Why?"), "answers no questions") for each in (GPT, IMAGEN, STABILITY)),
        *((spec, drawing(), "cannot draw") for spec in ("anthropic:m", "openai:o3", "google:gemini-3-pro")),
    ],
)
def test_the_wrong_direction_costs_nothing(server, official, spec, asked, cause):
    model = open_model(spec)
    model.load()
    with pytest.raises(InputError, match=cause):
        drawn(model, asked)
    model.close()
    assert not server.asked and model.is_generator != asked.draws


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (GPT, {"n": 4}, "draw:samples"),
        (GPT, {"output_format": "svg"}, "pixels themselves"),
        (IMAGEN, {"sampleCount": 4}, "draw:samples"),
        (STABILITY, {"seed": 1}, "--seed"),
        (STABILITY, {"size": "big"}, "WIDTHxHEIGHT"),
    ],
)
def test_an_option_that_would_spoil_the_run_is_refused(model, options, cause):
    with pytest.raises(InputError, match=cause):
        open_model(":".join(model), options)


def test_options_that_change_a_picture_change_the_identity(generator):
    plain, wide, patient = (
        open_model(":".join(generator), options).identity()
        for options in ({}, {"size": "1536x1024"}, {"retries": 2})
    )
    assert plain == patient != wide


@pytest.mark.parametrize(
    ("spec", "options", "tokens"),
    [
        ("openai:gpt-image-1.5", {"quality": "medium", "size": "1024x1536"}, 1584),
        ("openai:gpt-image-2", {}, 7024),
        ("openai:gpt-image-2", {"quality": "high", "size": "1536x1024"}, 5488),
        ("google:gemini-2.5-flash-image", {}, 1290),
        ("google:gemini-3-pro-image", {"size": "4K"}, 2000),
        ("stability:core", {}, None),
    ],
)
def test_a_pictures_tokens_are_estimated_with_no_key(spec, options, tokens):
    model = open_model(spec, options)
    assert model.estimate_output_tokens(drawing()) == tokens and model.estimate_tokens(drawing()) > 0


def test_openai_draws_in_batch_jobs(server, connect):
    server.script = lambda asked: (
        asked.error(400, "No.", code="moderation_blocked") if asked.prompt == "x" else None
    )
    replies = dict(connect(*GPT).ask_in_batches([drawing(), drawing("x")], {}, print))
    assert replies[0].picture and replies[1].status is Status.REFUSED
    assert server.batches.endpoints == ["/v1/images/generations"]


def test_workers_are_pointed_to_concurrency():
    with pytest.raises(InputError, match="concurrency"):
        spread(open_model("stability:core"), "stability:core", {}, workers=2, address=None)


def test_a_run_keeps_pictures_and_refusals_and_asks_again_only_for_errors(server, generator):
    items = [{"id": word, "prompt_explicit": f"A {word}"} for word in ("kite", "knife", "cloud")]
    outcomes = {"A knife": Draw(BLUE, filtered=True), "A cloud": Http(422, {})}
    server.script = lambda asked: outcomes.get(asked.prompt)

    def statuses():
        options = server.options(generator[0])
        trials = scotoma.run(items, ":".join(generator), probes=["draw"], model_options=options).trials()
        return dict(zip(trials["item"], trials["status"], strict=True))

    assert statuses() == {"kite": "answered", "knife": "refused", "cloud": "error"}
    outcomes.clear()
    server.asked.clear()
    assert statuses() == {"kite": "answered", "knife": "refused", "cloud": "answered"}
    assert [each.prompt for each in server.asked] == ["A cloud"]
