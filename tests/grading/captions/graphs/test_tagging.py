import random
import re
from pathlib import Path
from typing import get_args

from scotoma.grading.captions.graphs import scene_graph, tagging
from scotoma.grading.captions.graphs.grammar import CLOSED, Tag
from scotoma.grading.captions.graphs.lemmas import Form


def test_the_rules_name_only_tags_and_forms_that_exist():
    source = "".join(path.read_text("utf-8") for path in Path(tagging.__file__).parent.glob("*.py"))
    assert set(re.findall(r'"([A-Z_]{2,})"', source)) == {*get_args(Tag), *get_args(Form)}


def test_the_short_cut_gives_the_tags_that_the_rules_give(monkeypatch):
    common = "a the two on is and , dog men red orange open set has consists stands walk riding parked"
    draw = random.Random(0)
    pools = (sorted(CLOSED), common.split(), common.split())
    sentences = [[draw.choice(draw.choice(pools)) for _ in range(12)] for _ in range(2000)]

    def tags():
        return [[word.tag for word in tagging.tag_words(sentence)] for sentence in sentences]

    quick = tags()
    monkeypatch.setattr(tagging, "_settled", lambda word, before: None)
    assert tags() == quick


def test_what_one_caption_says_of_a_phrase_does_not_reach_the_next():
    assert scene_graph("a room without cats") == {("room",)}
    assert ("cat", "group of") in scene_graph("a group of cats")
    assert scene_graph("cats") == {("cat",)}
