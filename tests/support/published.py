"""Small made-up files in the layouts that COCO and SEAM publish."""

import io
import json
from pathlib import Path

import pyarrow
import pyarrow.parquet
from PIL import Image

ANIMALS = ("cat", "dog", "horse", "sheep", "cow", "bear", "zebra", "bird", "giraffe", "elephant")
OPTIONS = ("3", "6", "9", "12")


def png(number):
    buffer = io.BytesIO()
    Image.new("RGB", (4, 4), (number % 256, number // 256, 0)).save(buffer, "PNG")
    return buffer.getvalue()


def write_json(name, value):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    lines = str(name).endswith(".jsonl")
    Path(name).write_text("".join(json.dumps(each) + "\n" for each in value) if lines else json.dumps(value))
    return str(name)


def coco(count=3):
    """Picture n shows the nth animal."""
    numbers = range(1, count + 1)
    return {
        "info": {"year": 2017},
        "licenses": [{"id": 1, "name": "none"}],
        "images": [{"id": n, "file_name": f"{n:012}.png", "width": 4} for n in numbers],
        "annotations": [
            {"id": 100 * n + k, "image_id": n, "caption": text.format(ANIMALS[n - 1])}
            for k, text in enumerate(["A brown {} in a field.", "A {} is standing on the grass. "])
            for n in numbers
        ],
    }


def write_photographs(folder, count=3):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number in range(1, count + 1):
        Path(folder, f"{number:012}.png").write_bytes(png(number))


def seam_rows(task="carbon", count=2):
    """Item n has the key at n modulo 4."""
    return [
        {"task": task, "domain": "chemistry", "index": index, "question_type": "multiple_choice"}
        | {"question": "How many atoms?", "notation": "C" * (index + 1), "notation_type": "SMILES"}
        | dict(zip(("option_a", "option_b", "option_c", "option_d"), OPTIONS, strict=True))
        | {"correct_answer": OPTIONS[index % 4], "correct_idx": index % 4}
        | {"image": {"bytes": png(100 * len(task) + index), "path": None}}
        for index in range(count)
    ]


def write_parquet(name, rows):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), name)
    return str(name)


def seam_result(index, mode, letter, task="carbon"):
    notation = "" if mode == "v" else f"SMILES: {'C' * (index + 1)}\n\n"
    options = "".join(f"{name}. {text}\n" for name, text in zip("ABCD", OPTIONS, strict=True))
    return {
        "model": "some-vlm",
        "task_name": task,
        "mode": mode,
        "index": index,
        "question": f"{notation}Question: How many atoms?\n{options}\nWork it out, then name a letter.\n",
        "answer": "ABCD"[index % 4],
        "output": f"Let me count them.\nThe best option is {letter}.",
    }
