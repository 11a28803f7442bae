"""Show a run's progress on standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from scotoma.core.text import plural
from scotoma.engine.progress import Progress, Watcher

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def watching(wanted: bool | None) -> Iterator[Watcher]:
    """A live bar in a terminal or notebook. Elsewhere, if asked for, a line now and then, as suits a log."""
    console = Console(stderr=True, soft_wrap=True)
    interactive = console.is_terminal or console.is_jupyter
    if not (interactive if wanted is None else wanted):
        yield lambda progress: None
        return
    display = _Display(console, interactive)
    if interactive:
        with Live(display, console=console, refresh_per_second=2, transient=True, redirect_stdout=False):
            yield display.update
    else:
        yield display.update
    display.close()


class _Display:
    def __init__(self, console: Console, interactive: bool) -> None:
        self._console = console
        self._interactive = interactive
        self._progress: Progress | None = None
        self._started = self._last_line = time.monotonic()
        self._has_estimated = False

    def update(self, progress: Progress) -> None:
        if self._progress is None:
            stored = f", {progress.done:,} of them done already" if progress.done else ""
            self._say(f"Run {progress.run}: {plural(progress.items, 'item')}{stored}")
        self._progress = progress
        if self._interactive or progress.done == progress.items:
            return
        first_estimate = progress.seconds_left is not None and not self._has_estimated
        if first_estimate or progress.loading or time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._has_estimated |= first_estimate
            self._say(_status(progress))

    def close(self) -> None:
        if self._progress is not None and self._progress.asked:
            took = _duration(time.monotonic() - self._started)
            self._say(f"Asked {plural(self._progress.asked, 'request')} in {took}.")
        else:
            self._say("Nothing to ask: every reply was stored already. --fresh asks again.")

    def __rich__(self) -> Table:
        line = Table.grid(padding=(0, 1))
        if progress := self._progress:
            bar = ProgressBar(progress.items, progress.done, width=24, pulse=progress.loading)
            line.add_row(bar, Text(_status(progress)))
        return line

    def _say(self, text: str) -> None:
        self._last_line = time.monotonic()
        self._console.print(Text(text))


def _status(progress: Progress) -> str:
    if progress.loading:
        return "Loading the model"
    parts = [f"{progress.done:,}/{progress.items:,} items", f"{progress.asked:,} asked"]
    if progress.errors:
        parts.append(f"{progress.errors:,} failed")
    if progress.seconds_left is not None:
        parts.append(f"about {_duration(progress.seconds_left)} left")
    return ", ".join(parts)


def _duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return (
        f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
    )
