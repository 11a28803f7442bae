"""Guessers that see a task's questions and options, and never its pictures or notation.

    accuracies = guess(list(islice(task(Random(0), []), 1000)), {"most marks": count_marks})
    assert max(accuracies.values()) <= ceiling(1000), accuracies

Whatever a guesser learns, it learns on other items than those it is scored on. A tie earns its expected
share, so no figure holds the luck of a coin.
"""

import math
import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression

CHANCE = 0.25
LIMIT = 0.32  # on 1,000 items
FOLDS = 4


def ceiling(count):
    """The limit on 1,000 items, and on fewer a limit as many standard errors above chance."""
    return CHANCE + (LIMIT - CHANCE) * math.sqrt(max(1, 1000 / count))


def guess(questions, tricks=None):
    """Each guesser's held-out accuracy, by name.

    A trick is `f(text, options)` and gives a number for each option. It is tried as "take the highest", as
    "take the rank that is most often right", and as a feature for the classifiers.
    """
    seen = [(question.text, question.options) for question in questions]
    right = np.eye(4, dtype=bool)[[question.key for question in questions]]
    measures = {
        name: np.array([measure(*each) for each in seen], dtype=float)
        for name, measure in (MEASURES | (tricks or {})).items()
    }
    scores = {name: measures[name] for name in tricks or {}}
    for name, values in measures.items():
        scores[f"{name}, best rank"] = _held_out(_best_rank, _rank_shares(values), right)
    options = np.array([options for _, options in seen], dtype=object)
    scores["usual values"] = _held_out(_usual, options, right)
    with_text = np.array([[f"{text}\n{each}" for each in options] for text, options in seen], dtype=object)
    scores["usual values for the question"] = _held_out(_usual, with_text, right)
    scores["classifier, trees"] = _held_out(_trees, _relative_features(measures), right)
    scores["classifier, words"] = _held_out(_words, _word_features(seen), right)
    return {name: _accuracy(values, right) for name, values in scores.items()}


def best(accuracies):
    """The strongest guesser's name and accuracy."""
    return max(accuracies.items(), key=lambda each: each[1])


def numbers(text):
    return [float(each) for each in re.findall(r"(?<![\w.])[-+]?\d+(?:\.\d+)?|\d+", text.replace("−", "-"))]


def _tokens(text):
    return re.findall(r"\w+|[^\w\s]", text.lower())


def _values(options):
    """The sum of each option's numbers, which for a lone number is that number."""
    return np.array([sum(numbers(option)) for option in options])


def _to_the_others(alike):
    def measure(text, options):
        return [sum(alike(one, other) for other in options if other != one) for one in options]

    return measure


def _shared_tokens(one, other):
    first, second = Counter(_tokens(one)), Counter(_tokens(other))
    return (first & second).total() / max(1, (first | second).total())


def _same_places(one, other):
    return sum(a == b for a, b in zip(_tokens(one), _tokens(other), strict=False))


def _shared_runs(one, other):
    # Letters for short options such as moves; tokens for long ones, where letters would be slow.
    pair = (one, other) if len(one) + len(other) < 24 else (_tokens(one), _tokens(other))
    return SequenceMatcher(None, *pair, autojunk=False).ratio()


def _gap_to_nearest(text, options):
    values = _values(options)
    return np.sort(abs(values[:, None] - values), axis=1)[:, 1]


def _roundness(text, options):
    return [sum(value % step == 0 for step in (2, 5, 10, 100)) for value in _values(options)]


MEASURES = {
    "place": lambda text, options: range(4),
    "value": lambda text, options: _values(options),
    "magnitude": lambda text, options: abs(_values(options)),
    "alphabetical order": lambda text, options: [sorted(options).index(option) for option in options],
    "length": lambda text, options: [len(option) for option in options],
    "tokens": lambda text, options: [len(_tokens(option)) for option in options],
    "distance from the mean": lambda text, options: abs(_values(options) - _values(options).mean()),
    "gap to the nearest value": _gap_to_nearest,
    "roundness": _roundness,
    "tokens shared with the others": _to_the_others(_shared_tokens),
    "places shared with the others": _to_the_others(_same_places),
    "runs shared with the others": _to_the_others(_shared_runs),
    "overlap with the question": lambda text, options: [
        len(set(_tokens(option)) & set(_tokens(text))) for option in options
    ],
    "distance from the question's numbers": lambda text, options: [
        min((abs(value - number) for number in numbers(text)), default=0) for value in _values(options)
    ],
}


def _accuracy(scores, right):
    chosen = np.isclose(scores, scores.max(axis=1, keepdims=True), rtol=0, atol=1e-9)
    return float(((chosen & right).sum(axis=1) / chosen.sum(axis=1)).mean())


def _held_out(learn, features, right):
    scores = np.zeros(right.shape)
    fold = np.arange(len(right)) * FOLDS // len(right)
    for held in range(FOLDS):
        test = fold == held
        scores[test] = learn(features[~test], right[~test], features[test])
    return scores


def _rank_shares(values):
    """For each item, option and rank, the chance that the option has the rank when ties fall at random."""
    values = values.round(9)
    below = (values[:, :, None] > values[:, None, :]).sum(axis=2, keepdims=True)
    level = (values[:, :, None] == values[:, None, :]).sum(axis=2, keepdims=True)
    return ((below <= np.arange(4)) & (np.arange(4) < below + level)) / level


def _best_rank(shares, right, asked):
    return asked[:, :, shares[right].sum(axis=0).argmax()]


def _usual(options, right, asked):
    offered, won = Counter(options.ravel()), Counter(options[right])
    return [[(won[option] + 1) / (offered[option] + 4) for option in row] for row in asked]


def _relative_features(measures):
    columns = []
    for values in measures.values():
        spread = np.ptp(values, axis=1, keepdims=True)
        columns += [values, values - values.mean(axis=1, keepdims=True), _rank_shares(values) @ np.arange(4)]
        columns.append(np.broadcast_to(spread, values.shape))
    values = measures["value"]
    step = np.diff(np.sort(values, axis=1), axis=1).min(axis=1, keepdims=True)
    columns.append(values / np.maximum(step, 1e-6))  # a step that is a share of the key betrays it
    return np.stack(columns, axis=2)


def _trees(features, right, asked):
    model = HistGradientBoostingClassifier(max_iter=30, max_depth=4, learning_rate=0.2, random_state=0)
    model.fit(features.reshape(right.size, -1), right.ravel())
    return model.decision_function(asked.reshape(len(asked) * 4, -1)).reshape(-1, 4)


def _word_features(seen):
    """Each option's tokens, token pairs and first letters by place; also crossed with the question's."""
    frequency = Counter(token for text, _ in seen for token in set(_tokens(text)))
    rows = np.empty((len(seen), 4), dtype=object)
    for row, (text, options) in enumerate(seen):
        telling = sorted({token for token in _tokens(text) if frequency[token] < 0.9 * len(seen)})[:8]
        for place, option in enumerate(options):
            tokens = _tokens(option)
            rows[row, place] = [
                *tokens,
                *(f"{a} {b}" for a, b in pairwise(tokens)),
                *(f"{at}={letter}" for at, letter in enumerate(option[:6])),
                *(f"{word}&{token}" for word in telling for token in tokens[:8]),
            ]
    return rows


def _words(rows, right, asked):
    hashed = FeatureHasher(2**14, input_type="string").transform
    model = LogisticRegression(C=0.3, solver="liblinear").fit(hashed(rows.ravel()), right.ravel())
    return model.decision_function(hashed(asked.ravel())).reshape(-1, 4)
