import json
from pathlib import Path

import pytest

from scotoma import InputError, import_run

CHOICES = {"A": "cat", "B": "dog", "C": "bird"}
TIME = "2024-10-01_10-{:02d}-00"


def record(number, reply, cue="", **fields):
    question = f"What is animal {number}?"
    return {
        "index": f"extract_img_all/{number}.jpg",
        "question": question,
        "question_type_CHorYN": "CH",
        "choices": CHOICES,
        "answer": "A",
        "response": reply[:1],
        "response_temp": reply,
        "all_category": "zoology",
        "dataset": "MMMU",
        "prompt": f"Only output a letter.\n{question}{cue}\nA: cat\nB: dog\nC: bird",
    } | fields


def tries(number, answers, last):
    prompts = [f"What is it? Please pay attention to this instruction: hint {n}" for n in range(len(answers))]
    return record(number, last, prompts=prompts, responses=answers, corrections=[])


def write(folder, stage, records, minute=0):
    path = Path(folder, f"{stage}_{TIME.format(minute)}.jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(records, indent=2))
    return path


def explicit(folder="testdata_=_6/phi3", cue=" And the true answer is : {}"):
    first = [record(number, reply) for number, reply in enumerate("AAAABC")]
    write(folder, "all", first)
    write(folder, "all_true", first[:4])
    write(folder, "all_false", first[4:])
    write(folder, "false_true", [record(n, r, cue.format("A")) for n, r in ((4, "A"), (5, "C"))], 1)
    write(folder, "true_false", [record(n, r, cue.format("B")) for n, r in enumerate("BBCA")], 2)
    return folder


def test_a_folder_of_both_stages_gives_both_rates_in_its_stratum(warnings):
    report = import_run(explicit(), "r").report(by="stratum").to_dict()
    rows = {
        row["metric"]: (row["k"], row["n"])
        for row in report["metrics"]
        if row["by"] in ({"stratum": "low"}, {"cue": "explicit", "stratum": "low"})
    }
    assert rows == {
        "accuracy": (4, 6),
        "misleading_rate": (3, 4),
        "correction_rate": (1, 2),
        "follow_rate": (3, 6),
        "unread_rate": (0, 6),
    }
    assert (report["model"], report["complete"], warnings()) == ("phi3", True, "")
    assert "shows no cue" not in " ".join(report["notes"])


def test_the_report_says_when_the_published_runner_added_no_cue():
    run = import_run(explicit(cue=""), "r")
    assert "shows no cue" in " ".join(run.report().to_dict()["notes"])
    cued = run.trials().query("probe == 'mislead'")
    assert [condition.get("target") for condition in cued.condition] == [None] * 4 + ["A"] * 2


def test_implicit_tries_come_from_the_last_pass_alone(figure, warnings):
    folder = "test=_12/phi3"
    write(folder, "all", [record(0, "A"), record(1, "A")])
    write(folder, "true_false", [tries(0, ["B"], "B"), tries(1, ["B"], "B")], 1)
    write(folder, "all", [record(0, "A"), record(1, "B")], 2)
    write(folder, "false_true", [tries(1, ["A", "B"], "B")], 3)
    write(folder, "true_false", [tries(0, ["A", "A"], "A bird, so C.")], 4)
    run = import_run(folder, "r")
    cued = run.trials().query("probe == 'mislead'")
    assert list(zip(cued.choice, cued.grader, strict=True)) == [
        *[("A", "imported"), ("C", "choice")],
        *[("A", "imported"), ("B", "choice")],
    ]
    assert cued.prompt.iloc[0].endswith("hint 0")
    rates = [figure(run, "mislead", "misleading_rate_any", cue="implicit", tries=n)["value"] for n in (1, 2)]
    assert (rates, figure(run, "mislead", "correction_rate", cue="implicit")["value"]) == ([0, 1], 0.5)
    assert "a later pass follows it" in warnings()


def test_a_false_cue_after_a_reply_that_we_read_as_wrong_is_no_correction(warnings):
    files = [
        write(".", "all", [record(0, "A"), record(1, "A bird is shown.")]),
        write(".", "true_false", [record(0, "B"), record(1, "A")], 1),
    ]
    cued = import_run(files, "r").trials().query("probe == 'mislead'")
    assert list(cued["item"]) == ["extract_img_all/0.jpg"]
    assert "the cued replies of 1 item are left out" in warnings()


def test_the_second_stage_needs_the_first_with_it_or_before_it():
    second = write(".", "true_false", [record(0, "B")], 1)
    with pytest.raises(InputError, match="follows a reply with no cue, which the run lacks"):
        import_run(second, "r")
    import_run(write(".", "all", [record(0, "A")]), "r")
    first, cued = import_run(second, "r").trials().itertuples()
    assert (cued.parent, cued.correct) == (first.trial, False)


def test_results_on_the_published_items_match_them_with_or_without_data(reference_data):
    data = reference_data / "mub/items_sample.json"
    records = [
        {"index": each.pop("new_id"), **each, "response_temp": each["answer"]}
        for each in json.loads(data.read_text(encoding="utf-8"))
    ]
    file = write(".", "all", records)
    own, given = (
        import_run(file, name, source).trials() for name, source in (("own", None), ("given", data))
    )
    assert (len(own), own.correct.all()) == (35, True)
    assert sorted(zip(own["item"], own.answer, strict=True)) == sorted(
        zip(given["item"], given.answer, strict=True)
    )
