"""Cut requests into batch jobs that fit a provider's limits."""

import os
import tempfile
import uuid
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from scotoma.core.errors import PictureError, WorkspaceError
from scotoma.core.messages import Request
from scotoma.models.hosted.provider import BatchApi, Json
from scotoma.models.hosted.schedule import group_by_prefix
from scotoma.models.hosted.session import Call, Session
from scotoma.models.hosted.wire import as_json

_AHEAD = 32  # requests that are prepared at a time
_WORTH_CACHING = 3  # requests with one prefix: in a batch, only some of them find it cached


class Pack:
    """One job's requests, in a file that has no name and so leaves no litter."""

    def __init__(self, api: BatchApi) -> None:
        self.mark = uuid.uuid4().hex[:16]
        self.content = tempfile.TemporaryFile()  # noqa: SIM115  (`pack` closes it)
        self.requests: dict[str, Json] = {}  # by key: what must be remembered of each
        self._api = api

    def add(self, request: Request, call: Call, most_requests: int) -> bool:
        # The mark tells our results from those of another model's job with the same requests.
        entry = as_json(self._api.entry(f"{self.mark}-{request.key}", call.body))
        before, between, after = self._api.frame
        size = self.content.tell() + len(between) + len(entry) + len(after)
        if self.requests and (len(self.requests) >= most_requests or size > self._api.most_bytes):
            return False
        self.content.writelines([between if self.requests else before, entry])
        self.requests[request.key] = {name: value for name, value in call.remarks.items() if value}
        return True

    def sealed(self) -> "Pack":
        self.content.write(self._api.frame[2])
        self.content.flush()
        return self


def pack(
    session: Session, api: BatchApi, requests: Sequence[Request], most_requests: int
) -> Generator[Pack | tuple[Request, PictureError], None, None]:
    """Each job when it is full, and each request that cannot be sent."""
    current = Pack(api)
    try:
        for request, call in _prepared(session, requests):
            if isinstance(call, PictureError):
                yield request, call
            elif not current.add(request, call, most_requests):
                yield current.sealed()
                current.content.close()
                current = Pack(api)
                current.add(request, call, most_requests)
        if current.requests:
            yield current.sealed()
    except OSError as error:
        raise WorkspaceError(f"cannot write a batch job in {tempfile.gettempdir()}: {error}") from error
    finally:
        current.content.close()


def _prepared(session: Session, requests: Sequence[Request]) -> Iterator[tuple[Request, Call | PictureError]]:
    def prepare(task: tuple[Request, str | None]) -> tuple[Request, Call | PictureError]:
        try:
            return task[0], session.prepare(*task)
        except PictureError as error:
            return task[0], error

    tasks = [
        (requests[index], group.prefix if len(group.waiting) >= _WORTH_CACHING else None)
        for group in group_by_prefix(requests)
        for index in group.waiting
    ]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as threads:
        for start in range(0, len(tasks), _AHEAD):
            yield from threads.map(prepare, tasks[start : start + _AHEAD])
