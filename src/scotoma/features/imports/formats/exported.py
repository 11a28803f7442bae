"""The trials that `scotoma export` writes. Read as plain replies, each would pass for its item's baseline."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from scotoma.core.safe_csv import unmarked
from scotoma.core.trials import BASELINE
from scotoma.datasets.dataset import BadRow, quote
from scotoma.datasets.table import Record
from scotoma.datasets.values import unpack
from scotoma.features.imports.entries import Clues, Entry, Format, Place, Sheet
from scotoma.probes.modality import MODES
from scotoma.transforms.corruptions import SEVERITIES

_COLUMNS = ("trial", "id", "probe", "condition", "reply")


def _read(sheet: Sheet, record: Record, number: int) -> Iterator[Entry]:
    if sheet.given.corruption or sheet.given.severity is not None:
        raise BadRow("exported trials have their own conditions; leave out --corruption and --severity")
    if sheet.text(record, "status") == "error":
        raise BadRow("the request failed, so there is no reply")
    place = _place(sheet, record)
    as_written = unmarked if sheet.table.separator else str  # a CSV's cells are kept from being formulas
    entry = Entry(
        as_written(sheet.needed(record, "id")),
        as_written(sheet.text(record, "reply")),
        (place,),
        prompt=as_written(sheet.text(record, "prompt")),
        shows_pictures=place[1].get("mode") != "l",
    )
    if place[0] != "modality":  # whose prompts are worded for each mode
        entry = replace(entry, clues=Clues(asked=entry.prompt))
    # Such a trial never had a reply, only the answer that someone else had read.
    if sheet.text(record, "grader") == "imported":
        entry = replace(entry, text=as_written(sheet.text(record, "choice")), is_raw=False)
    yield entry


def _place(sheet: Sheet, record: Record) -> Place:
    probe = sheet.needed(record, "probe")
    if probe == BASELINE:
        return probe, {}
    if probe not in ("corrupt", "modality"):
        raise BadRow(
            f"the probe is {quote(probe)}, and only baseline, corrupt and modality can be imported; "
            "`export --bundle` carries a whole run"
        )
    condition = unpack(record.cells.get(sheet.column("condition") or ""), "the condition")
    match probe, dict(condition) if isinstance(condition, Mapping) else None:
        case "corrupt", {"corruption": str(kind), "severity": int(severity)} if severity in SEVERITIES:
            return probe, {"corruption": kind, "severity": severity}
        case "modality", {"mode": str(mode)} if mode in MODES:
            return probe, {"mode": mode}
    raise BadRow(f"the condition is none of the probe {probe}")


FORMAT = Format(
    "exported trials",
    {"id": ("item",)},
    lambda sheet: all(map(sheet.column, _COLUMNS)),
    _read,
    others=(*_COLUMNS, "status", "grader", "choice"),
)
