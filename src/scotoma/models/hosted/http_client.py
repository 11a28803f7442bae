"""The HTTP client that the SDKs are given, made cheap enough for hundreds of requests a second.

It holds each request to a deadline, and each reply to a size.
"""

import contextlib
import json
import socket
import threading
import time
import weakref
from collections.abc import Mapping
from typing import Any

import httpx2
import pydantic_core

from scotoma.core import limits

_CONNECT_SECONDS = 5
_LARGE_BYTES = 8 * 2**20
_LARGE_AT_ONCE = 2  # or a server that never ends its replies would fill the memory once for each lane
_ABOUT_THE_BYTES = (b"content-encoding", b"content-length", b"transfer-encoding")


class TooLarge(httpx2.HTTPError):
    pass


class _Lane:
    """httpx times each read alone, so a server that trickles can be stopped only by cutting its socket."""

    def __init__(self, client: httpx2.Client) -> None:
        self.client = client
        self.deadline = 0.0
        self._sockets: list[weakref.ref[socket.socket]] = []

    def trace(self, event: str, about: Mapping[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            opened = about["return_value"].get_extra_info("socket")
            self._sockets = [*(each for each in self._sockets if each()), weakref.ref(opened)]

    def cut(self) -> None:
        for each in filter(None, (each() for each in self._sockets)):
            with contextlib.suppress(OSError):
                socket.socket.shutdown(each, socket.SHUT_RDWR)  # TLS's own would upset the reading thread


class Lanes(httpx2.Client):
    """A client for each request in flight. A shared pool looks at all its connections, twice a request."""

    def __init__(self, timeout: float, query: Mapping[str, str]) -> None:
        self._trust = httpx2.create_ssl_context()  # slow to make
        super().__init__(
            verify=self._trust, timeout=httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
        )
        self._query = query
        self._seconds = timeout
        self._idle: list[_Lane] = []
        self._busy: set[_Lane] = set()
        self._lock = threading.Lock()
        self._is_watched = False
        self._room = threading.Semaphore(_LARGE_AT_ONCE)

    def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        """The whole response. No redirect is followed, since a key in a header would go along."""
        # Google's SDK has no setting for either of these.
        request.extensions["timeout"] = self.timeout.as_dict()
        if self._query:
            request.url = request.url.copy_merge_params(self._query)
        try:
            lane = self._idle.pop()
        except IndexError:
            lane = _Lane(httpx2.Client(verify=self._trust))
        request.extensions["trace"] = lane.trace
        deadline = lane.deadline = time.monotonic() + self._seconds
        with self._lock:
            self._busy.add(lane)
            if not self._is_watched:
                self._is_watched = True
                threading.Thread(target=self._watch, daemon=True).start()
        try:
            with contextlib.closing(lane.client.send(request, stream=True)) as response:
                whole = self._read(response, deadline)
            if time.monotonic() < deadline:  # else it may only seem to have ended
                return whole
        except httpx2.TransportError as error:
            if time.monotonic() < deadline or isinstance(error, httpx2.TimeoutException):
                raise
        finally:
            with self._lock:
                self._busy.remove(lane)
            self._idle.append(lane)
            if self.is_closed:
                self.close()
        raise httpx2.ReadTimeout("the reply did not end in time", request=request)

    def _read(self, response: httpx2.Response, deadline: float) -> httpx2.Response:
        is_download = response.request.method == "GET" and response.is_success
        most, body = limits.MAX_BATCH_BYTES if is_download else limits.MAX_REPLY_BYTES, bytearray()
        with contextlib.ExitStack() as stack:
            stack.callback(body.clear)  # an error keeps this frame
            for chunk in response.iter_bytes():
                if len(body) <= _LARGE_BYTES < len(body) + len(chunk):
                    if not self._room.acquire(timeout=max(0, deadline - time.monotonic())):
                        raise httpx2.ReadTimeout("the reply did not end in time")
                    stack.callback(self._room.release)
                body += chunk
                if len(body) > most:
                    raise TooLarge(f"the reply is over the limit of {most >> 20:,} MB")
            headers = [pair for pair in response.headers.raw if pair[0].lower() not in _ABOUT_THE_BYTES]
            return httpx2.Response(
                response.status_code, headers=headers, content=bytes(body), request=response.request
            )

    def _watch(self) -> None:
        while True:
            threading.Event().wait(min(self._seconds / 10, 0.5))
            with self._lock:
                for lane in self._busy:
                    if time.monotonic() >= lane.deadline:
                        lane.cut()
                if not self._busy:
                    self._is_watched = False
                    return

    def close(self) -> None:
        super().close()
        with contextlib.suppress(IndexError):
            while True:
                self._idle.pop().client.close()


def as_json(body: Any) -> bytes:
    """Several times as fast as the standard library on base64."""
    try:
        return pydantic_core.to_json(body)
    except pydantic_core.PydanticSerializationError:  # half a character, which only an escape can spell
        return json.dumps(body).encode()
