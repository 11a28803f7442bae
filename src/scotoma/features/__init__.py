"""One folder for each thing that a user does. Each has `api`, and where it shows a result, `result` and
`page`.
"""

from pathlib import Path

from scotoma.core.files import GUARDS


def _keep_inputs(path: Path, content: Path | None) -> None:
    from scotoma.store.inputs import check_output

    check_output(path, content)


GUARDS.append(_keep_inputs)
