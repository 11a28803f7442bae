"""Same meaning, other notation: SEAM's 16 tasks, each object given both as text and as an image."""

from scotoma.suites.notation.items import notation_items

__all__ = ["notation_items"]
