"""Pure, seeded functions that damage an image: ImageNet-C's 19, everyday ones, and users' own."""

from scotoma.transforms.corruptions.record import SEVERITIES, Corruption
from scotoma.transforms.corruptions.registry import corrupt, corruption, expand, find

__all__ = ["SEVERITIES", "Corruption", "corrupt", "corruption", "expand", "find"]
