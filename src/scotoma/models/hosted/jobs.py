"""Batch jobs at the provider and in the ledger, kept in step whenever the process dies."""

import json
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, TypeVar

from scotoma.core.errors import ModelError
from scotoma.core.model import Ledger
from scotoma.models.hosted import asking
from scotoma.models.hosted.faults import Fault, Kind, from_exception
from scotoma.models.hosted.packing import Pack
from scotoma.models.hosted.provider import BatchApi, JobState, Json
from scotoma.models.hosted.session import Session

T = TypeVar("T")

_CLOCK_SKEW = 900  # seconds by which the provider's clock may be behind ours
_LONGEST_OUTAGE = 1800
_KEPT_SECONDS = 31 * 86400  # providers keep results for 30 days at most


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
            patience = _LONGEST_OUTAGE if self._reached else asking.PATIENCE
            enough = tries >= asking.CHECKS or fault.kind is Kind.UNREACHABLE
            if fault.lasting or (enough and time.monotonic() - started > patience):
                raise self._session.stopping(fault)
            if tries == 3 and self._reached:
                self._tell(f"The provider does not answer; still trying. {self._session.words(fault)}")
            wait = asking.backoff(tries, fault) if self._reached else patience / asking.CHECKS
            time.sleep(max(wait, fault.wait or 0))
