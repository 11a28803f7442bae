import json
import logging
import traceback
from pathlib import Path

import pytest

from scotoma.core.errors import ModelError, ScotomaError
from scotoma.models import open_model
from tests.support import commands
from tests.support.asking import ask, request
from tests.support.provider_replies import Http, Say
from tests.support.providers import Server

KEY = "sk-live-Zq81xTT0pLmn47vvRc2e"


def test_the_usual_key_goes_to_the_providers_own_service(server, connect, provider, official):
    ask(connect(provider), [request("?")])
    assert official in json.dumps(server.asked[0].headers)


def test_a_key_goes_to_a_custom_server_only_when_named(server, connect, provider, monkeypatch):
    for name in ("OPENAI_API", "OPENAI_ADMIN", "ANTHROPIC_API", "GOOGLE_API", "GEMINI_API"):
        monkeypatch.setenv(f"{name}_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", KEY)
    server.script = lambda asked: None if KEY in json.dumps(asked.headers) else asked.error(401)
    with pytest.raises(ModelError, match="unless -M api_key_env=VARIABLE"):
        ask(connect(provider), [request("?")])
    assert ask(connect(provider, api_key_env="GEMINI_API_KEY"), [request("?")])[0].text == "?"


def test_a_key_follows_no_redirect(server, connect, provider):
    with Server() as other:
        server.script = lambda asked: Http(307, {}, {"Location": other.url(provider) + asked.path})
        with pytest.raises(ModelError, match="redirects"):
            ask(connect(provider), [request("?")])
    assert not other.asked


def test_what_a_server_echoes_is_hidden(server, connect, provider, monkeypatch, caplog):
    monkeypatch.setenv("MY_KEY", KEY + "\n")
    url = server.url(provider).replace("//", "//me:pass-Zq81@") + "?key=query-Zq81"
    secret = {"headers": '{"X-Team": "Bearer header-Zq81"}', "gateway": '{"api_key": "nested-Zq81"}'}
    model = connect(provider, base_url=url, api_key_env="MY_KEY", retries=0, **secret)

    def script(asked):
        assert asked.path.endswith("?key=query-Zq81") and asked.headers["x-team"] == "Bearer header-Zq81"
        echo = f"{KEY} pass-Zq81 query-Zq81 header-Zq81 nested-Zq81 {asked.headers['authorization']}"
        if asked.prompt == "200":
            return Say(echo)
        return asked.error(int(asked.prompt), f"{KEY[:16]}... {KEY[:12]}*****{KEY[-4:]} {echo}")

    server.script = script
    with caplog.at_level(logging.INFO):
        replies = ask(model, [request("200"), request("500")])
        with pytest.raises(ModelError) as stopped:
            ask(model, [request("401")])
    shown = [
        replies,
        model.identity(),
        model.load(),
        model.settings,
        traceback.format_exception(stopped.value),
    ]
    assert "[hidden]" in replies[0].text and "[hidden]" in replies[1].error and "HTTP Request" in caplog.text
    for telling in ("Zq81", KEY[-4:], "bWU6cGFzcy1acTgx"):
        assert telling not in repr(shown) + caplog.text


@pytest.mark.parametrize(
    "options",
    [
        {"api_key": KEY},
        {"api_key_env": KEY},
        {"api_key_env": "gsk_Zq81abc"},
        {"api_key_env": "TWO_LINES"},
        {"base_url": "http://me:Zq81/x@127.0.0.1:1"},
        {"base_url": "http://me:1/Zq81@127.0.0.1:1"},
        {"headers": '{"a": "Zq81\\nb"}'},
        {"headers": '{"a": "Zq81'},
    ],
)
def test_a_misplaced_key_is_refused_without_being_quoted(server, options, monkeypatch):
    monkeypatch.setenv("TWO_LINES", f"{KEY}\n{KEY}")
    with pytest.raises(ScotomaError) as refused:
        open_model("openai:m", server.options() | options).load()
    assert "Zq81" not in str(refused.value)


def test_no_key_reaches_the_workspace_or_the_screen_and_a_finished_run_needs_none(tmp_path):
    data = commands.write_items(4)
    with Server() as server:
        run = ["run", data, "-m", "openai:m", "--probe=none", "--name=r", "-M", "api_key_env=MY_KEY"]
        run += ["-M", f"base_url={server.url()}?sig={KEY[::-1]}", "-M", "retries=0"]
        server.script = lambda asked: (
            asked.error(500, json.dumps([asked.headers, asked.path]))
            if "view 0" in asked.prompt
            else Say(f"A {KEY}")
        )
        outputs = [commands.scotoma(*run, status=1, MY_KEY=KEY)]
        outputs.append(commands.scotoma("report", "r", "--out", "report.html"))
        assert "[hidden]" in Path("report.html").read_text()
        server.script = None
        outputs.append(commands.scotoma(*run, MY_KEY=KEY))
    outputs += [commands.scotoma(*run), commands.scotoma(*run, "--dry-run")]
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    everything = b"".join([*files, *((each.stdout + each.stderr).encode() for each in outputs)])
    assert b"Zq81" not in everything and b"18qZ" not in everything


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_the_environments_headers_go_only_to_the_environments_server(server, connect, provider, monkeypatch):
    monkeypatch.setenv(
        f"{provider.upper()}_CUSTOM_HEADERS", f"authorization: {KEY}\nX-Gate: {KEY}\nX-Team: a"
    )
    monkeypatch.setenv("MY_KEY", "mine")
    ask(connect(provider, api_key_env="MY_KEY", headers='{"x-team": "b"}'), [request("?")])
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", server.url(provider))
    ask(connect(provider, base_url=None), [request("?")])
    other, own = (asked.headers for asked in server.asked)
    assert KEY not in json.dumps(other) and (other["authorization"], other["x-team"]) == ("Bearer mine", "b")
    assert own["x-gate"] == KEY
