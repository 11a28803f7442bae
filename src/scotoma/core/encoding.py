"""A text file's characters, whatever saved it."""

import re

from scotoma.core.errors import InputError

BAD_BYTES = "it holds bytes that are not UTF-8; the file may be cut short, or mix two encodings"

_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


def encoding_of(data: bytes) -> str | None:
    """None for what is not text."""
    # UTF-8 with a few stray bytes is still UTF-8: any other reading would garble all its sound rows.
    sound = data.decode(errors="ignore")
    stray, accented = len(data) - len(sound.encode()), len(sound) - len(sound.encode("ascii", "ignore"))
    if stray <= accented and b"\0" not in data[:16]:
        return "utf-8"
    import chardet

    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    return chardet.detect(data, encoding_era=eras, max_bytes=len(data), prefer_superset=True)["encoding"]


def decode(data: bytes) -> tuple[str, tuple[str, ...]]:
    """The text with `\\n` for every line ending, and a note if its encoding was inferred.

    Stray bytes are kept for `has_bad_bytes` to find, so that a table loses only their rows.
    """
    if not (encoding := encoding_of(data)):
        raise InputError("the file is not text")
    try:
        text = data.decode(encoding, "surrogateescape")
    except UnicodeDecodeError as error:
        raise InputError(f"the file is not valid {encoding.upper()}: {error.reason}") from None
    del data  # it may be large
    is_unicode = encoding.lower().startswith("utf")
    notes = () if is_unicode else (f"the file is not UTF-8, and is read as {encoding}",)
    # Fixed-width exports pad with NUL.
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", ""), notes


def has_bad_bytes(text: str) -> bool:
    return not text.isascii() and _ESCAPED_BYTE.search(text) is not None
