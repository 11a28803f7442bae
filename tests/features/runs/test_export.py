import json
from pathlib import Path

import pandas as pd
import pytest

import scotoma

CONTRACT = "trial parent item probe condition prompt reply status grader answer choice score correct"


def test_each_trial_follows_its_parent_with_the_contracts_columns(faulty_run):
    trials = faulty_run.trials()
    assert list(trials.columns[:13]) == CONTRACT.split()
    places = {trial: place for place, trial in enumerate(trials.trial)}
    assert len(places) == 1056 and trials.parent.isna().equals(trials.probe == "baseline")
    assert all(places[parent] < place for place, parent in enumerate(trials.parent) if parent)
    assert trials.correct.equals(trials.choice == trials.answer)


def test_the_three_files_hold_the_same_trials(faulty_run, hostile):
    for suffix in ("jsonl", "csv", "parquet"):
        faulty_run.export(f"trials.{suffix}")
    lines = [json.loads(line) for line in Path("trials.jsonl").read_text().splitlines()]
    assert lines[0]["parent"] is None and lines[0]["condition"] == {} and lines[0]["correct"] is False
    sheet, parquet = pd.read_csv("trials.csv"), pd.read_parquet("trials.parquet")
    for table in (sheet, parquet):
        assert list(table.correct) == [line["correct"] for line in lines]
        assert list(map(json.loads, table.condition)) == [line["condition"] for line in lines]
    assert list(parquet.reply) == [line["reply"] for line in lines]
    assert parquet.reply.str.startswith(hostile).sum() == sheet.reply.str.startswith("'=1+1").sum() > 0


def test_correct_is_null_for_an_error_and_for_an_item_with_no_key():
    rows = [
        {"question": "Fail?", "answer": "no"},
        {"question": "Wet?"},
        {"question": "Sum?", "answer": ["-5", "5"]},
    ]
    run = scotoma.run(rows, lambda prompt, images: 1 / 0 if "Fail" in prompt else "-5", [])
    run.export("trials.jsonl")
    run.export("trials.csv")
    lines = [json.loads(line) for line in Path("trials.jsonl").read_text().splitlines()]
    assert [(line["correct"], line["score"]) for line in lines] == [(None, None), (None, None), (True, 1.0)]
    assert "ZeroDivisionError" in lines[0]["error"] and lines[0]["reply"] is None
    assert ",-5," in Path("trials.csv").read_text()


def test_an_unknown_suffix_is_refused(faulty_run):
    with pytest.raises(scotoma.InputError, match=r"\.jsonl, \.csv or \.parquet"):
        faulty_run.export("trials.xlsx")
