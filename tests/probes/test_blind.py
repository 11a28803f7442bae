from dataclasses import replace

import scotoma
from tests.support.fakes import Counting, animal_items


def test_each_item_is_asked_for_itself_even_where_the_texts_are_equal():
    items = [replace(item, question="Which?") for item in animal_items(5)]
    model = Counting()
    trials = scotoma.run(items, model, ["blind+repeat"]).trials()
    assert [len(images) for _, images in model.calls].count(0) == 10
    assert trials.prompt.nunique() == 1 and len(trials) == len(model.calls) == 20
