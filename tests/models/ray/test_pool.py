"""What a real cluster on one machine cannot show: unlike nodes, and deaths without end."""

import pickle
from importlib.metadata import version

import pytest
import ray

from scotoma.core.errors import ModelError
from scotoma.core.messages import Decoding, Reply, Request, Status, Turn
from scotoma.core.model import Runtime
from scotoma.core.pictures import Picture
from scotoma.models.ray import pool
from scotoma.models.ray.payload import Payload
from scotoma.models.ray.placement import Place
from scotoma.models.ray.worker import Fault, Greeting, Loaded
from scotoma.models.ray.worker_handle import WorkerHandle

GPU = {
    "version": version("scotoma"),
    "dtype": "bfloat16",
    "name": "A100",
    "answer": lambda request: Reply("A"),
}


@pytest.fixture
def started(monkeypatch):
    """A pool whose workers are scripts, one for each node."""

    def start(*nodes):
        class Scripted(WorkerHandle):
            def start(self, parcel):
                self.node, self.is_starting = GPU | nodes[self.number], True
                self.ping()
                self.calls.append(Runtime({"dtype": self.node["dtype"], "device": "cuda"}, 16))

            def ping(self):
                self.calls.append(Greeting(f"host{self.number}", self.node["version"], ""))

            def load(self):
                loaded = Loaded({"hardware": self.node["name"]}, ["a warning"])
                self.calls.append(next(self.node.get("loads", iter(())), None) or loaded)

            def ask(self, share, pickled):
                self.share, self.unanswered = share, dict.fromkeys(share)
                for place, answer in enumerate(map(self.node["answer"], pickle.loads(pickled))):
                    self.calls.append((place, answer) if isinstance(answer, Reply) else answer)
                self.calls.append(None)

            def receive(self):
                return self.calls.popleft()

        monkeypatch.setattr(pool, "WorkerHandle", Scripted)
        monkeypatch.setattr(ray, "put", lambda value: value)
        monkeypatch.setattr(ray, "wait", lambda calls, **_: (calls, []))
        result = pool.Pool(
            Payload(b"", None, ""), [Place(f"{n:056d}", 1, 1) for n in range(1, len(nodes) + 1)]
        )
        result.start()
        result.facts = result.load()
        return result

    return start


def questions(count):
    return [Request((Turn("user", (str(number),)),), Decoding(4)) for number in range(count)]


def test_numerics_come_from_the_workers_and_unlike_hardware_is_recorded(started, caplog):
    workers = started({}, {"name": "H100"})
    assert workers.runtime() == Runtime({"dtype": "bfloat16", "device": "cuda"}, 32)
    assert workers.facts == {"hardware": "A100; H100", "workers": 2, "nodes": 2}
    assert caplog.messages == ["a warning"]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"dtype": "float16"}, "float16 on cuda and another in bfloat16"),
        ({"version": "0.0.1"}, "has scotoma 0.0.1"),
    ],
)
def test_workers_that_could_answer_differently_are_refused(started, other, message):
    with pytest.raises(ModelError, match=f"worker 2 on host1.*{message}"):
        started({}, other)


def test_a_model_that_dies_on_every_request_stops_the_run(started):
    replies = []
    with pytest.raises(ModelError, match="die on every request"):
        replies.extend(
            started({"answer": lambda request: ray.exceptions.ActorDiedError()}).ask(questions(50))
        )
    assert [reply.status for _, reply in replies] == [Status.ERROR] * 3


@pytest.mark.parametrize("second_load", [ray.exceptions.ActorDiedError(), Fault("out of memory", False)])
def test_a_worker_that_cannot_be_replaced_is_left_out_until_none_is_left(started, caplog, second_load):
    def doomed():
        return {"answer": lambda request: ray.exceptions.ActorDiedError(), "loads": iter([None, second_load])}

    assert dict(started(doomed(), {}).ask(questions(20))) == dict.fromkeys(range(20), Reply("A"))
    assert "going on without worker 1 on host0" in caplog.text
    with pytest.raises(ModelError, match="no worker is left"):
        list(started(doomed(), doomed()).ask(questions(20)))


def test_a_fault_that_no_request_would_escape_stops_the_run(started):
    with pytest.raises(ModelError, match="worker 1 on host0: no licence"):
        list(started({"answer": lambda request: Fault("no licence", False)}).ask(questions(5)))


def test_an_unreadable_picture_is_its_own_error(started, tmp_path):
    lost = Request((Turn("user", (Picture("0", tmp_path / "lost.png", "lost.png"),)),), Decoding(4))
    replies = dict(started({}, {}).ask([lost, *questions(3)]))
    assert "cannot read lost.png" in replies.pop(0).error
    assert replies == dict.fromkeys((1, 2, 3), Reply("A"))


def test_replies_to_an_abandoned_round_never_reach_the_next(started):
    workers = started(*[{"answer": lambda request: Reply(request.transcript())}] * 2)
    replies = workers.ask(questions(20))
    next(replies)
    replies.close()
    assert {index: reply.text for index, reply in workers.ask(questions(9)[::-1])} == {
        n: str(8 - n) for n in range(9)
    }
