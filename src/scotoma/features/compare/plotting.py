"""Drawing for papers, without pyplot so that a notebook's own state is left alone."""

import io
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from scotoma.core.text import printable

BLUE, GREY = "#0072B2", "#666666"
_PAPER = {"axes.titlelocation": "left", "axes.edgecolor": "#999999", "grid.color": "#E8E8E8"}
_PAPER_FLAGS = {
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "text.parse_math"), False),
    **dict.fromkeys(("axes.grid", "axes.axisbelow", "figure.constrained_layout.use"), True),
}
_EMBEDDED_FONTS = {"pdf.fonttype": 42}  # publishers refuse Type 3


@contextmanager
def styled(more: Mapping[str, Any]) -> Iterator[None]:
    style: Any = {**_PAPER, **_PAPER_FLAGS, **_EMBEDDED_FONTS, **more}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a category's name may be in any script
        yield


def saved(figure: Figure, kind: str) -> bytes:
    """With no date in it, so that the same figure is the same file."""
    buffer = io.BytesIO()
    undated = {"CreationDate" if kind == "pdf" else "Date": None}
    figure.savefig(buffer, format=kind, facecolor="white", metadata=undated)
    # A control character in a label would leave the SVG no valid XML.
    return printable(buffer.getvalue().decode()).encode() if kind == "svg" else buffer.getvalue()
