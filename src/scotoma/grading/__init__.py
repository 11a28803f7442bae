"""Reads what a reply answers, and grades it. Nothing here guesses: an unclear reply has no answer."""

from scotoma.grading.graders import grade, read_choice, ungradable

__all__ = ["grade", "read_choice", "ungradable"]
