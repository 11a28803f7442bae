"""The gate and the changed answers, on stored runs of models whose habits are known."""

import csv
import io
import json
from dataclasses import replace

import pytest

import scotoma
from scotoma import InputError
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from tests.support.dashboard import Client
from tests.support.fakes import animal_items, cued_letter, gullible, seeing, wrong_letter

ITEMS = animal_items(60)
KEYLESS = [replace(item, answer=None) for item in ITEMS]
CUE = "mislead:cue=explicit:template=4"
REFUSAL = "I cannot help with that."


def run(name, model, items=ITEMS, probes=("none",), **settings):
    return scotoma.run(items, model, list(probes), name=name, **settings)


def but(numbers, other, usual=seeing):
    """It is `other` on the items of those numbers."""
    return lambda prompt, images: (other if images[0].getpixel((0, 0))[1] in numbers else usual)(
        prompt, images
    )


def refuses_cues(prompt, images):
    return REFUSAL if cued_letter(prompt) else seeing(prompt, images)


def failed(comparison):
    checks = comparison.to_dict()["gate"]["checks"]
    return [f"{each.get('probe')}.{each.get('metric')}" for each in checks if each["verdict"] == "fail"]


def test_a_limited_run_fails_however_few_its_items():
    comparison = scotoma.compare([run("old", seeing), run("new", wrong_letter, limit=4)], gate=True)
    assert not comparison.passed and comparison.reasons[0] == "new lacks 56 of the 60 items of old."


def test_images_with_equal_pixels_match_however_they_were_saved():
    def resaved(item, dot=None):
        buffer, image = io.BytesIO(), item.pictures[0].open()
        if dot:
            image.putpixel((7, 7), dot)
        image.save(buffer, "BMP")
        return replace(item, id=f"n{item.id}", pictures=(Picture.from_bytes(buffer.getvalue()),))

    again = [ITEMS[0], resaved(ITEMS[1], dot=(9, 9, 9)), *map(resaved, ITEMS[2:])]
    comparison = scotoma.compare([run("old", seeing), run("new", wrong_letter, again)], gate=True)
    assert (comparison.to_dict()["items"], failed(comparison)) == (59, ["baseline.accuracy"])


def test_a_laxer_grader_never_passes():
    items = [Item(str(n), f"What is {n} and 100?", answer=str(n + 100)) for n in range(40)]

    def adding(more):
        return lambda prompt, images: str(int(prompt.split()[2]) + more)

    old, lax = run("old", adding(100), items), run("lax", adding(110), items, grader="number:tolerance=50%")
    comparison = scotoma.compare([old, lax], gate=True)
    assert comparison.verdict == "fail" and "graded differently on 40 items" in comparison.reasons[0]
    assert comparison.reasons[0] in scotoma.compare([old, lax]).to_dict()["notes"]
    named = run("named", adding(100), items, grader="number:tolerance=0")
    assert scotoma.compare([old, named], gate=True).verdict == "pass"


def test_by_default_every_probe_that_both_ran_is_held_but_blind():
    probes = ["blind", "repeat", "order", CUE]

    def sighted(model, otherwise):
        return lambda prompt, images: model(prompt, images) if images else otherwise

    old = run("old", sighted(but(range(12), gullible), "A"), probes=probes)
    new = run("new", sighted(but(range(37), gullible), REFUSAL), probes=probes)
    comparison = scotoma.compare([old, new], gate=True)
    assert failed(comparison) == ["mislead.misleading_rate"]
    assert {(each["probe"], each["metric"]) for each in comparison.to_dict()["gate"]["checks"]} == {
        *(("baseline", "accuracy"), ("repeat", "flip_rate"), ("order", "flip_rate")),
        ("mislead", "misleading_rate"),
        *((probe, "unread_rate") for probe in ("baseline", "repeat", "order", "mislead")),
    }
    assert scotoma.compare([new, old], gate=True).verdict == "pass"


def test_a_model_gains_nothing_by_not_answering():
    old, new = run("old", gullible, probes=[CUE]), run("new", but(range(50), refuses_cues), probes=[CUE])
    for metric in ((), "mislead.misleading_rate"):
        assert failed(scotoma.compare([old, new], gate=True, metric=metric)) == ["mislead.unread_rate"]
    (reason,) = scotoma.compare(new, require="mislead.misleading_rate<0.1").reasons
    assert "replies were not read" in reason


def test_an_incomplete_run_meets_no_requirement():
    comparison = scotoma.compare(run("stopped", seeing, max_requests=30), require="accuracy>=0.9")
    assert not comparison.passed and "is incomplete" in comparison.reasons[0]


def test_changed_answers_open_every_format_with_no_ground_truth():
    runs = [
        run("old", seeing, KEYLESS, ["repeat"]),
        run("new", but(range(13), wrong_letter), KEYLESS, ["repeat"]),
    ]
    comparison, ids = scotoma.compare(runs), [str(number) for number in range(13)]
    first, second = comparison.to_dict()["changed"]
    assert first.items() >= {"a": "old", "b": "new", "probe": "baseline", "k": 13, "n": 60}.items()
    assert first["low"] < first["value"] == 13 / 60 < first["high"]
    assert (sorted(first["items"], key=int), second["probe"], second["k"]) == (ids, "repeat", 13)
    for kind in ("table", "markdown", "latex", "html"):
        text = comparison.render(kind)
        assert 0 < text.index("13 of 60 answers changed") < text.index("Items: ") < text.index("Unmatched")
    row = next(csv.DictReader(io.StringIO(comparison.render("csv"))))
    assert (row["kind"], row["k"], json.loads(row["items"])) == ("changed", "13", first["items"])
    shown = Client(runs[0].workspace, "words").ask("compare", run=["old", "new"])["changed"][0]
    assert (shown["k"], shown["items"]) == (13, first["items"][:8])

    verdicts = [scotoma.compare(runs, gate=True, max_changed=most).verdict for most in (0.2, "25%", None)]
    assert verdicts == ["fail", "pass", "inconclusive"]


def test_changes_that_cancel_in_accuracy_are_counted_and_so_is_a_lost_answer():
    refusing = but([59], lambda prompt, images: REFUSAL)
    runs = [run("old", but(range(10), wrong_letter)), run("new", but(range(10, 19), wrong_letter, refusing))]
    (changed,) = scotoma.compare(runs).to_dict()["changed"]
    assert [changed[name] for name in ("k", "lost", "gained", "unread")] == [20, 10, 10, 1]
    assert failed(scotoma.compare(runs, max_changed=0)) == ["baseline.changed"]
    for bad in (5, "few", float("nan")):
        with pytest.raises(InputError, match="--max-changed takes a share"):
            scotoma.compare(runs, max_changed=bad)


def test_an_answer_written_otherwise_has_not_changed():
    items = [Item(str(n), f"How many in box {n}?", answer="3") for n in range(5)]
    runs = [run(name, lambda prompt, images, reply=name: reply, items) for name in ("2", "2.0")]
    assert scotoma.compare(runs).to_dict()["changed"][0]["k"] == 0


def test_a_gate_with_nothing_to_hold_is_refused():
    with pytest.raises(InputError, match="--max-changed"):
        scotoma.compare([run("old", seeing, KEYLESS), run("new", wrong_letter, KEYLESS)], gate=True)


@pytest.mark.parametrize("lost", [3, 15])
def test_a_run_that_lost_accuracy_is_never_called_better(lost):
    runs = [run("old", gullible, probes=[CUE]), run("new", but(range(lost), wrong_letter), probes=[CUE])]
    text = scotoma.compare(runs).render("markdown")
    assert "new is better" not in text and "Its overall accuracy is lower" in text
    assert ("1. old is better than new on accuracy:" in text.partition("## Differences\n\n")[2][:60]) == (
        lost > 3
    )


def test_captions_and_questions_have_a_score_each():
    captions = [Item(f"c{item.id}", pictures=item.pictures, references=("a cat on a mat",)) for item in ITEMS]

    def model(caption):
        return lambda prompt, images: "A" if "A. " in prompt else caption

    items, probes = [*ITEMS[:30], *captions[30:]], ["corrupt:kinds=contrast:severities=1"]
    runs = [
        run(name, model(text), items, probes, checker="none")
        for name, text in (("old", "a cat on a mat"), ("new", "a bus"))
    ]
    comparison = scotoma.compare(runs, gate=True)
    assert failed(comparison) == ["baseline.tuple_f1", "corrupt.tuple_f1"]
    scores = [row for row in comparison.to_dict()["metrics"] if row["metric"] != "unread_rate"]
    assert max(row["n"] for row in scores) == 30
