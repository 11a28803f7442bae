"""Which description fits?

A description counts three features. Each has two neighbouring counts, found in two options each, and any two
options differ in two features: so none is the centre of the others, and no one feature settles the answer.
The options come first, each with a molecule in stock, and then the key.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from scotoma.suites.notation.chemistry.features import FEATURES
from scotoma.suites.notation.chemistry.molecule import Molecule
from scotoma.suites.notation.chemistry.supply import batches
from scotoma.suites.notation.domain import Question

Counts = tuple[int, ...]
Profile = dict[int, int]  # the counts that are beyond dispute, by place in FEATURES

CHANGED = ((0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0))
TRIES = 60
SMALLEST_STOCK = 200  # of our own molecules; below it, only the commonest counts would fill four options


def questions(random: Random, files: Sequence[Path]) -> Iterator[Question]:
    stock: list[tuple[Molecule, Profile]] = []
    for batch in batches(random, files):
        stock += [(molecule, _profile(molecule)) for molecule in batch]
        while len(stock) > (0 if files else SMALLEST_STOCK) and (found := _stocked_options(random, stock)):
            features, options, holders = found
            key = random.randrange(4)
            molecule, _ = stock.pop(random.choice(holders[key]))
            yield _ask(molecule, features, options, key)
    # The last of a user's molecules, or all of a short file, fill no four options. Each gets its own.
    for molecule, profile in stock:
        features, options = _borrowed_options(random, profile, stock)
        yield _ask(molecule, features, options, options.index(tuple(profile[each] for each in features)))


def _profile(molecule: Molecule) -> Profile:
    structure = molecule.structure()
    counts = {at: feature.count(structure) for at, feature in enumerate(FEATURES)}
    return {at: count for at, count in counts.items() if count is not None}


def _stocked_options(
    random: Random, stock: list[tuple[Molecule, Profile]]
) -> tuple[list[int], list[Counts], list[list[int]]] | None:
    """Three features, four options, and for each option the places in the stock of molecules that fit it."""
    for _ in range(TRIES):
        features, counts = _some_counts(random, random.choice(stock)[1])
        options = _options_around(random, counts)
        first, second, third = features
        holders = defaultdict(list)
        for place, (_, profile) in enumerate(stock):
            holders[profile.get(first), profile.get(second), profile.get(third)].append(place)
        fitting = [holders[a, b, c] for a, b, c in options]
        if all(fitting):
            return features, options, fitting
    return None


def _borrowed_options(
    random: Random, profile: Profile, stock: list[tuple[Molecule, Profile]]
) -> tuple[list[int], list[Counts]]:
    """The wrong counts are another molecule's, and so are as usual as the right ones."""
    for _ in range(TRIES):
        _, other = random.choice(stock)
        differing = [feature for feature in profile if other.get(feature) not in (None, profile[feature])]
        if len(differing) >= 3:
            features = sorted(random.sample(differing, 3))
            return features, _options(random, [(profile[each], other[each]) for each in features])
    features, counts = _some_counts(random, profile)
    return features, _options_around(random, counts)


def _some_counts(random: Random, profile: Profile) -> tuple[list[int], Counts]:
    features = sorted(random.sample(sorted(profile), 3))
    return features, tuple(profile[feature] for feature in features)


def _options_around(random: Random, counts: Counts) -> list[Counts]:
    return _options(random, [(count, count + random.choice((-1, 1)) if count else 1) for count in counts])


def _options(random: Random, pairs: list[tuple[int, int]]) -> list[Counts]:
    options = [tuple(pair[side] for pair, side in zip(pairs, sides, strict=True)) for sides in CHANGED]
    return random.sample(options, 4)


def _ask(molecule: Molecule, features: list[int], options: list[Counts], key: int) -> Question:
    named = [FEATURES[feature] for feature in features]
    definitions = [feature.definition for feature in named if feature.definition]
    text = " ".join(["Which description fits this molecule? All counts are exact.", *definitions])
    sentences = [
        "It has {}, {} and {}.".format(*(each.phrase(n) for each, n in zip(named, counts, strict=True)))
        for counts in options
    ]
    return molecule.ask(text, sentences, key)
