"""The tunes of a user's ABC file."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from scotoma.core.text import plural, printable, shorten
from scotoma.suites.notation.music.abc_reader import Unfit, read_passages
from scotoma.suites.notation.music.tune import Passage
from scotoma.suites.notation.sources import read_lines

log = logging.getLogger("scotoma")

NAMED = 3


@dataclass(frozen=True)
class SourceTune:
    name: str
    passages: Sequence[Passage]


def read_tunes(path: Path) -> list[SourceTune]:
    return _parse(path, "\n".join(read_lines(path)))


def report_skipped(where: str, skipped: Sequence[tuple[str, str]]) -> None:
    """From each tune's name and the reason."""
    for reason in dict.fromkeys(reason for _, reason in skipped):
        names = [name for name, why in skipped if why == reason]
        more = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
        count = plural(len(names), "tune")
        log.warning("%s: skipped %s %s (%s%s)", where, count, reason, "; ".join(names[:NAMED]), more)


@lru_cache(maxsize=64)  # the four tasks read the same files, and should warn once
def _parse(path: Path, text: str) -> list[SourceTune]:
    header, *written = re.split(r"^(?=X *:)", text, flags=re.MULTILINE)
    if not written:  # without numbers, only blank lines part the tunes
        header, written = "", [each for each in text.split("\n\n") if re.search("^K:", each, re.MULTILINE)]
    defaults = "".join(re.findall(r"^[LM]:.*\n", header, re.MULTILINE))
    tunes, skipped = [], []
    for place, each in enumerate(written, 1):
        title = re.search(r"^T: *(.+)", each, re.MULTILINE)
        name = f"tune {place} of {path.name}" + (f", {printable(shorten(title[1], 40))}" if title else "")
        try:
            tunes.append(SourceTune(name, read_passages(defaults + each)))
        except Unfit as reason:
            skipped.append((name, str(reason)))
    report_skipped(str(path), skipped)
    return tunes
