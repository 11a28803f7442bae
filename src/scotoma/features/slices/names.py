"""Say in words what sets a slice's items apart. A name describes a slice, and does not explain it."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from scotoma.core.items import PICTURE_MARKER, Item
from scotoma.features.slices.columns import Group
from scotoma.features.slices.proposals import Mask
from scotoma.grading.captions.graphs.lemmas import singular
from scotoma.grading.captions.graphs.lists import words
from scotoma.stats.clusters import Floats

# Words of place and number stay in: they are often what a model is weak at.
_EMPTY = words("""
    a an the this that these those some any is are was were be been being am do does did has have had of in on
    at to for from by with as and or but if it its he she they his her their them there you your we what which
    who whom can could will would should image picture photo photograph shown show shows following while very
    into up out off other one another
""")
# Chinese and Japanese have no spaces, so each character stands alone.
_WORD = re.compile(r"how many|how much|[\u3040-\u30ff\u4e00-\u9fff]|[^\W\d_\u3040-\u30ff\u4e00-\u9fff]{2,30}")
_WIDTH = 64
_singular = lru_cache(maxsize=65_536)(singular)

_SUBJECTS = """
    people, a crowd, children, a close-up of a face, hands, dogs, cats, birds, horses, farm animals,
    wild animals, insects, sea life, flowers, trees, fruit, vegetables, a meal on a plate, fast food,
    cakes and sweets, drinks, cars, trucks and buses, trains, aircraft, boats, bicycles and motorcycles,
    street signs, buildings, towers and clocks, furniture, computers and phones, tools and machines, toys,
    clothes, bags and luggage, products in packaging, ball sports, winter sports, water sports, skating,
    musical instruments, a kitchen, a bathroom, a bedroom, a living room, an office, a shop, a restaurant,
    a city street, a road, a field, a forest, mountains, a beach, open water, the sky, snow
"""
_LOOKS = """
    a dark photo, an overexposed photo, a blurry photo, a black and white photo, a night scene, a foggy scene,
    a close-up, a distant view, a view from above, a cluttered scene, an object on a plain background,
    an indoor scene, an outdoor scene, a reflection, a collage, mostly red, mostly green, mostly blue,
    mostly yellow
"""
_MADE = """
    a painting, a cartoon, a line drawing, a 3D rendering, simple geometric shapes, arrows,
    a repeating pattern, large letters, a page of text, handwriting, a receipt, a form, a table of numbers,
    a bar chart, a line chart, a pie chart, a diagram, a graph of nodes and edges, a map, a screenshot,
    a logo, a poster, an equation, a chess board, sheet music, a chemical structure, a medical scan,
    a microscope image, a satellite image
"""

_MOST_PHRASES = 2
_MOST_WORDS = 3
_FITTING = 0.15  # the share of the vocabulary that may describe a slice at all
_LEAST_LEAD = 0.4  # over the other items' cosines with a phrase, in their standard deviations
_LEAST_SHARE = 0.25  # of a slice's items that must have a word
_MOSTLY = 0.7
_LONG = 45


def words_in(text: str) -> set[str]:
    return {
        _singular(word) for word in _WORD.findall(PICTURE_MARKER.sub(" ", text).lower()) if word not in _EMPTY
    }


def words_of(item: Item) -> set[str]:
    texts = (item.question, *item.references, item.prompt_implicit, item.prompt_explicit)
    return words_in(" ".join(filter(None, texts)))


def word_vectors(bags: Sequence[Collection[str]]) -> Floats:
    """TF-IDF, cut down by a singular value decomposition. A row with no words is all zeros."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    vectors = np.zeros((len(bags), _WIDTH))
    if any(bags):
        weights = TfidfVectorizer(analyzer=sorted).fit_transform(bags)
        axes = randomized_svd(weights, min(_WIDTH, *weights.shape), random_state=0)[2]
        vectors[:, : len(axes)] = normalize(weights @ axes.T)
    return vectors


def _entries(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",")]


# By the name that is shown, the phrase that is embedded.
PHRASES = {name: f"a photo of {name}" for name in _entries(_SUBJECTS)} | {
    name: f"this is {name}" for name in _entries(_LOOKS) + _entries(_MADE)
}


def name_of(inside: Mask, cosines: Floats | None, groups: Sequence[Group]) -> str:
    """`cosines` has a row for each item and a column for each phrase, with NaN where there is no image."""
    parts = [] if cosines is None else _phrases(inside, cosines)
    shares = np.array([inside[group.rows].sum() for group in groups]) / inside.sum()
    others = np.array([(~inside[group.rows]).sum() for group in groups]) / max(1, (~inside).sum())
    telling = [at for at in np.argsort(others - shares, kind="stable") if shares[at] >= 2 * others[at]]
    fields = [groups[at].name for at in telling if groups[at].kind == "field" and shares[at] >= _MOSTLY]
    least = _LEAST_SHARE * (2 if parts else 1)  # beside a phrase, a word must add something
    own = [groups[at].value for at in telling if groups[at].kind == "word" and shares[at] >= least]
    own = [word for word in own if word not in words_in(" ".join(parts))]
    details = f"mostly {fields[0]}" if fields else ", ".join(own[:_MOST_WORDS])
    if not parts:
        return details or "a mixed group"
    names = [", ".join(some) + (details and f" ({details})") for some in (parts, parts[:1])]
    return names[len(names[0]) > _LONG]


def _phrases(inside: Mask, cosines: Floats) -> list[str]:
    pictured = ~np.isnan(cosines[:, 0])
    own, others = cosines[inside & pictured], cosines[~inside & pictured]
    if 2 * len(own) < inside.sum():
        return ["no image"]
    if not len(others):
        return ["with a picture"]
    means = own.mean(axis=0)
    leads = means - others.mean(axis=0)
    # A lead alone would pick phrases that fit no image, only these a little less badly.
    fits = (means >= np.quantile(means, 1 - _FITTING)) & (leads > _LEAST_LEAD * others.std(axis=0))
    best = [at for at in np.argsort(-leads, kind="stable") if fits[at]][:_MOST_PHRASES]
    return [list(PHRASES)[at] for at in best if 2 * leads[at] >= leads[best[0]]]
