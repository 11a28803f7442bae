"""Readers: files, folders, hub data sets and Python objects become items.

`formats` turns a source into a table of raw cells, `layouts` and `columns` say what each column means,
and `rows` makes an item of each record.
"""

from scotoma.datasets.dataset import Dataset, Problem
from scotoma.datasets.loader import load, read

__all__ = ["Dataset", "Problem", "load", "read"]
