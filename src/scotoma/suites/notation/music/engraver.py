"""MEI to SVG through verovio, here or in a child process, since a fault in verovio ends its process.

The child runs this file as a script, which therefore imports nothing of scotoma's.
"""

import json
import subprocess
import sys
from contextlib import suppress

OPTIONS = {
    "inputFrom": "mei",
    "breaks": "encoded",
    "header": "none",
    "footer": "none",
    "scale": 50,
    "unit": 10,  # ten pixels between the lines of the staff
    "pageWidth": 2048,
    "pageHeight": 20000,  # one page, however many lines
    "adjustPageHeight": True,
    "pageMarginTop": 30,
    "pageMarginBottom": 30,
    "pageMarginLeft": 40,
    "pageMarginRight": 40,
    "spacingSystem": 6,
    "minLastJustification": 0,
    "staffLineWidth": 0.2,
    "stemWidth": 0.2,
    "barLineWidth": 0.4,
    "mnumInterval": 1,
    "xmlIdSeed": 1,
}


def engrave(mei: str) -> str:
    import verovio

    toolkit = verovio.toolkit()
    toolkit.setOptions(OPTIONS)
    if not toolkit.loadData(mei):
        raise ValueError("verovio could not read the score")
    svg: str = toolkit.renderToSVG(1)
    return svg


class ChildEngraver:
    """One child for many scores, started when needed and again after it dies."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[str] | None = None

    def engrave(self, mei: str) -> str | None:
        """None if the score ended the child."""
        if self._child is None:
            # -P keeps this folder's modules from hiding those of the standard library.
            command = [sys.executable, "-P", __file__]
            pipe = subprocess.PIPE
            self._child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
            )
        assert self._child.stdin and self._child.stdout
        try:
            print(json.dumps(mei), file=self._child.stdin, flush=True)
            return str(json.loads(self._child.stdout.readline()))
        except (OSError, ValueError):
            self.close()
            return None

    def close(self) -> None:
        if self._child is not None:
            self._child.kill()
            with suppress(OSError):
                self._child.communicate()
            self._child = None


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(engrave(json.loads(line))), flush=True)
