"""Run the command line as a user would: in its own process, on files."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.fakes import animal_items

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "scotoma"]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}  # so that python:tests.support.fakes:... is found
SEEING = "python:tests.support.fakes:seeing"
GULLIBLE = "python:tests.support.fakes:gullible"


def scotoma(*arguments, status=0, **environment):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, env=ENVIRONMENT | environment
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def write_items(count, **settings):
    lines = []
    for item in animal_items(count, **settings):
        Path(f"{item.id}.png").write_bytes(item.pictures[0].read())
        lines.append(json.dumps(item.to_dict() | {"image": f"{item.id}.png"}) + "\n")
    Path("items.jsonl").write_text("".join(lines))
    return "items.jsonl"
