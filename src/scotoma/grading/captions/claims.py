"""What a reply's caption claims, set against its references."""

from functools import lru_cache
from typing import NamedTuple

from scotoma.grading import caption_text
from scotoma.grading.captions.graphs import scene_graph
from scotoma.grading.captions.tuples import match, reference_tuples

Tuples = frozenset[tuple[str, ...]]


class Claims(NamedTuple):
    said: Tuples
    unmatched: Tuples  # those of `said` that the references lack
    covered: Tuples  # the references' tuples that it says


@lru_cache(maxsize=4096)  # mild corruptions leave many captions as they were
def claims_of(reply: str, references: tuple[str, ...]) -> Claims:
    said = frozenset(scene_graph(caption_text(reply)))
    matched = match(said, reference_tuples(references))
    return Claims(said, said.difference(matched), frozenset(matched.values()))
