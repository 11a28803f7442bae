from collections import defaultdict
from itertools import permutations

import pytest
import snowballstemmer

from scotoma.grading.captions.meteor import Alignment, best_alignments


def aligned(caption, *references):
    return Alignment(*best_alignments([caption.split()], [[each.split() for each in references]])[0])


@pytest.mark.parametrize(
    ("caption", "reference", "chunks", "matches"),
    [
        ("a red bus", "a red bus", 0, 3),
        ("a red bus", "a red-bus", 0, 3),
        ("a red bus stops", "a red bus", 1, 3),
        ("one dog", "dog", 1, 1),
        ("a dog by a cat", "a cat near a dog", 2, 4),
        ("dog dog dog", "dog", 1, 1),
        ("dog", "door", 0, 0),
        ("", "dog", 0, 0),
        ("", "", 0, 0),
    ],
)
def test_words_pair_one_to_one_in_few_chunks(caption, reference, chunks, matches):
    assert aligned(caption, reference)[-2:] == (chunks, matches)


def test_the_best_reference_is_taken():
    assert aligned("a dog runs", "a cat", "a dog running", "dogs") == aligned("a dog runs", "a dog running")


def test_a_caption_is_aligned_alike_whatever_is_beside_it():
    pairs = [("dog", "dog"), ("a cat a", "a a cat"), ("", "cat"), ("cat dog", "dog cats"), ("a", "a a")] * 250
    together = best_alignments([ours.split() for ours, _ in pairs], [[theirs.split()] for _, theirs in pairs])
    assert [Alignment(*row) for row in together] == [aligned(*pair) for pair in pairs[:5]] * 250


def test_words_of_one_stem_match_though_few_are_stemmed():
    roots = ["l", "d", "sk", "tr", "hop", "happ", "poss", "cap", "rel", "organ", "gener", "geolog", "'caus"]
    endings = "y ie ies ying ied e ed ing ping iness ible ibility ably able ational ate ator ization ize ist"
    stem, families = snowballstemmer.stemmer("english").stemWord, defaultdict(list)
    for word in (root + ending for root in roots for ending in endings.split()):
        families[stem(word)].append(word)
    pairs = [pair for family in families.values() for pair in permutations(family, 2)]
    rows = best_alignments([[ours] for ours, _ in pairs], [[[theirs]] for _, theirs in pairs])
    assert ("lying", "lie") in pairs
    assert [pair for pair, row in zip(pairs, rows, strict=True) if not Alignment(*row).matches] == []
