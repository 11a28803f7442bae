"""Sort scene-graph tuples into tasks, and match a caption's against its references'."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from scotoma.grading.captions.graphs import Fact, scene_graph
from scotoma.grading.captions.graphs.qualities import COLOURS, SIZES
from scotoma.grading.captions.graphs.synonyms import (
    NOT_THEIR_HEADS,
    usual_attribute,
    usual_object,
    usual_relation,
)

TASKS = ("object", "attribute", "relation", "colour", "count", "size")


def tasks_of(fact: Fact) -> tuple[str, ...]:
    """The tasks that a tuple counts towards. Colour, count and size are subsets of attribute."""
    if len(fact) != 2:
        return ("object",) if len(fact) == 1 else ("relation",)
    last_word = fact[1].rpartition(" ")[2]
    if last_word in COLOURS:
        return ("attribute", "colour")
    if fact[1].isdecimal():
        return ("attribute", "count")
    return ("attribute", "size") if last_word in SIZES else ("attribute",)


@lru_cache(maxsize=16_384)
def reference_tuples(references: tuple[str, ...]) -> frozenset[Fact]:
    """Everything that any of an image's references says."""
    return frozenset().union(*map(scene_graph, references))


def match(said: Iterable[Fact], known: Iterable[Fact]) -> dict[Fact, Fact]:
    """Pair tuples one to one: equal ones first, then by synonyms, then by head nouns."""
    unpaired, free = set(said), set(known)
    pairs = {fact: fact for fact in sorted(unpaired & free)}
    # Most of what the references say is about things that the caption never names.
    subjects = {_head(fact[0]) for fact in unpaired if fact not in pairs}
    free = {fact for fact in free if _head(fact[0]) in subjects}
    for key in (_by_synonyms, _by_heads):
        unpaired.difference_update(pairs)
        free.difference_update(pairs.values())
        if unpaired and free:
            pairs |= _pair(unpaired, free, key)
    return pairs


def tuple_f1(caption: str, references: Sequence[str]) -> float:
    """F1 between a caption's tuples and the union of its references'. It is 0 where either has none."""
    said, known = scene_graph(caption), reference_tuples(tuple(references))
    return 2 * len(match(said, known)) / (len(said) + len(known)) if said and known else 0.0


def _pair(said: set[Fact], known: set[Fact], key: Callable[[Fact], Fact]) -> dict[Fact, Fact]:
    waiting: dict[Fact, list[Fact]] = {}
    for fact in sorted(known):
        waiting.setdefault(key(fact), []).append(fact)
    pairs = {}
    for fact in sorted(said):
        alike = waiting.get(key(fact))
        if alike and (partner := next((other for other in alike if _agree(fact, other)), None)):
            alike.remove(partner)
            pairs[fact] = partner
    return pairs


def _agree(one: Fact, other: Fact) -> bool:
    """A ball may be a tennis ball, but a soccer ball is none."""
    names = zip(_by_synonyms(one)[::2], _by_synonyms(other)[::2], strict=True)
    kinds = ((first.rpartition(" ")[0], second.rpartition(" ")[0]) for first, second in names)
    return all(first == second or not (first and second) for first, second in kinds)


@lru_cache(maxsize=131_072)
def _by_synonyms(fact: Fact) -> Fact:
    if len(fact) == 3:
        return (usual_object(fact[0]), usual_relation(fact[1]), usual_object(fact[2]))
    return (usual_object(fact[0]), *map(usual_attribute, fact[1:]))


@lru_cache(maxsize=131_072)
def _by_heads(fact: Fact) -> Fact:
    if len(fact) == 3:
        return (_head(fact[0]), _by_synonyms(fact)[1], _head(fact[2]))
    return (_head(fact[0]), *_by_synonyms(fact)[1:])


@lru_cache(maxsize=65_536)
def _head(name: str) -> str:
    usual = usual_object(name)
    return usual if usual in NOT_THEIR_HEADS else usual_object(usual.rpartition(" ")[2])
