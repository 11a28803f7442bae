"""Draws the pages of PDFs, as a process of its own: PDFium cannot be stopped half-way through a page.

It is run as a script, and imports nothing of scotoma's. Each request and each answer is one pickle.
"""

import math
import os
import pickle
import sys
import threading
import time
from contextlib import closing, suppress
from typing import Any

TOO_SLOW = 75  # its exit status

_DOTS_PER_POINT = 2  # 144 dpi, at which small print is legible
_MOST_DRAWN_PIXELS = 16_000_000  # a poster is drawn more coarsely
_IMAGE = 3  # FPDF_PAGEOBJ_IMAGE


class _Worker:
    def __init__(self, most_pixels: int) -> None:
        self._most_pixels = most_pixels
        self._document: Any = None

    def open(self, data: bytes) -> tuple[Any, ...]:
        import pypdfium2

        if self._document is not None:
            self._document.close()
        self._document = pypdfium2.PdfDocument(data)
        self._document.init_forms()  # or what was typed into a form is not drawn
        return "done", len(self._document)

    def draw(self, number: int) -> tuple[Any, ...]:
        with closing(self._document[number - 1]) as page:
            width, height = page.get_size()
            scale = min(_DOTS_PER_POINT, math.sqrt(_MOST_DRAWN_PIXELS / max(width * height, 1)))
            sizes = [("", (math.ceil(width * scale), math.ceil(height * scale)))]
            sizes += [("an image on ", image.get_px_size()) for image in page.get_objects([_IMAGE])]
            for what, size in sizes:
                if math.prod(size) > self._most_pixels:
                    return "large", (what, size)
            with closing(page.render(scale=scale)) as bitmap:
                image = bitmap.to_pil()
                return "done", (image.mode, image.size, image.tobytes())


def main(seconds: float, memory: int, most_pixels: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit, and a lower one stays
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    import pypdfium2

    worker, deadline = _Worker(most_pixels), math.inf

    def watch() -> None:
        while time.process_time() < deadline:  # CPU time, so that a busy machine refuses no sound page
            time.sleep(0.2)
        os._exit(TOO_SLOW)

    threading.Thread(target=watch, daemon=True).start()
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            verb, argument = pickle.load(sys.stdin.buffer)
            deadline = time.process_time() + seconds
            try:
                answer = getattr(worker, verb)(argument)
            except (pypdfium2.PdfiumError, ValueError, OSError) as error:
                answer = "damaged", str(error)
            deadline = math.inf
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
