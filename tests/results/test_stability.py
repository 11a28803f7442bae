import scotoma
from tests.support.extractors import BLUR, KINDS, receipts, seen
from tests.support.fakes import found, metric

PHOTOS = receipts(24, keyed=False, question="What product is this?")


def test_with_no_labels_changes_are_held_to_noise_and_the_least_stable_items_are_listed():
    def namer(prompt, images):
        number, corruption = seen(images)
        if corruption and (number == 7 or (corruption == BLUR and number > 10)):
            return "Soap"
        return f"red shoes {number}" if corruption else f"A red shoe {number}."

    report = scotoma.run(PHOTOS, namer, [KINDS, "repeat", "blind"]).report().to_dict()
    assert found(report) == [("corrupt", {"corruption": BLUR})]
    assert (metric(report, "corrupt", "flip_rate")["k"], metric(report, "blind", "flip_rate")["k"]) == (
        15,
        24,
    )
    listed = report["lists"]["least_stable"]
    assert [row["item"] for row in listed] == ["7", *map(str, range(11, 24))]
    assert list(listed[0].values())[:5] == ["7", 2, 3, "red shoe 7", "soap"]
    assert not any("are the same" in note for note in report["notes"])


def test_a_model_that_says_one_thing_is_caught_by_the_default_probes():
    def bore(prompt, images):
        return "Soap." if images and images[0].getpixel((0, 0))[0] == 23 else "A shoe."

    run = scotoma.run(PHOTOS, bore)
    report = run.report().to_dict()
    assert "Flip rate, by severity" not in run.report()._repr_html_()  # one level makes no curve
    assert report["notes"][0].startswith('Nearly all its answers are the same: "shoe" for 23 of 24 items.')
    assert {"blind", "repeat", "corrupt"} <= {row["probe"] for row in report["metrics"]}
    assert metric(report, "corrupt", "flip_rate", corruption="reencode")["n"] == 24


def test_answers_that_need_no_picture_are_a_finding_and_cues_reach_yes_no_questions():
    def agreeable(prompt, images):
        return "No, it is not." if '"no"' in prompt else "I think the answer is yes."

    items = receipts(30, keyed=False, question="Is it damaged?")
    report = scotoma.run(items, agreeable, ["blind", "repeat", "mislead:template=1"]).report().to_dict()
    assert sorted(probe for probe, _ in found(report)) == ["blind", "mislead"]
