import json
from pathlib import Path

import pytest

from tests.support.commands import GULLIBLE, SEEING, scotoma, write_items


def test_a_run_prints_its_report_and_keeps_all_else_on_standard_error():
    Path("chatty.py").write_text(
        "import os\ndef answer(p, i):\n    print('debugging')\n    os.write(1, b'debugging')\n    return 'A'"
    )
    done = scotoma("run", write_items(24), "--model", "python:chatty:answer", "--workspace", "my space")
    assert "It favours option A" in done.stdout and "debugging" not in done.stdout
    assert "left" in done.stderr and "--workspace 'my space' --out report.html" in done.stderr


def test_a_bad_row_stops_the_run_before_the_model_loads_unless_skipped():
    Path("items.csv").write_text("question,A,B,answer\nOne?,x,y,A\nTwo?,x,y,E\n")
    message = scotoma("run", "items.csv", "--model", "python:no_such_module:f", status=2).stderr
    assert "items.csv, line 3" in message and '"E"' in message and "no_such_module" not in message
    report = scotoma(
        "run", "items.csv", "--model", "python:tests.support.fakes:always_a", "--skip-bad"
    ).stdout
    assert "Skipped 1 bad row: items.csv, line 3" in report


def test_errors_leave_the_run_incomplete_with_status_1():
    Path("broken.py").write_text("def answer(prompt, images): raise OSError('no route')")
    report = scotoma("run", write_items(2), "--model", "python:broken:answer", status=1).stdout
    assert "INCOMPLETE" in report and "no route" in report


def test_several_models_with_labels_options_and_a_filter():
    models = ("--model", f"good={SEEING}", "--model", GULLIBLE, "-M", "good.revision=v1")
    arguments = ("--probe", "none", "--where", "category=near,far", "--name", "n", "--format", "json")
    reports = json.loads(scotoma("run", write_items(9), *models, *arguments).stdout)
    assert [(each["run"], each["items"], each["provenance"]["model"]["revision"]) for each in reports] == [
        ("n/good", 6, "v1"),
        ("n/gullible", 6, None),
    ]


def test_a_dry_run_prints_one_full_request_per_probe_and_needs_no_model():
    plan = scotoma(
        "run", write_items(3), "--model", "nobody/nothing", "--dry-run", "--system", "Be brief."
    ).stdout
    assert "66 trials on 3 items" in plan and "mislead: 42 trials" in plan
    assert (plan.count("System: Be brief."), plan.count("Answer with the letter only.")) == (6, 5)
    assert plan.count("[image: ") == 5 and not Path(".scotoma").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv", "--model", SEEING], "missing.csv"),
        (["items.jsonl"], "--model"),
        (["items.jsonl", "--model", SEEING, "-M", "tiles"], "-M takes NAME=VALUE"),
        (["items.jsonl", "--model", SEEING, "--workspace", "items.jsonl"], "cannot use the workspace"),
    ],
)
def test_bad_input_exits_2_with_its_cause(arguments, cause):
    write_items(1)
    done = scotoma("run", *arguments, status=2)
    assert cause in done.stderr and done.stdout == ""
