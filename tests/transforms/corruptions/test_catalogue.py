import csv
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import scotoma
from scotoma.transforms.corruptions import SEVERITIES, blur, digital, expand

KINDS = expand("all,document,benign,framing")
RANDOM = {"glass_blur", "motion_blur", "snow", "frost", "fog", "elastic_transform", "spatter"}
RANDOM |= {*expand("noise"), "skew", "shadow", "faded_print", "slight_crop"}


def scene(width, height):
    coarse = np.random.default_rng(0).integers(0, 256, (6, 8, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC)


def statistics(clean, corrupted):
    before, after = np.asarray(clean, np.float32), np.asarray(corrupted, np.float32)
    psnr = 10 * np.log10(255**2 / np.mean((before - after) ** 2))
    return np.array([psnr, after.mean() - before.mean(), after.std() / before.std()])


# In PSNR, mean and contrast. Each reference row is one draw, and these kinds vary between draws.
LOOSE = {"fog": (3, 20, 0.2), "frost": (2.5, 8, 0.1)}
TIGHT = (0.5, 1.5, 0.02)


@pytest.mark.parametrize("kind", expand("all"))
def test_statistics_agree_with_the_reference_library(reference_data, kind):
    with (reference_data / "corruption_reference" / "pixel_statistics.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["corruption"] == kind]
    assert len(rows) == 15
    for row in rows:
        clean, severity = Image.open(reference_data / "coco/images" / row["file_name"]), int(row["severity"])
        theirs = [float(row[name]) for name in ("psnr_db", "mean_shift", "std_ratio")]
        count = 20 if (kind, severity) == ("spatter", 1) else 3 if kind == "fog" else 1
        ours = np.array([statistics(clean, scotoma.corrupt(clean, kind, severity, n)) for n in range(count)])
        if count == 20:  # its few drops span 10 dB between draws, in the reference library too
            assert ours[:, 0].min() - 1 < theirs[0] < ours[:, 0].max()
        else:
            assert (np.abs(ours.mean(axis=0) - theirs) <= LOOSE.get(kind, TIGHT)).all(), (row, ours)


DIGESTS = """
import hashlib, sys, cv2, numpy, scotoma
from PIL import Image
from scotoma.transforms.corruptions import expand
order, threads = map(int, sys.argv[1:])
cv2.setNumThreads(threads)
numpy.random.seed(threads)
for size in [(17, 31), (640, 427)][::order]:
    image = Image.effect_mandelbrot(size, (-2, -1, 1, 1), 40).convert("RGB")
    for kind in expand("all,document,benign,framing")[::order]:
        for severity in range(1, 6)[::order]:
            result = scotoma.corrupt(image, kind, severity, seed=7)
            print(size, kind, severity, result.size == size, hashlib.sha256(result.tobytes()).hexdigest())
"""


def test_bytes_are_the_same_in_another_process_order_and_thread_count():
    forward, backward = (
        subprocess.check_output(
            [sys.executable, "-c", DIGESTS, order, threads],
            text=True,
            env=os.environ | {"PYTHONHASHSEED": threads},
        ).splitlines()
        for order, threads in (("1", "1"), ("-1", "4"))
    )
    assert len(forward) == 260
    assert all("True" in line for line in forward)
    assert forward == backward[::-1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_any_size_is_kept(kind):
    for size in [(1, 1), (1, 9), (9, 1), (2, 2), (3, 3), (4, 3), (5, 70), (1100, 3)]:
        for severity in SEVERITIES:
            result = scotoma.corrupt(scene(*size), kind, severity)
            assert (result.size, result.mode) == (size, "RGB")
    for colour in ("black", "white"):
        assert scotoma.corrupt(Image.new("RGB", (20, 20), colour), kind, 3).size == (20, 20)


@pytest.mark.parametrize("size", [(66_000, 1), (1, 33_000)])
@pytest.mark.parametrize(
    "kind",
    [
        "elastic_transform",
        "jpeg_compression",
        "fog",
        "frost",
        "zoom_blur",
        "skew",
        "shadow",
        "faded_print",
        "reencode",
    ],
)
def test_a_side_may_be_longer_than_opencv_or_jpeg_allow(kind, size):
    assert scotoma.corrupt(scene(*size), kind, 1).size == size


def test_tiles_leave_no_seam_in_a_warp(monkeypatch):
    whole = np.asarray(scotoma.corrupt(scene(150, 100), "elastic_transform", 5), int)
    monkeypatch.setattr(digital, "_TILE", 32)
    assert np.abs(np.asarray(scotoma.corrupt(scene(150, 100), "elastic_transform", 5)) - whole).max() <= 1


@pytest.mark.parametrize("kind", KINDS)
def test_each_severity_differs_and_the_seed_matters_only_where_there_is_chance(kind):
    image = scene(96, 64)
    results = [scotoma.corrupt(image, kind, severity).tobytes() for severity in (0, *SEVERITIES)]
    assert len(set(results)) == 6
    assert (scotoma.corrupt(image, kind, 3, seed=1).tobytes() != results[3]) == (kind in RANDOM)


@pytest.mark.parametrize(
    "kind", ["motion_blur", "zoom_blur", "glass_blur", "gaussian_blur", "elastic_transform"]
)
def test_moving_pixels_does_not_darken_a_small_picture(kind):
    assert scotoma.corrupt(Image.new("RGB", (6, 5), (200, 90, 9)), kind, 5).getcolors() == [
        (30, (200, 90, 9))
    ]


@pytest.mark.parametrize("reach", [1, 2, 4])
def test_the_glass_sweep_equals_a_loop_over_the_pixels(reach):
    height, width = 19, 23
    inner = (height - 2 * reach, width - 2 * reach)
    picks = blur.draws.ranks(np.random.default_rng(3), *inner).astype(int) % (2 * reach) ** 2
    expected = np.arange(height * width).reshape(height, width)
    for row in range(height - reach, reach, -1):
        for column in range(width - reach, reach, -1):
            down, across = divmod(picks[row - reach - 1, column - reach - 1], 2 * reach)
            if row < height and column < width:
                expected[row, column] = expected[row + down - reach, column + across - reach]
    assert (blur._sweep(np.random.default_rng(3), height, width, reach) == expected.ravel()).all()


def test_every_view_of_the_frost_holds_crystals():
    for seed in range(30):
        ice = np.asarray(scotoma.corrupt(Image.new("RGB", (224, 224)), "frost", 5, seed), float) / 0.75
        assert 80 < ice.mean() < 165
        assert np.abs(np.diff(ice, axis=1)).mean() > 4  # haze alone is smooth
        assert ice[..., 2].mean() > ice[..., 0].mean() + 15
