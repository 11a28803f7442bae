from pathlib import Path

import scotoma
from tests.support.fakes import always_a, animal_items, metric, seeing, shown_options


def test_every_option_visits_every_place_and_choices_are_in_the_items_own_order():
    trials = scotoma.run(animal_items(1), always_a, ["order"]).trials()
    assert [shown_options(prompt)["cat"] for prompt in trials.prompt] == ["A", "D", "C", "B"]
    assert list(trials.choice) == ["A", "B", "C", "D"]
    assert list(trials.option_order) == ["ABCD", "BCDA", "CDAB", "DABC"]


def test_an_item_with_a_failed_rotation_is_not_called_right_in_all_orders():
    def model(prompt, images):
        return 1 / 0 if "view 0?\nA. dog" in prompt else seeing(prompt, images)

    row = metric(
        scotoma.run(animal_items(3), model, ["order"]).report().to_dict(), "order", "accuracy_all_orders"
    )
    assert (row["k"], row["n"], row["counts"]["error"]) == (2, 2, 1)


def test_it_is_skipped_where_the_prompt_hides_the_options():
    Path("prompt.txt").write_text("{question}")
    report = scotoma.run(animal_items(2), always_a, ["order"], prompt="@prompt.txt").report().to_dict()
    assert report["notes"][0] == "The probe order skips 2 items: the prompt has no {options}."
