"""Time the 15 standard corruptions against imagecorruptions-imaug, at each severity of a 640x480 picture.

Both sides are warm, so neither the peer's compiling nor the drawing of our frost counts; both are printed.
The figure is processor time, with OpenCV on one thread, and the best of a few calls taken in turn.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from peers import need_peer
from PIL import Image

import scotoma
from scotoma.transforms.corruptions import SEVERITIES, expand

PEER = "imagecorruptions-imaug==1.1.5"
LEAST_SPEED_UP = 4


def find_picture() -> Image.Image:
    path = Path(os.environ.get("SCOTOMA_REFERENCE_DATA", "../shared/data"), "coco/images/000000475678.jpg")
    if path.is_file():
        print(f"Picture: {path}")
        return Image.open(path).convert("RGB")
    print("Picture: a drawn pattern, since SCOTOMA_REFERENCE_DATA has no coco/images")
    with tempfile.TemporaryDirectory() as scratch:
        item = scotoma.load(scotoma.make("patterns", scratch, per_task=2, tasks=["count"]))[0]
        return item.pictures[0].open().resize((640, 480))


def seconds(call: Callable[[], object]) -> float:
    started = time.process_time()
    call()
    return time.process_time() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2)
    repeats = parser.parse_args().repeats
    need_peer(PEER, "scikit-image==0.26.0", "lazy-loader", "numba==0.68.1", "llvmlite==0.50.0")
    import imagecorruptions

    cv2.setNumThreads(1)
    image = find_picture()
    pixels = np.asarray(image)

    def both(kind: str, severity: int) -> tuple[float, float]:
        theirs = partial(imagecorruptions.corrupt, pixels, severity, kind)
        return seconds(partial(scotoma.corrupt, image, kind, severity)), seconds(theirs)

    first = np.sum([both(kind, 1) for kind in expand()], axis=0)
    print(f"First calls: scotoma {first[0]:.2f} s, {PEER} {first[1]:.2f} s\n")
    print(f"{'ms a picture':20}{'scotoma':>9}{'peer':>9}{'times':>8}")
    total = np.zeros(2)
    for kind in expand():
        calls = [[both(kind, severity) for _ in range(repeats)] for severity in SEVERITIES]
        ours, theirs = np.min(calls, axis=1).mean(axis=0) * 1000
        total += ours, theirs
        print(f"{kind:20}{ours:9.1f}{theirs:9.1f}{theirs / ours:8.1f}")
    speed_up = total[1] / total[0]
    print(f"{'all 15':20}{total[0]:9.1f}{total[1]:9.1f}{speed_up:8.1f}   (target: {LEAST_SPEED_UP})")
    return int(speed_up < LEAST_SPEED_UP)


if __name__ == "__main__":
    sys.exit(main())
