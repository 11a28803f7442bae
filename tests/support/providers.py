"""A loopback server that speaks OpenAI's, Anthropic's and Google's protocols, batches included.

    with Server(seeing) as server:
        scotoma.run(items, "openai:m", model_options=server.options("openai"))

Its model is a function of (prompt, images), as in `fakes`. `server.script` sees each `Asked` first, and may
return a `Say`, an `Http` or `CUT` in place of the model's reply. `server.before` and `server.after` do the
same for the batch routes, by "METHOD path", before and after the route has had its effect.

It draws too, as OpenAI, Gemini, Imagen and Stability do: `server.painter` is a function of the prompt that
gives a PIL picture, and the script may return a `Draw`.
"""

import base64
import io
import json
import sys
import threading
import time
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from tests.support.fakes import seeing
from tests.support.provider_batches import Batches
from tests.support.provider_pictures import Draw, form_fields, picture_body
from tests.support.provider_replies import CUT, Http, Say, error, reply_body

PROVIDERS = ("openai", "anthropic", "google")
_ROUTES = {"chat/completions": "openai", "v1/messages": "anthropic", ":generateContent": "google"}
_ROUTES |= {"/responses": "responses", ":rawPredict": "anthropic", "/invoke": "anthropic"}
_ROUTES |= {"images/generations": "openai", ":predict": "imagen"}
_ROUTES |= {f"v2beta/stable-image/generate/{service}": "stability" for service in ("core", "ultra", "sd3")}


@dataclass
class Asked:
    provider: str
    body: dict
    headers: dict = field(default_factory=dict)
    path: str = ""  # empty in a batch
    time: float = field(default_factory=time.monotonic)

    @property
    def draws(self):
        return "prompt" in self.body or "instances" in self.body or "responseModalities" in self.settings

    @cached_property
    def parts(self):
        if "prompt" in (described := self.body.get("instances", [self.body])[0]):
            return [{"text": described["prompt"]}]
        turns = self.body.get("messages") or self.body.get("input") or self.body["contents"]
        contents = [turn.get("parts") or turn["content"] for turn in turns if turn["role"] != "system"]
        return [part for each in contents for part in ([{"text": each}] if isinstance(each, str) else each)]

    @property
    def prompt(self):
        return "".join(part.get("text", "") for part in self.parts)

    @property
    def files(self):
        """Each picture's declared type and bytes."""
        found = []
        for part in self.parts:
            if "image_url" in part:
                link = part["image_url"]
                found.append(
                    (link if isinstance(link, str) else link["url"]).removeprefix("data:").split(";base64,")
                )
            elif source := part.get("source") or part.get("inlineData"):
                found.append((source.get("media_type") or source["mimeType"], source["data"]))
        return [(kind, base64.b64decode(data)) for kind, data in found]

    @property
    def images(self):
        return [Image.open(io.BytesIO(data)) for _, data in self.files]

    @property
    def settings(self):
        return self.body.get("generationConfig") or self.body.get("parameters") or self.body

    def error(self, status, message="it went wrong", headers=None, **fields):
        """An error in this provider's shape."""
        return error(self.provider, status, message, headers, **fields)


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, model=seeing, script=None, delay=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model, self.script, self.delay = model, script, delay
        self.painter = lambda prompt: Image.new("RGB", (8, 8), "red")
        self.before = self.after = None
        self.asked = []  # every request, live or in a batch, whatever became of it
        self.busy = self.busiest = 0
        self.batches = Batches(lambda provider, body: self.answer(Asked(provider, body)))
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def url(self, provider="openai"):
        return f"http://127.0.0.1:{self.server_port}" + ("/v1" if provider == "openai" else "")

    def options(self, provider="openai", **more):
        return {"base_url": self.url(provider), **more}

    def answer(self, asked):
        with self.lock:
            self.asked.append(asked)
            self.busy += 1
            self.busiest = max(self.busiest, self.busy)
        try:
            outcome = self.script(asked) if self.script else None
            if outcome is CUT or isinstance(outcome, Http):
                return outcome
            time.sleep(self.delay)
            if asked.draws:
                return Http(200, picture_body(asked.provider, outcome or Draw(self.painter(asked.prompt))))
            checking = asked.prompt == "Reply with OK."  # how scotoma checks a server that keeps failing
            say = outcome or Say("OK" if checking else self.model(asked.prompt, asked.images))
            return Http(200, reply_body(asked.provider, say))
        finally:
            with self.lock:
                self.busy -= 1

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):  # clients time out, and are killed
            super().handle_error(request, address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        data = self.rfile.read(length)
        server, path = self.server, self.path.partition("?")[0]
        route = f"{self.command} {path}"
        provider = next((name for end, name in _ROUTES.items() if path.endswith(end)), None)
        if len(data) < length:
            outcome = CUT
        elif provider:
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = form_fields(headers["content-type"], data) if provider == "stability" else json.loads(data)
            outcome = server.answer(Asked(provider, body, headers, self.path))
        elif not (outcome := server.before and server.before(route)):
            outcome = server.batches.route(route, data)
            outcome = (server.after and server.after(route)) or outcome
        self._send(outcome)

    do_GET = do_POST

    def _send(self, outcome):
        if outcome is CUT:
            self.close_connection = True
            self.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n{"id":')
            return
        body = outcome.body if isinstance(outcome.body, bytes) else json.dumps(outcome.body).encode()
        self.send_response(outcome.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(body), **(outcome.headers or {})}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
