"""The binding of `<image N>` to an item's pictures."""

from __future__ import annotations

import re
from collections.abc import Sequence

from scotoma.core.items import PICTURE_MARKER
from scotoma.datasets.problems import BadRow


def bind_markers(texts: Sequence[str], numbers: Sequence[int]) -> list[str]:
    """Renumbers the markers for pictures that are kept in a row, where the file has `numbers` for them."""
    places = {number: place for place, number in enumerate(numbers, 1)}
    bare = 0

    def renumber(marker: re.Match[str]) -> str:
        nonlocal bare
        if marker[1] is None:
            bare += 1
            if bare > len(numbers):
                raise BadRow(
                    f"the text has more {marker[0]} markers than the row has pictures ({len(numbers)})"
                )
            return marker[0]
        number = int(marker[1])
        if number not in places:
            raise BadRow(f"the text refers to {marker[0]}, but the row has no picture {number}")
        return marker[0] if places[number] == number else f"<image {places[number]}>"

    return [PICTURE_MARKER.sub(renumber, text) for text in texts]
