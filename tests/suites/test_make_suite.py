import json
import os
import subprocess
import sys
from collections import Counter

import pytest
from PIL import Image

from scotoma.core.errors import InputError
from scotoma.suites import make_suite


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_eight_a_task_gives_72_items_with_bare_pictures(tmp_path):
    progress = []
    path = make_suite("patterns", tmp_path, per_task=8, on_progress=lambda *step: progress.append(step))
    assert path == tmp_path / "items.jsonl"
    assert list(Counter(row["category"] for row in rows(path)).values()) == [8] * 9
    assert progress == [(done, 72) for done in range(1, 73)]
    for row in rows(path):
        with Image.open(tmp_path / row["image"]) as picture:
            picture.load()
            assert (picture.size, picture.mode, picture.info) == ((384, 384), "RGB", {})


def test_the_default_is_forty_a_task(tmp_path):
    assert len(rows(make_suite("patterns", tmp_path, tasks=["state"]))) == 40


def test_another_process_writes_the_same_bytes(tmp_path):
    make_suite("patterns", tmp_path / "here", per_task=4, seed=3)
    script = "import sys, scotoma.suites as s; s.make_suite('patterns', sys.argv[1], per_task=4, seed=3)"
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    subprocess.run([sys.executable, "-c", script, tmp_path / "there"], check=True, env=environment)
    assert contents(tmp_path / "here") == contents(tmp_path / "there")


def test_a_larger_suite_extends_a_smaller_one(tmp_path):
    small = make_suite("patterns", tmp_path / "small", per_task=2, tasks=["text", "count"])
    large = make_suite("patterns", tmp_path / "large", per_task=6, tasks=["text", "count"])
    assert large.read_bytes().startswith(small.read_bytes())
    assert contents(small.parent / "images").items() < contents(large.parent / "images").items()


@pytest.mark.parametrize(
    ("suite", "arguments", "message"),
    [
        ("paterns", {}, "'paterns'.*patterns"),
        ("patterns", {"per_task": 0}, "at least 1, not 0"),
        ("patterns", {"tasks": ["count", "size"]}, "'size'.*colour, orientation"),
        ("patterns", {"tasks": []}, "empty.*viewpoint"),
    ],
)
def test_bad_arguments_are_named_before_anything_is_written(tmp_path, suite, arguments, message):
    with pytest.raises(InputError, match=message):
        make_suite(suite, tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()
