"""Caption metrics, as sums over images: any subset or resample of them is then scored by adding rows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from scotoma.core.errors import InputError
from scotoma.core.text import plural, shorten
from scotoma.grading.captions import meteor
from scotoma.grading.captions.ngrams import ORDERS, Floats, NgramIndex, rouge_l
from scotoma.grading.captions.treebank import tokenize

_LENGTHS = ("length", "reference_length")
_HITS = tuple(f"hits{order + 1}" for order in range(ORDERS))
_GRAMS = tuple(f"grams{order + 1}" for order in range(ORDERS))
_METEOR = tuple(f"meteor_{name}" for name in meteor.Alignment._fields)

COLUMNS = ("captions", *_LENGTHS, *_HITS, *_GRAMS, "cider", "rouge_l", *_METEOR)


class Score(NamedTuple):
    columns: tuple[str, ...]
    # Takes the sums of those columns, in that order along the last axis of an array of any shape.
    combine: Callable[[Floats], Floats]


def _bleu(orders: int, totals: Floats) -> Floats:
    # The small terms are those of COCO's scripts, and keep an empty count from dividing by zero.
    totals = np.asarray(totals, dtype=np.float64)
    precisions = (totals[..., 2 : 2 + orders] + 1e-15) / (totals[..., 2 + orders :] + 1e-9)
    brevity = np.exp(np.minimum(0, 1 - (totals[..., 1] + 1e-9) / (totals[..., 0] + 1e-15)))
    return np.asarray(precisions.prod(axis=-1) ** (1 / orders) * brevity)


def _mean(totals: Floats) -> Floats:
    total, count = np.moveaxis(np.asarray(totals, dtype=np.float64), -1, 0)
    return np.asarray(total / np.where(count > 0, count, np.nan))


def _meteor(totals: Floats) -> Floats:
    return np.asarray(meteor.Alignment(*np.moveaxis(np.asarray(totals, dtype=np.float64), -1, 0)).score())


SCORES: Mapping[str, Score] = {
    "bleu1": Score((*_LENGTHS, *_HITS[:1], *_GRAMS[:1]), partial(_bleu, 1)),
    "bleu4": Score((*_LENGTHS, *_HITS, *_GRAMS), partial(_bleu, ORDERS)),
    "meteor_stem": Score(_METEOR, _meteor),
    "rouge_l": Score(("rouge_l", "captions"), _mean),
    "cider": Score(("cider", "captions"), _mean),
}


class Corpus:
    """A data set's references. CIDEr's weights are frozen on them all, so that subsets can be compared."""

    def __init__(self, references: Mapping[str, Sequence[str]]) -> None:
        if bare := [item_id for item_id, texts in references.items() if not len(texts)]:
            raise InputError(f"there are no references for {_named(bare)}")
        self._numbers = {item_id: number for number, item_id in enumerate(references)}
        self._tokens = [list(map(tokenize, texts)) for texts in references.values()]
        self._ngrams = NgramIndex(self._tokens)

    def table(self, captions: Iterable[tuple[str, str]], columns: Sequence[str] = COLUMNS) -> Floats:
        """A row of tallies for each item id and caption."""
        listed = list(captions)
        if not listed:
            return np.zeros((0, len(columns)))
        pictures = [self._numbers[item_id] for item_id, _ in listed]
        tokens = [tokenize(caption) for _, caption in listed]
        references = [self._tokens[picture] for picture in pictures]
        overlap = self._ngrams.overlap(pictures, tokens)
        found: dict[str, Any] = {
            "captions": np.ones(len(listed)),
            "length": overlap.length,
            "reference_length": overlap.reference_length,
            "cider": overlap.cider,
            "rouge_l": list(map(rouge_l, tokens, references)),
        }
        found.update(zip(_HITS, overlap.hits.T, strict=True))
        found.update((name, np.maximum(overlap.length - order, 0)) for order, name in enumerate(_GRAMS))
        if set(columns) & set(_METEOR):
            found.update(zip(_METEOR, meteor.best_alignments(tokens, references).T, strict=True))
        return np.column_stack([found[name] for name in columns])


def caption_scores(
    candidates: Mapping[Any, str],
    references: Mapping[Any, Sequence[str]],
    metrics: Sequence[str] = (*SCORES, "tuple_f1"),
) -> dict[str, float]:
    """Score raw captions against their references, as a corpus.

    Args:
        candidates: One caption for each id. The ids 7 and "7" are the same.
        references: A list of captions for each id. As in COCO's scripts, those with no candidate are left
            out, also from CIDEr's weights.
        metrics: Which of bleu1, bleu4, meteor_stem, rouge_l, cider and tuple_f1 to give; all by default.
    """
    wanted = [metrics] if isinstance(metrics, str) else list(metrics)
    if unknown := [name for name in wanted if name not in (*SCORES, "tuple_f1")]:
        raise InputError(
            f'there is no caption metric "{unknown[0]}"; there are {", ".join(SCORES)}, tuple_f1'
        )
    captions, known = _paired(candidates, references)
    scores = {}
    if columns := list({column for name in wanted if name in SCORES for column in SCORES[name].columns}):
        totals = dict(zip(columns, Corpus(known).table(captions.items(), columns).sum(axis=0), strict=True))
        for name in set(wanted) & set(SCORES):
            scores[name] = float(SCORES[name].combine(np.array([totals[c] for c in SCORES[name].columns])))
    if "tuple_f1" in wanted:
        from scotoma.grading.captions.tuples import tuple_f1

        scores["tuple_f1"] = fmean(tuple_f1(caption, known[item_id]) for item_id, caption in captions.items())
    return {name: scores[name] for name in wanted}


def _paired(candidates: Any, references: Any) -> tuple[dict[str, str], dict[str, list[str]]]:
    said, known = _by_id(candidates, "candidates"), _by_id(references, "references")
    if not said:
        raise InputError("there are no candidates to score")
    if bare := [item_id for item_id in said if not known.get(item_id)]:
        raise InputError(f"there are no references for {_named(bare)}")
    if unfit := [item_id for item_id, texts in said.items() if len(texts) != 1]:
        raise InputError(f"a candidate is one caption, which is not so for {_named(unfit)}")
    return {item_id: texts[0] for item_id, texts in said.items()}, {
        item_id: known[item_id] for item_id in said
    }


def _by_id(given: Any, what: str) -> dict[str, list[str]]:
    if not hasattr(given, "items"):
        raise InputError(f"the {what} should be a mapping from id to text, not a {type(given).__name__}")
    found: dict[str, list[str]] = {}
    for item_id, value in given.items():
        several = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
        texts = list(value) if several else [value]
        if not all(isinstance(text, str) for text in texts):
            raise InputError(f"the {what} should be text, which is not so for {_named([str(item_id)])}")
        if str(item_id) in found:
            raise InputError(f"the {what} have the id {item_id} twice")
        found[str(item_id)] = texts
    return found


def _named(ids: Sequence[str]) -> str:
    more = f" and {plural(len(ids) - 5, 'other')}" if len(ids) > 5 else ""
    return f"{'ids' if len(ids) > 1 else 'id'} {', '.join(shorten(each, 40) for each in ids[:5])}{more}"
