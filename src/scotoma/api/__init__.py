"""`Run`, and one function per verb. The command line calls nothing else to do its work."""

from pathlib import Path

from scotoma.core.files import GUARDS


def _keep_inputs(path: Path, content: Path | None) -> None:
    from scotoma.store.inputs import check_output

    check_output(path, content)


GUARDS.append(_keep_inputs)
