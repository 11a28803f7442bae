"""The dashboard: asked directly, or on a free port of this machine with a browser to open it in."""

import os
import shutil
import threading
import time
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright

from scotoma.web import server
from scotoma.web.app import create_app

OWN, TOKEN = "http://127.0.0.1:7878", "0123abcd"


class Client(TestClient):
    """Asks the application directly, as its own page."""

    def __init__(self, folder, embedder, trust_code=False):
        app = create_app(folder, embedder, TOKEN, trust_code=trust_code)
        super().__init__(app, base_url=OWN, headers={"Origin": OWN, "Authorization": f"token {TOKEN}"})

    def ask(self, path, status=200, **query):
        """As the page does: again, while the server is working. `at` and `only` hold dotted keys."""
        dotted = {"at": query.pop("at", {}), "is": query.pop("only", {})}
        query |= {f"{kind}.{key}": value for kind, own in dotted.items() for key, value in own.items()}
        while (answer := self.get(f"/api/{path}", params=query)).status_code == 202:
            time.sleep(0.01)
        assert answer.status_code == status, answer.text
        return answer.json()


@contextmanager
def serving(folder, embedder=None, token=None):
    """Gives the address."""
    running = server.make_server(create_app(folder, embedder, token))
    with server.listen(0) as listener:
        thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{server.HOST}:{listener.getsockname()[1]}"
        finally:
            running.should_exit = True
            thread.join()


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
