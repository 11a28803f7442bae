import io
from dataclasses import replace

import pytest

from scotoma import InputError
from scotoma.core.pictures import Picture
from scotoma.features.repair.split import apart_from, split
from tests.support.fakes import animal_items


def resaved(item, **changes):
    buffer = io.BytesIO()
    item.pictures[0].open().save(buffer, "BMP")
    return replace(item, pictures=(Picture.from_bytes(buffer.getvalue()),), **changes)


def test_pairs_and_pictures_stay_on_one_side_whatever_their_bytes():
    items = animal_items(40, paired=True)
    items += [resaved(item, id=f"copy-{item.id}", question="Again?", pair=None) for item in items[::2]]
    for seed in range(5):
        training, held_out = split(items, 0.4, seed)
        assert 24 <= len(held_out) <= 26 and len(training) + len(held_out) == 60
        groups = [{int(item.id.removeprefix("copy-")) // 2 for item in side} for side in (training, held_out)]
        assert not groups[0] & groups[1]


def test_the_split_follows_content_and_seed_and_not_order():
    items = animal_items(30)
    held = [
        {item.id for item in split(own, 12, seed).held_out}
        for own, seed in ((items, 0), (items[::-1], 0), (items, 1))
    ]
    assert len(held[0]) == 12 and held[0] == held[1] != held[2]


def test_nothing_left_to_train_on_is_refused():
    with pytest.raises(InputError, match="lower --holdout"):
        split(animal_items(5), 5, 0)
    with pytest.raises(InputError, match="all share images or pairs"):
        split(animal_items(2, paired=True), 0.4, 0)


def test_an_item_is_dropped_with_its_pair_and_not_for_a_pairs_name():
    items = animal_items(6, paired=True)
    stranger = replace(animal_items(50)[49], pair="pair-2")
    assert [item.id for item in apart_from(items, [resaved(items[0], question="?")], [stranger])] == list(
        "2345"
    )
