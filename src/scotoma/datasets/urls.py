"""Images that are given as URLs. Each is fetched once, and kept in the workspace."""

from __future__ import annotations

import asyncio
import hashlib
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from scotoma.core import limits
from scotoma.core.files import write_file
from scotoma.core.pictures import Picture
from scotoma.core.signed_urls import bare_url, without_queries
from scotoma.datasets.dataset import BadRow, quote
from scotoma.datasets.pages import is_pdf

if TYPE_CHECKING:
    from httpx2 import AsyncClient, Response

_URL = re.compile(r"([a-z][a-z0-9+]{1,15})://(?:[^/?#]*@)?", re.IGNORECASE)
_SCHEMES = ("http", "https")
_AT_ONCE = 16
_BUSY = (429, 500, 502, 503, 504)
_PAUSES = (0.5, 2.0)  # before asking a busy server again


def is_url(text: str) -> bool:
    return _URL.match(text) is not None


def is_web_url(text: str) -> bool:
    match = _URL.match(text)
    return match is not None and match[1].lower() in _SCHEMES


without_login = bare_url


class Downloads:
    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / "fetched"
        self._failures: dict[str, str] = {}

    def path(self, url: str) -> Path:
        """Where the URL's content lies. Raises BadRow if it cannot be had."""
        self.fetch([url])
        if cause := self._failures.get(url):
            raise BadRow(f"cannot fetch {quote(bare_url(url))}: {cause}")
        return self._path(url)

    def fetch(self, urls: Iterable[str]) -> None:
        """Get those that are not kept yet, several at a time. A failure is not kept beyond this command."""
        lacking = [url for url in dict.fromkeys(urls) if url not in self._failures and not self._has(url)]
        if not lacking:
            return
        stop = Event()
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread is running a loop already
            try:
                thread.submit(asyncio.run, self._fetch_all(lacking, stop)).result()
            finally:  # such as on Ctrl-C
                stop.set()

    def _path(self, url: str) -> Path:
        address = url.partition("#")[0].encode(errors="replace")
        return self._folder / hashlib.sha256(address).hexdigest()

    def _has(self, url: str) -> bool:
        return self._path(url).is_file()

    async def _fetch_all(self, urls: list[str], stop: Event) -> None:
        import httpx2

        waiting = iter(urls)

        async def work(client: AsyncClient) -> None:
            for url in waiting:
                try:
                    async with asyncio.timeout(limits.MAX_FETCH_SECONDS):
                        data = await _download(client, url)
                    if not is_pdf(data):
                        Picture.from_bytes(data, "what the server sent")
                except TimeoutError:
                    self._failures[url] = f"it is over the limit of {limits.MAX_FETCH_SECONDS:g} seconds"
                except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, OverflowError) as error:
                    self._failures[url] = without_queries(str(error)) or type(error).__name__
                else:
                    write_file(self._path(url), data, is_output=False)

        async with httpx2.AsyncClient(timeout=None, headers={"User-Agent": "scotoma"}) as client:
            workers = asyncio.gather(*(work(client) for _ in range(_AT_ONCE)))
            while not workers.done():
                if stop.is_set():
                    workers.cancel()
                await asyncio.wait([workers], timeout=0.1)
            await workers


async def _download(client: AsyncClient, url: str) -> bytes:
    """Redirects are followed here, since the client would read their bodies with no limit."""
    request, pauses, redirects = client.build_request("GET", url), iter(_PAUSES), 0
    while True:
        if request.url.scheme not in _SCHEMES:
            raise BadRow(f"only http and https are fetched, not {request.url.scheme}")
        response = await client.send(request, stream=True)
        try:
            if response.is_success:
                return await _body(response)
        finally:
            await response.aclose()
        if response.next_request:
            request, redirects = response.next_request, redirects + 1
            if redirects > limits.MAX_REDIRECTS:
                raise BadRow(f"it is over the limit of {limits.MAX_REDIRECTS} redirects")
        elif response.status_code in _BUSY and (pause := next(pauses, None)) is not None:
            await asyncio.sleep(pause)
        else:
            raise BadRow(f"the server answered {response.status_code} {response.reason_phrase}".strip())


async def _body(response: Response) -> bytes:
    too_large = BadRow(f"it is over the limit of {limits.MAX_FETCH_BYTES >> 20} MB")
    declared = response.headers.get("Content-Length", "")
    if declared.isdecimal() and int(declared) > limits.MAX_FETCH_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > limits.MAX_FETCH_BYTES:
            raise too_large
    return bytes(body)
