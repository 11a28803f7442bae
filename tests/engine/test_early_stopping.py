import itertools

import pytest

import scotoma
from scotoma.core.errors import InputError
from tests.support.early_stopping import has_both, many_items, two_faults
from tests.support.fakes import Counting, seeing


def trials(report):
    return sum(report["counts"].values())


def test_an_adaptive_run_finds_both_faults_with_a_small_share_of_the_requests():
    items = many_items(1000)
    whole = scotoma.run(items, seeing, dry_run=True).to_dict()["trials"]
    report = scotoma.run(items, two_faults(0), adaptive=True).report().to_dict()
    assert has_both(report) and len(report["findings"]) <= 3 and trials(report) < whole / 3
    assert {each["status"] for each in report["not_found"]} >= {"ruled out"}


def test_the_same_command_without_the_flag_carries_on_to_the_end():
    items, model, probes = many_items(300), Counting(), ["order"]
    early = trials(scotoma.run(items, model, probes, "run", adaptive=True).report().to_dict())
    run = scotoma.run(items, model, probes, "run")
    whole = scotoma.run(items, model, probes, dry_run=True).to_dict()["trials"]
    assert run.complete and early < trials(run.report().to_dict()) == whole >= len(model.calls)


def test_a_run_that_is_out_of_time_holds_a_report_and_resumes(monkeypatch):
    clock = itertools.count()
    with monkeypatch.context() as patched:
        patched.setattr("time.monotonic", lambda: next(clock) / 10)
        run = scotoma.run(many_items(400), seeing, ["order"], "run", max_time="20s")
    line = run.describe()
    assert (
        line["state"] == "stopped"
        and "--max-time" in line["reason"]
        and 0 < trials(run.report().to_dict()) < 1600
    )
    assert scotoma.run(many_items(400), seeing, ["order"], "run").complete
    with pytest.raises(InputError, match="--max-time"):
        scotoma.run(many_items(400), seeing, max_time="soon")
