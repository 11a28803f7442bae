"""The HTTP client that the SDKs are given, made cheap enough for hundreds of requests a second."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any

import httpx2
import pydantic_core

_CONNECT_SECONDS = 5


class Lanes(httpx2.Client):
    """A client for each request in flight. A shared pool looks at all its connections, twice a request."""

    def __init__(self, timeout: float, query: Mapping[str, str]) -> None:
        self._trust = httpx2.create_ssl_context()  # slow to make
        super().__init__(
            verify=self._trust, timeout=httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
        )
        self._query = query
        self._idle: list[httpx2.Client] = []

    def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        """The whole response. No redirect is followed, since a key in a header would go along."""
        # Google's SDK has no setting for either of these.
        request.extensions["timeout"] = self.timeout.as_dict()
        if self._query:
            request.url = request.url.copy_merge_params(self._query)
        try:
            lane = self._idle.pop()
        except IndexError:
            lane = httpx2.Client(verify=self._trust)
        try:
            return lane.send(request)
        finally:
            self._idle.append(lane)
            if self.is_closed:
                self.close()

    def close(self) -> None:
        super().close()
        with contextlib.suppress(IndexError):
            while True:
                self._idle.pop().close()


def as_json(body: Any) -> bytes:
    """Several times as fast as the standard library on base64."""
    try:
        return pydantic_core.to_json(body)
    except pydantic_core.PydanticSerializationError:  # half a character, which only an escape can spell
        return json.dumps(body).encode()
