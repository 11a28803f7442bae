"""The tallies of BLEU, CIDEr and ROUGE-L."""

from collections.abc import Mapping, Sequence, Sized
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ORDERS = 4
_SIGMA = 6.0  # of CIDEr-D's penalty on a difference in length
_SHIFT = 32  # two numbers are packed into one key

Tokens = Sequence[str]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

_BETA = 1.2


class _Counts(NamedTuple):
    """The n-grams of one order: a row for each that a text holds, sorted by text and then n-gram."""

    keys: Integers  # the text and the n-gram, packed
    counts: Integers

    @property
    def texts(self) -> Integers:
        return self.keys >> _SHIFT

    @property
    def grams(self) -> Integers:
        return self.keys & ((1 << _SHIFT) - 1)


class Overlap(NamedTuple):
    """A row for each caption."""

    length: Integers
    reference_length: Integers  # the one nearest to the caption's
    hits: Floats  # a column for each order, clipped to what one reference holds
    cider: Floats


class NgramIndex:
    """The references of a whole data set, image by image."""

    def __init__(self, references: Sequence[Sequence[Tokens]]) -> None:
        texts = list(chain.from_iterable(references))
        self._sizes = np.array([len(each) for each in references], dtype=np.int64)
        self._firsts = np.cumsum(self._sizes) - self._sizes
        self._lengths = lengths_of(texts)
        self._words = {word: number for number, word in enumerate(dict.fromkeys(chain.from_iterable(texts)))}
        self._grams, self._counts = _count(texts, self._words, [np.empty(0, np.int64)] * ORDERS)
        picture_of = np.repeat(np.arange(len(references)), self._sizes)
        self._weights, self._norms = [], []
        for grams, rows in zip(self._grams, self._counts, strict=True):
            held, _ = np.unique(picture_of[rows.texts] << _SHIFT | rows.grams, return_counts=True)
            # The last entry stands for every n-gram that no reference holds.
            pictures = np.bincount(held & ((1 << _SHIFT) - 1), minlength=len(grams) + 1)
            weights = np.log(len(references)) - np.log(np.maximum(pictures, 1))
            self._weights.append(weights)
            self._norms.append(_norms_of(rows, weights[rows.grams], len(texts)))

    def overlap(self, pictures: Sequence[int], captions: Sequence[Tokens]) -> Overlap:
        """Each caption against the references of its image, which is given by its number."""
        sizes, firsts = self._sizes[list(pictures)], self._firsts[list(pictures)]
        lengths = lengths_of(captions)
        hits, cider = np.zeros((len(captions), ORDERS)), np.zeros(len(captions))
        for order, rows in enumerate(_count(captions, self._words, self._grams)[1]):
            if not len(rows.keys):
                break
            texts, known = rows.texts, self._counts[order]
            weights = self._weights[order].take(rows.grams, mode="clip")
            # From here on there is an entry for each row and each of its image's references.
            row, reference, starts = spread(firsts[texts], sizes[texts])
            place = _find(known.keys, reference << _SHIFT | rows.grams[row])
            theirs = np.zeros(len(row), np.int64)
            theirs[place >= 0] = known.counts[place[place >= 0]]
            shared = np.minimum(rows.counts[row], theirs)
            hits[:, order] = np.bincount(texts, np.maximum.reduceat(shared, starts), len(captions))

            caption = texts[row]
            norms = _norms_of(rows, weights, len(captions))[caption] * self._norms[order][reference]
            # CIDEr takes a length in pairs of words.
            gap = np.maximum(lengths[caption], 1) - np.maximum(self._lengths[reference], 1)
            likeness = shared * theirs * weights[row] ** 2 / norms * np.exp(-(gap**2) / (2 * _SIGMA**2))
            cider += np.bincount(caption, likeness, len(captions))
        return Overlap(lengths, self._nearest(lengths, firsts, sizes), hits, cider * 10 / ORDERS / sizes)

    def _nearest(self, lengths: Integers, firsts: Integers, sizes: Integers) -> Integers:
        """The length of the reference nearest in length, or of the shorter of two."""
        caption, reference, starts = spread(firsts, sizes)
        theirs = self._lengths[reference]
        ranked = np.abs(theirs - lengths[caption]) << _SHIFT | theirs
        return np.minimum.reduceat(ranked, starts) & ((1 << _SHIFT) - 1)


def _count(
    texts: Sequence[Tokens], words: Mapping[str, int], known: Sequence[Integers]
) -> tuple[list[Integers], list[_Counts]]:
    """Each order's distinct n-grams, and their counts.

    An n-gram is the number of its first n-1 words, packed with its last word. Its own number is its place
    among the `known` of its order, or lies beyond them.
    """
    tokens = list(chain.from_iterable(texts))
    numbers = {word: words.get(word, len(words) + new) for new, word in enumerate(dict.fromkeys(tokens))}
    word = np.fromiter(map(numbers.__getitem__, tokens), np.int64, len(tokens))
    lengths = lengths_of(texts)
    text, ends = np.repeat(np.arange(len(texts)), lengths), np.repeat(np.cumsum(lengths), lengths)
    start, gram = np.arange(len(tokens)), np.zeros(len(tokens), np.int64)
    found, counts = [], []
    for order, table in enumerate(known):
        fits = start + order < ends[start]
        start = start[fits]
        distinct, which = np.unique(gram[fits] << _SHIFT | word[start + order], return_inverse=True)
        place = _find(table, distinct)
        gram = np.where(place >= 0, place, len(table) + np.arange(len(distinct)))[which]
        found.append(distinct)
        counts.append(_Counts(*np.unique(text[start] << _SHIFT | gram, return_counts=True)))
    return found, counts


def lengths_of(texts: Sequence[Sized]) -> Integers:
    return np.fromiter(map(len, texts), np.int64, len(texts))


def _norms_of(rows: _Counts, weights: Floats, texts: int) -> Floats:
    """The length of each text's vector. It is 1 for the zero vector, whose products are 0 anyway."""
    squares = np.bincount(rows.texts, (rows.counts * weights) ** 2, texts)
    return np.sqrt(np.where(squares > 0, squares, 1.0))


def _find(table: Integers, keys: Integers) -> Integers:
    """Each key's place in a sorted table, or -1."""
    if not len(table):
        return np.full(len(keys), -1)
    place = np.searchsorted(table, keys)
    return np.where(table.take(place, mode="clip") == keys, place, -1)


def spread(firsts: Integers, sizes: Integers) -> tuple[Integers, Integers, Integers]:
    """Lists ranges one after another: whose each entry is, its value, and where each range starts."""
    starts = np.cumsum(sizes) - sizes
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (firsts - starts)[owner], starts


def rouge_l(caption: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """The F-measure of the best precision and the best recall, which may come from different references."""
    places: dict[str, int] = {}
    for place, word in enumerate(caption):
        places[word] = places.get(word, 0) | 1 << place
    everywhere = (1 << len(caption)) - 1
    longest, recall = 0, 0.0
    for reference in references:
        # The longest common subsequence, with a row of its table held as the bits of one number.
        row = everywhere
        for mask in filter(None, map(places.get, reference)):
            matched = row & mask
            row = (row + matched) | (row - matched)
        if common := len(caption) - (row & everywhere).bit_count():
            longest, recall = max(longest, common), max(recall, common / len(reference))
    if not longest:
        return 0.0
    precision = longest / len(caption)
    return (1 + _BETA**2) * precision * recall / (recall + _BETA**2 * precision)
