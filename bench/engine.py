"""Time the engine and store with an instant model, and the report of a run of 400,000 trials."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent))  # the items are the tests' own

import scotoma
from tests.support.fakes import animal_items, gullible, seeing, wrong_letter

TRIALS = int(sys.argv[1]) if len(sys.argv) > 1 else 400_000
TRIALS_AN_ITEM = 20  # the default probes, on four options
LEAST_RATE, MOST_SECONDS, MOST_BYTES = 2000, 30, 2e9


def instant(prompt: str, images: list[Any]) -> str:
    """Right, wrong and swayed by turns, so that the report has findings to work out."""
    return (gullible, seeing, seeing, wrong_letter)[hash(prompt) % 4](prompt, images)


def report(workspace: str, kind: str) -> tuple[float, int, bytes]:
    """In a process of its own: its seconds, its peak memory and its output."""
    command = [sys.executable, "-m", "scotoma", "report", "large", "--workspace", workspace, "--format", kind]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, "the report failed"
    return time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), output


def main() -> int:
    items = animal_items(TRIALS // TRIALS_AN_ITEM)
    with tempfile.TemporaryDirectory() as workspace:
        started = time.perf_counter()
        scotoma.run(items, instant, name="large", workspace=workspace, progress=False)
        seconds = time.perf_counter() - started
        reports = {kind: report(workspace, kind) for kind in ("json", "html")}
    trials = sum(json.loads(reports["json"][2])["counts"].values())
    print(f"Engine and store: {trials:,} trials at {trials / seconds:,.0f} a second (target {LEAST_RATE:,})")
    for kind, (took, peak, _) in reports.items():
        print(
            f"Their {kind} report: {took:.1f} s and {peak / 1e9:.2f} GB (targets {MOST_SECONDS} s and 2 GB)"
        )
    quick = all(took <= MOST_SECONDS and peak <= MOST_BYTES for took, peak, _ in reports.values())
    return int(not (quick and trials / seconds >= LEAST_RATE))


if __name__ == "__main__":
    sys.exit(main())
