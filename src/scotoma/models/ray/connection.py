"""Join a Ray cluster, or start a private one that talks to nothing outside this machine."""

import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

from scotoma.core.errors import InputError, ModelError
from scotoma.core.extras import need
from scotoma.core.text import shorten
from scotoma.models.ray.placement import Node

_SECONDS_TO_ANSWER = 4
_STORE_BYTES = 2**30  # only requests and replies pass through it, and Ray's default is 30% of the memory
# Ray's head speaks HTTP/2, which answers this greeting with a frame of settings.
_GREETING, _SETTINGS_FRAME = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0", b"\4"


@dataclass(frozen=True)
class Cluster:
    nodes: list[Node]
    is_ours: bool  # started here, so its workers share our files and environment


def check_address(address: str) -> None:
    if "://" in address:
        raise InputError(
            f'--ray takes the head node\'s HOST:PORT, usually port 6379, and no URL such as "{address}"'
        )
    if address != "auto":
        _host_and_port(address)


@contextmanager
def connected(address: str | None) -> Iterator[Cluster]:
    """A connection that the user has made is used as it is, and left open."""
    ray = need("ray", "ray")
    with ExitStack() as closing:
        is_ours = address is None and not ray.is_initialized()
        if ray.is_initialized():
            _check_same(address, ray.get_runtime_context().gcs_address)
        else:
            if threading.current_thread() is threading.main_thread():  # Ray replaces this handler for good
                closing.callback(
                    signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM) or signal.SIG_DFL
                )
            closing.callback(ray.shutdown)
            with no_outside_calls():
                _init(ray, address)
        nodes = [
            Node(node["NodeID"], int(node["Resources"].get("CPU", 0)), int(node["Resources"].get("GPU", 0)))
            for node in ray.nodes()
            if node["Alive"]
        ]
        yield Cluster(nodes, is_ours)


@contextmanager
def no_outside_calls() -> Iterator[None]:
    """While Ray starts a node or joins one. A node started within listens on loopback alone.

    Left to itself, Ray finds its own address by a route to a public DNS server. And its API server asks the
    clouds' metadata addresses where it is, even with the dashboard and usage statistics off; there is no
    setting for that, and workers do not need the server. Under `uv run` it would also upload the working
    folder.
    """
    try:
        from ray._private import node, ray_constants

        patches: list[Any] = [
            mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
            mock.patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
            mock.patch.object(node.Node, "start_api_server", lambda *_, **__: None),
        ]
        settings = {ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0", "RAY_USAGE_STATS_ENABLED": "0"}
        with ExitStack() as trial:
            for patch in (mock.patch.dict(os.environ, settings), *patches):
                trial.enter_context(patch)
            stack = trial.pop_all()
    except (ImportError, AttributeError) as error:
        raise ModelError(
            f"this version of Ray cannot be kept from outside calls ({error}); install 2.61"
        ) from error
    with stack:
        yield


def _init(ray: Any, address: str | None) -> None:
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address is None:
            # Ray counts an Apple GPU, which would allow one worker only.
            quiet |= {"num_gpus": 0} if sys.platform == "darwin" else {}
            ray.init("local", include_dashboard=False, object_store_memory=_STORE_BYTES, **quiet)
        else:
            ray.init(_reachable(address), **quiet)
    except ModelError:
        raise
    except Exception as error:
        what = f"join the Ray cluster at {address}" if address else "start Ray"
        raise ModelError(f"cannot {what}: {shorten(str(error), 400)}") from error


def _reachable(address: str) -> str:
    """Ray itself takes minutes to give up on a wrong address, or on a machine that is no node."""
    from ray._private.services import canonicalize_bootstrap_address

    address = canonicalize_bootstrap_address(address) if address == "auto" else address
    try:
        link = socket.create_connection(_host_and_port(address), _SECONDS_TO_ANSWER)
    except OSError as error:
        raise ModelError(
            f"no Ray cluster answers at {address} ({error.strerror or error}); `ray start --head` starts one"
        ) from error
    with link:
        if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true") and not _speaks_http2(link):
            raise ModelError(f"what answers at {address} is not a Ray head node, whose port is usually 6379")
    processes = need("psutil", "ray").process_iter(["name"])
    if not any(each.info["name"] in ("raylet", "raylet.exe") for each in processes):
        raise ModelError(
            f"this machine is no node of the cluster at {address}; run scotoma on one, or join it with: "
            f"ray start --address {address} --num-cpus 0 --num-gpus 0"
        )
    return address


def _speaks_http2(link: socket.socket) -> bool:
    with suppress(OSError), link.makefile("rb") as answer:
        link.sendall(_GREETING)
        return answer.read(4)[3:] == _SETTINGS_FRAME
    return False


def _host_and_port(address: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and not parts.path:
            return parts.hostname, parts.port
    raise InputError(f'--ray takes HOST:PORT, such as 10.0.0.1:6379, or auto; not "{address}"')


def _check_same(address: str | None, joined: str) -> None:
    if address in (None, "auto", joined):
        return
    (host, port), (joined_host, joined_port) = _host_and_port(address or ""), _host_and_port(joined)
    with suppress(OSError):
        if port == joined_port and socket.gethostbyname(host) in (joined_host, "127.0.0.1"):
            return
    raise InputError(
        f"this process has joined the Ray cluster at {joined}; call ray.shutdown() before using {address}"
    )
