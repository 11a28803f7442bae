"""The code of the graders that are the user's own, so that an edit is noticed."""

from collections.abc import Iterable

from scotoma.core.items import Item
from scotoma.core.sources import function_fingerprint, module_fingerprint
from scotoma.grading.graders import GRADERS
from scotoma.grading.specs import PYTHON, name_of


def grader_fingerprints(items: Iterable[Item]) -> dict[str, str]:
    """By grader. Nothing is imported for one that is named as python:MODULE:FUNCTION."""
    found: dict[str, str | None] = {}
    for spec in sorted({item.grader.strip() for item in items if item.grader}):
        if spec.startswith(PYTHON):
            found[spec] = module_fingerprint(spec.split(":")[1])
        elif (name := name_of(spec)) not in GRADERS.own and name in GRADERS:
            found[name] = function_fingerprint(GRADERS[name])
    return {name: fingerprint for name, fingerprint in found.items() if fingerprint}
