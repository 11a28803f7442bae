"""The binding of `<image N>` to an item's images."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate

from scotoma.core.items import PICTURE_MARKER
from scotoma.datasets.dataset import BadRow


def as_words(text: str) -> str:
    """The text with its markers as plain words, for figures that are all in one image."""
    return PICTURE_MARKER.sub(lambda mark: f"(image {mark[1] or 1})", text)


def marked_numbers(texts: Sequence[str]) -> set[int]:
    """The images that these texts place. A bare marker places the next one."""
    marks = [number for text in texts for number in PICTURE_MARKER.findall(text)]
    return {int(number) for number in marks if number} | set(range(1, marks.count("") + 1))


def bind_markers(texts: Sequence[str], pages: Mapping[int, int], *, numbers_all: bool = False) -> list[str]:
    """Renumbers the markers for images that are kept in a row.

    `pages` has the count for each number that the row uses. A document's marker stands for all its pages.
    """
    if not any(map(PICTURE_MARKER.search, texts)):
        return list(texts)
    numbers = list(pages)
    ends = dict(zip(numbers, accumulate(pages.values()), strict=True))
    places = {number: range(end - pages[number] + 1, end + 1) for number, end in ends.items()}
    has_documents = any(count > 1 for count in pages.values())
    bare = 0

    def renumber(marker: re.Match[str]) -> str:
        nonlocal bare
        if marker[1] is None:
            bare += 1
            if bare > len(numbers):
                raise BadRow(
                    f"the text has more {marker[0]} markers than the row has images ({len(numbers)})"
                )
            if not has_documents and not numbers_all:
                return marker[0]
        number = numbers[bare - 1] if marker[1] is None else int(marker[1])
        if number not in places:
            raise BadRow(f"the text refers to {marker[0]}, but the row has no image {number}")
        if marker[1] and [*places[number]] == [number]:
            return marker[0]
        return "".join(f"<image {place}>" for place in places[number])

    return [PICTURE_MARKER.sub(renumber, text) for text in texts]
