"""Content keys, and the seeds that derive from them."""

import hashlib
import json
import random

_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str)


def content_key(*parts: object) -> str:
    """A key that depends on the JSON content of `parts` alone, on any machine and in any process."""
    return hashlib.sha256(_ENCODER.encode(parts).encode()).hexdigest()[:32]


def derive_seed(*parts: object) -> int:
    """A 63-bit seed from the run's seed and whatever names the draw."""
    return int(content_key(*parts)[:16], 16) >> 1


def seeded_random(*parts: object) -> random.Random:
    return random.Random(derive_seed(*parts))
