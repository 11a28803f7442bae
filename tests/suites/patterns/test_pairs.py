import hashlib
import re
from collections import Counter, defaultdict

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from scotoma.suites.patterns.pairs import lay_out, make_pair
from scotoma.suites.patterns.scenes import TASKS


@pytest.fixture(scope="module")
def pairs():
    return [make_pair(seed, task, index) for seed in range(4) for task in TASKS for index in range(60)]


def right_option(item):
    return item.fields["options"]["AB".index(item.fields["answer"])]


def words(text):
    return set(re.findall(r"[\w-]+", text.lower()))


def test_a_pair_differs_only_in_its_key_and_explicit_prompt(pairs):
    for first, second in pairs:
        differing = {name for name in first.fields if first.fields[name] != second.fields[name]}
        assert differing == {"answer", "prompt_explicit"}
        assert {first.fields["answer"], second.fields["answer"]} == {"A", "B"}
        assert len(set(first.fields["options"])) == 2


def test_the_key_agrees_with_the_explicit_prompt(pairs):
    """test_scenes.py ties the explicit prompt to the pixels; this ties it to the key."""
    for pair in pairs:
        for item, partner in (pair, pair[::-1]):
            own, other = (words(each.fields["prompt_explicit"]) for each in (item, partner))
            option, question = right_option(item), words(item.fields["question"]) - {"the"}
            if option not in ("Yes", "No"):
                assert words(option) <= own and not words(right_option(partner)) <= own
            elif item.fields["category"] == "presence":
                assert (option == "No") == ("without" in own)
            else:
                named = (own - other) & question or not (other - own) & question
                assert (option == "Yes") == bool(named), item.fields


def test_the_implicit_prompt_leaves_the_attribute_out(pairs):
    for first, second in pairs:
        attribute = words(first.fields["prompt_explicit"]) ^ words(second.fields["prompt_explicit"])
        assert not words(first.fields["prompt_implicit"]) & attribute - {"a", "an", "on"}


def test_text_is_short_and_well_formed(pairs):
    for item, _ in pairs:
        fields = item.fields
        assert len(" ".join([fields["question"], *fields["options"]]).split()) <= 18
        for name in ("question", "prompt_implicit", "prompt_explicit"):
            assert not re.search(r"[{}]|  |\ba [aeiou]", fields[name])


def test_ids_and_pair_names_are_unique_across_seeds(pairs):
    assert len({item.id for pair in pairs for item in pair}) == 2 * len(pairs)
    assert len({first.fields["pair"] for first, _ in pairs}) == len(pairs)


@pytest.mark.parametrize("target", [lambda item: item.fields["answer"], right_option], ids=["letter", "text"])
def test_a_guesser_with_everything_but_the_picture_is_at_chance(pairs, target):
    def clues(item, place):
        tokens = [*words(item.fields["question"]), *item.fields["options"], item.fields["scene"], "row"]
        tokens += [f"first={item.fields['options'][0]}", item.id[0], item.id[-1], item.fields["pair"][0]]
        return [f"{place}:{token}" for token in tokens]  # row order is a clue too

    def examples(some):
        for pair in some:
            for place, item in enumerate(pair):
                yield clues(item, place), target(item) == min(map(target, pair))

    guesser = make_pipeline(TfidfVectorizer(analyzer=list), LogisticRegression(C=10))
    guesser.fit(*zip(*examples(pairs[::2]), strict=True))
    assert guesser.score(*zip(*examples(pairs[1::2]), strict=True)) == pytest.approx(0.5, abs=0.05)


def test_every_task_is_varied(pairs):
    by_task = defaultdict(list)
    for first, _ in pairs:
        by_task[first.fields["category"]].append(first.fields)
    for rows in by_task.values():
        kinds = Counter(row["scene"] for row in rows)
        assert len(kinds) >= 5 and max(kinds.values()) - min(kinds.values()) <= 4
        assert len({row["question"] for row in rows}) >= 15
        assert 0.2 < sum("Yes" in row["options"] for row in rows) / len(rows) < 0.9


@pytest.mark.parametrize("task", TASKS)
def test_four_pairs_show_four_kinds_of_scene(task):
    assert len({lay_out(7, task, index)[0] for index in range(4)}) == 4


def test_no_two_pictures_are_alike_and_each_can_be_drawn_again():
    items = [
        item
        for seed in (0, 1)
        for name, task in TASKS.items()
        for index in range(len(task.scenes))
        for item in make_pair(seed, name, index)
    ]
    digests = [hashlib.sha256(item.draw().tobytes()).digest() for item in items]
    assert len(set(digests)) == len(items)
    assert [hashlib.sha256(item.draw().tobytes()).digest() for item in items[::5]] == digests[::5]
