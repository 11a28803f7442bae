"""Content keys, and the seeds that derive from them."""

import hashlib
import json
import random

_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str)


def content_key(*parts: object) -> str:
    """A key that depends on the JSON content of `parts` alone, on any machine and in any process."""
    return key_of_json(_ENCODER.encode(parts))


def canonical_json(value: object) -> str:
    return _ENCODER.encode(value)


def key_of_json(parts: str) -> str:
    """`content_key`, for a list of parts that is canonical JSON already."""
    return hashlib.sha256(parts.encode()).hexdigest()[:32]


def derive_seed(*parts: object) -> int:
    """A 63-bit seed from the run's seed and whatever names the draw."""
    return int(content_key(*parts)[:16], 16) >> 1


def seeded_random(*parts: object) -> random.Random:
    return random.Random(derive_seed(*parts))
