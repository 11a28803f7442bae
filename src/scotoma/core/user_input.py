"""What a flag names outside the command line: a text file, or a function in the user's own module."""

import importlib
import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scotoma.core.encoding import BAD_BYTES, decode, has_bad_bytes
from scotoma.core.errors import InputError, ScotomaError
from scotoma.core.fingerprints import forget_edited
from scotoma.core.inputs import note_input
from scotoma.core.limits import MAX_TEXT_BYTES


def read_text(name: str, flag: str) -> str:
    try:
        with Path(name).expanduser().open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the {flag} file {name}: {error.strerror}") from error
    note_input(Path(name).expanduser())
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"the {flag} file {name} is over the limit of 1 MB of text")
    try:
        text, notes = decode(data)
        if has_bad_bytes(text):
            raise InputError(BAD_BYTES)
    except InputError as error:
        raise InputError(f"the {flag} file {name}: {error}") from error
    for note in notes:
        logging.getLogger("scotoma").warning("%s: %s", name, note)
    if not text.strip():
        raise InputError(f"the {flag} file {name} is empty")
    return text.strip()


def import_function(
    module_name: str, function_name: str, fault: type[ScotomaError] = InputError
) -> Callable[..., Any]:
    """The module is found from the working directory."""
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    forget_edited(module_name)
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name.removesuffix(".py").replace("/", "."))
    except (Exception, SystemExit) as error:
        raise fault(f'cannot import "{module_name}": {type(error).__name__}: {error}') from error
    function: Any = module
    for name in function_name.split("."):
        function = getattr(function, name, None)
    if not callable(function):
        raise fault(f'the module "{module_name}" has no function "{function_name}"')
    return function
