"""Time a run through `openai:` against a server, in another process, that takes 200 ms a reply.

With 64 requests at once the ideal is 320 replies a second. The time is all of `scotoma.run`: reading items,
encoding 640x480 pictures, the SDK, grading, the store and the waits between rounds. Imports are left out.
"""

import argparse
import asyncio
import json
import multiprocessing
import re
import socket
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import scotoma

DELAY = 0.2
CONCURRENCY = 64
LEAST_SHARE = 0.8
REPLIES = {
    "openai": {"choices": [{"message": {"content": "A"}, "finish_reason": "stop"}]},
    "anthropic": {"content": [{"type": "text", "text": "A"}], "stop_reason": "end_turn"},
    "google": {"candidates": [{"content": {"parts": [{"text": "A"}]}, "finishReason": "STOP"}]},
}


def serve(listener: socket.socket, provider: str) -> None:
    body = json.dumps(REPLIES[provider]).encode()
    reply = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (
        len(body),
        body,
    )

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", head)[0]))
                await asyncio.sleep(DELAY)
                writer.write(reply)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def listen() -> None:
        await (await asyncio.start_server(answer, sock=listener, limit=2**20)).serve_forever()

    asyncio.run(listen())


def write_items(folder: Path, count: int) -> Path:
    """Blurred noise, which makes a JPEG of a photograph's size."""
    draw, lines = np.random.default_rng(0), []
    for number in range(count):
        noise = Image.fromarray(draw.integers(0, 256, (120, 160, 3), np.uint8))
        noise.resize((640, 480)).save(folder / f"{number}.jpg", quality=90)
        item = {
            "image": f"{number}.jpg",
            "question": "What is it?",
            "options": ["cat", "dog", "bird", "fish"],
        }
        lines.append(json.dumps(item | {"answer": "ABCD"[number % 4]}) + "\n")
    (folder / "items.jsonl").write_text("".join(lines))
    return folder / "items.jsonl"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=384)
    parser.add_argument("--provider", choices=REPLIES, default="openai")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as name,
        socket.create_server(("127.0.0.1", 0), backlog=256) as listener,
    ):
        server = multiprocessing.Process(target=serve, args=(listener, arguments.provider), daemon=True)
        server.start()
        items = write_items(Path(name), arguments.items)
        options = {"base_url": f"http://127.0.0.1:{listener.getsockname()[1]}", "concurrency": CONCURRENCY}
        job = {"model": f"{arguments.provider}:slow", "model_options": options, "progress": False}
        scotoma.run(items, probes=[], limit=1, workspace=Path(name, "warm-up"), **job)
        started, used = time.perf_counter(), time.process_time()
        run = scotoma.run(items, probes=["mislead:cue=explicit"], workspace=Path(name, "timed"), **job)
        seconds, processor = time.perf_counter() - started, time.process_time() - used
        server.terminate()
        count, kilobytes = (
            run.report().to_dict()["replies"]["fresh"],
            Path(name, "0.jpg").stat().st_size / 1000,
        )
    share = count / seconds / (CONCURRENCY / DELAY)
    print(
        f"{count:,} requests with a picture of {kilobytes:.0f} KB, {CONCURRENCY} at once, in {seconds:.1f} s"
    )
    print(f"replies a second    {count / seconds:6.0f}")
    print(f"CPU time a request  {1000 * processor / count:6.2f} ms")
    print(f"share of the ideal  {share:6.0%}  (target: at least {LEAST_SHARE:.0%})")
    sys.exit(share < LEAST_SHARE)


if __name__ == "__main__":
    main()
