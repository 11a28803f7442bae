import random
from dataclasses import replace

import pytest

import scotoma
from scotoma.engine.sampling import by_picture, filter_items, fingerprint, seeded_sample
from tests.support.fakes import animal_items, gullible

PAIRS = animal_items(20, options=2, paired=True)


def test_a_limit_is_a_prefix_of_a_seeded_order_with_pairs_whole():
    whole = seeded_sample(PAIRS, 0, None)
    assert whole != PAIRS and whole != seeded_sample(PAIRS, 1, None) and set(whole) == set(PAIRS)
    assert [seeded_sample(PAIRS, 0, limit) for limit in (1, 6, 7, 99)] == [
        whole[:2],
        whole[:6],
        whole[:6],
        whole,
    ]
    assert all(one.pair == other.pair for one, other in zip(whole[::2], whole[1::2], strict=True))


def test_neither_row_order_nor_limit_changes_a_request():
    def sampled(prompt, images, seed, temperature):
        return f"{gullible(prompt, images)}\n\n{seed}"

    def asked(items, **settings):
        trials = scotoma.run(items, sampled, model_options={"temperature": 1}, **settings).trials()
        return set(zip(trials.trial, trials.prompt, trials.reply, strict=True))

    items = animal_items(8)
    whole = asked(items)
    assert len({reply for _, _, reply in whole}) == len(whole)
    assert asked(random.Random(0).sample(items, 8)) == whole > asked(items, limit=3)
    assert not asked(items, seed=1) & whole


def test_the_fingerprint_follows_content_and_not_order():
    assert fingerprint(PAIRS[::-1]) == fingerprint(PAIRS)
    for change in ({"answer": "B"}, {"category": "new"}, {"metadata": {}}, {"pictures": ()}):
        assert fingerprint([replace(PAIRS[0], **change), *PAIRS[1:]]) != fingerprint(PAIRS)


def test_where_keeps_the_items_that_meet_every_condition():
    kept = filter_items(animal_items(12), {"category": ["near", "far"], "side": ["left"]})
    assert [item.id for item in kept] == ["1", "3", "7", "9"]


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ({"colour": ["red"]}, "the fields are .*side"),
        ({"side": ["lefty"]}, "its values include left, right"),
        ({"side": ["left"], "id": ["0"]}, "no item meets all"),
    ],
)
def test_a_where_that_matches_nothing_says_what_there_is(where, cause):
    with pytest.raises(scotoma.InputError, match=cause):
        filter_items(PAIRS, where)


def test_items_that_share_a_picture_come_together():
    items = animal_items(6)
    items[5] = replace(items[5], pictures=items[0].pictures)
    ranks, together = zip(*by_picture(items), strict=True)
    assert (ranks, "".join(item.id for item in together)) == ((0, 0, 1, 2, 3, 4), "051234")


def test_where_can_name_a_value_that_holds_a_comma():
    items = [replace(PAIRS[0], category="Shape, size"), *PAIRS[1:]]
    assert filter_items(items, "category=Shape, size") == items[:1]
