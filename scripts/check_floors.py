"""Install the lowest versions that pyproject.toml allows, and run a small profile: `make check-floors`."""

import json
import sys
import tempfile
from pathlib import Path

from check_install import CHECKOUT, Stranger

MODEL = ("--model", "HuggingFaceTB/SmolVLM-256M-Instruct", "-M", "tiles=1")


def check(user: Stranger) -> None:
    user.run("python", "-m", "pip", "install", "--quiet", "uv")
    lowest = ("--resolution", "lowest-direct", "--python", "environment")
    user.run("uv", "pip", "install", "--quiet", *lowest, "-r", CHECKOUT / "pyproject.toml")
    user.run("uv", "pip", "install", "--quiet", "--python", "environment", "--no-deps", CHECKOUT)
    items = user.run(
        "scotoma", "make", "patterns", "--out", "drawn", "--tasks", "colour", "--per-task", 6
    ).strip()
    probes = (
        "--probe",
        "order",
        "--probe",
        "mislead:template=1",
        "--probe",
        "corrupt:kinds=fog:severities=3",
    )
    for name in ("old", "new"):
        report = json.loads(
            user.run("scotoma", "run", items, *MODEL, *probes, "--name", name, "--format", "json")
        )
        if not (report["complete"] and report["counts"]["answered"]):
            sys.exit(f"the profile gave {report['counts']}")
    for words in (
        "report new --out report.html",
        "why new --limit 1",
        "compare old new --figures figures",
        "slices new --embedder words",
        "export new --out trials.parquet",
        "export new --failures --out review.xlsx",
    ):
        user.run("scotoma", *words.split())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        check(Stranger(Path(folder)))
    print("The lowest versions work.")
