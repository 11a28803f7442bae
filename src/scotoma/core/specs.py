"""The one form of every name with settings: NAME[:key=value]..., as probes, graders and metrics have it."""

from typing import NamedTuple

from scotoma.core.errors import InputError


class Spec(NamedTuple):
    name: str
    settings: dict[str, str]

    def lists(self) -> dict[str, list[str]]:
        """Each setting's values, which commas part."""
        return {key: [each.strip() for each in value.split(",")] for key, value in self.settings.items()}


def parse_spec(text: str, where: str, *, has_lists: bool = False) -> Spec:
    """`where` names the text in a message, as in `the grader "number:x"`."""
    name, *pairs = (part.strip() for part in text.split(":"))
    settings: dict[str, str] = {}
    for pair in pairs:
        key, _, value = (part.strip() for part in pair.partition("="))
        if not key or not all(map(str.strip, value.split(",") if has_lists else [value])):
            raise InputError(f'"{pair}" in {where} should have the form key=value{"[,value]" * has_lists}')
        if key in settings:
            raise InputError(f"{where} sets {key} twice" + "; list its values with commas" * has_lists)
        settings[key] = value
    return Spec(name, settings)
