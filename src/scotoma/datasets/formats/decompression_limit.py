"""How far a compressed file may grow, so that a small one cannot fill the memory."""

from pathlib import Path

from scotoma.core.errors import InputError
from scotoma.core.limits import (
    MAX_BASE64_BYTES,
    MAX_EXPANDED_BYTES,
    MAX_GROWTH,
    MAX_TEXT_BYTES,
    MAX_UNPACKED_BYTES,
)

FIELD_LIMITS = f"{MAX_TEXT_BYTES >> 20} MB of text or {MAX_BASE64_BYTES >> 20} MB of base64 in one field"


class Growth:
    def __init__(self, path: Path) -> None:
        self._in_proportion = MAX_GROWTH * path.stat().st_size
        self.room = max(self._in_proportion, MAX_EXPANDED_BYTES)
        self._taken = 0

    def check_declared(self, size: int) -> None:
        """Before anything is unpacked."""
        _check(size, max(self._in_proportion, MAX_UNPACKED_BYTES))

    def take(self, size: int) -> None:
        """As values are read: one that is stored once may fill any number of cells."""
        self._taken += size
        _check(self._taken, self.room)


def _check(size: int, most: int) -> None:
    if size > most:
        raise InputError(
            f"it unpacks to over the limit of {most >> 20:,} MB for a file of its size. "
            f"If it keeps to the limits of {FIELD_LIMITS}, save it as JSONL or CSV"
        )
