"""The Ray actor: one copy of the model on one device."""

import logging
import os
import pickle
import shutil
import socket
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError, ScotomaError
from scotoma.core.messages import Reply
from scotoma.core.model import Runtime
from scotoma.models.ray.payload import Payload

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


@dataclass(frozen=True)
class Greeting:
    host: str
    version: str
    scratch: str


@dataclass(frozen=True)
class Loaded:
    facts: Mapping[str, Any]
    warnings: list[str]


@dataclass(frozen=True)
class Fault:
    """Returned, not raised: Ray would add a traceback, and keep it in the cluster's records."""

    cause: str
    is_bad_input: bool


class Worker:
    def __init__(self, scratch_name: str, threads: int) -> None:
        ceiling = os.environ.get("OMP_NUM_THREADS", "")
        threads = min(threads, int(ceiling) or threads) if ceiling.isdecimal() else threads
        os.environ.update(dict.fromkeys(_THREAD_SETTINGS, str(threads)))
        self._scratch = Path(tempfile.gettempdir(), scratch_name)
        self._secrets: list[str] = []

    def greet(self) -> Greeting:
        return Greeting(socket.gethostname(), version("scotoma"), str(self._scratch))

    def open(self, parcel: Payload) -> Runtime | Fault:
        try:
            self._model, self._secrets = parcel.open(self._scratch)
            return self._model.runtime()
        except (Exception, SystemExit) as error:
            return self._fault(error)

    def load(self) -> Loaded | Fault:
        said = BufferingHandler(capacity=1000)
        said.setLevel(logging.WARNING)
        logging.getLogger("scotoma").addHandler(said)
        try:
            return Loaded(dict(self._model.load()), [record.getMessage() for record in said.buffer])
        except (Exception, SystemExit) as error:
            return self._fault(error)
        finally:
            logging.getLogger("scotoma").removeHandler(said)

    def ask(self, pickled: bytes) -> Iterator[tuple[int, Reply] | Fault]:
        try:
            yield from self._model.ask(pickle.loads(pickled))
        except Exception as error:
            yield self._fault(error)

    def close(self) -> None:
        try:
            if hasattr(self, "_model"):
                self._model.close()
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _fault(self, error: BaseException) -> Fault:
        cause = str(error) if isinstance(error, ScotomaError) else f"{type(error).__name__}: {error}"
        for secret in self._secrets:
            cause = cause.replace(secret, "[hidden]")
        return Fault(cause, isinstance(error, InputError))
