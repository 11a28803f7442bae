"""Ask through a provider's batch jobs."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import Any

from scotoma.core.messages import Reply, Request
from scotoma.core.text import plural
from scotoma.models.hosted.faults import Fault, Kind, from_status
from scotoma.models.hosted.jobs import Job, Jobs
from scotoma.models.hosted.packing import Pack, pack
from scotoma.models.hosted.provider import BatchApi, JobState
from scotoma.models.hosted.session import Session

Replies = Iterator[tuple[int, Reply]]

FIRST_POLL = 0.25  # seconds; each wait is half as long again, up to poll_seconds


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
