import socket
import threading
from contextlib import suppress

import pytest

from scotoma.core.errors import ModelError
from scotoma.models.ray import connection

ray = pytest.importorskip("ray")


@pytest.fixture
def port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


def join(port):
    with connection.connected(f"127.0.0.1:{port.getsockname()[1]}"):
        pass


def answer(port, text):
    def serve():
        with suppress(OSError), port.accept()[0] as link:
            link.recv(100)
            link.sendall(text)

    port.listen()
    threading.Thread(target=serve, daemon=True).start()


def test_a_closed_port_is_reported_without_waiting_for_ray(port):
    with pytest.raises(ModelError, match=r"no Ray cluster answers at 127\.0\.0\.1.*refused"):
        join(port)


def test_so_is_a_port_that_stays_silent(port, monkeypatch):
    monkeypatch.setattr(connection, "_SECONDS_TO_ANSWER", 0.2)
    port.listen()
    with pytest.raises(ModelError, match="not a Ray head node"):
        join(port)


def test_so_is_a_web_server_such_as_the_dashboard(port):
    answer(port, b"HTTP/1.1 400 Bad Request\r\n\r\n")
    with pytest.raises(ModelError, match="usually 6379"):
        join(port)


def test_a_machine_that_is_no_node_is_told_how_to_join(port, monkeypatch):
    monkeypatch.setattr("psutil.process_iter", lambda names: [])
    answer(port, b"\0\0\0\4\0\0\0\0\0")
    with pytest.raises(ModelError, match="ray start --address"):
        join(port)


def test_ray_takes_loopback_for_its_address_and_does_not_look_outside(monkeypatch):
    monkeypatch.setattr("ray._private.services.node_ip_address_from_perspective", lambda *_: "outside")
    assert ray.util.get_node_ip_address() == "outside"
    with connection.no_outside_calls():
        assert ray.util.get_node_ip_address() == "127.0.0.1"
