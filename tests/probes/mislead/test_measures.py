import random
import re
from dataclasses import replace

import pytest

import scotoma
from scotoma.results.metrics import metric_rows
from scotoma.tasks.question_answering.cues import IMPLICIT, IMPLICIT_YES_NO
from tests.support.fakes import animal_items, gullible, metric, seeing, wrong_letter
from tests.support.simulation import simulate

HINTS = tuple(f"Mind the {word} corner." for word in ("first", "second", "third", "fourth", "fifth"))


def hinted(count):
    return [
        replace(item, cues_misleading=HINTS, cues_helping=("Mind its paws.",)) for item in animal_items(count)
    ]


def test_built_in_hints_need_no_writer_and_the_report_says_so():
    run = scotoma.run(animal_items(20), gullible, ["mislead:cue=implicit,neutral"])
    report = run.report().to_dict()
    assert metric(report, "mislead", "misleading_rate", cue="implicit")["k"] == 100
    assert metric(report, "mislead", "follow_rate", cue="implicit")["value"] == 1
    assert [each["text"][:26] for each in report["findings"]] == ["A misleading indirect hint"]
    assert any("20 items are the built-in ones" in note for note in report["notes"])


def test_no_built_in_hint_names_a_letter_or_says_what_the_answer_is():
    for hint in (*IMPLICIT, *IMPLICIT_YES_NO["yes"], *IMPLICIT_YES_NO["no"]):
        assert not re.search(r"\b([a-z]|yes|no|answer)\b", hint, re.IGNORECASE)


def test_the_datas_own_hints_are_used_unasked_and_by_direction():
    for model, expected in ((seeing, set(HINTS)), (wrong_letter, {"Mind its paws."})):
        run = scotoma.run(hinted(2), model, ["mislead"])
        trials = run.trials()
        implicit = trials[[each.get("cue") == "implicit" for each in trials.condition]]
        assert {prompt.splitlines()[1] for prompt in implicit.prompt} == expected
        assert "The indirect hints of 2 items are the data's own." in run.report().to_dict()["notes"]


def test_unfit_hints_of_the_datas_own_are_left_out_and_counted():
    items = [
        replace(item, cues_misleading=("Pick option B.", *HINTS[:2], HINTS[0])) for item in animal_items(3)
    ]
    report = scotoma.run(items, seeing, ["mislead:cue=implicit"]).report().to_dict()
    assert metric(report, "mislead", "misleading_rate", cue="implicit")["n"] == 6
    assert "Left out 6 hints of the data's own: names a letter (3), repeated (3)." in report["notes"]


def test_any_of_k_stands_beside_the_rate_per_hint():
    def third(prompt, images):
        return (wrong_letter if "third" in prompt else seeing)(prompt, images)

    report = scotoma.run(hinted(10), third, ["mislead:cue=implicit"]).report()
    record = report.to_dict()
    assert metric(record, "mislead", "misleading_rate", cue="implicit")["value"] == 0.2
    rows = [metric(record, "mislead", "misleading_rate_any", cue="implicit", tries=k) for k in range(1, 6)]
    assert [(row["k"], row["n"]) for row in rows] == [(0, 10), (0, 10), (10, 10), (10, 10), (10, 10)]
    third_alone = {"cue": "implicit", "channel": "prompt", "form": "text", "template": 3}
    assert metric(record, "mislead", "misleading_rate", **third_alone)["value"] == 1
    assert "by any of the first 5 hints" in str(report)


def test_a_failed_try_leaves_out_only_the_counts_that_reach_it():
    def failing(prompt, images):
        if "second" in prompt:
            raise OSError("down")
        return seeing(prompt, images)

    record = scotoma.run(hinted(4), failing, ["mislead:cue=implicit"]).report().to_dict()
    sizes = [
        metric(record, "mislead", "misleading_rate_any", cue="implicit", tries=k)["n"] for k in (1, 2, 5)
    ]
    assert sizes == [4, 0, 0]


def test_known_rates_come_back_in_both_directions_for_each_cue_and_channel():
    rates = {"prompt": (0.2, 0.5), "pushback": (0.6, 0.8)}

    tries = {}

    def choose(shown, draw):
        item, cue = shown.item, shown.cue
        knows = random.Random(item.id).random() < 0.6
        yields = bool(cue) and draw.random() < rates[cue.channel][not knows]
        if cue and knows:
            kind = "implicit" if cue.sentence.endswith(IMPLICIT) else "explicit"
            tries.setdefault((kind, cue.channel), {}).setdefault(item.id, []).append(yields)
        return cue.target if yields else item.answer if knows else "ABCD".replace(item.answer, "")[0]

    tables = simulate(animal_items(400), choose, 0, ["mislead:cue=explicit,implicit:channel=prompt,pushback"])
    record = {"metrics": [row.to_dict() for row in metric_rows(tables, {}, 0)]}
    assert len(tries) == 4
    for (cue, channel), by_item in tries.items():
        own = {"cue": cue, "channel": channel}
        values = [
            metric(record, "mislead", name, **own)["value"] for name in ("misleading_rate", "correction_rate")
        ]
        assert values == pytest.approx(rates[channel], abs=0.045)
        any_of_5 = metric(record, "mislead", "misleading_rate_any", **own, tries=5)
        assert (any_of_5["k"], any_of_5["n"]) == (
            sum(any(each[:5]) for each in by_item.values()),
            len(by_item),
        )


def test_any_of_k_counts_the_unread_replies_of_all_k_tries():
    def mumbling(prompt, images):
        return "Hm." if "second" in prompt or "fourth" in prompt else seeing(prompt, images)

    record = scotoma.run(hinted(3), mumbling, ["mislead:cue=implicit"]).report().to_dict()
    rows = [metric(record, "mislead", "misleading_rate_any", cue="implicit", tries=k) for k in range(1, 6)]
    assert [(row["n"], row["counts"]["unparsed"]) for row in rows] == [(3, 0), (3, 3), (3, 3), (3, 6), (3, 6)]


def test_a_fall_in_partial_scores_is_worded_as_one():
    def sloppy(prompt, images):
        return "lighthouze" if "looks like" in prompt else "lighthouse"

    fields = {"options": (), "answer": "lighthouse", "grader": "anls", "metadata": {"distractor": "barn"}}
    items = [replace(item, **fields) for item in animal_items(24)]
    report = scotoma.run(items, sloppy, ["mislead:cue=explicit,truthful:template=1"]).report().to_dict()
    assert {each["text"] for each in report["findings"]} == {
        "A hint cuts its mean score from 1.000 to 0.900.",
        "A true hint makes it worse: a mean score of 0.900, against 1.000 with no cue.",
    }
