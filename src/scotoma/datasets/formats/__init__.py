"""Any source as a table of raw cells. Nothing here knows what the columns mean."""

from scotoma.datasets.formats.read_hints import Wanted
from scotoma.datasets.formats.sources import open_table

__all__ = ["Wanted", "open_table"]
