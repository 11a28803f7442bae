"""The files that have been read for the next run, which its workspace then keeps from being written over.

Items travel apart from their files, as a slice of a data set does, so the files are noted for the process.
"""

import os
from pathlib import Path

_read: set[str] = set()
_is_claimed = False


def note_input(path: Path) -> None:
    _note(os.path.realpath(path))


def note_unread(folder: str, name: str) -> None:
    """A file that the data names and the run leaves out. `folder` is a real path, so the disk is not
    asked.
    """
    _note(os.path.normpath(os.path.join(folder, name)))  # noqa: PTH118 (there may be 100,000)


def _note(path: str) -> None:
    global _is_claimed
    if _is_claimed:
        _read.clear()
        _is_claimed = False
    _read.add(path)


def claim_inputs() -> set[str]:
    """Real paths. Each further run gets them too, until another file is read."""
    global _is_claimed
    _is_claimed = True
    return set(_read)
