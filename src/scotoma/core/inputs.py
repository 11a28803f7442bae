"""The files that have been read for the next run, which its workspace then keeps from being written over.

Items travel apart from their files, as a slice of a data set does, so the files are noted for the process.
"""

import os
from pathlib import Path

_read: set[str] = set()
_is_claimed = False


def note_input(path: Path) -> None:
    global _is_claimed
    if _is_claimed:
        _read.clear()
        _is_claimed = False
    _read.add(os.path.realpath(path))


def claim_inputs() -> set[str]:
    """Real paths. Each further run gets them too, until another file is read."""
    global _is_claimed
    _is_claimed = True
    return set(_read)
