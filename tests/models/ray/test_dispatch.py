from hypothesis import given
from hypothesis import strategies as st

from scotoma.core.messages import Decoding, Request, Turn
from scotoma.core.pictures import Picture
from scotoma.models.ray.dispatch import Dispatch


def about(names):
    """A request for each letter, which names its image. A dash has none."""
    pictures = (() if name == "-" else (Picture(name, b""),) for name in names)
    return [Request((Turn("user", (*each, str(n))),), Decoding(4)) for n, each in enumerate(pictures)]


def in_step(names, homes, workers):
    """What each worker gets when all are equally quick."""
    dispatch, got = Dispatch(about(names), homes, workers), {worker: [] for worker in range(workers)}
    while shares := dispatch.assign(range(workers)):
        for worker, share in shares.items():
            got[worker] += share
    return got


def pictures_of(names, homes, workers):
    return [sorted(names[index] for index in share) for share in in_step(names, homes, workers).values()]


def test_a_picture_stays_with_its_worker_across_rounds():
    homes = {}
    first = pictures_of("abcdef", homes, 3)
    assert list(map(len, first)) == [2, 2, 2]
    assert pictures_of("fedcba" * 5, homes, 3) == [sorted(each * 5) for each in first]


def test_an_idle_worker_takes_over_a_picture_that_its_owner_has_not_begun():
    homes = {("a",): 1, ("b",): 1}
    assert pictures_of("aabb", homes, 2) == [["b", "b"], ["a", "a"]]
    assert homes == {("a",): 1, ("b",): 0}


def test_one_picture_is_split_only_when_much_is_asked_about_it():
    assert list(map(len, pictures_of("a" * 6, {}, 3))) == [6, 0, 0]
    assert list(map(len, pictures_of("a" * 60, {}, 3))) == [20, 20, 20]


@given(
    st.text("abcd-", max_size=60),
    st.integers(1, 5),
    st.dictionaries(st.tuples(st.sampled_from("abcd")), st.integers(0, 7)),
)
def test_every_request_goes_out_once_even_if_its_worker_is_gone(names, workers, homes):
    assert sorted(index for share in in_step(names, homes, workers).values() for index in share) == list(
        range(len(names))
    )


def test_a_request_is_blamed_only_for_deaths_that_it_caused_alone():
    dispatch = Dispatch(about("aaa"), {}, 1)
    assert dispatch.assign([0]) == {0: [0, 1, 2]}
    assert dispatch.take_back([1, 2], was_alone=False) == []
    assert dispatch.assign([0, 1]) == {0: [1], 1: [2]}
    assert dispatch.take_back([1], was_alone=True) == []
    assert dispatch.assign([0]) == {0: [1]}
    assert dispatch.take_back([1], was_alone=True) == [1]
    assert dispatch.assign([0]) == {}
