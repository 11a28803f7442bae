"""Reads what a reply answers, and grades it. Nothing here guesses: an unclear reply has no answer."""

from scotoma.grading.captions.replies import caption_text
from scotoma.grading.graders import grade, read_choice, ungradable

__all__ = ["caption_text", "grade", "read_choice", "ungradable"]
