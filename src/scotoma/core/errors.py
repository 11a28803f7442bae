"""The errors that scotoma raises on purpose. Each message names the cause and, where it can, the fix."""

import logging

from scotoma.core.signed_urls import without_queries
from scotoma.core.text import printable


class ScotomaError(Exception):
    """A failure that the user can act on. The command line shows it without a traceback."""

    def __str__(self) -> str:
        return printable(without_queries(super().__str__()))


class InputError(ScotomaError, ValueError):
    """Bad data, options or usage."""


class PictureError(InputError):
    """An image that cannot be read."""


class ModelError(ScotomaError):
    """A model that cannot be found or loaded."""


class StoppedError(ModelError):
    """A model that failed for good part-way through a run, which is left incomplete."""


class WorkspaceError(ScotomaError):
    """A workspace that cannot be opened or written."""


class DiskError(WorkspaceError):
    """A workspace whose disk is full or failing. The work is left incomplete, and can be resumed."""


def _make_printable(record: logging.LogRecord) -> bool:
    record.msg, record.args = printable(without_queries(record.getMessage())), ()
    return True


# Warnings quote users' text as errors do, and in Python they reach a terminal through any handler.
logging.getLogger("scotoma").addFilter(_make_printable)
