"""Write docs/reference/commands.md from the commands' own help. A test holds the page to this."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from scotoma.cli.help import flag_groups
from scotoma.cli.main import app

PAGE = Path(__file__).parent.parent / "docs/reference/commands.md"
OPENING = """# Commands and flags

This page is generated from the help by `scripts/write_commands.py`. `scotoma --version` prints the version,
and `-h` or `--help` prints a command's help. In [Python](../python.md), each flag is a keyword.
"""


def sections(command: Any, path: str) -> Iterator[str]:
    summary = " ".join(inspect.cleandoc(command.help).split("\n\n")[0].split())
    context = command.context_class(command, info_name=path)
    rows = [row for _, own in flag_groups(command, context) for row in own if row[0] != "--help"]
    yield f"## `{path}`\n\n{summary}\n\n| flag | meaning |\n|---|---|"
    for flag, text in rows:
        meaning = re.sub(r"\s+\[default: (.*?)\]", r" Default: \1.", text).replace(
            "  [required]", " Required."
        )
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{flag}`", meaning)) + " |"
    yield ""
    for name, each in getattr(command, "commands", {}).items():
        yield from sections(each, f"{path} {name}")


def page() -> str:
    commands = typer.main.get_command(app).commands  # type: ignore[attr-defined]
    return "\n".join(
        [OPENING, *(line for name, each in commands.items() for line in sections(each, f"scotoma {name}"))]
    )


if __name__ == "__main__":
    PAGE.write_text(page())
