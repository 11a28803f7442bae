"""What a session learns from a model's replies and errors."""

import io

import pytest
from PIL import Image

import scotoma
from scotoma.core.messages import Status
from scotoma.core.pictures import Picture
from scotoma.models import open_model
from tests.support.asking import ask, request
from tests.support.fakes import animal_items, picture, seeing
from tests.support.provider_replies import Http, Say, reply_body


def test_a_low_limit_that_is_refused_with_http_400_is_raised(server):
    words = (
        "Could not finish the message because max_tokens or model output limit was reached. Please try again."
    )
    server.model = seeing
    server.script = lambda asked: asked.error(400, words) if asked.body["max_tokens"] < 1000 else None
    assert scotoma.run(animal_items(3), "openai:m", [], model_options=server.options()).trials().correct.all()


def test_a_presets_temperature_gives_way_to_a_model_that_refuses_it(server):
    server.model = seeing
    words = "Unsupported value: 'temperature' does not support 0.2 with this model."
    server.script = lambda asked: asked.error(400, words) if "temperature" in asked.body else None
    run = scotoma.run(
        animal_items(4, paired=True), "openai:m", preset="amvicc", model_options=server.options()
    )
    assert run.complete and "sampled at its own" in " ".join(run.report().to_dict()["notes"])


def test_the_temperature_can_be_left_to_the_model(server, connect):
    (reply,) = ask(connect("google", temperature="default"), [request("Hi")])
    assert "temperature" not in server.asked[0].settings and "sampled at its own" in reply.notes[0]


@pytest.mark.parametrize(
    ("provider", "stop", "status"),
    [
        ("google", "CONTINUATION", Status.TRUNCATED),
        ("google", "MODEL_ARMOR", Status.REFUSED),
        ("google", "MALFORMED_FUNCTION_CALL", Status.ERROR),
        ("anthropic", "schema_enforcement_failed", Status.ERROR),
    ],
)
def test_each_finish_reason_is_paid_for_once(provider, stop, status, server, connect):
    body = reply_body(provider, Say("{" * (provider == "anthropic")))
    body.get("candidates", [body])[0].update(finishReason=stop, stop_reason=stop)
    server.script = lambda asked: Http(200, body) if asked.prompt == "Hi" else None
    assert ask(connect(provider), [request("Hi")])[0].status is status
    assert sum(each.prompt == "Hi" for each in server.asked) == 1


def test_an_answer_for_which_the_server_dropped_the_image_is_an_error(server, connect):
    def with_small_context(asked):
        text, images = len(asked.prompt) // 4 + 10, sum(image.width for image in asked.images)
        body = reply_body("openai", Say("A"))
        body["usage"]["prompt_tokens"] = text + images * (text + images < 500)
        return Http(200, body)

    server.script = with_small_context
    model = connect(concurrency=1)
    replies = [ask(model, [request(picture("red", (width, 8)), "Which?")])[0] for width in (400, 8, 600)]
    assert [each.status for each in replies] == [Status.ANSWERED, Status.ANSWERED, Status.ERROR]
    assert "left an image out" in replies[2].error


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_goes_with_its_own_image_data_and_none_of_its_metadata(progressive, server, connect):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x010F] = "secret camera"
    image = Image.effect_noise((64, 48), 60).convert("RGB")
    image.save(
        file, "JPEG", exif=exif, comment="secret note", icc_profile=b"secret profile", progressive=progressive
    )
    photo = Picture.from_bytes(file.getvalue() + b"secret trailer")
    ask(connect(), [request(photo, "Hi")])
    ((kind, data),) = server.asked[0].files
    assert kind == "image/jpeg" and b"secret" not in data
    assert server.asked[0].images[0].tobytes() == photo.open().tobytes()


def test_nano_banana_can_draw():
    assert not open_model("google:gemini-nano-banana-2").only_answers
