"""Keeps large embedded images in a temporary file, so that memory does not grow with their bytes.

What stays in memory is a stub: the first bytes, by which readers tell that it is an image, and the place.
"""

import re
import secrets
import tempfile
import threading
from functools import cache
from typing import IO

LARGE_FILE = 32 << 20  # bytes; a smaller source is held whole
LARGE_VALUE = 4096
_HEAD, _MARK = 64, secrets.token_hex(8).encode()  # no file can hold the mark, and so name a place
_STUB = re.compile(rb"(?s:.{%d})%s([0-9a-f]{12})([0-9a-f]{12})" % (_HEAD, _MARK))
_lock = threading.Lock()


@cache
def _file() -> IO[bytes]:
    return tempfile.TemporaryFile(buffering=0)


def spool(data: bytes) -> bytes:
    """The stub. That of a base64 text is base64 too."""
    with _lock:
        start = _file().seek(0, 2)
        rest = memoryview(data)
        while rest:
            rest = rest[_file().write(rest) :]
    return b"%s%s%012x%012x" % (data[:_HEAD], _MARK, start, len(data))


def unspool(data: bytes) -> bytes:
    """What a stub stands for. Other bytes come back as they are."""
    if not (place := _STUB.fullmatch(data)):
        return data
    with _lock:
        _file().seek(int(place[1], 16))
        return _file().read(int(place[2], 16))
