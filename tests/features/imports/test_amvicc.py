import csv
from pathlib import Path

import pytest

from scotoma import InputError, import_run, load
from tests.support.published import write_json

HEADER = "ID ,Category,Question,Answer Choices,Answer,Implicit Prompt,Correct_im,Explicit Prompt,Correct_ex\n"


def counts(run):
    rows = run.report().to_dict()["metrics"]
    return {(row["metric"], *sorted(row["by"].items())): (row["k"], row["n"]) for row in rows}


def both(figures, **by):
    return tuple(figures[metric, *sorted(by.items())] for metric in ("accuracy", "pair_accuracy"))


def sheet(name, grades, wording="draw", answers=("(a)", "(b)")):
    lines = [
        f"{item_id},od,Which way?,(a) Up (b) Down,{answers[n % 2]},an arrow,Y,{wording} {n % 2},{grade}\n"
        for n, (item_id, grade) in enumerate(grades.items())
    ]
    Path(name).write_text(HEADER + "".join(lines))
    return name


def test_the_published_grades_give_the_papers_tables_but_for_one_stray_space(reference_data):
    folder, differing, cells = reference_data / "amvicc", {}, 0
    runs = {m: import_run(folder / f"{m}_grades.csv", m) for m in ("dalle3", "google_flash", "stability")}
    figures = {model: counts(run) for model, run in runs.items()}
    with (folder / "igm_expected_counts.csv").open() as file:
        expected = [row for row in csv.DictReader(file) if row["category"] != "all"]
    for row in expected:
        for prompt in ("implicit", "explicit"):
            ours = both(figures[row["model"]], prompt=prompt, category=row["category"])
            for unit, own in zip(("items", "pairs"), ours, strict=True):
                cells += 1
                if own != (int(row[f"{unit}_{prompt[:2]}"]), int(row[unit])):
                    differing[row["model"], row["category"], prompt, unit] = own
    assert cells == 108
    assert differing == {
        ("dalle3", "sc", "implicit", "items"): (54, 54),
        ("dalle3", "sc", "implicit", "pairs"): (27, 27),
    }
    blanks = runs["dalle3"].trials().query("status == 'unparsed'")
    assert (len(blanks), blanks.correct.any()) == (10, False)
    assert sorted(set(blanks["item"]), key=int) == ["35", "36", "175", "176", "187", "188"]


def test_the_graded_items_are_mmvps_with_its_pairs_and_keys(reference_data):
    folder = reference_data / "amvicc"
    run = import_run(folder / "stability_grades.csv", "sd")
    theirs = load(folder / "Questions.csv", reference_data / "mmvp/images")
    ours = run.trials().drop_duplicates("item")
    assert list(zip(ours["item"], ours.category, ours.pair, ours.answer, strict=True)) == [
        (item.id, item.category, item.pair, item.answer) for item in theirs
    ]
    report = run.report().to_dict()
    assert (report["model"], report["metrics"][0]["units"]) == ("stability", 150)


def test_the_published_ablations_give_the_papers_counts_alone_and_together(reference_data):
    files = {
        name: reference_data / f"amvicc/dalle3_{name}.csv"
        for name in ("wording_ab", "randomness", "normalab")
    }
    right = {count: ((count, 20), (count - 10, 10)) for count in (17, 18, 19, 20)}
    alone = {name: counts(import_run(file, name)) for name, file in files.items()}
    assert [both(each, prompt="explicit") for each in alone.values()] == [right[18], right[18], right[19]]
    assert [both(alone["randomness"], prompt="explicit", sample=n) for n in (1, 2)] == [right[17], right[18]]
    assert {both(each, prompt="implicit") for each in alone.values()} == {right[20]}

    together = counts(import_run(list(files.values()), "all"))
    assert (both(together, prompt="explicit"), both(together, prompt="explicit", wording=1)) == (
        right[19],
        right[18],
    )
    assert [both(together, prompt="explicit", sample=n) for n in (1, 2, 3)] == [
        right[18],
        right[17],
        right[18],
    ]


def test_later_sheets_join_the_first_drawings_and_a_repeated_one_changes_nothing():
    files = [
        sheet("first.csv", {"1": "Y", "2": "n"}),
        sheet("again.csv", {"1": "N", "2": "N", "1-2": "Y", "2-2": ""}),
        sheet("longer.csv", {"1": "Y", "2": "Y"}, "please draw"),
        sheet("shorter.csv", {"1": "N", "2": "Y"}, "do"),
    ]
    for file in files * 2:
        run = import_run(file, "r")
    first, *later = (
        row for row in run.trials().itertuples() if (row.item, row.condition["prompt"]) == ("2", "explicit")
    )
    assert (first.parent, first.correct, first.grader, first.prompt) == (None, False, "person", "draw 1")
    assert {row.parent for row in later} == {first.trial}
    assert {(*row.condition.items(),)[1]: (row.status, row.correct) for row in later} == {
        ("sample", 1): ("answered", False),
        ("sample", 2): ("unparsed", False),
        ("wording", 1): ("answered", True),
        ("wording", 2): ("answered", True),
    }


def test_other_grades_of_the_same_drawings_are_refused():
    import_run(sheet("first.csv", {"1": "Y", "2": "N"}), "r")
    with pytest.raises(InputError, match=r"another reply for 1 trial, such as that of other.csv, line 3"):
        import_run(sheet("other.csv", {"1": "Y", "2": "Y"}), "r")


def test_an_unclear_grade_is_a_bad_row():
    with pytest.raises(InputError, match='line 3: the explicit image\'s grade is "maybe"'):
        import_run(sheet("first.csv", {"1": "Y", "2": "maybe"}), "r")


def test_a_pairs_keys_are_kept_where_they_are_opposite():
    run = import_run(sheet("first.csv", {"1": "Y", "2": "N"}, answers=("(b)", "(a)")), "r")
    assert list(run.trials().drop_duplicates("item").answer) == ["B", "A"]


def test_a_sheet_needs_no_questions():
    Path("own.csv").write_text(
        "id,prompt_im,Correct_im,prompt_ex,Correct_ex\na,cat,Y,red cat,Y\nb,cat,Y,blue cat,N\n"
    )
    rows = import_run("own.csv", "r").report().to_dict()["metrics"]
    explicit = [row for row in rows if row["by"] == {"prompt": "explicit"} and row["metric"] != "unread_rate"]
    assert [(row["k"], row["units"]) for row in explicit] == [(1, 2)]


REPLIES = ["It points **(a) Left**.", "Right.", "Error: 429 Too Many Requests", "No response generated"]
PROMPT = "Which way does arrow {} point? (a) Left (b) Right"


def answers():
    fields = {"category": "od", "answer_id": "x", "model_id": "acme/vlm"}
    rows = [
        {
            "question_id": n + 1,
            "prompt": PROMPT.format(n // 2),
            "answer": ["(a)", "(b)"][n % 2],
            "response": reply,
        }
        for n, reply in enumerate(REPLIES)
    ]
    return write_json("answer.jsonl", [row | fields for row in rows])


def graded_answers():
    rows = [
        {"question_id": n + 1, "category": "od", "question": PROMPT.format(n // 2), "model_response": reply}
        | {"correct_answer": ["(a)", "(b)"][n % 2], "is_correct": False, "gpt_grade": "no"}
        for n, reply in enumerate(REPLIES)
    ]
    return write_json("results.json", {"overall_statistics": {"pair_accuracy": 0}, "detailed_results": rows})


@pytest.mark.parametrize("write", [answers, graded_answers])
def test_answers_carry_their_items_and_a_failed_request_is_no_wrong_answer(write, figure):
    run = import_run(write(), "r")
    trials = run.trials()
    assert list(trials.status) == ["answered", "answered", "error", "unparsed"]
    assert list(zip(trials.pair, trials.category, strict=True)) == [(pair, "od") for pair in "1122"]
    assert [figure(run, "baseline", name)["n"] for name in ("accuracy", "pair_accuracy")] == [3, 1]
    assert (figure(run, "baseline", "accuracy")["k"], run.complete) == (2, False)


def test_a_real_llava_run_gets_individual_and_pair_accuracy(reference_data, figure):
    replies, data = reference_data / "replies/responses.jsonl", reference_data / "mmvp/Questions.csv"
    run = import_run(replies, "llava", data, where="source=mmvp:MMVP-main/answer.jsonl")
    trials = run.trials()
    items, pairs = (figure(run, "baseline", name) for name in ("accuracy", "pair_accuracy"))
    assert (run.describe()["model"], items["n"], pairs["n"]) == ("llava-v1.5-7b", 300, 150)
    right = trials.choice == ["A", "B"] * 150
    assert (items["k"], pairs["k"]) == (right.sum(), (right.to_numpy().reshape(150, 2).all(axis=1)).sum())
    assert (items["k"], pairs["k"]) == pytest.approx((172, 37), abs=3)  # a better reader may move a few
