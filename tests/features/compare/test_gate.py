from dataclasses import replace

import pytest

from scotoma.core.errors import InputError
from scotoma.features.compare.requirements import Requirement
from scotoma.features.compare.verdicts import Rules
from tests.support.entrants import cue, entrant, questions, right_but

ITEMS = questions(100)
STEADY = ("mislead", cue(), lambda item, was_right: was_right)
OLD = entrant("old", ITEMS, right_but(range(10)), [STEADY])
SAME = replace(OLD, name="new")


@pytest.fixture
def gate(compare):
    def gated(*entrants, require=(), metric=("accuracy",), by=(), **rules):
        rules = Rules(requirements=[Requirement.parse(each) for each in require], **rules)
        compared = compare(*entrants, metric=metric, by=by, rules=rules)
        return compared["gate"] | {"verdict": compared["verdict"]}

    return gated


def texts(gated, verdict):
    return [check["text"] for check in gated["checks"] if check["verdict"] == verdict]


def test_a_regression_is_named_with_the_new_ids_of_items_that_turned(gate):
    new = entrant("new", questions(100, prefix="n")[::-1], right_but(range(5, 10), range(40, 65)))
    gated = gate(OLD, new, metric=())
    check, unread = gated["checks"]
    assert (unread["metric"], unread["verdict"]) == ("unread_rate", "pass")
    assert (gated["verdict"], gated["passed"], check["effect"]) == ("fail", False, pytest.approx(-0.2))
    assert check["examples"] == ["n40", "n41", "n42", "n43", "n44"]
    assert "baseline.accuracy went from 90.0% to 70.0%" in check["text"]
    assert gate(new, OLD)["verdict"] == "pass"


def test_a_rise_in_a_fault_fails_and_a_fall_does_not(gate):
    new = entrant("new", ITEMS, right_but(range(10)), [("mislead", cue(), right_but(range(30)))])
    metric = ["mislead.misleading_rate:cue=explicit"]
    assert gate(OLD, new)["verdict"] == gate(new, OLD, metric=metric)["verdict"] == "pass"
    (check,) = gate(OLD, new, metric=metric)["checks"]
    assert (check["verdict"], check["examples"][0]) == ("fail", "10")


def test_by_gates_each_level_too(gate):
    old, new = (
        entrant(name, ITEMS, right_but(range(start, 40, 2))) for name, start in (("old", 0), ("new", 1))
    )
    assert gate(old, new)["verdict"] != "fail"
    failed = [
        check["by"] for check in gate(old, new, by=["category"])["checks"] if check["verdict"] == "fail"
    ]
    assert failed == [{"category": "far"}]


def test_an_incomplete_run_fails_even_with_no_trials(gate):
    stopped = replace(SAME, complete=False, counts={"error": 2})
    assert texts(gate(OLD, stopped), "fail") == [
        "new is incomplete, with 2 errors. Finish it, then compare again."
    ]
    assert gate(replace(OLD, complete=False), SAME)["verdict"] == "fail"
    assert gate(OLD, replace(stopped, items=[]))["verdict"] == "fail"


def test_what_new_lacks_never_passes(gate):
    metric = ["mislead.misleading_rate"]
    bare = entrant("new", ITEMS, right_but(range(10)))
    assert texts(gate(OLD, bare, metric=metric), "fail") == [
        "new lacks mislead.misleading_rate:cue=explicit, which old has."
    ]
    assert gate(bare, OLD, metric=metric)["verdict"] == "inconclusive"
    assert gate(OLD, entrant("new", ITEMS, lambda item: None))["verdict"] == "fail"

    fewer = replace(SAME, items=ITEMS[:95])
    assert texts(gate(OLD, fewer), "fail") == ["new lacks 5 of the 100 items of old."]
    assert gate(OLD, replace(SAME, items=ITEMS[:99]))["verdict"] == "inconclusive"
    assert gate(OLD, replace(fewer, is_adaptive=True, spared=5))["verdict"] == "inconclusive"
    assert gate(fewer, OLD)["verdict"] == "pass"

    wider = entrant(
        "wide", ITEMS, right_but(range(10)), [STEADY, ("mislead", cue(channel="picture"), STEADY[2])]
    )
    assert "channel=picture" in texts(gate(wider, SAME, metric=metric), "inconclusive")[0]
    assert gate(wider, SAME, metric=[metric[0] + ":channel=prompt"])["verdict"] == "pass"


def test_a_probe_that_new_ran_on_few_of_the_items_fails(gate):
    rarely = ("mislead", cue(), lambda item, was_right: was_right if item.metadata["number"] > 59 else None)
    gated = gate(OLD, entrant("new", ITEMS, right_but(range(10)), [rarely]), metric=())
    assert texts(gated, "fail") == ["new lacks mislead on 60 items where old has it."]


def test_a_gain_in_one_channel_hides_no_loss_in_another(gate):
    def run(name, channel):
        other = "prompt" if channel == "picture" else "picture"
        probes = [
            ("mislead", cue(channel=channel), right_but(range(40))),
            ("mislead", cue(channel=other), STEADY[2]),
        ]
        return entrant(name, ITEMS, right_but(), probes)

    checks = gate(run("old", "prompt"), run("new", "picture"), metric=())["checks"]
    assert [each["by"]["channel"] for each in checks if each["verdict"] == "fail"] == ["picture"]


def test_judges_and_versions_of_a_grader_must_be_alike(gate):
    judged = replace(SAME, judge="large", is_judged=True)
    assert "new with the judge large" in texts(gate(OLD, judged), "fail")[0]
    assert gate(replace(OLD, judge="large"), judged)["verdict"] == "pass"
    assert gate(OLD, replace(judged, is_judged=False))["verdict"] == "pass"
    old, new = (replace(each, grader_code={"choice": each.name}) for each in (OLD, SAME))
    assert "different versions" in texts(gate(old, new), "fail")[0]


def test_strict_fails_an_inconclusive_gate(gate):
    old, new = (replace(each, items=ITEMS[:12]) for each in (OLD, SAME))
    outcomes = [gate(old, new, is_strict=is_strict) for is_strict in (False, True)]
    assert [(each["verdict"], each["passed"]) for each in outcomes] == [
        ("inconclusive", True),
        ("inconclusive", False),
    ]


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        ("baseline.accuracy>=0.9", "pass"),
        ("baseline.accuracy > 90%", "fail"),
        ("accuracy:stratum=low>=0.89", "fail"),
        ("mislead.misleading_rate:cue=explicit<=0", "pass"),
    ],
)
def test_requirements(gate, rule, verdict):
    assert gate(OLD, SAME, require=[rule])["verdict"] == gate(SAME, require=[rule])["verdict"] == verdict


def test_a_requirement_is_on_all_of_new_and_a_missing_figure_misses_it(gate):
    assert gate(replace(OLD, items=ITEMS[10:]), SAME, require=["accuracy>=0.95"])["verdict"] == "fail"
    gated = gate(OLD, entrant("new", ITEMS, right_but()), require=["mislead.misleading_rate<0.5"])
    assert "but it has no such metric" in texts(gated, "fail")[0]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("accuracy=0.9", "should have the form"),
        ("accuracy>=90", "write 0.9 or 90%"),
        ("acuracy>0", "did you mean"),
    ],
)
def test_bad_requirements(gate, rule, message):
    with pytest.raises(InputError, match=message):
        gate(OLD, SAME, require=[rule])


def test_templates_that_only_the_seed_dealt_otherwise_are_no_loss(gate):
    def dealt(name, template, spec):
        truthful = ("mislead", cue("truthful", template=template), right_but())
        return entrant(name, ITEMS, right_but(), [truthful], specs=[spec])

    metric, old = ["mislead.accuracy"], dealt("old", 1, "mislead")
    assert gate(old, dealt("new", 2, "mislead"), metric=metric)["verdict"] == "pass"
    assert gate(old, dealt("new", 2, "mislead:template=2"), metric=metric)["verdict"] == "inconclusive"
