"""Reads what a reply answers, and grades it. Nothing here guesses: an unclear reply has no answer."""

from scotoma.grading.captions.replies import caption_text
from scotoma.grading.graders import grade, read_choice, ungradable
from scotoma.grading.rubric import wants_judge
from scotoma.grading.selection import with_grader
from scotoma.grading.short_answers import asks_yes_no

__all__ = ["asks_yes_no", "caption_text", "grade", "read_choice", "ungradable", "wants_judge", "with_grader"]
