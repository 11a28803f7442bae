"""A PDF's pages, each drawn within a limit of time and memory."""

import atexit
import os
import pickle
import re
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PIL import Image

from scotoma.core import limits
from scotoma.core.errors import PictureError
from scotoma.core.pictures import Picture, check_size
from scotoma.datasets import pdf_worker


class Pdf:
    """`read` gives the file's bytes, whenever the worker has to open it again."""

    def __init__(self, read: Callable[[], bytes], name: str) -> None:
        self._read, self.name = read, name
        self._faults: dict[
            int, str
        ] = {}  # so that a slow page costs its time once, however many rows name it

    def count_pages(self, data: bytes) -> int:
        with _IN_USE:
            return _WORKER.open(self, data)

    def draw(self, number: int, label: str) -> Picture:
        if number in self._faults:
            raise PictureError(self._faults[number])
        with _IN_USE:
            if _WORKER.opened is not self:
                _WORKER.open(self, self._read())
            try:
                outcome, answer = _WORKER.ask("draw", number, label, self.name)
            except PictureError as error:
                self._faults[number] = str(error)
                raise
        if outcome == "large":
            check_size(answer[1], answer[0] + label)
        return Picture.from_image(Image.frombytes(*answer))


class _Worker:
    """One process serves every PDF, until a page ends it."""

    def __init__(self) -> None:
        self.opened: Pdf | None = None
        self._process: Any = None

    def open(self, pdf: Pdf, data: bytes) -> int:
        self.opened = None
        _, pages = self.ask("open", data, pdf.name, pdf.name)
        self.opened = pdf
        return int(pages)

    def ask(self, verb: str, argument: Any, label: str, name: str) -> tuple[str, Any]:
        process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        try:
            pickle.dump((verb, argument), process.stdin)
            process.stdin.flush()
            outcome, answer = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            if self.stop() == pdf_worker.TOO_SLOW:
                cause = f"is over the limit of {limits.MAX_PAGE_SECONDS:g} seconds to draw"
            else:
                cause = (
                    f"is damaged, or over the limit of {limits.MAX_PAGE_MEMORY >> 20:,} MB of memory to draw"
                )
            raise PictureError(f"{label} {cause}; save it as an image") from None
        except BaseException:  # such as Ctrl-C, after which its answer would be taken for the next one's
            self.stop()
            raise
        if outcome != "damaged":
            return outcome, answer
        if re.search("password|security", answer, re.IGNORECASE):
            raise PictureError(f"{name} is encrypted; save a copy that opens with no password")
        raise PictureError(f"{name} is a damaged or empty PDF: {answer}")

    def stop(self) -> int | None:
        """Gives its exit status."""
        process = self._process
        self.forget()
        if process is None:
            return None
        process.kill()
        with suppress(OSError), process:
            pass
        return int(process.wait())

    def forget(self) -> None:
        self.opened = self._process = None


def _start() -> subprocess.Popen[bytes]:
    bounds = map(str, (limits.MAX_PAGE_SECONDS, limits.MAX_PAGE_MEMORY, limits.MAX_PIXELS))
    # -P keeps the script's own folder, whose modules have names such as `table`, off the path.
    command = [sys.executable, "-P", pdf_worker.__file__, *bounds]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread would reserve memory
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)


_WORKER, _IN_USE = _Worker(), threading.Lock()
atexit.register(_WORKER.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_WORKER.forget)
