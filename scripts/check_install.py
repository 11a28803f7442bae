"""Install scotoma as a stranger would, and use it from another folder: `make check-install`.

Each route gets a new environment, in which `scotoma demo` and `scotoma view` must work. The wheel is
installed with no extra. The git address gets the README's, and must then run a Qwen2.5-VL model.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
ROUTES = ("wheel", "git")


class Stranger:
    def __init__(self, folder: Path) -> None:
        venv.create(folder / "environment", with_pip=True)
        self.folder = folder
        self._programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
        self._variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def start(self, program: str, *arguments: object, **pipes: int) -> subprocess.Popen[str]:
        print("$", program, *arguments, flush=True)
        command = [str(self._programs / program), *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder, env=self._variables, text=True, **pipes)

    def run(self, program: str, *arguments: object) -> str:
        process = self.start(program, *arguments, stdout=subprocess.PIPE)
        output = process.communicate()[0]
        if process.returncode:
            sys.exit(f"{output}{program} ended with status {process.returncode}")
        return output


def check_dashboard(user: Stranger) -> None:
    """It serves the page, the files that the page names, and the demo's run."""
    server = user.start("scotoma", "view", "--no-browser", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    try:
        addresses = (
            found.groups()
            for line in server.stdout or ()
            if (found := re.search(r"(http://[\w.:]+)/\?token=(\w+)", line))
        )
        address, token = next(addresses, None) or sys.exit("the dashboard did not start")
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        opener.addheaders = [("Authorization", f"token {token}")]

        def get(path: str) -> str:
            with opener.open(f"{address}/{path.lstrip('/')}", timeout=60) as answer:
                return str(answer.read().decode())

        files = re.findall(r'(?:href|src)="([^"#]+\.\w+)"', get("/"))
        if not (files and all(map(get, files)) and "SmolVLM" in get("/api/runs")):
            sys.exit("the dashboard lacks its files, or the demo's run")
    finally:
        server.terminate()
        server.wait()


def check_qwen(user: Stranger) -> None:
    """With tiny random weights: it is the family's processor that needs the extra."""
    making = (
        f"import sys; sys.path.append({str(CHECKOUT)!r}); from pathlib import Path; "
        "from tests.support.tiny_models import save_tiny_model; save_tiny_model('qwen2_5_vl', Path('qwen'))"
    )
    user.run("python", "-c", making)
    arguments = ("--model", "qwen", "--limit", 4, "-M", "max_tokens=4", "--allow-unread", "--format", "json")
    report = json.loads(user.run("scotoma", "run", "scotoma-demo/items.jsonl", *arguments))
    if not report["complete"] or report["provenance"]["environments"][0]["family"] != "qwen2_5_vl":
        sys.exit("the Qwen2.5-VL run is incomplete")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--route", choices=ROUTES, action="append")
    parser.add_argument("--limit", help="items of the demo; by default, all")
    wanted = parser.parse_args()
    for route in wanted.route or ROUTES:
        with tempfile.TemporaryDirectory() as folder:
            user = Stranger(Path(folder))
            if route == "wheel":
                user.run("pip", "wheel", "--quiet", "--no-deps", CHECKOUT)
                user.run("pip", "install", "--quiet", *user.folder.glob("*.whl"))
            else:
                # The pip that comes with Python 3.11 refuses an address with no host.
                address = CHECKOUT.as_uri().replace("file://", "file://localhost", 1)
                user.run("pip", "install", "--quiet", f"scotoma[torchvision] @ git+{address}")
            print(user.run("scotoma", "demo", *(["--limit", wanted.limit] if wanted.limit else [])))
            check_dashboard(user)
            if route == "git":
                check_qwen(user)
        print(f"The {route} route works.")


if __name__ == "__main__":
    main()
