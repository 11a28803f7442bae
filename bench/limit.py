"""What `--limit 20` costs on large files, against a file of 20. Each run is a new process."""

import argparse
import base64
import io
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet
from PIL import Image

MOST_TIMES, MOST_MEGABYTES = 2, 600


def photographs(count: int) -> Iterator[bytes]:
    """Each has its own bytes, about 250 kB of them."""
    noise = np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8)
    Image.fromarray(noise).resize((1280, 960)).save(data := io.BytesIO(), "JPEG")
    return (data.getvalue() + str(number).encode() for number in range(count))


def row(number: int) -> dict[str, str]:
    return {
        "id": str(number),
        "question": f"Is there a cat in view {number}?",
        "answer": ("yes", "no")[number % 2],
    }


def listed(folder: Path, count: int) -> Path:
    """The files are links to 20, since a run cannot tell that without opening them."""
    (images := folder / f"images-{count}").mkdir()
    for number, data in enumerate(photographs(20)):
        (images / f"{number}.jpg").write_bytes(data)
    for number in range(20, count):
        (images / f"{number}.jpg").hardlink_to(images / f"{number % 20}.jpg")
    rows = (row(number) | {"image": f"{images.name}/{number}.jpg"} for number in range(count))
    (path := folder / f"{count}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in rows))
    return path


def embedded(folder: Path, gigabytes: float) -> Iterator[Path]:
    count = int(gigabytes * 1e9 / len(next(photographs(1))))
    with (path := folder / "large.tsv").open("w") as file:
        file.write("id\tquestion\tanswer\timage\n")
        for number, data in enumerate(photographs(count * 3 // 4)):
            file.write("\t".join([*row(number).values(), base64.b64encode(data).decode()]) + "\n")
    yield path
    path.unlink()
    images, writer = photographs(count), None
    for start in range(0, count - 100, 100):
        rows = [row(number) | {"image": {"bytes": next(images)}} for number in range(start, start + 100)]
        table = pyarrow.Table.from_pylist(rows)
        writer = writer or pyarrow.parquet.ParquetWriter(
            folder / "large.parquet", table.schema, compression="none"
        )
        writer.write_table(table)
    assert writer
    writer.close()
    yield folder / "large.parquet"


def cost(path: Path, limit: int, *more: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    words = [
        "run",
        path.name,
        "--model",
        "python:instant:model",
        "--probe",
        "none",
        "--limit",
        str(limit),
        *more,
    ]
    words += ["--workspace", f"{path.name}-{limit}"]
    process = subprocess.Popen(
        [sys.executable, "-m", "scotoma", *words],
        cwd=path.parent,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"the run on {path.name} failed")
    seconds, megabytes = (
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3),
    )
    print(f"{path.name}, --limit {limit}: {seconds:.1f} s of CPU, {megabytes:.0f} MB", flush=True)
    return seconds, megabytes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=1)
    size = parser.parse_args().gigabytes
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "instant.py").write_text("def model(prompt, images):\n    return 'yes'\n")
        few, many = (cost(listed(folder, count), 20)[0] for count in (20, 20_000))
        page = Image.new("RGB", (1240, 1754), "white")
        page.save(folder / "pages.pdf", save_all=True, append_images=[page] * 199, resolution=150)
        cost(folder / "pages.pdf", 2, "--question", "Is it signed?")
        peak = max(cost(path, 20)[1] for path in embedded(folder, size))
    print(f"20,000 rows cost {many / few:.1f} times as much as 20")
    sys.exit(many > MOST_TIMES * few or peak > MOST_MEGABYTES)
