"""Stand-ins for images that have not been opened, so that a job opens only those of the items that it
takes.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from PIL import Image

from scotoma.core.errors import PictureError
from scotoma.core.pictures import Picture, Size
from scotoma.datasets.dataset import BadRow
from scotoma.datasets.images import written_name


@dataclass(frozen=True)
class _Unopened:
    """It is opened after all if a reader needs its size, as for a box in shares of it."""

    pages: Callable[[], Sequence[Picture]]

    def _first(self) -> Picture:
        try:
            return self.pages()[0]
        except (BadRow, IndexError) as error:
            raise PictureError(str(error)) from error

    def render(self) -> Image.Image:
        return self._first().open()

    def final_size(self) -> Size:
        return self._first().size()

    def portable(self) -> None:
        return None

    def to_dict(self) -> dict[str, Any]:
        raise AssertionError("an image that was never opened is not to be asked about or stored")


def stand_in(cell: Any, pages: Callable[[], Sequence[Picture]]) -> Picture:
    """Cells that say the same give equal stand-ins."""
    content = (cell.get("bytes") or cell.get("path")) if isinstance(cell, Mapping) else cell
    mark = hash(content) if isinstance(content, str | bytes) else id(content)
    return Picture(f"unopened {mark}", _Unopened(pages), written_name(cell))
