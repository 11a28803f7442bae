import asyncio
import gzip
import json
import lzma
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import scotoma
from scotoma.core import limits
from scotoma.datasets import load, read, urls
from tests.support.documents import GREEN, RED, colours, pdf


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, headers, body = self.server.pages.get(self.path, (404, {}, b""))
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in body() if callable(body) else [body]:
                self.wfile.write(chunk)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(png, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(urls, "_PAUSES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.pages = [], {"/a.png": (200, {}, png())}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def rows(server, *paths):
    return [{"question": "What?", "image": server.url + path} for path in paths]


def cause(server, path):
    (problem,) = read(rows(server, path), allow_urls=True).problems
    assert problem.skipped and not Path(".scotoma/fetched").exists()
    return problem.cause


def test_nothing_is_fetched_without_the_flag(server):
    with pytest.raises(scotoma.InputError, match="--allow-urls"):
        load(rows(server, "/a.png"))
    assert server.asked == []


def test_each_is_fetched_once_and_kept(server, png):
    server.pages["/b"] = (200, {}, pdf(RED, GREEN))
    wanted = rows(server, "/a.png", "/a.png", "/b#page=2", "/b")
    first, again = (load(wanted, allow_urls=True, workspace="space") for _ in range(2))
    assert sorted(server.asked) == ["/a.png", "/b"] and first.items == again.items
    assert (first[0].pictures[0].read(), first[0].pictures[0].name) == (png(), f"{server.url}/a.png")
    assert (colours(first[2]), colours(first[3])) == ([GREEN], [RED, GREEN])
    assert len(list(Path("space/fetched").iterdir())) == 2


def test_several_are_fetched_at_once(server, png):
    together = threading.Barrier(3, timeout=10)

    def once_all_have_come():
        together.wait()
        yield png()

    server.pages |= {f"/{n}": (200, {}, once_all_have_come) for n in range(3)}
    one, *others = (f"{server.url}/{n}" for n in range(3))
    wanted = [{"question": "What?", "image": cell} for cell in (one, json.dumps(others))]
    assert [len(item.pictures) for item in load(wanted, allow_urls=True)] == [1, 2]


def test_a_failure_is_a_bad_row_and_is_tried_again_next_time(server, png):
    assert "answered 404" in cause(server, "/b")
    server.pages["/b"] = (503, {}, b"")
    assert "answered 503" in cause(server, "/b")
    server.pages["/b"] = (200, {}, b"<html>Sign in</html>")
    assert "is not an image" in cause(server, "/b")
    server.pages["/b"] = (200, {"Content-Length": "9999"}, png())
    assert "cannot fetch" in cause(server, "/b")
    assert len(server.asked) == 1 + 3 + 1 + 1
    server.pages["/b"] = (200, {}, png())
    assert len(load(rows(server, "/b"), allow_urls=True)) == 1


def test_the_size_limit_holds_whatever_the_server_declares(server, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FETCH_BYTES", 2**20)
    server.pages |= {
        "/declared": (200, {"Content-Length": str(2**30)}, b""),
        "/endless": (200, {}, lambda: iter(lambda: bytes(2**16), None)),
        "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(2**21))),
    }
    assert all("limit of 1 MB" in cause(server, path) for path in ("/declared", "/endless", "/packed"))


def test_the_time_limit_holds_against_a_trickle(server, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FETCH_SECONDS", 0.3)
    server.pages["/slow"] = (200, {}, lambda: (b"x" for _ in range(500) if not threading.Event().wait(0.02)))
    assert "limit of 0.3 seconds" in cause(server, "/slow")


def test_redirects_are_few_and_stay_on_the_web(server, write, png):
    server.pages |= {
        "/loop": (302, {"Location": "/loop"}, b""),
        "/local": (302, {"Location": write("own.png", png()).absolute().as_uri()}, b""),
        "/moved": (301, {"Location": "/a.png"}, b""),
    }
    assert "limit of 5 redirects" in cause(server, "/loop")
    assert "only http and https" in cause(server, "/local")
    assert len(load(rows(server, "/moved"), allow_urls=True)) == 1


def test_other_schemes_and_malformed_urls_are_bad_rows(server):
    cells = [server.url.replace("http", "ftp") + "/a.png", "http://", server.url + "/a\0b", server.url + "x/"]
    dataset = read([{"question": "What?", "image": cell} for cell in cells], allow_urls=True)
    assert (len(dataset), len(dataset.problems), server.asked) == (0, 4, [])
    assert "only http and https" in dataset.problems[0].cause


def test_a_login_is_never_shown(server):
    url = server.url.replace("//", "//me:secret@")
    dataset = read([{"question": "?", "image": url + path} for path in ("/a.png", "/b")], allow_urls=True)
    assert "secret" not in dataset[0].pictures[0].name + dataset.problems[0].cause


def test_a_column_of_urls_is_found_and_a_running_loop_is_no_obstacle(server):
    wanted = [{"question": "What?", "Image URL": f"{server.url}/a.png"}]
    assert "--allow-urls" in read(wanted).problems[0].cause

    async def in_a_notebook():
        return scotoma.inspect(wanted, allow_urls=True)

    assert len(asyncio.run(in_a_notebook())[0].pictures) == 1


def test_a_urls_login_and_query_are_never_stored(server, png, caplog):
    secret = "s3cr3t"
    server.pages[f"/b.png?X-Amz-Signature={secret}"] = server.pages[f"/c?u={secret}"] = (200, {}, png())
    start = server.url.replace("//", f"//ann:{secret}@")
    paths = (f"/b.png?X-Amz-Signature={secret}", f"/c?u={secret}", f"/gone.png?sig={secret}")
    items = [
        {"id": f"{start}/{n}?sig={secret}", "question": "What?", "image": start + path}
        | {"source": [f"{server.url}/d?token={secret}", f"{server.url}/page?id=5"]}
        for n, path in enumerate(paths)
    ]
    with pytest.raises(scotoma.InputError, match="404") as refusal:
        load(items, allow_urls=True)
    run = scotoma.run(items, lambda prompt, images: "A cat.", "none", "r", allow_urls=True, skip_bad=True)
    run.export("sent", bundle=True)
    with zipfile.ZipFile("sent") as bundle:
        rows = lzma.decompress(bundle.read("rows.json.xz"))
    stored = b"".join(file.read_bytes() for file in run.workspace.rglob("*") if file.is_file())
    for kept in (stored, rows):
        assert secret.encode() not in kept and b"/page?id=5" in kept and b"/gone.png" in kept
    assert secret not in str(refusal.value) + caplog.text + run.report().render("html")


def test_a_deleted_run_takes_its_fetched_files_along(server, png):
    server.pages |= {"/kept": (200, {}, pdf(RED)), "/gone": (200, {}, pdf(GREEN))}
    for name in ("kept", "gone"):
        items = rows(server, "/a.png", f"/{name}")
        scotoma.run(items, lambda prompt, images: "A cat.", "none", name, allow_urls=True)
    scotoma.delete_run("gone")
    assert {file.read_bytes() for file in Path(".scotoma/fetched").iterdir()} == {png(), pdf(RED)}
