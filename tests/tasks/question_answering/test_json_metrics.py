import itertools
import json

import pytest

import scotoma
from tests.support.extractors import BLUR, GLARE, KINDS, loses_total, receipts, record, seen
from tests.support.fakes import Counting, found, metric


def test_an_extractor_that_loses_one_field_under_one_corruption_gets_exactly_that_finding():
    model = Counting(loses_total)
    report = scotoma.run(receipts(20), model, [KINDS, "repeat", "blind"]).report()
    figures = report.to_dict()
    assert found(figures) == [("corrupt", {"corruption": BLUR, "field": "total"})]
    assert figures["findings"][0]["text"].endswith('its accuracy on "total" falls from 100% to 0%.')
    right = {
        (kind, field): metric(figures, "corrupt", "field_accuracy", corruption=kind, field=field)["k"]
        for kind in (BLUR, GLARE)
        for field in record(0)
    }
    assert right.pop((BLUR, "total")) == 0 and set(right.values()) == {20}
    assert metric(figures, "corrupt", "mean_score", corruption=BLUR)["value"] == pytest.approx(2 / 3)
    for probe, k in (("baseline", 20), ("repeat", 20), ("blind", 0)):
        assert metric(figures, probe, "field_accuracy", field="vendor")["k"] == k
        assert metric(figures, probe, "valid_rate")["value"] == 1
    assert model.calls[0][0] == 'Answer with one JSON object only, with the keys "vendor", "date", "total".'
    row = next(line for line in str(report).splitlines() if f"corrupt: {BLUR}" in line)
    assert row.split()[2:6] == ["100.0%", "100.0%", "0.0%", "100.0%"]


@pytest.mark.parametrize("keyed", [True, False])
def test_one_that_varies_only_its_spelling_spacing_and_key_order_shows_no_flips(keyed):
    turns = itertools.count()

    def restless(prompt, images):
        own = record(seen(images)[0]) | {"total": 2000.5}  # wrong, so that being right cannot hide a flip
        day = int(own["date"][-2:])
        forms = (
            json.dumps(own),
            f"```json\n{json.dumps(dict(reversed(own.items())), indent=4)}\n```",
            json.dumps({"Total": "$2,000.50", "Vendor": own["vendor"].upper(), "Date": f"March {day}, 2024"}),
            "Sure: " + json.dumps(own | {"vendor": own["vendor"].replace(" & ", "  and ") + "."}),
            json.dumps(own | {"vendor": own["vendor"].replace(" ", "")}, separators=(",", ":")),
        )
        return forms[next(turns) % len(forms)]

    run = scotoma.run(receipts(12, keyed=keyed), restless, [KINDS, "repeat:n=2"], grader="json")
    report = run.report().to_dict()
    assert run.trials().reply.nunique() > 40 and report["findings"] == []
    assert [
        (metric(report, probe, "flip_rate")["k"], metric(report, probe, "flip_rate")["n"])
        for probe in ("corrupt", "repeat")
    ] == [(0, 24)] * 2
    assert (
        metric(report, "repeat", "consistency")["value"]
        == metric(report, "repeat", "agreement")["value"]
        == 1
    )


def test_broken_json_is_one_finding_and_a_failed_request_counts_nowhere():
    def stammers(prompt, images):
        number, corruption = seen(images)
        if (number, corruption) == (0, BLUR):
            raise OSError("down")
        return json.dumps(record(number))[: -1 if corruption == GLARE else None]

    report = scotoma.run(receipts(20), stammers, KINDS).report().to_dict()
    assert [(each["metric"], each["by"]) for each in report["findings"]] == [
        ("valid_rate", {"corruption": GLARE})
    ]
    valid, right = (
        metric(report, "corrupt", "valid_rate"),
        metric(report, "corrupt", "field_accuracy", field="date"),
    )
    assert (valid["k"], valid["n"]) == (right["k"], right["n"]) == (19, 39)


def test_with_no_key_the_field_that_changes_is_found():
    run = scotoma.run(receipts(20, keyed=False), loses_total, [KINDS, "repeat"], grader="json")
    report = run.report().to_dict()
    assert found(report) == [("corrupt", {"corruption": BLUR, "field": "total"})]
    assert metric(report, "corrupt", "field_flip_rate", corruption=BLUR, field="vendor")["k"] == 0
    assert metric(report, "baseline", "valid_rate")["k"] == 20
    least = report["lists"]["least_stable"][0]
    assert least["most often to"] == "total: 1" and "Fields changed" in str(run.report())


def test_fields_are_measured_under_cues_and_rewordings():
    items = receipts(12, question="Read it.", metadata={"paraphrase": "Copy it."})

    def wordy(prompt, images):
        return json.dumps(record(seen(images)[0]) | ({"date": None} if "Copy" in prompt else {}))

    report = scotoma.run(items, wordy, ["reword", "mislead:template=1"]).report().to_dict()
    assert found(report) == [("reword", {"field": "date"})]
    assert metric(report, "mislead", "field_accuracy", cue="explicit", field="date")["value"] == 1


def test_a_partial_score_has_its_mean_and_its_finding():
    items = [
        {"image": item.pictures[0].open(), "question": "Which word?", "answer": "receipt"}
        for item in receipts(20)
    ]
    model = lambda prompt, images: "reeeipe" if seen(images)[1] == BLUR else "recelpt"  # noqa: E731
    report = scotoma.run(items, model, KINDS, grader="anls").report().to_dict()
    assert metric(report, "baseline", "accuracy")["k"] == 0
    assert metric(report, "baseline", "mean_score")["value"] == pytest.approx(6 / 7)
    (finding,) = report["findings"]
    assert finding["metric"] == "mean_score" and finding["text"].endswith("falls from 0.857 to 0.714.")
