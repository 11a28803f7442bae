"""METEOR 1.5's formula on exact and stem matches alone: no synonyms and no paraphrases."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

_ALPHA, _BETA, _GAMMA = 0.85, 0.2, 0.6
_CONTENT_WEIGHT, _FUNCTION_WEIGHT, _STEM_WEIGHT = 0.75, 0.25, 0.6
_FUNCTION_WORDS = """
    a an the this that these those some any all no other one two first more most
    i you he she it we they them him me us my your his her its our their who which what there 's
    is are was were be been being am has have had do does did will would can could should may
    of in on at to for from by with as into over about after before up out than
    and or but if so when not n't also just only -lrb- -rrb-
"""
_WEIGHTS = dict.fromkeys(_FUNCTION_WORDS.split(), _FUNCTION_WEIGHT)


class Sentence(NamedTuple):
    words: Sequence[str]
    weight: float


class Alignment(NamedTuple):
    """Sums that can be pooled over captions. Words count by their weight, except in the last two."""

    caption_matched: Any
    caption_length: Any
    reference_matched: Any
    reference_length: Any
    chunks: Any
    matches: Any

    def score(self) -> Any:
        """Works on numbers and on arrays alike."""
        precision = self.caption_matched / (self.caption_length + 1e-12)
        recall = self.reference_matched / (self.reference_length + 1e-12)
        mean = precision * recall / (_ALPHA * precision + (1 - _ALPHA) * recall + 1e-12)
        return mean * (1 - _GAMMA * (self.chunks / (self.matches + 1e-12)) ** _BETA)


def sentence(tokens: Sequence[str]) -> Sentence:
    if "-" in (text := " ".join(tokens)):
        tokens = [part for token in text.split() for part in _without_hyphens(token)]
    function_words = sum(map(_WEIGHTS.__contains__, tokens))
    return Sentence(
        tokens, function_words * _FUNCTION_WEIGHT + (len(tokens) - function_words) * _CONTENT_WEIGHT
    )


def best_alignment(caption: Sentence, references: Sequence[Sentence]) -> Alignment:
    places = _Places(caption.words)
    return max((_align(caption, reference, places) for reference in references), key=Alignment.score)


class _Places(dict[str, Sequence[int]]):
    """For any word, the places in a caption that have its stem."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._by_start: dict[str, list[int]] = {}
        for place, word in enumerate(words):
            self._by_start.setdefault(_start(word), []).append(place)

    def __missing__(self, word: str) -> Sequence[int]:
        # Stemming is slow, so it is kept for words that start alike.
        alike = self._by_start.get(_start(word), ())
        self[word] = found = alike and [
            place for place in alike if self._words[place] == word or _stem(self._words[place]) == _stem(word)
        ]
        return found


def _align(caption: Sentence, reference: Sentence, places: _Places) -> Alignment:
    """Pairs as many words as it can, taking the longest runs first so that there are few chunks."""
    ours, theirs = caption.words, reference.words
    pairs = [(i, j) for j, found in enumerate(map(places.__getitem__, theirs)) if found for i in found]
    partner = dict(pairs)
    if not len(pairs) == len(partner) == len(set(partner.values())):
        partner = _one_to_one(pairs, ours, theirs)
    our_weight = their_weight = 0.0
    chunks = 0
    for i, j in partner.items():
        share = 1.0 if ours[i] == theirs[j] else _STEM_WEIGHT
        our_weight += share * _WEIGHTS.get(ours[i], _CONTENT_WEIGHT)
        their_weight += share * _WEIGHTS.get(theirs[j], _CONTENT_WEIGHT)
        chunks += partner.get(i - 1) != j - 1
    if chunks == 1 and len(partner) == len(ours) == len(theirs):
        chunks = 0  # a whole match has no penalty
    return Alignment(our_weight, caption.weight, their_weight, reference.weight, chunks, len(partner))


def _one_to_one(pairs: list[tuple[int, int]], ours: Sequence[str], theirs: Sequence[str]) -> dict[int, int]:
    runs: dict[tuple[int, int], list[int]] = {}  # the pairs of one run share a list, which holds its length
    for i, j in pairs:
        run = runs[i, j] = runs.get((i - 1, j - 1)) or [0]
        run[0] += 1
    partner: dict[int, int] = {}
    taken = set()
    for *_, i, j in sorted(
        [(-run[0], ours[i] != theirs[j], abs(i - j), i, j) for (i, j), run in runs.items()]
    ):
        if i not in partner and j not in taken:
            partner[i] = j
            taken.add(j)
    return partner


def _without_hyphens(token: str) -> Sequence[str]:
    return [token] if token.startswith("-") else [part for part in token.split("-") if part]


@lru_cache(maxsize=65_536)
def _start(word: str) -> str:
    """What all words of one stem share. A stem keeps its first two letters, but `lying` is `lie`."""
    return word[:2].replace("y", "i")


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    return _stemmer()(word)


@cache
def _stemmer() -> Callable[[str], str]:
    import snowballstemmer

    stem: Callable[[str], str] = snowballstemmer.stemmer("english").stemWord
    return stem
