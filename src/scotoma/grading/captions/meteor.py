"""METEOR 1.5's formula on exact and stem matches alone: no synonyms and no paraphrases."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from scotoma.grading.captions.ngrams import Floats, Integers, Tokens, lengths_of, spread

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
_BATCH = 1000  # captions at a time, which bounds the memory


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


class _Side(NamedTuple):
    """Texts laid end to end, with an entry for each word."""

    word: Integers  # its place in the vocabulary
    text: Integers
    place: Integers  # in its text


def best_alignments(captions: Sequence[Tokens], references: Sequence[Sequence[Tokens]]) -> Floats:
    """For each caption, a row with its `Alignment` to the one of its references that scores best."""
    batches = (slice(start, start + _BATCH) for start in range(0, len(captions), _BATCH))
    return np.concatenate([_best_of_batch(captions[batch], references[batch]) for batch in batches])


def _best_of_batch(captions: Sequence[Tokens], references: Sequence[Sequence[Tokens]]) -> Floats:
    sizes = lengths_of(references)
    caption, _, firsts = spread(np.zeros_like(sizes), sizes)
    ours = list(map(_without_hyphens, captions))
    theirs = list(map(_without_hyphens, chain.from_iterable(references)))
    alignments = _align([ours[number] for number in caption.tolist()], theirs)
    return np.column_stack(alignments)[np.lexsort((-alignments.score(), caption))[firsts]]


def _align(captions: Sequence[Tokens], references: Sequence[Tokens]) -> Alignment:
    """Each caption with the reference at the same place."""
    vocabulary = {word: n for n, word in enumerate(dict.fromkeys(chain(*captions, *references)))}
    ours, theirs = _side(captions, vocabulary), _side(references, vocabulary)
    i, j = _one_to_one(ours, theirs, *_same_stems(ours, theirs, list(vocabulary)))
    weights = np.array([_WEIGHTS.get(word, _CONTENT_WEIGHT) for word in vocabulary])
    share = np.where(ours.word[i] == theirs.word[j], 1.0, _STEM_WEIGHT)
    text, count = ours.text[i], len(captions)
    partner = np.full(len(ours.word), -2)  # not -1, which would seem to come just before their first word
    partner[i] = j
    chunks = np.bincount(text, (ours.place[i] == 0) | (partner[i - 1] != j - 1), count)
    matches = np.bincount(text, minlength=count)
    whole = (chunks == 1) & (matches == lengths_of(captions)) & (matches == lengths_of(references))
    return Alignment(
        caption_matched=np.bincount(text, share * weights[ours.word[i]], count),
        caption_length=np.bincount(ours.text, weights[ours.word], count),
        reference_matched=np.bincount(text, share * weights[theirs.word[j]], count),
        reference_length=np.bincount(theirs.text, weights[theirs.word], count),
        chunks=np.where(whole, 0.0, chunks),  # a whole match has no penalty
        matches=matches,
    )


def _side(texts: Sequence[Tokens], vocabulary: Mapping[str, int]) -> _Side:
    text, place, _ = spread(np.zeros(len(texts), np.int64), lengths_of(texts))
    word = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(texts)), np.int64, len(text))
    return _Side(word, text, place)


def _same_stems(ours: _Side, theirs: _Side, words: Sequence[str]) -> tuple[Integers, Integers]:
    """Every pair of entries, ours and theirs, that could be matched."""
    # Words of one stem share their first two letters, so only those that do are compared.
    starts: dict[str, int] = {}
    start = np.array([starts.setdefault(_plain(word[:2]), len(starts)) for word in words], np.int64)
    our_keys, their_keys = (side.text * len(starts) + start[side.word] for side in (ours, theirs))
    order = np.argsort(our_keys, kind="stable")
    first, last = (np.searchsorted(our_keys[order], their_keys, end) for end in ("left", "right"))
    j, found, _ = spread(first, last - first)
    i = order[found]
    distinct, which = np.unique(ours.word[i] * len(words) + theirs.word[j], return_inverse=True)
    same = [_same_stem(words[pair // len(words)], words[pair % len(words)]) for pair in distinct.tolist()]
    kept = np.array(same, bool)[which]
    return i[kept], j[kept]


def _one_to_one(ours: _Side, theirs: _Side, i: Integers, j: Integers) -> tuple[Integers, Integers]:
    """Where a word has a choice, takes the longest runs first, so that there are few chunks."""
    rivals = (np.bincount(i)[i] > 1) | (np.bincount(j)[j] > 1)
    contested = np.isin(ours.text[i], ours.text[i[rivals]])
    inexact, distance = ours.word[i] != theirs.word[j], np.abs(ours.place[i] - theirs.place[j])
    ranked = np.lexsort((j, i, distance, inexact, -_run_lengths(ours, i, j)))
    ranked = ranked[contested[ranked]]
    kept = np.flatnonzero(~contested).tolist()
    our_taken, their_taken = set(), set()
    for pair, our, their in zip(ranked.tolist(), i[ranked].tolist(), j[ranked].tolist(), strict=True):
        if our not in our_taken and their not in their_taken:
            our_taken.add(our)
            their_taken.add(their)
            kept.append(pair)
    chosen = np.array(kept, np.int64)
    return i[chosen], j[chosen]


def _run_lengths(ours: _Side, i: Integers, j: Integers) -> Integers:
    """For each pair, the length of the run of consecutive pairs that it is in."""
    order = np.lexsort((j, i - j))
    i, j = i[order], j[order]
    breaks = (np.diff(i, prepend=0) != 1) | (np.diff(j, prepend=-2) != 1) | (ours.place[i] == 0)
    run = np.cumsum(breaks)
    lengths = np.empty_like(run)
    lengths[order] = np.bincount(run)[run]
    return lengths


def _without_hyphens(tokens: Tokens) -> Tokens:
    if "-" not in "".join(tokens):
        return tokens
    split = ([token] if token.startswith("-") else token.split("-") for token in tokens)
    return [part for parts in split for part in parts if part]


def _same_stem(ours: str, theirs: str) -> bool:
    # Stemming is slow, and seldom needed: all of a stem but its last letter starts each of its words.
    return ours == theirs or (
        _plain(theirs).removeprefix("'").startswith(_plain(_stem(ours))[:-1]) and _stem(ours) == _stem(theirs)
    )


def _plain(word: str) -> str:
    """Stemming may turn a y into an i: `lying` is `lie`."""
    return word.replace("y", "i")


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    return _stemmer()(word)


@cache
def _stemmer() -> Callable[[str], str]:
    import snowballstemmer

    stem: Callable[[str], str] = snowballstemmer.stemmer("english").stemWord
    return stem
