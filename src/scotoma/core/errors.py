"""The errors that scotoma raises on purpose. Each message names the cause and, where it can, the fix."""


class ScotomaError(Exception):
    """A failure that the user can act on. The command line shows it without a traceback."""


class InputError(ScotomaError, ValueError):
    """Bad data, options or usage."""


class PictureError(InputError):
    """A picture that cannot be read."""


class ModelError(ScotomaError):
    """A model that cannot be found or loaded."""


class StoppedError(ModelError):
    """A model that failed for good part-way through a run, which is left incomplete."""


class WorkspaceError(ScotomaError):
    """A workspace that cannot be opened or written."""
