"""Only the dashboard's own page may use the server, in the browser of someone who has its token."""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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
