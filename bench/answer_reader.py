"""How far `read_choice` agrees with the letters that other projects extracted from real replies.

Their labels are machine output, so a disagreement is something to read, not always a fault.
"""

import argparse
import hashlib
import json
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from scotoma.grading import read_choice

ROOT = Path(__file__).parent.parent
HALVES = ("development", "held-out")


class Row(NamedTuple):
    record: dict[str, Any]
    ours: str | None

    @property
    def theirs(self) -> str | None:
        return self.record["upstream_label"]


class Agreement(NamedTuple):
    labelled: int  # rows with an upstream letter that is not flagged as suspect
    read: int
    agreed: int
    no_choice: int  # rows in which upstream found no choice
    no_choice_read: int


def half_of(reply: str) -> str:
    """Splits by the reply's text, so that equal replies fall in the same half."""
    return HALVES[hashlib.sha256(reply.encode()).digest()[0] % 2]


def read_rows(path: Path, half: str | None = None) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    return [
        Row(record, read_choice(record["response"], list(record["options"].values())))
        for record in records
        if half in (None, half_of(record["response"]))
    ]


def agreement(rows: list[Row]) -> Agreement:
    labelled = [row for row in rows if row.theirs not in (None, "NONE") and not row.record["label_suspect"]]
    no_choice = [row for row in rows if row.theirs == "NONE"]
    return Agreement(
        len(labelled),
        sum(row.ours is not None for row in labelled),
        sum(row.ours == row.theirs for row in labelled),
        len(no_choice),
        sum(row.ours is not None for row in no_choice),
    )


def print_figures(rows: list[Row]) -> None:
    counts = agreement(rows)
    suspect = [row.ours is not None for row in rows if row.record["label_suspect"]]
    unlabelled = [row.ours is not None for row in rows if row.theirs is None]
    for name, part, whole in (
        ("upstream letters read alike", counts.agreed, counts.read),
        ("upstream letters left unread", counts.labelled - counts.read, counts.labelled),
        ("upstream NONE given a letter", counts.no_choice_read, counts.no_choice),
        ("suspect rows given a letter", sum(suspect), len(suspect)),
        ("unlabelled rows given a letter", sum(unlabelled), len(unlabelled)),
    ):
        print(f"{name:32}{part:4} of {whole:3}" + (f"  {part / whole:6.1%}" if whole else ""))


def print_disagreements(rows: list[Row]) -> None:
    for row in rows:
        expected = None if row.theirs == "NONE" or row.record["label_suspect"] else row.theirs
        if row.theirs is not None and row.ours != expected:
            reply = row.record["response"]
            shown = reply if len(reply) <= 400 else f"{reply[:200]} [...] {reply[-200:]}"
            flag = " (suspect)" if row.record["label_suspect"] else ""
            print(f"upstream {row.theirs}{flag}, read {row.ours}: {row.record['options']}\n    {shown!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, help="use one half of the replies")
    parser.add_argument("--disagreements", action="store_true", help="list the replies read differently")
    arguments = parser.parse_args()
    path = ROOT / os.environ.get("SCOTOMA_REFERENCE_DATA", "../shared/data") / "replies/responses.jsonl"
    if not path.is_file():
        sys.exit(f"no replies at {path}; set SCOTOMA_REFERENCE_DATA")
    rows = read_rows(path, arguments.half)
    if arguments.disagreements:
        print_disagreements(rows)
    print_figures(rows)


if __name__ == "__main__":
    main()
