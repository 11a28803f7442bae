"""Show a run's progress on standard error."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from scotoma.core.text import duration, plural, printable
from scotoma.inference.progress import Progress
from scotoma.store.runs import OUT_OF_TIME, RunState

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def watching(wanted: bool | None) -> Iterator[Display]:
    """A live bar in a terminal or notebook. Elsewhere, if asked for, a line now and then, as suits a log."""
    console = Console(stderr=True, soft_wrap=True)
    interactive = console.is_terminal or console.is_jupyter
    console.quiet = not (interactive if wanted is None else wanted)
    display = Display(console, in_lines=not interactive and not console.quiet)
    if interactive and not console.quiet:
        with Live(display, console=console, refresh_per_second=2, transient=True, redirect_stdout=False):
            yield display
    else:
        yield display


class Display:
    def __init__(self, console: Console, in_lines: bool) -> None:
        self._console = console
        self._in_lines = in_lines
        self._progress: Progress | None = None
        self._started = self._last_line = time.monotonic()
        self._stages: set[str] = set()
        self.is_shown = not console.quiet
        self.on_plan: Callable[[Progress], str | None] = lambda progress: None

    def update(self, progress: Progress) -> None:
        if progress.stored and "resumed" not in self._stages:
            self._stages.add("resumed")
            self.say(f"{plural(progress.stored, 'trial')} done already.")
        self._progress = progress
        news = "plan" if progress.seconds_left is None else "pace"
        if self.is_shown and progress.planned > progress.done and news not in self._stages:
            self._stages.add(news)
            if notice := self.on_plan(progress):
                self.say(notice)
        for question, text in progress.findings.items():
            if question not in self._stages:
                self._stages.add(question)
                self.say(f"Found after {duration(time.monotonic() - self._started)}: {text}")
        if not self._in_lines or (progress.done == progress.planned and not progress.activity):
            return
        # Each new kind of news gets a line at once. Its figures alone do not make it new.
        stage = re.sub(
            r"(?<![\w-])\d[\d,]*\b", "", progress.activity or ("estimate" if progress.seconds_left else "")
        )
        if (
            stage and stage not in self._stages
        ) or time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._stages.add(stage)
            self.say(_status(progress))

    def sum_up(self, state: RunState | None) -> None:
        state = state or RunState()
        spent_budget = state.spent_budget
        if self._progress and self._progress.checked:
            self.say(
                f"Checked the server with {plural(self._progress.checked, 'request')}: it answers as before."
            )
        if self._progress and self._progress.asked:
            took = duration(time.monotonic() - self._started)
            self.say(f"Asked {plural(self._progress.asked, 'request')} in {took}.")
        elif spent_budget is None and not state.stopped:
            self.say("Nothing to ask: every reply was stored already. --fresh asks again.")
        if spent_budget is not None:
            self.say(
                f"The budget of {spent_budget:,} is spent. A larger --max-requests, or none, carries on."
            )
        if state.stopped == OUT_OF_TIME:
            self.say("The time is up. The same command carries on.")

    def say(self, text: str) -> None:
        self._last_line = time.monotonic()
        self._console.print(Text(printable(text)))

    def __rich__(self) -> Table:
        line = Table.grid(padding=(0, 1))
        if progress := self._progress:
            bar = ProgressBar(progress.planned or 1, progress.done, width=24, pulse=bool(progress.activity))
            line.add_row(bar, Text(printable(_status(progress))))
        return line


def _status(progress: Progress) -> str:
    if progress.activity:
        return progress.activity
    parts = [f"{progress.done:,}/{progress.planned:,} {progress.unit}", f"{progress.asked:,} asked"]
    if progress.errors:
        parts.append(f"{progress.errors:,} failed")
    if progress.seconds_left is not None:
        parts.append(f"about {duration(progress.seconds_left)} left")
    return ", ".join(parts)
