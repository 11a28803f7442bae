"""Results go to standard output, and all else to standard error."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

import typer

from scotoma.core.text import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

INCOMPLETE = 1
BAD_INPUT = 2


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def show(renderable: RenderableType) -> None:
    from rich.console import Console

    from scotoma.report.layout import WIDTH, as_text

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
        say("\nStopped. The replies so far are stored; the same command carries on, without --fresh.")
        raise typer.Exit(INCOMPLETE) from None
    finally:
        sys.stdout.flush()
        os.dup2(results, 1)
        os.close(results)
