from scotoma.models.local.lru import Lru


def test_the_least_recently_used_goes_when_the_bytes_run_out():
    cache = Lru(budget=10, most=5)
    cache.put("a", 1, 4)
    cache.put("b", 2, 4)
    cache.get("a")
    cache.put("c", 3, 4)
    assert [cache.get(key) for key in "abc"] == [1, None, 3]


def test_it_holds_no_more_than_its_count():
    cache = Lru(budget=10, most=1)
    cache.put("a", 1, 1)
    cache.put("b", 2, 1)
    assert [cache.get(key) for key in "ab"] == [None, 2]


def test_small_values_stay_beyond_the_count_until_they_fill_the_spare_room():
    cache = Lru(budget=100, most=2, spare=5)
    for key in "abcde":
        cache.put(key, key, 1)
    assert [key for key in "abcde" if cache.get(key)] == list("bcde")
