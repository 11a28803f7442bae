from pathlib import Path

import pandas as pd
import pytest
from typer import Exit

from scotoma import InputError, import_run, open_run
from scotoma.cli.imports import import_
from tests.support.fakes import animal_image
from tests.support.published import write_json

ANIMALS = ["cat", "dog", "bird"]
FAILED = "Failed to obtain answer via API."


def question(number):
    return f"Which animal sits on the {['mat', 'roof', 'fence', 'sofa'][number]}?"


def prediction(index, reply, turn=0):
    options = ANIMALS[turn:] + ANIMALS[:turn]
    fields = {"index": index + turn * 10**6, "question": question(index), "hint": None, "category": "pets"}
    key = "ABC"[options.index("dog")]
    return fields | dict(zip("ABC", options, strict=True)) | {"D": None, "answer": key, "prediction": reply}


def workbook(path, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_excel(path, index=False)
    return path


def test_vlmevalkits_circular_copies_are_the_order_probe(figure):
    rows = [prediction(0, "B"), prediction(0, "A", 1), prediction(0, "C", 2)]
    rows += [prediction(1, "B", turn) for turn in range(3)]
    run = import_run(workbook("out/my_vlm/T2025_G1/my_vlm_MMBench_DEV_EN.xlsx", rows), "r")
    assert list(run.trials().choice) == ["B", "B", "B", "B", "C", "A"]
    assert [
        figure(run, *each)["k"] for each in [("baseline", "accuracy"), ("order", "accuracy_all_orders")]
    ] == [2, 1]
    assert (run.describe()["model"], run.describe()["items"]) == ("my_vlm", 2)


def test_a_failed_request_is_an_error_until_its_retry_is_imported(figure, capsys):
    file = workbook("m_Pets.xlsx", [prediction(0, "B"), prediction(1, FAILED)])
    with pytest.raises(Exit) as ended:
        import_([file], "r")
    assert (ended.value.exit_code, FAILED in capsys.readouterr().out) == (1, True)
    assert figure(open_run("r"), "baseline", "accuracy")["n"] == 1
    run = import_run(workbook(file, [prediction(0, "B"), prediction(1, "A")]), "r")
    assert (list(run.trials().correct), run.complete) == ([True, False], True)


def test_a_folder_of_benchmarks_keeps_their_ids_apart_and_passes_over_graded_copies(warnings):
    workbook("m/m_MMVP.xlsx", [prediction(0, "B"), prediction(1, "B")])
    workbook("m/m_MMVP_openai_result.xlsx", [prediction(0, "B") | {"hit": 1}])
    workbook("m/m_Pets.xlsx", [prediction(0, "A")])
    run = import_run("m", "r")
    trials = run.trials()
    assert list(zip(trials["item"], trials.pair, trials.correct, strict=True)) == [
        *[("MMVP/0", "MMVP/1", True), ("MMVP/1", "MMVP/1", True), ("Pets/0", None, False)]
    ]
    assert {"benchmark": "Pets"} in [row["by"] for row in run.report(by="benchmark").to_dict()["metrics"]]
    assert "repeats another file's predictions" in warnings()
    with pytest.raises(InputError, match="3 of 3 replies cannot be joined"):
        import_run("m", "s", [{"id": n, "question": "Is it red?"} for n in range(2)])


def test_items_that_differ_only_in_their_pictures_are_not_one_cluster(figure):
    rows = [
        {"index": n, "question": "Is there a dog?", "answer": "Yes", "prediction": "Yes."} for n in range(3)
    ]
    file = workbook("m_POPE.xlsx", rows)
    assert figure(import_run(file, "bare"), "baseline", "accuracy")["units"] == 3
    Path("images").mkdir()
    for number in range(3):
        animal_image(min(number, 1), 0).save(f"images/{number}.png")
    assert figure(import_run(file, "seen", images="images"), "baseline", "accuracy")["units"] == 2


DATA = [{"id": f"q{n}", "question": question(n), "options": ANIMALS, "answer": "B"} for n in range(4)]
SAID = ["B", "The cat.", "[LMMS_EVAL_REQUEST_FAILED after 5 retries] timeout", "(B) dog"]


def prompt(number):
    return f"{question(number)}\nA. cat\nB. dog\nC. bird\nAnswer with the option's letter."


def samples(**extra):
    return [
        {"doc_id": n, "target": "B", "filtered_resps": [reply], "input": prompt(n), **extra}
        for n, reply in enumerate(SAID)
    ]


def without_docs():
    Path("acme__vlm").mkdir()
    write_json(
        "acme__vlm/20250101_120000_results.json", {"model_name": "acme/vlm-7b", "results": {"pets": {}}}
    )
    write_json("acme__vlm/20250101_120000_samples_pets.jsonl", samples()[::-1])
    return "acme__vlm"


def with_docs():
    rows = [
        each | {"doc": doc, "resps": [each["filtered_resps"]]}
        for each, doc in zip(samples(), DATA, strict=True)
    ]
    return write_json(
        "20250101_120000_samples_pets.jsonl", [each | {"filtered_resps": ["C"]} for each in rows]
    )


def keyed_by_position():
    docs = [{"question": each["question"], "options": ANIMALS, "answer": "1"} for each in DATA]
    return write_json(
        "x_samples_ai2d.jsonl", [each | {"doc": doc} for each, doc in zip(samples(), docs, strict=True)]
    )


def first_release():
    logs = [{**each, "input": None, "arguments": [[each["input"], {}]]} for each in samples()]
    return write_json("pets.json", {"args": {"model": "llava"}, "logs": logs})


@pytest.mark.parametrize("data", [None, DATA])
@pytest.mark.parametrize("write", [without_docs, with_docs, keyed_by_position, first_release])
def test_lmms_evals_samples_are_graded_on_their_raw_replies(write, data):
    run = import_run(write(), "r", data)
    trials = run.trials()
    assert list(trials.choice) == ["B", "A", None, "B"]
    assert (list(trials.prompt), trials.status[2]) == ([prompt(n) for n in range(4)], "error")
    assert trials["item"][0] == ("q0" if data or write is with_docs else "0")
    assert run.describe()["model"] == ("acme/vlm-7b" if write is without_docs else "imported")


def test_a_doc_id_is_a_place_and_never_taken_for_an_id(warnings):
    file = write_json("x_samples_pets.jsonl", samples())
    numbered = [each | {"id": number} for number, each in enumerate(DATA, 1)]
    assert list(import_run(file, "r", numbered).trials().query("choice == 'A'")["item"]) == ["2"]
    assert list(import_run(file, "s", [DATA[0], *DATA[2:]]).trials()["item"]) == ["q0", "q2", "q3"]
    assert "1 reply has the id of no item" in warnings()


def test_the_datas_key_counts_unless_so_many_differ_that_the_items_must(warnings):
    file = write_json("x_samples_pets.jsonl", samples())
    assert not import_run(file, "r", [DATA[0] | {"answer": "A"}, *DATA[1:]]).trials().correct[0]
    assert 'ground truth than the data for 1 of 4 items, and the data\'s counts: id "q0"' in warnings()
    with pytest.raises(InputError, match="so they are not the same items"):
        import_run(file, "s", [each | {"answer": "A"} for each in DATA])


def test_likelihoods_are_refused():
    file = write_json("x_samples_pets.jsonl", samples(filtered_resps=[["-1.5", "False"], ["-0.2", "True"]]))
    with pytest.raises(InputError, match="only one generated reply can be graded"):
        import_run(file, "r")


def test_where_takes_records_by_their_own_columns():
    rows = [{"id": "q0", "reply": reply, "Split": split} for reply, split in (("A", "dev"), ("B", "test"))]
    assert list(import_run(rows, "r", DATA, where={"split": "dev"}).trials().choice) == ["A"]
    for where, cause in (
        ("split=train", "no reply meets"),
        ("fold=1", 'no column "fold"'),
        ("dev", "FIELD=VALUE"),
    ):
        with pytest.raises(InputError, match=cause):
            import_run(rows, "s", DATA, where=where)
