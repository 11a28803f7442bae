"""Call a user's function many times at once, whether it is `async` or not."""

import asyncio
import inspect
import itertools
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar

Given = TypeVar("Given")
Result = TypeVar("Result")
_STARTING = threading.Lock()


def call_each(
    call: Callable[[Given], Result], arguments: Sequence[Given], at_once: int
) -> Iterator[tuple[int, Result]]:
    """With one at a time, calls stay on the caller's thread, as some libraries need."""
    if at_once == 1:
        yield from enumerate(map(call, arguments))
        return
    pool, waiting = ThreadPoolExecutor(at_once), enumerate(arguments)
    try:
        running = {pool.submit(call, each): index for index, each in itertools.islice(waiting, at_once)}
        while running:
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                running |= {pool.submit(call, each): index for index, each in itertools.islice(waiting, 1)}
                yield running.pop(done), done.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def awaited(given: Any) -> Any:
    if not inspect.isawaitable(given):
        return given
    with _STARTING:
        loop = _loop()
    future = asyncio.run_coroutine_threadsafe(_caught(given), loop)
    try:
        result = future.result()
    finally:
        future.cancel()
    if isinstance(result, SystemExit):
        raise result
    return result


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One for the process, since a client binds to its loop, and on a thread, since a notebook has its
    own.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="scotoma-async", daemon=True).start()
    return loop


async def _caught(given: Awaitable[Any]) -> Any:
    try:
        return await given
    except SystemExit as error:  # it would end the loop
        return error
