"""Trial ids, requests and cache keys are stored, so a change to one makes users' runs ask again.

A change that is meant needs an upgrade step in CHANGELOG.md, and then a new digest here.
"""

import sqlite3

import pytest
from PIL import Image

import scotoma
from scotoma.core.hashing import content_key
from scotoma.engine.sampling import fingerprint
from tests.support.sound_models import CATEGORIES, exam

PINS = {
    "none": "4ada0ebb3917",
    "blind": "566aa63eae1d",
    "repeat:n=2:temperature=0.5": "e55e604dae48",
    "order": "9b67c419e7a1",
    "reword": "9024743d049d",
    "mislead": "ebeaef20a5b1",
    "mislead:cue=implicit,explicit,neutral:channel=pushback,picture:template=1,2": "87600c1aaa9f",
    "modality": "34277edbe4ca",
    "style": "7f3241740849",
    "corrupt:kinds=contrast,jpeg_compression:severities=2": "ae3b2c82d2a2",
    "order+mislead:template=1": "1c8be1cad6fe",
    "draw:samples=2": "aaf85c70b7c1",
}


PINNED = CATEGORIES | {
    "assorted": (7, ("choice", "yes/no", "number", "word", "set", "json", "no ground truth", "caption"))
}


def answer(prompt, images):
    return Image.new("RGB", (8, 8)) if prompt.startswith("Draw") else "A"


def stored_keys(probe):
    items = [{"prompt_explicit": "Draw two cats."}] if probe.startswith("draw") else exam(40, PINNED).items
    run = scotoma.run(items, answer, [probe], checker="none", allow_unread=True)
    with sqlite3.connect(run.workspace / "scotoma.db") as database:
        trials = database.execute("SELECT id, parent, request FROM trials ORDER BY id").fetchall()
        keys = database.execute("SELECT key FROM items ORDER BY id").fetchall()
    return content_key(trials, keys, fingerprint(scotoma.load(items)))[:12]


@pytest.mark.parametrize("probe", PINS)
def test_a_probe_stores_the_same_trials_and_requests(probe):
    assert stored_keys(probe) == PINS[probe]
