import pytest

import scotoma
from tests.support.fakes import animal_items, seeing


@pytest.mark.parametrize(
    ("spec", "path", "header"),
    [
        ("azure:mine", "/openai/deployments/mine/chat/completions?api-version=", "api-key"),
        (
            "vertex:gemini-x",
            "/v1/projects/p/locations/global/publishers/google/models/gemini-x:generateContent",
            "authorization",
        ),
        (
            "vertex:claude-x",
            "/v1/projects/p/locations/global/publishers/anthropic/models/claude-x:rawPredict",
            "authorization",
        ),
        ("bedrock:us.anthropic.claude-x", "/model/us.anthropic.claude-x/invoke", "authorization"),
    ],
)
def test_each_cloud_is_asked_through_its_sdk_and_its_own_key_stays_at_home(
    spec, path, header, server, monkeypatch
):
    settings = {"GOOGLE_CLOUD_PROJECT": "p", "MINE": "named-0123456789"}
    for name, value in (
        settings | dict.fromkeys(("AZURE_OPENAI_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"), "ambient-0123456789")
    ).items():
        monkeypatch.setenv(name, value)
    server.model = seeing
    for options in ({}, {"api_key_env": "MINE"}):
        run = scotoma.run(
            animal_items(2), spec, [], model_options=server.options("cloud", **options), fresh=True
        )
        assert list(run.trials().correct) == [True, True] and server.asked[-1].path.startswith(path)
        assert ("named-" in server.asked[-1].headers[header]) == bool(options)
    assert not any("ambient" in str(each.headers) for each in server.asked)


def test_azure_takes_its_address_and_key_from_its_usual_variables(server, monkeypatch):
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
    with pytest.raises(scotoma.InputError, match="set AZURE_OPENAI_ENDPOINT"):
        scotoma.run(animal_items(1), "azure:mine", [])
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url("cloud"))
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "usual-0123456789")
    server.model = seeing
    assert scotoma.run(animal_items(1), "azure:mine", []).complete
    assert server.asked[0].headers["api-key"] == "usual-0123456789"
