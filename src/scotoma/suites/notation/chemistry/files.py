"""The user's molecules: a SMILES at the start of each line, or a table with a SMILES column."""

import csv
import io
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from random import Random

from scotoma.core.encoding import encoding_of
from scotoma.core.errors import InputError
from scotoma.core.text import plural, printable, shorten
from scotoma.suites.notation.chemistry.molecule import Molecule, Unfit, read_molecule

log = logging.getLogger("scotoma")

Record = tuple[int, str]  # a line's number and its SMILES

BATCH = 4000  # a longer file is parsed only as far as it is needed
TITLE_ROWS = 20
_HEADING = re.compile(r"(?:\w+[ _.-]?){0,2}?smiles(?:[ _.-]?\(?\w+\)?)?", re.IGNORECASE)
_LIKE_SMILES = re.compile(r"(?=.*[Cc])(?:Cl|Br|[BCNOPSFIbcnops]|\[[^\]]+\]|[-=#:/\\().%\d])+")


def read_batches(random: Random, files: Sequence[Path]) -> Iterator[list[Molecule]]:
    """Each batch is spread over a whole file, which may well be sorted."""
    records = [(path, number, smiles) for path in files for number, smiles in read_records(path)]
    count = -(-len(records) // BATCH)
    for first in random.sample(range(count), count):
        yield _parse(tuple(records[first::count]))


def read_records(path: Path) -> list[Record]:
    try:
        data = path.read_bytes()
        text = data.decode(encoding_of(data) or "utf-8", errors="replace").replace("\0", "").lstrip("\ufeff")
        records = _column(text)
    except (OSError, csv.Error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    if records is None:
        lines = enumerate((line.strip() for line in io.StringIO(text, newline=None)), 1)
        records = [(at, re.split(r"[\s,;]", line)[0].strip('"')) for at, line in lines if line[:1] != "#"]
    # ChEBI-20 doubles its backslashes, which valid SMILES never does.
    return [(number, smiles.replace("\\\\", "\\")) for number, smiles in records if smiles]


def _column(text: str) -> list[Record] | None:
    """None if no row near the top has a heading such as SMILES or canonical_smiles."""
    lines = io.StringIO(text, newline=None).readlines()
    # A title may mention SMILES too, so the row with the most molecules under it is the header.
    columns = [_under(lines, top) for top, line in enumerate(lines[:TITLE_ROWS]) if "smiles" in line.lower()]
    return max(filter(_molecules_in, columns), key=_molecules_in, default=None)


def _under(lines: list[str], top: int) -> list[Record]:
    delimiter = max("\t,;|", key=lines[top].count) if re.search("[\t,;|]", lines[top]) else " "
    # Tab-separated files seldom quote, and a stray quote in a description would swallow the next rows.
    quote = None if delimiter == "\t" else '"'
    rows = csv.reader(lines[top:], delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    for column, heading in enumerate(_plain(cell).lstrip("#") for cell in next(rows)):
        if len(heading) < 40 and _HEADING.fullmatch(heading):
            return [(top + rows.line_num, _cell(row, column)) for row in rows if any(map(_plain, row))]
    return []


def _cell(row: list[str], column: int) -> str:
    """Without what may follow a SMILES after a space: a name, or ChemAxon's extensions."""
    words = _plain(row[column]).split() if column < len(row) else []
    return words[0] if words else "(empty)"


def _plain(cell: str) -> str:
    return cell.strip().strip('"').strip()


def _molecules_in(records: list[Record]) -> int:
    return sum(bool(_LIKE_SMILES.fullmatch(smiles)) for _, smiles in records[:100])


@lru_cache(maxsize=4)  # the four tasks read the same files, and should warn once
def _parse(records: tuple[tuple[Path, int, str], ...]) -> list[Molecule]:
    molecules = []
    skipped = defaultdict(list)
    for path, number, smiles in records:
        try:
            molecules.append(read_molecule(smiles))
        except Unfit as reason:
            skipped[path, str(reason)].append(f"line {number}: {printable(shorten(smiles, 30))}")
    for (path, why), names in skipped.items():
        named = "; ".join(names[:3] + ["…"] * (len(names) > 3))
        log.warning("%s: skipped %s %s (%s)", path, plural(len(names), "molecule"), why, named)
    return molecules
