from dataclasses import replace

import pytest

import scotoma
from tests.support.fakes import animal_items, gullible, wrong_letter

HOSTILE = "=1+1 <script>alert(1)</script> [red]|$_\\input{x} & \x1b[2J"


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def faulty_run(tmp_path_factory):
    """Takes every cue, and fails one category, whose name and replies are hostile. One item is refused."""

    def model(prompt, images):
        if "view 0?" in prompt:
            return "I can't help with that."
        return (
            f"{HOSTILE}\nAnswer: {wrong_letter(prompt, images)}"
            if "dark" in prompt
            else gullible(prompt, images)
        )

    items = [
        replace(each, category=HOSTILE) if each.category == "dark" else each for each in animal_items(48)
    ]
    return scotoma.run(items, model, name="faulty", workspace=tmp_path_factory.mktemp("workspace"))
