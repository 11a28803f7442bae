import os
from dataclasses import replace

import pytest

from scotoma.models import open_model
from scotoma.models.hosted import batches, retry
from scotoma.models.hosted.anthropic_api import Anthropic
from scotoma.models.hosted.google_api import Google
from scotoma.models.hosted.openai_api import OpenAI
from scotoma.models.hosted.stability_api import Stability
from tests.support.providers import PROVIDERS, Server

CLASSES = {"openai": OpenAI, "anthropic": Anthropic, "google": Google, "stability": Stability}


@pytest.fixture(autouse=True)
def _no_real_keys_and_short_waits(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "STABILITY_")):
            monkeypatch.delenv(name)
    monkeypatch.setattr(retry, "FIRST_WAIT", 0.002)
    monkeypatch.setattr(retry, "PATIENCE", 0.3)
    monkeypatch.setattr(retry, "PATIENCE_ONCE_ANSWERED", 0.3)
    monkeypatch.setattr(batches, "FIRST_POLL", 0.002)


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param


@pytest.fixture
def server():
    with Server(lambda prompt, images: prompt) as running:
        yield running


@pytest.fixture
def connect(server):
    """Opens and loads a model on the loopback server."""
    opened = []

    def connect(provider="openai", name="m", **options):
        opened.append(open_model(f"{provider}:{name}", server.options(provider, **options)))
        opened[-1].load()
        return opened[-1]

    yield connect
    for model in opened:
        model.close()


@pytest.fixture
def official(server, monkeypatch):
    """Makes the loopback server each provider's own service, and gives the key that is set for it."""
    key = "sk-usual-0123456789abcdefghij"
    for name, each in CLASSES.items():
        monkeypatch.setattr(each, "home", replace(each.home, url=server.url(name)))
        monkeypatch.setenv(each.home.key_variables[0], key)
    return key
