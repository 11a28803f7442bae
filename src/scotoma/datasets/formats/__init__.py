"""Any source as a table of raw cells. Nothing here knows what the columns mean."""

from scotoma.datasets.formats.sources import open_table
from scotoma.datasets.formats.wanted import Wanted

__all__ = ["Wanted", "open_table"]
