"""What commands print, and how they end."""

from __future__ import annotations

import json
import logging
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import typer

from scotoma.core.errors import DiskError, InputError, ScotomaError, StoppedError
from scotoma.core.text import printable

if TYPE_CHECKING:
    from rich.console import RenderableType


INCOMPLETE = 1
BAD_INPUT = 2
_CARRIES_ON = "The replies so far are stored; the same command carries on, without --fresh."


def command(*words: str) -> str:
    """`make demo` runs scotoma from an environment that is not on the PATH."""
    started = Path(sys.argv[0])
    is_found = shutil.which("scotoma") or started.name != "scotoma"
    return shlex.join(["scotoma" if is_found else os.path.relpath(started), *words])


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def show(renderable: RenderableType) -> None:
    from rich.console import Console

    from scotoma.render.layout import WIDTH, as_text

    console = Console()
    if console.is_terminal:
        console.print(renderable, width=min(console.width, WIDTH + 20))
    else:
        sys.stdout.write(as_text(renderable))


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=2, default=str))


@contextmanager
def resumable() -> Iterator[None]:
    """Around a run: what a user's model prints stays out of the results, and Ctrl-C ends it as incomplete."""
    sys.stdout.flush()
    results = os.dup(1)
    os.dup2(2, 1)  # for native libraries and child processes, which do not write through sys.stdout
    try:
        with redirect_stdout(sys.stderr):
            yield
    except KeyboardInterrupt:
        say(f"\nStopped. {_CARRIES_ON}")
        raise typer.Exit(INCOMPLETE) from None
    finally:
        sys.stdout.flush()
        os.dup2(results, 1)
        os.close(results)


@contextmanager
def explaining_faults() -> Iterator[None]:
    """Around a whole command: warnings are said, and a fault ends it with a message and an exit status."""
    log = logging.getLogger("scotoma")
    log.handlers, log.propagate = [_Warnings()], False
    results, remarks = _Stream(sys.stdout, 1), _Stream(sys.stderr, 2)
    with redirect_stdout(results), redirect_stderr(remarks):
        try:
            try:
                yield
            finally:
                results.flush()
                if results.fault:
                    raise InputError(f"cannot write to standard output: {results.fault.strerror}")
        except StoppedError as error:
            say(f"Error: {error}\n{_CARRIES_ON}")
            sys.exit(INCOMPLETE)
        except ScotomaError as error:
            say(f"Error: {error}")
            sys.exit(INCOMPLETE if isinstance(error, DiskError) else BAD_INPUT)
        except OSError as error:  # such as in a library's cache, or the system's temporary folder
            say(f"Error: {error}")
            sys.exit(BAD_INPUT)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"Warning: {record.getMessage()}")


class _Stream:
    """A standard stream that drops what it cannot write, so that a lost log does not cost a run."""

    def __init__(self, stream: TextIO | None, number: int) -> None:
        self.fault: OSError | None = None
        if stream is None:  # closed, so the next file to be opened would take its number
            _discard(number)
            stream = os.fdopen(number, "w", closefd=False)
        if hasattr(stream, "reconfigure"):  # a narrow encoding must not cost a report
            stream.reconfigure(errors="replace")
        self._stream = stream

    def write(self, text: str) -> int:
        with self._dropping():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._dropping():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _dropping(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not isinstance(error, BrokenPipeError):  # as after `| head`, which has all that it wants
                self.fault = error
            with suppress(OSError):
                _discard(self._stream.fileno())  # or Python would try the rest again as it exits


def _discard(number: int) -> None:
    if (nowhere := os.open(os.devnull, os.O_WRONLY)) != number:
        os.dup2(nowhere, number)
        os.close(nowhere)
