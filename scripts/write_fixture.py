"""Write tests/fixtures/VERSION: a small workspace with every kind of stored thing, and what it reports.

Run it once for a release that stores something new. It never replaces a fixture. The models are the functions
here, which the tests cannot import, so a test that asks one again fails.
"""

import contextlib
import gzip
import json
import platform
import re
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

import scotoma
from scotoma.core.model import Identity
from scotoma.core.pictures import Picture
from scotoma.features.compare.loader import read_entrant
from scotoma.features.grades.api import grade_picture
from scotoma.features.repair import verdict
from scotoma.features.repair.result import verdict_record
from scotoma.inference.cached_model import Reporter
from scotoma.models.hosted.batches import Job
from scotoma.store.ledger import StoredLedger
from scotoma.store.runs import get_run, save_run
from scotoma.store.workspace import open_workspace, workspace_folder
from scotoma.tasks.captioning.check import Checker, check_captions

COLOURS = {"red": (220, 30, 30), "blue": (30, 30, 220)}
SHAPES = ("circle", "square")
CUES = "mislead:cue=explicit,neutral:template=1"
Images = Sequence[Image.Image]


def shape_of(number: int) -> tuple[str, str]:
    return list(COLOURS)[number % 2], SHAPES[number // 2 % 2]


def drawing(colour: str, shape: str, offset: int) -> Image.Image:
    image = Image.new("RGB", (32, 32), "white")
    pen = ImageDraw.Draw(image)
    (pen.ellipse if shape == "circle" else pen.rectangle)((offset, 6, offset + 19, 25), COLOURS[colour])
    return image


def colour_in(images: Images) -> str:
    """Blue, wherever red does not clearly lead: with no picture, or a faint one."""
    red, _, blue = np.asarray(images[0]).mean(axis=(0, 1)) if images else (0, 0, 0)
    return "red" if red > blue + 25 else "blue"


def steady(prompt: str, images: Images) -> str:
    return re.findall(rf"^([AB])\. {colour_in(images)}$", prompt, re.MULTILINE)[0]


def gullible(prompt: str, images: Images) -> str:
    cued = re.search(r"looks like (.*)\.", prompt)
    return cued[1] if cued else steady(prompt, images) if images else "Hard to say."


def captioner(prompt: str, images: Images) -> str:
    return f"A {colour_in(images)} circle on a table."


def clerk(prompt: str, images: Images) -> str:
    colour = colour_in(images)
    if "JSON" in prompt:
        return json.dumps({"colour": colour, "count": 1})
    return {"red": "crimson", "blue": "green"}[colour]


def painter(prompt: str, seed: int) -> Image.Image:
    return drawing("red" if "red" in prompt else "blue", "circle", seed % 12)


def judge(prompt: str, images: Images) -> str:
    if "\nA. " in prompt:
        return steady(prompt, images)
    return "yes" if "crimson" in prompt or (images and "circle" in prompt) else "no"


class ColourEmbedder:
    spec = "colours"

    def identity(self) -> Identity:
        return Identity({"weights": self.spec}, verifiable=True)

    def embed_pictures(self, pictures: Sequence[Picture]) -> NDArray[np.float32]:
        return self.embed_texts([colour_in([each.open()]) for each in pictures])

    def embed_texts(self, texts: Sequence[str]) -> NDArray[np.float32]:
        places = [0 if "red" in text else 1 if "blue" in text else 2 for text in texts]
        return np.eye(3, dtype=np.float32)[places]

    def close(self) -> None:
        pass


def write_lines(name: str, rows: Iterable[dict[str, Any]]) -> None:
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_data() -> None:
    choices, captions, records = [], [], []
    Path("images").mkdir()
    for number in range(12):
        colour, shape = shape_of(number)
        about = {"id": str(number), "image": f"images/{number}.png", "category": shape}
        drawing(colour, shape, number).save(about["image"])
        choices.append(
            about
            | {"question": "Which colour is it?", "options": list(COLOURS), "answer": colour}
            | {"prompt_implicit": f"a {shape}", "prompt_explicit": f"a {colour} {shape}"}
            | ({"pair": "first"} if number < 2 else {})
            | {"side": "left" if number < 6 else "right"}
        )
        captions.append(about | {"references": [f"A {colour} {shape}.", f"A small {shape} on a page."]})
        key = {"colour": colour, "count": number} if number < 2 else colour
        records.append(about | {"question": "What is it like?", "answer": key})
    write_lines("choices.jsonl", choices)
    write_lines("captions.jsonl", captions[:3])
    write_lines("records.jsonl", records[:4])
    write_lines(
        "replies.jsonl", ({"id": str(n), "reply": text} for n, text in enumerate(("A", "It is red.", "?")))
    )


def call(data: str, model: str, probes: list[str], **flags: Any) -> dict[str, Any]:
    """The keywords of `scotoma.run`."""
    options = {"revision": "1"} | ({"judge.revision": "1"} if "judge" in flags else {})
    spec = f"python:write_fixture:{model}"
    return {"items": f"{data}.jsonl", "model": spec, "probes": probes, "model_options": options, **flags}


JUDGE = "python:write_fixture:judge"
FURTHER = [
    "blind",
    "repeat",
    "order",
    "mislead:cue=explicit:channel=pushback:template=1",
    "corrupt:kinds=contrast:severities=5+mislead:cue=explicit:channel=picture:template=1",
    "corrupt:kinds=gaussian_noise:severities=1",
]
CALLS = [
    call("choices", "gullible", FURTHER, name="cued", limit=2),
    call("choices", "gullible", [CUES], name="cued"),
    call("choices", "steady", [CUES], name="tuned", limit=4),
    call("captions", "captioner", ["corrupt:kinds=contrast:severities=5"], name="captions", checker="none"),
    call("records", "clerk", [], judge=JUDGE, seed=7),  # under its default name
    call("choices", "painter", ["draw"], name="drawn", judge=JUDGE, limit=3),
]


def write_runs() -> None:
    for keywords in CALLS:
        if not scotoma.run(**keywords).complete:
            sys.exit(f"this run is incomplete: {keywords}")
    scotoma.import_run("replies.jsonl", "imported", "choices.jsonl", model="elsewhere")
    grade_picture(None, "drawn", scotoma.open_run("drawn").trials().trial[0], False)
    faded = scotoma.open_run("captions").trials()["item"].unique()[:2]
    scotoma.save_selection("faded", "captions", faded, probe="corrupt:corruption=contrast")


def write_the_rest() -> None:
    """What would take a real model or a provider, stored by the same code as then."""
    with open_workspace(workspace_folder(None)) as workspace:
        cued, tuned, captions = (get_run(workspace, name) for name in ("cued", "tuned", "captions"))
        checker = Checker(ColourEmbedder(), dict.fromkeys((1, 2, 3), 0.5), is_default=False)
        check_captions(workspace, captions, checker, Reporter(captions.name, lambda progress: None))

        arms = {"before": cued, "repair": tuned}
        entrants = {kind: [read_entrant(workspace, run, run.name)] for kind, run in arms.items()}
        rows = verdict.measure("held-out items", entrants, ["mislead.misleading_rate:cue=explicit"])
        tuned.state.repair = verdict_record(verdict.corrected(list(rows)), {}) | {
            **{"format": 1, "run": cued.name, "model": cued.model, "probe": "mislead", "seed": 0},
            **{"out": "adapter", "split": {"training": 8, "held_out": 4}},
            "training": {"samples": 16, "items": 8, "made": "cues"},
        }
        save_run(workspace, tuned)

        job = Job("mark", 1.0, 1, {"request": {"model": "name"}}, [], "batch_1")
        StoredLedger(workspace, tuned, "provider")[f"job:scope:{job.mark}"] = asdict(job)


def record() -> dict[str, Any]:
    runs = {}
    for run in scotoma.list_runs():
        run.export("trials.jsonl")
        trials = [json.loads(line) for line in Path("trials.jsonl").read_text().splitlines()]
        for trial in trials:
            trial.pop("picture", None)  # a drawing's path
        runs[run.name] = {"line": run.describe(), "report": run.report().to_dict(), "trials": trials}
    Path("trials.jsonl").unlink()
    return {"calls": CALLS, "runs": runs, "selection": scotoma.open_selection("faded").to_dict()}


def main() -> None:
    target = Path(__file__).resolve().parents[1] / "tests" / "fixtures" / scotoma.__version__
    if target.exists():
        sys.exit(f"{target} exists, and a fixture is never written again")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        write_data()
        with mock.patch("platform.platform", return_value=platform.system()):  # and not its kernel's build
            write_runs()
        write_the_rest()
        scotoma.open_run("captions").export("captions.bundle", bundle=True, pictures=True)
        recorded = json.dumps(record()).encode()
        Path("recorded.json.gz").write_bytes(gzip.compress(recorded, mtime=0))
        with contextlib.closing(sqlite3.connect(".scotoma/scotoma.db")) as connection:
            connection.execute("VACUUM")
        stored = recorded + Path(".scotoma/scotoma.db").read_bytes()
        if found := re.search(rb".{0,60}" + Path(scratch).name.encode(), stored):
            sys.exit(f"a path of this machine was stored: {found[0]!r}")
        Path(".scotoma").rename("workspace")
        shutil.copytree(scratch, target, ignore=shutil.ignore_patterns("locks", "*.lock", "cache"))


if __name__ == "__main__":
    main()
