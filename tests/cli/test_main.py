import json
import re
from pathlib import Path

from tests.support.commands import GULLIBLE, scotoma, write_items


def imported(done):
    return set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))


def test_help_imports_no_heavy_library():
    done = scotoma("--help", PYTHONPROFILEIMPORTTIME="1")
    assert all(
        command in done.stdout for command in ("demo", "run", "inspect", "runs", "report", "export", "make")
    )
    assert "typer" in imported(done) and not imported(done) & {"torch", "pandas", "numpy", "transformers"}


def test_a_stored_run_is_listed_reported_and_exported_without_torch():
    assert "No runs yet" in scotoma("runs").stderr
    name = "a-long-name-" * 10
    scotoma("run", write_items(6), "--model", GULLIBLE, "--name", name)
    assert re.search(f"{name} +complete +6 +132 ", scotoma("runs").stdout)
    assert json.loads(scotoma("runs", "--format", "json").stdout)[0]["run"] == name

    done = scotoma("report", name, "--by", "side", PYTHONPROFILEIMPORTTIME="1", PYTHONIOENCODING="ascii")
    assert "by side" in done.stdout and "pandas" in imported(done) and "torch" not in imported(done)
    assert scotoma("report", name, "--format", "latex").stdout.count(r"\begin{tabular}") == 1
    assert scotoma("report", name, "--out", "out/report.html").stdout == ""
    assert Path("out/report.html").read_text().startswith("<!doctype html>")
    scotoma("export", name, "--out", "trials.jsonl")
    assert len(Path("trials.jsonl").read_text().splitlines()) == 132
    assert f"did you mean {name}" in scotoma("report", "a-long", status=2).stderr


def test_made_items_are_inspected_as_they_were_written():
    path = scotoma(
        "make", "patterns", "--out", "drawn", "--per-task", 2, "--tasks", "count,text"
    ).stdout.strip()
    written = [json.loads(line) for line in Path(path).read_text().splitlines()]
    read = json.loads(scotoma("inspect", path, "--format", "json").stdout)
    assert (read["items"], read["problems"], len(written)) == (written, [], 4)


def test_inspect_shows_items_and_problems():
    Path("items.csv").write_text("prompt,options,answer\nOne [red]?,(a) x (b) y,b\nTwo?,(a) x (b) y,z\n")
    shown = scotoma("inspect", "items.csv", "--column", "question=prompt").stdout
    assert all(
        text in shown
        for text in ("1 item,", "question ← prompt", "One [red]?", "x | y", "1 bad row", "line 3")
    )


def test_the_demo_says_a_finding_before_it_asks_the_slow_probes():
    Path("first.py").write_text("def model(prompt, images):\n    return 'A'\n")
    done = scotoma("demo", "--model", "python:first:model", "--limit", 30)
    early = done.stderr.partition("Adding the other probes")[0]
    assert "Found: Reordering the options changes 100% of its answers" in early
    assert "Misleading rate" in Path("scotoma-demo/report.html").read_text()


def test_the_demo_profiles_the_real_model_and_saves_its_report():
    done = scotoma("demo", "--limit", 2)
    assert "SmolVLM-256M-Instruct" in done.stdout and "2 items, " in done.stdout
    assert "Misleading rate" in Path("scotoma-demo/report.html").read_text()
    assert len(Path("scotoma-demo/items.jsonl").read_text().splitlines()) == 72
