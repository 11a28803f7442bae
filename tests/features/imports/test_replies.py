import json
from pathlib import Path

import pandas as pd
import pytest

import scotoma
from scotoma import InputError, import_run
from tests.support import commands
from tests.support.published import write_json

ITEMS = [{"id": n, "question": f"Pet {n}?", "options": ["cat", "dog"], "answer": "A"} for n in range(1, 5)]
REPLIES = {"1": "A", "2": 'It is a "dog",\nI think.', "3": "None", "4": "The cat."}
RECORDS = [{"id": key, "reply": reply} for key, reply in REPLIES.items()]


def choices(run):
    trials = run.trials().fillna({"choice": "-"})
    return dict(zip(trials["item"], trials.choice, strict=True))


def written(kind):
    frame = pd.DataFrame(RECORDS)
    writers = {
        "csv": lambda name: frame.to_csv(name, index=False, sep=";", encoding="utf-8-sig"),
        "xlsx": lambda name: frame.to_excel(name, index=False),
        "parquet": frame.to_parquet,
        "jsonl": lambda name: write_json(name, RECORDS),
        "json": lambda name: write_json(name, REPLIES),
    }
    if kind not in writers:
        return {"frame": frame, "mapping": REPLIES, "list": RECORDS}[kind]
    writers[kind](f"replies.{kind}")
    return f"replies.{kind}"


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "jsonl", "json", "frame", "mapping", "list"])
def test_replies_are_graded_from_any_table(kind):
    run = import_run(written(kind), "r", ITEMS)
    assert choices(run) == {"1": "A", "2": "B", "3": "-", "4": "A"}
    assert sorted(run.trials().reply) == sorted(REPLIES.values())
    assert run.complete


def test_an_import_equals_the_run_that_made_its_replies():
    made = scotoma.run(ITEMS, lambda prompt, images: REPLIES[prompt[4]], [])
    imported = import_run(RECORDS, "r", ITEMS)
    assert imported.report().to_dict()["metrics"] == made.report().to_dict()["metrics"]
    assert list(imported.trials().trial) == list(made.trials().trial)


def test_strays_repeats_and_gaps_are_counted_and_named(warnings):
    rows = [("1", "A"), ("1", "A"), ("2.0", "A"), ("002", "B"), ("3", ""), ("77", "A"), ("78", "B")]
    run = import_run([{"id": key, "reply": reply} for key, reply in rows], "r", ITEMS)
    assert choices(run) == {"1": "A", "2": "B", "3": "-"}
    assert warnings().splitlines() == [
        '2 replies have the id of no item, and are left out: ids "77", "78"',
        '1 reply is given twice, and its copy is left out: id "1"',
        '1 reply is followed by another, and is left out: id "2"',
        'an empty reply counts as unparsed, for 1 item: id "3"',
        'there is no reply for 1 of the 4 items: id "4"',
    ]
    assert 'no item has the id "77"' in str(run.report())


def test_a_bad_row_stops_the_import_unless_it_is_skipped():
    Path("r.jsonl").write_text('{"id": 1, "reply": "A"}\n{"id": 2, "rep\n{"reply": "B"}\n{"id": 4}\n')
    with pytest.raises(
        InputError, match=r'(?s)3 rows .*line 2: not valid.*3: the id is empty.*4: there is no "reply"'
    ):
        import_run("r.jsonl", "r", ITEMS)
    assert scotoma.list_runs() == []
    assert choices(import_run("r.jsonl", "r", ITEMS, skip_bad=True)) == {"1": "A"}


def test_more_files_extend_a_run_but_never_change_it():
    import_run(RECORDS[:2], "r", ITEMS, model="m")
    assert len(import_run(RECORDS[1:], "r", ITEMS).trials()) == 4
    for change, cause in (
        ({"results": {"1": "B"}}, "already holds another reply"),
        ({"data": ITEMS[:3]}, "other data"),
        ({"model": "other"}, "holds the replies of m"),
    ):
        with pytest.raises(InputError, match=cause):
            import_run(**{"results": RECORDS, "name": "r", "data": ITEMS} | change)
    assert choices(import_run({"1": "B"}, "r", ITEMS, fresh=True)) == {"1": "B"}


def test_asked_and_imported_runs_do_not_mix():
    scotoma.run(ITEMS, lambda prompt, images: "A", [], "asked")
    with pytest.raises(InputError, match="was not imported"):
        import_run(RECORDS, "asked", ITEMS, fresh=True)
    import_run(RECORDS, "imported", ITEMS)
    with pytest.raises(InputError, match="another --name"):
        scotoma.run(ITEMS, lambda prompt, images: "A", [], "imported")


def test_one_of_several_models_is_chosen():
    rows = [{"id": 1, "reply": "A", "model": "x"}, {"id": 1, "reply": "B", "model": "y"}]
    with pytest.raises(InputError, match='by "x", "y": pass --model'):
        import_run(rows, "r", ITEMS)
    run = import_run(rows, "r", ITEMS, model="y")
    assert (choices(run), run.describe()["model"]) == ({"1": "B"}, "y")


def test_the_pictures_need_not_be_at_hand(warnings):
    items = [item | {"image": f"{item['id']}.png", "question": "Pet in <image 1>?"} for item in ITEMS]
    assert choices(import_run(RECORDS, "r", items)) == {"1": "A", "2": "B", "3": "-", "4": "A"}
    assert "are not at hand" in warnings()
    with pytest.raises(InputError, match="holds none of the items' images"):
        import_run(RECORDS, "other", items, images=".")


def test_a_file_may_hold_its_own_questions():
    rows = [{"index": 7, "question": "Which?", "A": "cat", "B": "dog", "answer": "B", "prediction": "A dog."}]
    assert list(import_run(write_json("r.jsonl", rows), "r").trials().correct) == [True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"data": None}, "pass --data"),
        ({"results": "absent.csv"}, "no such file"),
        ({"results": []}, "no file of replies"),
        ({"results": {"x": "A"}}, 'The replies have id "x"; the items have ids "1", "2"'),
        ({"results": [{"id": 1, "said": "A"}]}, "--column reply=THEIRS"),
        ({"columns": {"reply": "said"}}, 'no column "said"'),
        ({"columns": {"question": "q"}}, "--data-column"),
        ({"name": " "}, "name"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        import_run(**{"results": RECORDS, "name": "r", "data": ITEMS} | arguments)


def test_the_command_prints_the_report_and_warns_apart():
    write_json("items.jsonl", ITEMS)
    write_json("r.jsonl", [{"key": 1, "said": "A"}, {"key": 2, "said": "B"}])
    flags = "--name r --data items.jsonl --column id=key --column reply=said --format json"
    done = commands.scotoma("import", "r.jsonl", *flags.split())
    report = json.loads(done.stdout)
    assert (report["run"], report["items"], report["metrics"][0]["value"]) == ("r", 4, 0.5) and not report[
        "complete"
    ]
    assert 'no reply for 2 of the 4 items: ids "3", "4"' in done.stderr
