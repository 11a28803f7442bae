"""`timeout` is a deadline, and a reply has a size limit, whatever the provider."""

import gzip
import socketserver
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from scotoma.core import limits
from scotoma.core.errors import ModelError
from scotoma.core.messages import Decoding, Request, Status, Turn
from scotoma.models import open_model
from scotoma.models.hosted import retry

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
MODELS = [(name, False) for name in ("openai", "anthropic", "google")]
MODELS += [(name, True) for name in ("openai", "google", "stability")]


@pytest.fixture(autouse=True)
def _one_check(monkeypatch):
    monkeypatch.setattr(retry, "CHECKS", 1)
    monkeypatch.setattr(retry, "PATIENCE", 0)


@contextmanager
def endless(start, piece, pause):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                self.request.recv(2**20)
                self.request.sendall(start)
                for _ in range(3000):  # so that a broken client fails its test, and does not hang it
                    self.request.sendall(piece)
                    time.sleep(pause)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def error_of(url, provider="openai", draws=False, **options):
    model = open_model(
        f"{provider}:{'core' if provider == 'stability' else 'm'}", {"base_url": url, "retries": 0, **options}
    )
    model.load()
    try:
        ((_, reply),) = model.ask([Request((Turn("user", ("A cat.",)),), Decoding(8, 0), draws=draws)])
    except ModelError as error:  # the server fails a harmless request too
        return str(error)
    finally:
        model.close()
    assert reply.status is Status.ERROR
    return reply.error


@pytest.mark.parametrize(("provider", "draws"), MODELS)
def test_a_reply_that_trickles_ends_at_the_deadline(provider, draws):
    with endless(HEAD + b"\r\n", b" ", 0.01) as url:
        assert "timed out" in error_of(url, provider, draws, timeout=0.2)


@pytest.mark.parametrize(
    ("start", "piece"),
    [(HEAD + b"X-Slow: ", b"a"), (HEAD + b"Transfer-Encoding: chunked\r\n\r\n", b"1\r\n \r\n")],
)
def test_so_do_headers_and_chunks(start, piece):
    with endless(start, piece, 0.01) as url:
        assert "timed out" in error_of(url, timeout=0.2)


@pytest.mark.parametrize(("provider", "draws"), MODELS)
def test_a_reply_that_never_ends_is_over_the_limit(provider, draws, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REPLY_BYTES", 2**20)
    with endless(HEAD + b"\r\n", b" " * 2**16, 0) as url:
        assert "over the limit of 1 MB" in error_of(url, provider, draws)


def test_the_limit_is_on_the_unpacked_size():
    with endless(HEAD + b"Content-Encoding: gzip\r\n\r\n", gzip.compress(bytes(2**22)), 0) as url:
        assert "over the limit of 64 MB" in error_of(url)
