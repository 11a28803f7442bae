"""The user's own files: which domain each is for, and its lines."""

import io
import logging
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

from scotoma.core.encoding import encoding_of
from scotoma.core.errors import InputError
from scotoma.core.limits import MAX_TEXT_BYTES

log = logging.getLogger("scotoma")

_COMPRESSED = {b"\x28\xb5\x2f\xfd": "zstd", b"\x50\x2a\x4d\x18": "zstd", b"\x1f\x8b": "gzip"}
_SUFFIXES = {".abc": "music", ".smi": "chemistry", ".smiles": "chemistry", ".fen": "chess", ".epd": "chess"}
FEN = re.compile(r"(?:[1-8pnbrqkPNBRQK]{1,8}/){7}[1-8pnbrqkPNBRQK]{1,8} [wb] [-A-Ha-hKQkq]+ (?:-|[a-h][1-8])")
_SMILES = r"(?:Cl|Br|[BCNOPSFIbcnops]|\[[^\]\s]+\]|[-=#:/\\().%\d])"
_SIGNS = {
    "chess": FEN,
    "music": re.compile(r"^K: *(?:[A-G]|none|H[Pp])", re.MULTILINE),
    "chemistry": re.compile(
        rf"\A(?:.*\n){{0,20}}?.*(?i:smiles)|^\"?(?=\S*[Cc]){_SMILES}{{5,}}(?:[\s,\"]|$)", re.MULTILINE
    ),
}


def route(sources: Sequence[Path], domains: Collection[str]) -> dict[str, list[Path]]:
    """The files of each domain, in the order given and none twice."""
    files: dict[str, list[Path]] = {}
    for path in {each.resolve(): each for each in sources}.values():
        domain = _domain_of(path)
        if domain in domains:
            files.setdefault(domain, []).append(path)
        else:
            log.warning("%s is not used: it is for %s, and no such task is chosen", path, domain)
    return files


def read_lines(path: Path) -> Iterator[str]:
    """One at a time, and unpacked on the way, since Lichess's files run to gigabytes."""
    import pyarrow

    try:
        packing = _packing(path)
        with pyarrow.input_stream(str(path), compression=packing) as stream:
            data = io.BufferedReader(stream)
            text = io.TextIOWrapper(data, encoding_of(data.peek(64)) or "utf-8", errors="replace")
            while line := text.readline(MAX_TEXT_BYTES + 1):
                if len(line.removesuffix("\n")) > MAX_TEXT_BYTES:
                    raise InputError(f"{path} has a line over the limit of 1 MB of text.")
                yield line.replace("\0", "").lstrip("\ufeff").strip()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def _packing(path: Path) -> str | None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file.")
    with path.open("rb") as file:
        start = file.read(4)
    return next((name for mark, name in _COMPRESSED.items() if start.startswith(mark)), None)


def _domain_of(path: Path) -> str:
    lines = filter(None, islice(read_lines(path), 10_000))  # a small packed file may hold no end of blanks
    start = "\n".join(line[:2000] for line in islice(lines, 200))
    if not start:
        raise InputError(f"{path} is empty.")
    by_content = (domain for domain, sign in _SIGNS.items() if sign.search(start))
    domain = _SUFFIXES.get(path.suffix.lower()) or next(by_content, None)
    if domain is None:
        raise InputError(
            f"{path} is not a known kind of source. "
            "Give Lichess puzzles or evaluations, FENs, SMILES, ChEBI-20 or ABC tunes."
        )
    if domain != "chess" and _packing(path):
        raise InputError(f"{path} is compressed, and only chess files are read that way. Unpack it first.")
    return domain
