"""Each limit is refused by name in every format, and with little memory."""

import io
import json
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from PIL import Image

from scotoma import InputError, import_run
from scotoma.core.items import LETTERS
from scotoma.datasets import read
from scotoma.datasets.formats import decompression_limit, files
from tests.support.dialects import Dialect
from tests.support.documents import RED, pdf
from tests.support.published import write_parquet

MB = 2**20
DEEP = "[" * 101 + "]" * 101


def save(suffix, row):
    if suffix == "parquet":
        return write_parquet("a.parquet", [row])
    if suffix == "xlsx" and (long := next((each for each in row.values() if len(str(each)) > MB), None)):
        short = {name: "CUT" if each is long else each for name, each in row.items()}
        return with_text(Dialect(suffix).save("a", [short]), [long.encode()])
    return Dialect(suffix).save("a", [row])


def with_text(path, pieces):
    """The workbook with this text for CUT. openpyxl would write only its start."""
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old:
        parts = {name: old.read(name).partition(b"CUT") for name in old.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as new:
        for name, (before, cut, after) in parts.items():
            with new.open(name, "w") as member:
                for piece in (before, *(pieces if cut else ()), after):
                    member.write(piece)
    return path


OVER = {
    "options": ({"options": list(map(str, range(27)))}, "limit of 26"),
    "option columns": (dict.fromkeys([*LETTERS, "AA"], "x"), "limit of 26"),
    "marked options": ({"options": " ".join(f"({each}) 1" for each in [*LETTERS, "AA"])}, "limit of 26"),
    "pictures": ({"images": ["a.png"] * 65}, "limit of 64"),
    "text": ({"notation": "x" * (MB + 1)}, "limit of 1 MB of text"),
    "depth": ({"answer": DEEP}, "limit of 100 levels"),
    "depth in Python": ({"answer": "[" * 300 + "'a'" + "]" * 300}, "limit of 100 levels"),
}


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json", "xlsx", "parquet"])
def test_a_row_over_a_limit_is_a_bad_row(suffix):
    for row, limit in OVER.values():
        (problem,) = read(save(suffix, {"question": "Which?"} | row)).problems
        assert problem.skipped and limit in problem.cause


@pytest.mark.parametrize(
    ("suffix", "row", "limit"),
    [
        *((each, {"id": 1, "reply": "x" * (MB + 1)}, "1 MB") for each in ("csv", "json", "xlsx", "parquet")),
        ("jsonl", {"id": 1, "reply": "A", "log": json.loads(DEEP)}, "100 levels"),
        ("csv", {"doc_id": 0, "resps": DEEP}, "100 levels"),
        ("jsonl", {"doc_id": 0, "resps": "A", "input": "x" * (MB + 1)}, "1 MB"),
        ("csv", {"index": 1, "question": "Which?", "prediction": "A"} | OVER["option columns"][0], "26"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_imported_replies_have_the_same_limits(suffix, row, limit):
    with pytest.raises(InputError, match=f"over the limit of {limit}"):
        import_run(save(suffix, row), "r")


@pytest.mark.parametrize("categorical", [False, True])
def test_a_repeated_value_counts_for_each_of_its_rows(monkeypatch, categorical):
    monkeypatch.setattr(decompression_limit, "MAX_EXPANDED_BYTES", 4 * MB)
    column = pyarrow.array(["x" * 10_000] * 1000)
    table = pyarrow.table({"question": column.dictionary_encode() if categorical else column})
    pyarrow.parquet.write_table(table.slice(0, 300), "a.parquet")
    assert len(read("a.parquet")) == 300
    pyarrow.parquet.write_table(table, "a.parquet")
    with pytest.raises(InputError, match="unpacks to over the limit of 4 MB"):
        read("a.parquet")


def test_a_large_file_is_refused_unread_only_for_an_endless_field(write, monkeypatch):
    monkeypatch.setattr(files, "MAX_BASE64_BYTES", MB // 2)
    assert len(read(write("a.csv", "question\n" + ("x" * (MB // 2) + "\n") * 6))) == 6
    with pytest.raises(InputError, match="a field is over the limit"):
        read(write("a.csv", "question\n" + "x" * 3 * MB))


def wide_png(side):
    buffer = io.BytesIO()
    Image.new("1", (1, 1)).save(buffer, "PNG")
    data = buffer.getvalue()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


READ_ALL = """
import re, sys, scotoma
for name in sys.argv[1:]:
    try:
        scotoma.load(name, question="What?")
    except scotoma.InputError as error:
        print(" ".join(str(error).split()))
print(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")
def test_small_files_that_would_fill_the_memory_are_refused_within_600_mb(write):
    canvas = b"RIFF\x16\0\0\0WEBPVP8X\x0a\0\0\0\0\0\0\0" + (29_999).to_bytes(3, "little") * 2
    drawn = b"BI /W 17000 /H 17000 /BPC 1 /CS /G /F /AHx ID 00> EI"
    nulls = pyarrow.table({"question": pyarrow.nulls(20_000_000, pyarrow.int8())})
    pyarrow.parquet.write_table(nulls, "a.parquet")
    with Path("a.jsonl").open("w") as file:
        file.writelines(['{"image": "', *["A" * MB] * 128, 'A"}\n'])
    limits = {
        write("a.png", wide_png(17_000)): "256 megapixels",
        write("b.png", wide_png(100_000)): "256 megapixels",
        write("a.webp", canvas): "256 megapixels",
        write("a.pdf", pdf(RED).replace(b"1 0 0 rg 0 0 15 20 re f", drawn)): "256 megapixels",
        write("b.pdf", pdf(*[RED] * 10_001)): "10,000 pages",
        write("a.json", "[" * MB): "100 levels",
        with_text(Dialect("xlsx").save("a", [{"question": "CUT"}]), [b"x" * MB] * 129): "128 MB for a file",
        "a.parquet": "512 MB for a file",
        "a.jsonl": "128 MB of base64",
    }
    done = subprocess.run([sys.executable, "-c", READ_ALL, *limits], capture_output=True, text=True)
    Path("a.jsonl").unlink()
    *messages, kilobytes = done.stdout.splitlines()
    for message, limit in zip(messages, limits.values(), strict=True):
        assert f"over the limit of {limit}" in message
    assert (done.stderr, int(kilobytes) < 600 * 1024) == ("", True)
