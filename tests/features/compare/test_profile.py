from dataclasses import replace

import scotoma
from scotoma.results.failure_modes import Thresholds
from tests.support.entrants import entrant, questions

CATEGORIES = ("all", "seen", "drawn", "one", "none")
SEEN = questions(400, paired=True, categories=CATEGORIES)
DRAWN = [replace(item, question=f"Draw {item.id}", category=item.category.upper()) for item in SEEN]


def failing(*categories):
    return lambda item: item.category.lower() not in categories or item.metadata["number"] % 4 == 0


def seeing(name, *categories, items=SEEN):
    return entrant(name, items, failing(*categories))


def drawing(name, *categories, items=DRAWN, **state):
    return entrant(name, items, failing(*categories), root=("draw", {"prompt": "explicit"}), **state)


def modes(compared):
    return {mode["category"]: mode for mode in compared["profile"]["modes"]}


def test_runs_with_no_item_in_common_join_by_category(compare):
    runs = seeing("a", "all", "seen", "one"), seeing("b", "all", "seen")
    compared = compare(*runs, drawing("c", "all", "drawn"), drawing("d", "all", "drawn"))
    assert {name: (mode["class"], mode["runs"], mode["sure"]) for name, mode in modes(compared).items()} == {
        "all": ("shared", ["a", "b", "c", "d"], True),
        "seen": ("direction", ["a", "b"], True),
        "drawn": ("direction", ["c", "d"], True),
        "one": ("model", ["a"], True),
        "none": ("none", [], True),
    }
    assert {(row["a"], row["b"]) for row in compared["differences"]} == {("a", "b"), ("c", "d")}


def test_it_says_when_the_data_cannot_tell(compare):
    few = modes(compare(seeing("a", items=SEEN[:70]), drawing("b", items=DRAWN[:70])))
    assert few["none"]["doubt"] == "with 7 pairs, intervals cross the threshold"
    assert "one drawing run" in modes(compare(seeing("a"), drawing("b", "drawn")))["drawn"]["doubt"]


def test_an_unjudged_category_is_neither_a_failure_nor_a_success(compare):
    """People graded a few of its images, perhaps the worst."""

    def grade(item):
        return True if item.category != "SEEN" else False if item.metadata["number"] < 20 else None

    judged = entrant("b", DRAWN, grade, root=("draw", {"prompt": "explicit"}), unjudged=["SEEN"])
    compared = compare(seeing("a", "seen"), judged)
    cell = compared["profile"]["rows"][1]["accuracy"]["seen"]
    assert (cell["value"], cell["n"], cell["flagged"]) == (None, 0, False)
    assert modes(compared)["seen"]["doubt"] == "no drawing run is graded on it"


def test_thresholds_are_adjustable_and_strict(compare):
    runs = seeing("a", "all"), drawing("b", "all")
    classes = [modes(compare(*runs, thresholds=Thresholds(each, 0)))["all"]["class"] for each in (0.25, 0.26)]
    assert classes == ["none", "shared"]


def test_the_published_grades_give_the_papers_failure_modes(reference_data):
    names = ("dalle3", "google_flash", "stability")
    runs = [scotoma.import_run(reference_data / "amvicc" / f"{name}_grades.csv", name=name) for name in names]
    flagged = {
        (row["run"], row["prompt"]): [
            " ".join(name for name, cell in row[metric].items() if cell["flagged"])
            for metric in ("accuracy", "pair_accuracy")
        ]
        for row in scotoma.compare(runs, table="amvicc").to_dict()["profile"]["rows"]
    }
    assert flagged == {
        ("dalle3", "explicit"): ["od pf pr qc sc tx", "od pf pr qc sc tx vp"],
        ("google_flash", "explicit"): ["qc tx"] * 2,
        ("stability", "explicit"): ["ca od pf pr qc sc sh tx vp"] * 2,
        **{(name, "implicit"): ["", ""] for name in names},
    }
