"""A page that would take too long or too much memory costs only its row."""

import zlib

import pytest

from scotoma.core import limits
from scotoma.datasets import pdf as drawing
from scotoma.datasets import read
from tests.support.documents import RED, colours, pdf


def page_of(commands):
    packed = zlib.compress(commands, 1)
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 "
        b"R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 2000 2000]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Length %d/Filter/FlateDecode>>\nstream\n%b\nendstream\nendobj\ntrailer<</Root 1 0 "
        b"R>>\n%%%%EOF"
    ) % (len(packed), packed)


@pytest.mark.parametrize(
    ("limit", "value", "count", "cause"),
    [("MAX_PAGE_SECONDS", 1, 20_000, "1 seconds"), ("MAX_PAGE_MEMORY", 300 * 2**20, 1_000_000, "300 MB")],
)
def test_a_page_is_drawn_within_bounds(limit, value, count, cause, monkeypatch, request):
    drawing._WORKER.stop()
    request.addfinalizer(drawing._WORKER.stop)
    monkeypatch.setattr(limits, limit, value)
    files = (page_of(b"0 0 m 2000 9 l 1999 2000 l 9 1999 l f\n" * count), pdf(RED))
    dataset = read([{"question": "What?", "image": each} for each in files])
    assert (
        "page 1 of" in dataset.problems[0].cause and f"over the limit of {cause}" in dataset.problems[0].cause
    )
    assert [colours(item) for item in dataset] == [[RED]]
