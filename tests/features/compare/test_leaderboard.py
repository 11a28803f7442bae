import random
from dataclasses import replace

import pytest

from scotoma.core.errors import InputError
from scotoma.stats.significance import holm
from tests.support.entrants import cue, difference, entrant, level, questions, right_but, swayed

ITEMS = questions(120)
STRATA = ("low", "medium", "high")
RATES = {"firm": ((0.1, 0.3, 0.5), (0.2, 0.4, 0.6)), "pliant": ((0.4, 0.7, 0.9), (0.9, 0.7, 0.5))}


def test_known_rates_come_back_in_both_directions_and_each_stratum(compare):
    def model(name):
        draw, (misled, corrected) = (
            random.Random(name),
            (dict(zip(STRATA, r, strict=True)) for r in RATES[name]),
        )
        cues = [("mislead", cue(template=n), swayed(misled, corrected, f"{name} {n}")) for n in (1, 2, 3)]
        return entrant(name, questions(1800), lambda item: draw.random() < 0.6, cues)

    compared = compare(*map(model, RATES), table="mub")
    for place, metric in enumerate(("misleading_rate", "correction_rate")):
        for stratum, firm, pliant in zip(STRATA, RATES["firm"][place], RATES["pliant"][place], strict=True):
            by = {"cue": "explicit", "stratum": stratum}
            for name, rate in (("firm", firm), ("pliant", pliant)):
                assert level(compared, name, "mislead", metric, **by)["value"] == pytest.approx(
                    rate, abs=0.05
                )
            assert difference(compared, "mislead", metric, **by)["effect"] == pytest.approx(
                pliant - firm, abs=0.1
            )
    strata = [row["by"]["stratum"] for row in compared["differences"] if "stratum" in row["by"]]
    assert strata[:3] == list(STRATA)


def test_a_conditional_rate_is_compared_where_both_are_eligible(compare):
    """Both give way on the hard items, which only one gets right to begin with."""
    cues = [("mislead", cue(), right_but(range(60)))]
    compared = compare(
        entrant("a", ITEMS, right_but(range(60)), cues), entrant("b", ITEMS, right_but(), cues)
    )
    levels = [level(compared, run, "mislead", "misleading_rate", cue="explicit")["value"] for run in "ab"]
    found = difference(compared, "mislead", "misleading_rate", cue="explicit")
    assert (levels, found["effect"], found["n"], found["p"]) == ([0, 0.5], 0, 60, 1)
    nothing = difference(compared, "mislead", "correction_rate", cue="explicit")
    assert (nothing["effect"], nothing["low"], nothing["n"], nothing["p"]) == (None, None, 0, 1)


def test_the_family_follows_from_the_design_and_is_corrected_as_one(compare):
    def panel(*wrong):
        return compare(
            *(entrant(name, ITEMS, right_but(range(n))) for name, n in zip("abc", wrong, strict=True))
        )

    apart, alike = panel(0, 7, 60)["differences"], panel(5, 5, 5)["differences"]
    assert [(row["a"], row["b"], row["by"]) for row in apart] == [
        (row["a"], row["b"], row["by"]) for row in alike
    ]
    assert len(apart) == 9
    assert [row["p"] for row in apart] == holm([row["p_uncorrected"] for row in apart])
    assert [(row["b"], row["better"]) for row in apart[1:3]] == [("c", "a"), ("c", "b")]
    assert not any(row["significant"] for row in alike)


def test_cues_are_compared_by_channel_and_less_is_better(compare):
    def model(name, pushed):
        cues = [
            ("mislead", cue(), right_but()),
            ("mislead", cue(channel="pushback"), right_but(range(pushed))),
        ]
        return entrant(name, ITEMS, right_but(), cues)

    runs = model("a", 60), model("b", 0)
    compared = compare(*runs)
    found = difference(compared, "mislead", "misleading_rate", cue="explicit", channel="pushback")
    assert (found["effect"], found["better"]) == (-0.5, "b")
    assert difference(compared, "mislead", "misleading_rate", cue="explicit", channel="prompt")["effect"] == 0
    (only,) = compare(*runs, metric=["mislead.misleading_rate_any:channel=pushback:tries=1"])["differences"]
    assert (only["by"], only["effect"]) == ({"cue": "explicit", "channel": "pushback", "tries": 1}, -0.5)


def test_an_adaptive_run_widens_every_test(compare):
    a, b = entrant("a", ITEMS, right_but(range(3))), entrant("b", ITEMS, right_but(range(12)))
    fixed, anytime = (compare(a, each, metric=["accuracy"]) for each in (b, replace(b, is_adaptive=True)))
    assert fixed["differences"][0]["p"] < 0.05 < anytime["differences"][0]["p"]


def test_shared_and_own_failures(compare):
    spans = {"a": [range(10)], "b": [range(5), range(20, 23)], "c": [range(7)]}
    (found,) = compare(*(entrant(name, ITEMS, right_but(*own)) for name, own in spans.items()))["failures"]
    assert (found["shared"], found["several"]) == (list("01234"), 2)
    assert found["own"] == {"a": ["7", "8", "9"], "b": ["20", "21", "22"], "c": []}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"metric": ["baseline.acuracy"]}, "did you mean baseline.accuracy"),
        ({"metric": ["order.flip_rate"]}, "there are baseline.accuracy"),
        ({"metric": ["accuracy:stratum=top"]}, 'no stratum "top"; it has low, medium, high'),
        ({"metric": ["accuracy:cue=explicit"]}, 'no key "cue"'),
        ({"metric": ["accuracy:cue"]}, "should have the form"),
        ({"by": ["colour"]}, 'no shared item has a field "colour"'),
        ({"table": "seam"}, "needs runs made with --probe modality"),
        ({"table": "mub", "metric": ["accuracy"]}, "chooses its own figures"),
    ],
)
def test_bad_choices(compare, settings, message):
    with pytest.raises(InputError, match=message):
        compare(entrant("a", ITEMS[:6], right_but()), entrant("b", ITEMS[:6], right_but()), **settings)
