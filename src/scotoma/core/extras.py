"""Libraries that only some users need."""

import importlib
from types import ModuleType

from scotoma.core.errors import InputError


def need(module: str, extra: str) -> ModuleType:
    """Import a module, or say in one line how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f'this needs the "{extra}" extra ({error}); in scotoma\'s folder, run: pip install ".[{extra}]"'
        ) from error
