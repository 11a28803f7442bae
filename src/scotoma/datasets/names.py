"""The column names that the reader knows."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from scotoma.core.items import PLAIN_FIELDS

FIELDS = ("id", "image", "image_variants", *PLAIN_FIELDS[1:], "history")

# Other names for a field, best first. One is used only where the field's own name is absent.
ALIASES = {
    "id": ("lndex", "index", "idx", "question_id"),  # MMVP spells its first header with a lower-case L
    "image": ("image_path", "image_file", "file_name"),
    "options": ("choices", "answer_choices"),
    "answer": ("correct_answer",),
    "prompt_implicit": ("prompt_im", "implicit_prompt"),
    "prompt_explicit": ("prompt_ex", "explicit_prompt"),
    "history": ("chat_history", "conversation_history", "dialog_history", "previous_turns"),
}

# Names that only suggest a field, best first. One is used where no column above is, if its values fit.
GUESSES = {
    "question": ("query", "question_text", "text"),
    "answer": (
        *("answers", "gt_answer", "gt_answers", "ground_truth", "groundtruth", "gt", "gold_answer", "gold"),
        *("reference_answer", "expected_answer", "correct_option", "multiple_choice_answer", "label"),
    ),
    "image": (
        *("imgname", "imagename", "image_name", "image_filename", "image_paths", "img", "img_path"),
        *("img_name", "filename"),
    ),
}

# Metadata that graders and probes read by name, so that its spelling must not matter either.
READ_METADATA = ("rubric", "prompt_implicit_rewordings", "prompt_explicit_rewordings")

OPTION_COLUMN = re.compile(r"(?:(?:option|choice)_?)?([a-z])")
NUMBERED_OPTION_COLUMN = re.compile(r"(?:option|choice)_?([0-9]{1,3})")
PICTURE_COLUMN = re.compile(r"image_?([0-9]{1,3})")

_KNOWN = frozenset({*FIELDS, *(alias for aliases in ALIASES.values() for alias in aliases)})
_LONGEST_NAME = 200


def normalise(name: object) -> str:
    """A header without its case, spacing and punctuation: ` Correct Answer` is `correct_answer`."""
    text = unicodedata.normalize("NFKC", str(name)[:_LONGEST_NAME]).casefold()
    key = "_".join(re.findall(r"[^\W_]+", text))
    return "image" if key == "images" else key


def column_key(name: str) -> str:
    """As `normalise`, but `image` and `images` may stand side by side, for different rows."""
    return "images" if name.strip().lower() == "images" else normalise(name)


def header_names(theirs: Iterable[str] = ()) -> frozenset[str]:
    """The names that mark a row as the header: ours, and those that the user has mapped."""
    return (_KNOWN | {normalise(part) for name in theirs for part in (name, *name.split(","))}) - {""}


def is_series(key: str) -> bool:
    """Whether a normalised name is one of a series of option or image columns."""
    return any(each.fullmatch(key) for each in (OPTION_COLUMN, NUMBERED_OPTION_COLUMN, PICTURE_COLUMN))
