"""Ask until there is a reply: the one layer of retries, and the judgement that a server is beyond them."""

import random
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from PIL import Image

from scotoma.core.errors import PictureError
from scotoma.core.messages import Reply, Request, Turn
from scotoma.core.pictures import Picture
from scotoma.models.hosted.errors import Fault, Kind
from scotoma.models.hosted.scheduler import Stopped, Throttle, spread
from scotoma.models.hosted.session import Session

FIRST_WAIT = 0.25  # seconds before a retry, doubling
LONGEST_WAIT = 4
PATIENCE = 3  # seconds of nothing but failures before the run stops
PATIENCE_ONCE_ANSWERED = 10
CHECKS = 12  # tries in that time: a server that fails 30% at random fails them all once in two million
_LONGEST_CHECK = 60
_SUSPECT_FAULTS = 8
_SUSPECT_REQUESTS = 3
_SUSPECT_BURST = 256


def backoff(tries: int, fault: Fault) -> float:
    """Seconds to wait after the first, second or later failure."""
    wait = min(FIRST_WAIT * 2 ** min(tries - 1, 20), LONGEST_WAIT) * random.uniform(0.75, 1.25)
    if fault.wait is not None:
        return fault.wait + wait / 8
    return wait * (4 if fault.kind is Kind.CROWDED else 1)  # so that the retries outlast a minute's limit


class Caller:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._throttle = Throttle(session.settings.concurrency)
        self._checking = threading.Lock()
        self.answers = 0
        self._failed: list[tuple[float, str]] = []  # since the last answer: when, and which request

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        return spread(requests, self._answer, self._session.settings.concurrency)

    def check(self, like: Request, stop: threading.Event) -> None:
        """Return if the server answers a harmless request with the same settings, else raise `ModelError`.

        Failures alone cannot tell a broken server from a run of requests that each break it.
        """
        session, answers = self._session, self.answers
        grey = [Picture.from_image(Image.new("RGB", (224, 224), "grey"))] if like.pictures else []
        words = "A grey square." if like.draws else "Reply with OK."
        request = replace(like, turns=(Turn("user", (*grey, words)),))
        patience = PATIENCE_ONCE_ANSWERED if answers else PATIENCE
        started, tries = time.monotonic(), 0
        while self.answers == answers:
            call = session.prepare(request, None)
            try:
                session.send(call, request)
                break
            except Fault as caught:
                fault = caught
            if session.adapts_to(fault, call):
                continue
            certain = fault.kind is Kind.FATAL or (not answers and session.users_option(fault))
            tries, seconds = tries + 1, time.monotonic() - started
            rejected = fault.kind is Kind.REJECTED and tries == 1 and not certain
            if rejected and self._passes_without_logprobs(request, call.defaults, fault):
                break
            enough = tries >= CHECKS or fault.kind is Kind.UNREACHABLE or seconds > _LONGEST_CHECK
            if certain or (enough and seconds > patience):
                if self.answers > answers or self._passes_without_logprobs(request, call.defaults, fault):
                    break
                raise session.stopping(fault)
            _sleep(max(patience / CHECKS, fault.wait or 0), stop)
        self._answered()

    def _answer(self, request: Request, prefix: str | None, stop: threading.Event) -> Reply:
        session, tries = self._session, 0
        while True:
            try:
                session.encoder.encode(request)  # the slow part needs no place at the server
                with self._throttle.place(stop):
                    refused = len(session.defaults.refused)
                    call = session.prepare(request, prefix)
                    reply = session.send(call, request)
                    self._answered()
                    session.check_images_arrived(request, reply)
                return reply
            except PictureError as error:
                return Reply.failure(str(error))
            except Fault as caught:
                fault = caught
            if fault.lasting and session.adapts_to(fault, call):
                continue
            if fault.kind is Kind.FATAL and not fault.may_be_local:
                raise session.stopping(fault)
            tries += 1
            last = fault.lasting or tries > session.settings.retries
            if fault.kind is not Kind.CROWDED or last:
                self._note_failure(request, fault, stop)
            if len(session.defaults.refused) > refused:  # the check found the cause
                tries = 0
            elif last:
                return Reply.failure(session.words(fault) + (f" ({tries} tries)" if tries > 1 else ""))
            else:
                _sleep(backoff(tries, fault), stop)

    def _answered(self) -> None:
        self.answers += 1
        self._failed = []

    def _note_failure(self, request: Request, fault: Fault, stop: threading.Event) -> None:
        with self._checking:  # so that the others wait for the outcome, and keep their retries
            if stop.is_set():
                raise Stopped
            failed = self._failed = [*self._failed, (time.monotonic(), request.key)]
            many = len(failed) >= _SUSPECT_FAULTS and len({key for _, key in failed}) >= _SUSPECT_REQUESTS
            # Failures come back sooner than replies, so a burst of them is no sign by itself.
            persistent = fault.lasting or failed[-1][0] - failed[0][0] >= 4 * FIRST_WAIT
            persistent = persistent or len(failed) > _SUSPECT_BURST
            untried = fault.lasting and not self.answers  # the settings may be the cause, and not the request
            if fault.kind in (Kind.UNREACHABLE, Kind.FATAL) or untried or (many and persistent):
                try:
                    self.check(request, stop)
                except Exception:
                    stop.set()
                    raise

    def _passes_without_logprobs(self, request: Request, used: Sequence[str], fault: Fault) -> bool:
        """Some servers break on them without saying so."""
        if "logprobs" not in self._session.defaults.untried(used) or fault.status not in (400, 422, 500, 501):
            return False
        try:
            self._session.send(self._session.prepare(request, None, without="logprobs"), request)
        except Fault:
            return False
        self._session.defaults.refused.add("logprobs")
        return True


def _sleep(seconds: float, stop: threading.Event) -> None:
    if stop.wait(seconds):
        raise Stopped
