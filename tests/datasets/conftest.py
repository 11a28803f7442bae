import io
from pathlib import Path

import pytest
from PIL import Image

from scotoma.datasets import read


@pytest.fixture
def png():
    def encode(colour="red"):
        buffer = io.BytesIO()
        Image.new("RGB", (4, 4), colour).save(buffer, "PNG")
        return buffer.getvalue()

    return encode


@pytest.fixture
def write():
    """Writes a file in the test's own working directory."""

    def write_file(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def item_of():
    def read_one(**row):
        dataset = read([{"question": "Which?"} | row])
        assert not [str(problem) for problem in dataset.problems if problem.skipped]
        return dataset[0]

    return read_one


@pytest.fixture
def cause_of():
    def read_bad(**row):
        dataset = read([{"question": "Which?"} | row])
        (problem,) = dataset.problems
        assert problem.skipped
        assert not dataset
        return problem.cause

    return read_bad
