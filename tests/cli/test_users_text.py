"""Awkward text wherever a user or a model can put it, through every command that needs no weights."""

import csv
import io
import json
import logging
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest

import scotoma
from tests.support.fakes import animal_items, gullible, wrong_letter
from tests.support.in_process import command
from tests.support.painters import drawable_items, painter

NAME = "=1+1/../../../out'; DROP TABLE runs;-- <x9>[/red]|[a](b) $\\input{x}% http://a.b"
TEXT = f"{NAME}\x1b]0;x\x07\x9b2J\u202e\r"
STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
LIVE = {
    ".html": ("<x9>",),
    ".md": ("<x9>", "[a](b)", "]|[", "http://"),
    ".tex": (r"\input", "}% "),
}
HERE = "python:tests.cli.test_users_text"


def awkward(prompt, images):
    if "view 0?" in prompt:
        raise RuntimeError(TEXT)
    if "view 1?" in prompt:
        return TEXT
    return f"{TEXT}\nAnswer: {(wrong_letter if 'dark' in prompt else gullible)(prompt, images)}"


def write(items, file):
    with Path(file).open("w") as lines:
        for item in items:
            Path(image := f"{file}-{item.id}.png").write_bytes(item.pictures[0].read())
            own = {"id": TEXT + item.id, "image": image, "category": f"{item.category}\x1b{TEXT}", NAME: TEXT}
            own |= {"question": f"{NAME} {item.question}", f"{TEXT}!": 1}
            print(json.dumps(item.to_dict() | own), file=lines)
    return file


def check(path):
    if path.suffix == ".xlsx":
        cells = [cell for row in openpyxl.load_workbook(path).active for cell in row]
        assert any(NAME in str(cell.value) for cell in cells) and all(cell.data_type != "f" for cell in cells)
        return
    text = path.read_bytes().decode()
    assert not STEERING.search(text), path
    assert not [each for each in LIVE.get(path.suffix, ()) if each in text], path
    if path.suffix == ".svg":
        assert not list(ElementTree.fromstring(text).iter("x9"))
    else:
        assert "DROP" in text, path
    if path.suffix == ".csv":
        assert not [cell for row in csv.reader(io.StringIO(text)) for cell in row if cell.startswith("=")]


@pytest.fixture
def said(monkeypatch, tmp_path):
    """Runs a command, deep enough in folders that a path which climbs would be seen."""
    (home := tmp_path / "a/b/c/d/e").mkdir(parents=True)
    monkeypatch.chdir(home)

    def run(*arguments, status=0):
        done = command(*arguments, status=status)
        assert not STEERING.search(done.out + done.err), arguments
        return done.out + done.err

    yield run
    assert all(path in home.parents for path in tmp_path.rglob("*") if not path.is_relative_to(home))
    assert not list(tmp_path.rglob("out'*"))


def test_it_stays_text_in_a_run_and_all_that_is_made_of_one(said):
    data = write(animal_items(15), "items.jsonl")
    run = ["run", data, "--model", f"{HERE}:awkward", "--name", NAME, "--probe", "mislead:form=letter"]
    assert "<x9>[/red]" in said("inspect", data)
    assert "<x9>[/red]" in said(*run, "--dry-run")
    assert "<x9>[/red]" in said(*run, status=1)
    assert "<x9>[/red]" in said("report", TEXT, status=2)
    said("regrade", NAME, status=1)
    said("export", NAME, "--bundle", "--pictures", "--out", "bundle")
    said("import", "bundle", "--name", other := f"../{NAME}", status=1)
    assert other in said("runs")

    stored = scotoma.open_run(NAME)
    documents = {"report": stored.report(NAME), "comparison": scotoma.compare([NAME, other], by="category")}
    for name, document in documents.items():
        for suffix in ("txt", "json", "csv", "md", "tex", "html"):
            document.save(f"made/{name}.{suffix}")
    scotoma.compare([NAME, other], metric="baseline.accuracy", by="category").save_figures("made")
    for suffix in ("csv", "parquet"):
        said("export", NAME, "--out", f"made/trials.{suffix}")
    assert TEXT in set(pd.read_parquet("made/trials.parquet").reply)
    for path in Path("made").iterdir():
        if path.suffix not in (".pdf", ".parquet"):
            check(path)

    scotoma.save_selection(NAME, stored, [f"{TEXT}2"], origin=TEXT)
    assert NAME in said("selections")
    said("selections", "export", NAME, "--out", "selection")
    said("slices", NAME, "--embedder", "words")
    said("curate", NAME, other, "--out", "curated")
    said("corrupt", data, "--out", "corrupted", "--kinds", "contrast", "--severities", "1", "--limit", "1")
    said("cues", data, "--model", f"{HERE}:awkward", "--out", "cued.jsonl", "--limit", "2", status=None)
    assert [item.id for item in scotoma.load("selection/items.jsonl")] == [f"{TEXT}2"]


def test_it_stays_text_in_a_sheet_of_drawings(said):
    items = [replace(each, id=TEXT + each.id, prompt_explicit=f"{TEXT} view 0") for each in drawable_items(2)]
    scotoma.run(items, painter, "draw:prompt=explicit", NAME).report().save("drawings.html")
    for file in ("sheet.csv", "sheet.xlsx"):
        said("grades", NAME, "--out", file)
    for file in ("sheet.csv", "sheet.xlsx", "drawings.html"):
        check(Path(file))


def test_exported_trials_read_back_without_their_marks():
    items = [
        replace(each, id=mark + each.id)
        for each, mark in zip(animal_items(3), ("=", "@", "'-x"), strict=True)
    ]
    run = scotoma.run(items, lambda prompt, images: "- a dog", [])
    run.export("trials.csv")
    columns = ["item", "reply", "choice"]
    assert scotoma.import_run("trials.csv", "again", items).trials()[columns].equals(run.trials()[columns])


def test_it_cannot_steer_a_terminal_through_pythons_errors_and_warnings(caplog):
    with pytest.raises(scotoma.InputError) as refusal:
        scotoma.load([{"question": "Which?", "image": f"{TEXT}.png"}])
    logging.getLogger("scotoma").warning("%s", TEXT)
    for text in (str(refusal.value), caplog.messages[-1]):
        assert "=1+1" in text and not STEERING.search(text)


def paler(image, severity, seed):
    return image


def test_a_bundle_that_names_code_is_warned_of(caplog):
    run = scotoma.run(animal_items(1), gullible, "corrupt:kinds=tests.cli.test_users_text.paler:severities=1")
    run.export("bundle", bundle=True)
    scotoma.import_run("bundle", "again")
    assert "names the code tests.cli.test_users_text.paler" in caplog.text
