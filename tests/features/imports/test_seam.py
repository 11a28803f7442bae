import pytest

from scotoma import InputError, import_run
from tests.support.published import seam_result, seam_rows, write_json, write_parquet

# The keys are A, B, C, D.
CHOSEN = {"l": "ABCD", "v": "ABAA", "vl": "ABCA"}
RESULTS = [seam_result(index, mode, letter) for mode in CHOSEN for index, letter in enumerate(CHOSEN[mode])]


def current():
    return write_json("output.jsonl", RESULTS)


def batched():
    return write_json("output.jsonl", [each | {"question": "batch_processed"} for each in RESULTS])


def with_extractions():
    write_json("vlm/output.jsonl", RESULTS)
    write_json("vlm/extracted.jsonl", [each | {"final_answer": "D", "correct": True} for each in RESULTS])
    write_json("vlm/metrics.json", {"model": "some-vlm", "overall_accuracy": 0.75})
    return "vlm"


def first_release():
    for mode in CHOSEN:
        lines = [{k: r[k] for k in ("question", "answer", "output")} for r in RESULTS if r["mode"] == mode]
        write_json(f"some-vlm/carbon_{mode}.jsonl", lines)
    return "some-vlm"


@pytest.mark.parametrize("has_data", [True, False])
@pytest.mark.parametrize("write", [current, batched, with_extractions, first_release])
def test_three_modes_stand_under_the_picture_only_baseline(write, has_data, warnings):
    run = import_run(write(), "r", write_parquet("carbon.parquet", seam_rows(count=4)) if has_data else None)
    report = run.report(by="domain").to_dict()
    figures = {(row["probe"], row["metric"], *row["by"].values()): row["value"] for row in report["metrics"]}
    assert [figures["modality", "accuracy", mode] for mode in CHOSEN] == [1, 0.5, 0.75]
    assert figures["baseline", "accuracy"] == figures["baseline", "accuracy", "chemistry"] == 0.5
    assert figures["baseline", "accuracy", "carbon"] == figures["modality", "agreement", "l-v"] == 0.5
    assert {row["units"] for row in report["metrics"] if row["metric"] == "accuracy"} == {4}
    assert report["model"] == "some-vlm"
    assert "twice" not in warnings()


def test_without_data_the_options_come_from_the_prompt():
    run = import_run([seam_result(2, "v", "C") | {"output": "There are nine."}], "r")
    assert set(run.trials().choice) == {"C"}
    assert all("How many atoms?" in prompt for prompt in run.trials().prompt)


def test_their_letter_counts_only_where_the_output_is_lost():
    unclear = seam_result(0, "l", "A") | {"output": "I do not know.", "final_answer": "A"}
    lost = [seam_result(index, "l", "") | {"final_answer": letter} for index, letter in ((1, "B"), (2, "Z"))]
    for record in lost:
        del record["output"]
    trials = import_run([unclear, *lost], "r").trials()
    assert list(zip(trials.status, trials.grader, trials.correct, strict=True)) == [
        ("unparsed", "choice", False),
        ("answered", "imported", True),
        ("unparsed", "imported", False),
    ]
    assert import_run([seam_result(1, "l", "C")], "r").trials().choice[1] == "C"


def test_files_may_come_one_at_a_time(figure):
    folder = first_release()
    for mode, accuracy in (("l", 1), ("v", 0.5), ("vl", 0.75)):
        run = import_run(f"{folder}/carbon_{mode}.jsonl", "r")
        assert figure(run, "modality", "accuracy", mode=mode)["value"] == accuracy
        assert "some-vlm" in run.report()._repr_html_()
    assert len(run.trials()) == 16


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answer": "B"}, "not the same item"),
        ({"answer": "E"}, "none of A to D"),
        ({"mode": "x"}, "none of l"),
    ],
)
def test_a_record_that_does_not_fit_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        import_run([RESULTS[0] | change], "r", seam_rows())
