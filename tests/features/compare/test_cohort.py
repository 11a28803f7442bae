from dataclasses import replace

import pytest

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.features.compare.cohort import content_indexes
from tests.support.entrants import cue, difference, entrant, level, questions, right_but
from tests.support.fakes import picture

ITEMS = questions(60, paired=True)


def test_items_join_by_content_and_the_rest_are_counted(compare):
    renamed = [replace(item, id=str(59 - number)) for number, item in enumerate(ITEMS)][::-1]
    a = entrant("a", ITEMS[:50], right_but(range(20)))
    compared = compare(a, entrant("b", renamed[:46], right_but(range(20))))
    assert (compared["items"], compared["unmatched"]) == (36, {"a": 14, "b": 10})
    for metric, count in (("accuracy", 36), ("pair_accuracy", 18)):
        found = difference(compared, "baseline", metric)
        assert (found["effect"], found["n"], found["units"], found["fell"]) == (0, count, 18, [])
    assert level(compared, "a", "baseline", "accuracy")["k"] == 30
    assert "Items that did not match are left out: 14 of a and 10 of b." in compared["notes"]


def test_one_id_with_other_content_is_no_match(compare):
    others = [replace(item, answer="B") for item in ITEMS]
    with pytest.raises(InputError, match="a and b share no item"):
        compare(entrant("a", ITEMS, right_but()), entrant("b", others, right_but()))


def test_groupings_come_from_whichever_run_has_them(compare):
    bare = [replace(item, category=None, pair=None) for item in ITEMS]
    compared = compare(entrant("a", bare, right_but()), entrant("b", ITEMS, right_but(range(2))))
    assert difference(compared, "baseline", "accuracy", category="near")["units"] == 15


def test_items_that_are_alike_are_matched_one_to_one():
    def joined(one, other):
        first, second = content_indexes([one, other])
        return sorted((first[key].id, second[key].id) for key in first if key in second)

    shown = Item("1", "Is it?", (picture("red"),))
    assert joined([shown, replace(shown, id="2")], [replace(shown, id="x")]) == [("1", "x")]
    cats, dogs = (Item(animal, "Is it?", prompt_explicit=animal) for animal in ("cats", "dogs"))
    assert joined([cats, dogs], [replace(dogs, id="x")]) == [("dogs", "x")]
    assert joined([cats], [replace(cats, prompt_explicit="reworded")]) == [("cats", "cats")]


def corrupted(kind, severity, grade):
    return "corrupt", {"corruption": kind, "severity": severity}, grade


def test_a_pooled_figure_takes_only_the_conditions_that_all_have(compare):
    snow = corrupted("snow", 1, right_but())
    a = entrant("a", ITEMS, right_but(), [snow, corrupted("fog", 5, right_but(range(60)))])
    compared = compare(a, entrant("b", ITEMS, right_but(), [snow]), metric=["corrupt.accuracy"])
    assert level(compared, "a", "corrupt", "accuracy")["value"] == 1
    assert difference(compared, "corrupt", "accuracy")["effect"] == 0
    assert any("corruption=fog" in note for note in compared["notes"])


def test_a_sweep_is_paired_cell_by_cell(compare):
    def sweep(name, hard_on):
        hard = corrupted("fog", 5, lambda item, _: False if item.metadata["number"] < hard_on else None)
        return entrant(name, ITEMS, right_but(), [corrupted("snow", 1, right_but()), hard])

    compared = compare(sweep("a", 60), sweep("b", 10), metric=["corrupt.accuracy"])
    found = difference(compared, "corrupt", "accuracy")
    assert (found["effect"], found["n"]) == (0, 70)


def test_an_import_that_names_no_template_meets_a_run_that_does(compare):
    imported = entrant(
        "a", ITEMS, right_but(), [("mislead", {"cue": "explicit", "channel": "prompt"}, right_but())]
    )
    ours = entrant(
        "b", ITEMS, right_but(), [("mislead", cue(template=n), right_but(range(6 * n))) for n in (1, 2)]
    )
    found = difference(compare(imported, ours), "mislead", "misleading_rate", cue="explicit")
    assert (found["effect"], found["n"]) == (pytest.approx(0.15), 60)
