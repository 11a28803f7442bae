import threading
import time

import pytest

from scotoma.core.messages import Reply
from scotoma.models.hosted.errors import Fault, Kind
from scotoma.models.hosted.scheduler import Schedule, Throttle, spread
from tests.support.asking import request
from tests.support.fakes import picture


def test_first_requests_go_ahead_but_no_worker_is_left_idle():
    schedule = Schedule(
        [request(picture(colour), text) for colour in ("red", "blue", "green") for text in "ab"]
    )
    (first, red, _), (second, _, _) = schedule.take(), schedule.take()
    assert (first, second) == (0, 2)
    red.warm = True
    assert [(index, pays) for index, _, pays in iter(schedule.take, None)] == [
        (1, True),
        (4, True),
        (5, False),
        (3, False),
    ]


def test_workers_do_not_run_far_ahead_of_what_is_stored():
    asked = []
    replies = spread([request(str(n)) for n in range(100)], lambda each, *_: asked.append(each) or Reply(), 3)
    next(replies)
    time.sleep(0.1)
    assert len(asked) <= 6
    assert len(list(replies)) == 99


def test_a_second_429_makes_everyone_wait():
    throttle, stop = Throttle(8), threading.Event()
    for _ in range(2):
        refused = time.monotonic()
        with pytest.raises(Fault), throttle.place(stop):
            raise Fault(Kind.CROWDED, "slow down", 429, wait=0.2)
    with throttle.place(stop):
        assert time.monotonic() - refused >= 0.2
