"""The examples whose results the manual states, run in full."""

import importlib
import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml
from PIL import Image

import scotoma
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from scotoma.probes.registry import PROBES
from tests.docs.pages import PAGES, ROOT, examples, words_of
from tests.support.commands import GULLIBLE, SEEING, write_items
from tests.support.fakes import Counting, metric
from tests.support.in_process import command


def files_of(page):
    return {each.file: each.text for each in examples(ROOT / "docs" / page) if each.file}


def test_the_tutorial_prints_what_it_shows(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delitem(sys.modules, "toy", raising=False)
    printed, checked = "", 0
    for example in examples(ROOT / "docs/guide/tutorial.md"):
        words = words_of(example.text) if example.kind == "sh" else []
        if example.file:
            Path(example.file).write_text(example.text)
        elif words == ["python", "make_data.py"]:
            runpy.run_path(words[1])
        elif words[:1] == ["scotoma"] and words[1] != "view" and "SmolVLM" not in example.text:
            printed = " ".join(command(*words[1:]).out.split())
        elif example.kind == "text":
            for part in example.text.split("...\n"):
                assert " ".join(part.split()) in printed
            checked += 1
    assert checked == 5


@pytest.mark.parametrize(("model", "status"), [(SEEING, 0), (GULLIBLE, 1)])
def test_the_workflows_commands_gate_a_change(model, status):
    steps = yaml.safe_load(files_of("guide/gate.md")["gate.yml"])["jobs"]["gate"]["steps"]
    scotoma.run(write_items(40), SEEING, name="baseline", workspace="once").export(
        "release.scotoma", bundle=True
    )
    lines = [each["run"] for each in steps if each.get("run", "").startswith("scotoma")]
    filled = (
        line.partition(">>")[0].replace("MODEL", model).replace("$GITHUB_SHA", "0a1b2c") for line in lines
    )
    done = [command(*shlex.split(line)[1:], status=None) for line in filled]
    assert [each.status for each in done] == [0, status, status]
    assert done[1].out.startswith("#") and bool(JUnitXml.fromfile("gate.xml").failures) == bool(status)


@pytest.fixture
def lamps(monkeypatch):
    monkeypatch.setattr(PROBES, "_added", {})
    monkeypatch.syspath_prepend(Path.cwd())
    for name, text in files_of("reference/plugins.md").items():
        Path(name).write_text(text)
        monkeypatch.delitem(sys.modules, Path(name).stem, raising=False)
    items = []
    for number in range(6):
        image = Image.new("RGB", (64, 64), (0, 0, number))
        image.paste("white", (56 * (number % 2), 0, 56 * (number % 2) + 8, 64))
        items.append(
            Item(
                str(number),
                "Where is it?",
                (Picture.from_image(image),),
                answer=("left", "right")[number % 2],
            )
        )
    return items


def lit_side(prompt, images):
    return "middle" if images[0].width < 16 else "left" if images[0].getpixel((0, 0))[0] > 100 else "right"


def test_the_mirror_plug_in_scores_the_same_after_regrade(lamps):
    importlib.import_module("mirror")
    run = scotoma.run(lamps, lit_side, ["mirror"])
    scores = [
        metric(each().report().to_dict(), "mirror", "accuracy")["k"]
        for each in (lambda: run, lambda: scotoma.regrade(run))
    ]
    assert scores == [6, 6] and len(Path("mirror.py").read_text().splitlines()) < 40


def test_the_searching_plug_in_resumes_where_it_was_cut_off(lamps):
    PROBES.add("shrink", importlib.import_module("shrink").Shrink)

    def dying(prompt, images):
        if len(model.calls) == 15:
            raise KeyboardInterrupt
        return lit_side(prompt, images)

    model = Counting(dying)
    with pytest.raises(KeyboardInterrupt):
        scotoma.run(lamps, model, ["shrink"], "run")
    trials = scotoma.run(lamps, model, ["shrink"], "run").trials().query("probe == 'shrink'")
    assert [each["halvings"] for each in trials.condition[trials.correct.eq(False)]] == [3] * 6
    assert len(trials) == 18 and len(model.calls) <= 6 + 18 + 1


@pytest.mark.parametrize(
    ("word", "page"),
    [
        ("hallucination", "hallucination"),
        ("false positive", "hallucination"),
        ("sycophancy", "sycophancy"),
        ("prompt injection", "sycophancy"),
        ("robustness", "robustness"),
        ("position bias", "robustness"),
        ("A/B test", "choose"),
        ("quantis", "served"),
        ("bounding box", "boxes"),
        ("OCR", "documents"),
        ("label error", "labels"),
        ("regression test", "gate"),
        ("ground truth", "glossary"),
        ("confidence interval", "glossary"),
        ("selective prediction", "glossary"),
        ("fine-tuning", "repair"),
        ("latency", "reports"),
    ],
)
def test_the_fields_word_leads_to_its_page(word, page):
    assert page in [
        each.stem for each in PAGES if re.search(word, " ".join(each.read_text().split()), re.IGNORECASE)
    ]
