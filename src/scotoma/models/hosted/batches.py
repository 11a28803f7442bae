"""Ask through a provider's batch jobs: pack the requests, keep the ledger in step, and collect the
replies.
"""

import json
import os
import tempfile
import time
import uuid
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, TypeVar

from scotoma.core.errors import ModelError, PictureError, WorkspaceError
from scotoma.core.messages import Reply, Request
from scotoma.core.model import Ledger
from scotoma.core.text import plural
from scotoma.models.hosted import retry
from scotoma.models.hosted.errors import Fault, Kind, from_exception, from_status
from scotoma.models.hosted.http_client import as_json
from scotoma.models.hosted.provider import BatchApi, JobState, Json
from scotoma.models.hosted.scheduler import group_by_prefix
from scotoma.models.hosted.session import Call, Session

_AHEAD = 32  # requests that are prepared at a time
_WORTH_CACHING = 3  # requests with one prefix: in a batch, only some of them find it cached

T = TypeVar("T")

_CLOCK_SKEW = 900  # seconds by which the provider's clock may be behind ours
_LONGEST_OUTAGE = 1800
_KEPT_SECONDS = 31 * 86400  # providers keep results for 30 days at most

Replies = Iterator[tuple[int, Reply]]

FIRST_POLL = 0.25  # seconds; each wait is half as long again, up to poll_seconds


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


@dataclass
class Job:
    mark: str
    made: float
    count: int
    requests: dict[str, Json]  # those whose replies are not yet stored
    refused: list[str]  # the defaults that it was sent without
    id: str | None = None  # None from just before it is created until the provider's answer is heard
    guessed: bool = False
    strangers: list[str] = field(default_factory=list)  # jobs that were wrongly taken for it


class Jobs:
    def __init__(
        self, session: Session, api: BatchApi, ledger: Ledger, scope: str, tell: Callable[[str], None]
    ) -> None:
        self._session = session
        self._api = api
        self._ledger = ledger
        self._scope = f"job:{scope}:"
        self._tell = tell
        self._reached = False

    def holding(self, keys: Collection[str]) -> list[Job]:
        """The jobs of earlier calls that have some of these requests."""
        jobs = [Job(**self._ledger[name]) for name in list(self._ledger) if name.startswith(self._scope)]
        found = []
        for job in jobs:
            if any(key in keys for key in job.requests):
                if job.id or self.find(job):
                    found.append(job)
            elif time.time() - job.made > _KEPT_SECONDS:
                self.forget(job)
        return found

    def submit(self, pack: Pack) -> Job:
        reached = self._reached
        uploaded = self._patiently(lambda: self._api.upload(pack.content))
        self._reached = reached  # an upload may make no call at all
        job = Job(
            pack.mark, time.time(), len(pack.requests), pack.requests, [*self._session.defaults.refused]
        )
        self.save(job)
        unsure = False

        def create() -> None:
            nonlocal unsure
            if unsure and self._guess(job):  # the failed call may have made it all the same
                return
            try:
                job.id = self._api.create(uploaded, job.mark)
            except Exception as error:
                fault = from_exception(error)
                unsure = unsure or fault.kind is Kind.PASSING
                raise fault from None

        try:
            self._patiently(create)
        except ModelError:
            if not unsure:
                self.forget(job)
            raise
        self.save(job)
        return job

    def find(self, job: Job) -> bool:
        """Look for a job whose id was never heard. If there is none, it was never made."""
        if job.id:
            job.strangers.append(job.id)
        found = self._patiently(lambda: self._guess(job))
        (self.save if found else self.forget)(job)
        return found

    def state(self, job: Job) -> JobState:
        gone = JobState(ended=True, words="unknown to the provider", done=0)
        return self._patiently(lambda: self._api.state(str(job.id)), missing=gone)

    def results(self, job: Job, state: JobState) -> dict[str, tuple[int, Any]]:
        """By request key. A line that cannot be read leaves its request missing."""
        results = {}
        for source in state.sources:
            lines: list[bytes] = self._patiently(partial(self._api.lines, source), missing=[])
            for line in lines:
                with suppress(ValueError, LookupError, TypeError, AttributeError):
                    record = json.loads(line)
                    mark, _, key = record["custom_id"].partition("-")
                    if mark == job.mark:
                        results[key] = self._api.result(record)
        return results

    def save(self, job: Job) -> None:
        self._ledger[self._scope + job.mark] = asdict(job)

    def forget(self, job: Job) -> None:
        self._ledger.pop(self._scope + job.mark, None)

    def _guess(self, job: Job) -> bool:
        taken = {
            *job.strangers,
            *(
                each["id"]
                for name, each in self._ledger.items()
                if name.startswith(self._scope) and not each["guessed"]
            ),
        }
        try:
            candidates = self._api.candidates(job.mark, job.count, job.made - _CLOCK_SKEW)
            job.id = next((each for each in candidates if each not in taken), None)
        except Exception as error:
            if from_exception(error).status not in (404, 405):  # a gateway may not list jobs
                raise
            job.id = None
        job.guessed = job.id is not None
        return job.guessed

    def _patiently(self, call: Callable[[], T], missing: T | None = None) -> T:
        """Once the provider has been reached, there are paid jobs to wait for, and an outage is sat out."""
        started, tries = time.monotonic(), 0
        while True:
            try:
                result = call()
                self._reached = True
                return result
            except Exception as error:
                fault: Fault = from_exception(error)
            if fault.status == 404 and missing is not None:
                return missing
            if fault.status in (404, 405, 501) and not self._reached:
                advice = "It may have no batch API: leave out --batch, or check the path of base_url."
                raise self._session.stopping(fault, advice)
            tries += 1
            self._reached = self._reached or fault.kind is Kind.CROWDED
            patience = _LONGEST_OUTAGE if self._reached else retry.PATIENCE
            enough = tries >= retry.CHECKS or fault.kind is Kind.UNREACHABLE
            if fault.lasting or (enough and time.monotonic() - started > patience):
                raise self._session.stopping(fault)
            if tries == 3 and self._reached:
                self._tell(f"The provider does not answer; still trying. {self._session.words(fault)}")
            wait = retry.backoff(tries, fault) if self._reached else patience / retry.CHECKS
            time.sleep(max(wait, fault.wait or 0))


class Batch:
    """One call's work. A request stays wanted, and goes in a new job, if its job was at fault and not it."""

    def __init__(
        self,
        session: Session,
        api: BatchApi,
        jobs: Jobs,
        requests: Sequence[Request],
        tell: Callable[[str], None],
    ) -> None:
        self._session = session
        self._api = api
        self._jobs = jobs
        self._tell = tell
        self._requests = {request.key: request for request in requests}
        self._wanted: dict[str, list[int]] = {}
        for index, request in enumerate(requests):
            self._wanted.setdefault(request.key, []).append(index)
        self._most = min(session.settings.batch_size or api.most_requests, api.most_requests)
        self._one_at_a_time = False
        self._fatal: Fault | None = None

    def replies(self, check: Callable[[Request], None]) -> Replies:
        jobs = self._jobs.holding(self._wanted)
        if jobs:
            self._tell(f"Reattached to {plural(len(jobs), 'batch job')}")
        while self._wanted and not self._fatal:
            held = {key for job in jobs for key in job.requests}
            if unsent := [self._requests[key] for key in self._wanted if key not in held]:
                check(unsent[0])
                yield from self._submit(unsent, jobs)
            yield from self._wait(jobs)
            jobs = []
        if self._fatal:
            raise self._session.stopping(self._fatal)

    def _submit(self, requests: Sequence[Request], jobs: list[Job]) -> Replies:
        with closing(pack(self._session, self._api, requests, self._most)) as packs:
            for made in packs:
                if not isinstance(made, Pack):
                    yield from self._deliver(made[0].key, Reply.failure(str(made[1])))
                    continue
                jobs.append(self._jobs.submit(made))
                self._tell(f"Sent {plural(len(made.requests), 'request')} as the batch job {jobs[-1].id}")
                if self._one_at_a_time:
                    return

    def _wait(self, jobs: list[Job]) -> Replies:
        longest = self._session.settings.poll_seconds
        wait, told, alone = min(FIRST_POLL, longest), "", len(jobs) == 1
        while jobs:
            states = [(job, self._jobs.state(job)) for job in jobs]
            jobs = [job for job, state in states if not state.ended]
            for job, state in states:
                if state.ended and not (yield from self._collect(job, state, alone)):
                    jobs.append(job)
            if jobs:
                done, count = sum(state.done for _, state in states), sum(job.count for job, _ in states)
                news = f"Waiting for {plural(len(jobs), 'batch job')}: {done:,} of {count:,} requests done"
                if news != told:
                    self._tell(told := news)
                time.sleep(wait)
                wait = min(1.5 * wait, longest)

    def _collect(self, job: Job, state: JobState, alone: bool) -> Generator[tuple[int, Reply], None, bool]:
        """Yield an ended job's replies. False if it was another's, and ours is still to wait for."""
        results = self._jobs.results(job, state)
        if job.guessed and not results and not state.failure:
            return not self._jobs.find(job)
        if state.failure:
            self._jobs.forget(job)
            if not state.queue_full or (job.count == 1 and alone):
                self._fatal = Fault(Kind.FATAL, f"the batch job {job.id} failed: {state.failure}")
            else:  # one job at a time may fit, and else a smaller one
                self._one_at_a_time = True
                self._most = job.count // 2 if alone else self._most
                self._tell(f"The provider's queue had no room for the batch job {job.id}; it will go again")
            return True
        missing = 0, f"the batch job {job.id} is {state.words}, and has no result for this request"
        answered = any(status == 200 for status, _ in results.values())
        try:
            for key in [key for key in job.requests if key in self._wanted]:
                if reply := self._reply(job, key, *results.get(key, missing), answered):
                    yield from self._deliver(key, reply)
                del job.requests[key]
        finally:
            # A failure that nobody wants now is not worth coming back for.
            job.requests = {
                key: each for key, each in job.requests.items() if results.get(key, missing)[0] == 200
            }
            (self._jobs.save if job.requests else self._jobs.forget)(job)
        return True

    def _reply(self, job: Job, key: str, status: int, body: Any, answered: bool) -> Reply | None:
        session, request, remarks = self._session, self._requests[key], job.requests[key]
        try:
            if status == 200:
                return session.read(body, request, remarks)
            return session.refusal(from_status(status, body), remarks)
        except Fault as caught:
            fault = caught
        used = [name for name in session.defaults.wanted(request, cached=True) if name not in job.refused]
        if fault.lasting and session.defaults.give_up(fault, used):
            return None
        if not answered and (fault.kind is Kind.FATAL or session.users_option(fault)):
            self._fatal = fault
            return None
        return Reply.failure(session.words(fault))

    def _deliver(self, key: str, reply: Reply) -> Replies:
        for index in self._wanted.pop(key):
            yield index, reply
