import pytest

from scotoma.grading.captions.tuples import match, reference_tuples, tasks_of, tuple_f1


@pytest.mark.parametrize(
    ("fact", "tasks"),
    [
        (("orange",), ("object",)),
        (("bus", "parked"), ("attribute",)),
        (("bus", "dark blue"), ("attribute", "colour")),
        (("bus", "12"), ("attribute", "count")),
        (("bus", "huge"), ("attribute", "size")),
        (("bus", "near", "orange"), ("relation",)),
    ],
)
def test_a_tuple_counts_towards_its_tasks(fact, tasks):
    assert tasks_of(fact) == tasks


def test_references_are_pooled():
    assert reference_tuples(("a red bus", "a bus and a car")) == {("bus",), ("bus", "red"), ("car",)}
    assert reference_tuples(()) == frozenset()


@pytest.mark.parametrize(
    ("said", "known"),
    [
        (("sofa",), ("couch",)),
        (("racquet",), ("tennis racket",)),
        (("kitten", "grey"), ("cat", "gray")),
        (("lady", "sit on top of", "bike"), ("woman", "sit on", "bicycle")),
        (("room", "with", "tv"), ("living room", "have", "television")),
    ],
)
def test_synonyms_and_head_nouns_match(said, known):
    assert match([said], [known]) == {said: known}


@pytest.mark.parametrize(
    ("said", "known"),
    [
        (("man",), ("woman",)),
        (("dog",), ("hot dog",)),
        (("bear", "brown"), ("teddy bear", "brown")),
        (("tennis ball",), ("soccer ball",)),
        (("bus", "light blue"), ("bus", "dark blue")),
        (("bus", "2"), ("bus", "3")),
        (("cat", "on", "bed"), ("bed", "on", "cat")),
        (("cat", "on", "bed"), ("cat", "under", "bed")),
    ],
)
def test_other_things_do_not_match(said, known):
    assert match([said], [known]) == match([known], [said]) == {}


def test_matching_is_one_to_one_with_the_closest_first_in_any_order():
    said = [("couch",), ("sofa",), ("ball",), ("tennis racquet",), ("racket",)]
    known = [("sofa",), ("tennis ball",), ("beach ball",), ("racquet",)]
    expected = {("sofa",): ("sofa",), ("racket",): ("racquet",), ("ball",): ("beach ball",)}
    assert match(said, known) == match(said[::-1], known[::-1]) == expected


def test_tuple_f1():
    # Two of the caption's four tuples are among the references' three.
    assert tuple_f1("a red sofa and a cat and a dog", ["a blue couch", "a cat"]) == pytest.approx(4 / 7)
    assert tuple_f1("a cat on a bed", ["A cat is on the bed."]) == 1
    assert tuple_f1("", ["a cat"]) == tuple_f1("a cat", []) == tuple_f1("", [""]) == 0
