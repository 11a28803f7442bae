"""Time the dashboard's views in Chromium, on a run of 5,000 captioned pictures x 76 conditions.

Warm means that the page is open, the run is read and one condition's map is made. Each view is then opened
once, so only the overview and the tasks that pool all kinds are answers that the server had ready.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))  # the run is the tests' own

from playwright.sync_api import Page

from scotoma.web import server
from tests.support.dashboard import chromium, serving
from tests.support.stored_sweeps import ThingEmbedder, store_sweep, thing_items

ITEMS = int(sys.argv[1]) if len(sys.argv) > 1 else 5000
MOST_SECONDS = 1

SNOW = "run=large&probe=corrupt&at.corruption=snow"
DRAWN = "main[aria-busy=false]"
MAPPED = f"main:has(canvas[data-points='{ITEMS}']) .card"
WARMING = {
    "reading the run": ("overview?run=large", f"{DRAWN} .curve"),
    "the first map": (f"explore?{SNOW}", MAPPED),
}
VIEWS = {
    "runs": ("", f"{DRAWN} .tile"),
    "overview": WARMING["reading the run"],
    "tasks, all conditions": ("tasks?run=large&probe=corrupt", f"{DRAWN} .tasks"),
    "tasks, one severity": ("tasks?run=large&probe=corrupt&at.severity=3", f"{DRAWN} .tasks"),
    "tasks, one kind": (f"tasks?{SNOW}", f"{DRAWN} .tasks"),
    "tasks, one condition": (f"tasks?{SNOW}&at.severity=3", f"{DRAWN} .tasks"),
    "explore, with its map": (f"explore?{SNOW}&show=wrong", MAPPED),
    "explore, searching the replies": (f"explore?{SNOW}&q=cat", MAPPED),
    "explore, a lost tuple": (f"explore?{SNOW}&lost=cat", MAPPED),
    "explore, as a list": (f"explore?{SNOW}&show=wrong&layout=list", f"{DRAWN} table.items tbody tr"),
    "one item": ("item?run=large&probe=corrupt&item=7", f"{DRAWN} .exchange"),
    "selections": ("selections", f"{DRAWN} .state .button"),
    "explore, all conditions, while its map is made": ("explore?run=large&probe=corrupt&show=broke", ".card"),
}


def show(page: Page, address: str, sign: str) -> None:
    page.evaluate(
        "to => { history.pushState(null, '', to); dispatchEvent(new Event('popstate')) }", f"/{address}"
    )
    page.wait_for_function("sign => document.querySelector(sign)", arg=sign, timeout=1_800_000)


def seconds_to_show(page: Page, address: str, sign: str) -> tuple[float, float]:
    """By the clock, and of the server's CPU. It starts from a view that has nothing of any other."""
    show(page, "compare", f"{DRAWN} > .state")
    started, used = time.perf_counter(), time.process_time()
    show(page, address, sign)
    return time.perf_counter() - started, time.process_time() - used


def time_views(folder: Path) -> dict[str, float]:
    server.favour_requests()
    taken = {}
    with serving(folder, ThingEmbedder()) as root, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{root}/compare")
        for name, (address, sign) in (WARMING | VIEWS).items():
            taken[name], used = seconds_to_show(page, address, sign)
            print(f"  {name}: {taken[name]:.2f} s, with {used:.2f} s of the server's CPU", flush=True)
    return taken


def main() -> int:
    print(f"The dashboard, on {ITEMS:,} items x 76 conditions")
    # The last view leaves a map in the making, which may write while the folder goes.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        store_sweep(Path(folder), "large", thing_items(ITEMS, captions=True))
        taken = time_views(Path(folder))
    slowest = max(taken[name] for name in VIEWS)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"The slowest warm view: {slowest:.2f} s (target {MOST_SECONDS} s). Peak memory {peak / 1e9:.1f} GB"
    )
    return int(slowest > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
