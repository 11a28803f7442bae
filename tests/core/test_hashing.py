from dataclasses import replace

from scotoma.core.hashing import content_key, derive_seed
from scotoma.core.items import Item
from scotoma.core.messages import Decoding, Request, Turn
from scotoma.core.pictures import Picture

PICTURE = Picture("ab" * 32, b"")
REQUEST = Request((Turn("user", (PICTURE, "Why?")),), Decoding(8))


def test_keys_are_pinned_since_stored_runs_depend_on_them():
    assert (
        content_key({"b": 1, "a": "é"})
        == content_key({"a": "é", "b": 1})
        == "d81bebe19bd25f2b7fa8e294836721d4"
    )
    assert derive_seed(0, "item") == 7856136387252628188
    assert REQUEST.key == "e5289b4e4168b2f50966826f76e821e7"
    assert Item("1", "Why?", (PICTURE,), ("x", "y"), "A").key == "fd4394ba762dc83a392ea8fb233a2e7f"


def test_every_part_of_a_request_is_in_its_key():
    variants = [
        replace(REQUEST, sample=1),
        replace(REQUEST, decoding=Decoding(9)),
        replace(REQUEST, decoding=Decoding(8, 0.5)),
        replace(REQUEST, decoding=Decoding(8, 0.5, 1)),
        replace(REQUEST, turns=(Turn("system", (PICTURE, "Why?")),)),
        replace(REQUEST, turns=(Turn("user", ("Why?", PICTURE)),)),
        replace(REQUEST, turns=(Turn("user", (Picture("cd" * 32, b""), "Why?")),)),
    ]
    assert len({each.key for each in [REQUEST, *variants]}) == 8
