"""Serve the dashboard on the loopback address, to its own page alone."""

import errno
import re
import secrets
import socket
import sys
from pathlib import Path

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scotoma.core.errors import InputError
from scotoma.store.workspace import open_workspace, workspace_exists

# Any port, since a tunnel may end on another than the server's.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_NO_TOKEN = "Open the address that `scotoma view` printed, with its token."

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}

HOST = "127.0.0.1"
USUAL_PORT = 7878
_PORTS_TRIED = 20


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return

        request = Request(scope)
        # Cookies are shared between ports, and each dashboard has a token of its own.
        cookie = f"scotoma-{(scope.get('server') or ('', 0))[1]}"
        is_in_address = self._is_token(request.query_params.get("token"))
        scheme, _, credential = request.headers.get("authorization", "").partition(" ")
        is_known = (
            is_in_address
            or self._is_token(request.cookies.get(cookie))
            or (scheme.lower() in ("token", "bearer") and self._is_token(credential))
        )

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
                if is_in_address:
                    headers.append("Set-Cookie", f"{cookie}={self._token}; Path=/; HttpOnly; SameSite=Lax")
            await send(message)

        refusal = _refusal(scope["method"], scope["path"], request.headers)
        if self._token and not is_known and not scope["path"].startswith("/static/"):
            refusal = refusal or _NO_TOKEN
        answer = PlainTextResponse(refusal, 403) if refusal else self._app
        await answer(scope, receive, send_guarded)

    def _is_token(self, given: str | None) -> bool:
        if not (self._token and given):
            return False
        return secrets.compare_digest(given.encode(errors="replace"), self._token.encode())


def _refusal(method: str, path: str, headers: Headers) -> str | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _LOOPBACK.fullmatch(host):
        return "The dashboard answers only to localhost. From another machine, use an SSH tunnel."
    is_foreign = origin is not None and origin.lower() != f"http://{host.lower()}"
    # A link from elsewhere may open a page, which holds no data until its own script asks.
    is_data = path.startswith(("/api/", "/pictures/"))
    if is_foreign or (is_data and headers.get("sec-fetch-site", "none") not in ("same-origin", "none")):
        return "The dashboard answers only to its own page."
    if method not in ("GET", "HEAD") and origin is None:
        return "A change needs an Origin header."
    return None


def listen(port: int | None) -> socket.socket:
    """On `port`, or else on the first free one from the usual. Port 0 is any that is free."""
    for each in range(USUAL_PORT, USUAL_PORT + _PORTS_TRIED) if port is None else [port]:
        try:
            return socket.create_server((HOST, each))
        except OSError as error:
            cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
    raise InputError(f"cannot listen on port {each}: {cause}; choose another with --port")


def check_workspace(folder: Path) -> None:
    """A workspace that is not there yet is fine, since a run may be about to start. A broken one is not."""
    if workspace_exists(folder):
        with open_workspace(folder):
            pass


def make_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def favour_requests() -> None:
    """A request gives up the interpreter at each array operation, and a long analysis would then keep it."""
    sys.setswitchinterval(0.0005)


def serve(app: ASGIApp, listener: socket.socket) -> None:
    favour_requests()
    make_server(app).run([listener])
