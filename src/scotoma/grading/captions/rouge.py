"""ROUGE-L, as COCO's scripts define it."""

from collections.abc import Sequence

_BETA = 1.2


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
