"""The options' probabilities, from the likeliest tokens that a provider lists."""

import math
from collections.abc import Sequence

# A token that the model wrote, and the likeliest ones at its place with their log probabilities.
Step = tuple[str, Sequence[tuple[str, float]]]

MOST_LISTED = 20


def label_shares(steps: Sequence[Step], text: str, labels: Sequence[str]) -> dict[str, float] | None:
    """Each label's share at the first place where the answer has one. A label that is not listed gets 0."""
    answer = text.rpartition("</think>")[2].strip()
    # Some servers list the tokens of the thoughts too, which come first.
    start = "".join(token for token, _ in steps).rfind(answer)
    if not answer or "<think>" in answer or start < 0:
        return None
    spellings = {label: label for label in labels}
    spellings |= {
        form: label for label in labels if len(label) > 1 for form in (label.lower(), label.upper())
    }
    end = 0
    for token, listed in steps:
        end += len(token)
        if end > start and token.strip() in spellings:
            weights = dict.fromkeys(labels, 0.0)
            for other, log_probability in listed:
                if other.strip() in spellings:
                    weights[spellings[other.strip()]] += math.exp(min(log_probability, 0))
            total = sum(weights.values())
            # With only the chosen token listed, its share of 1 would say nothing.
            if len(listed) > 1 and total > 0:
                return {label: weight / total for label, weight in weights.items()}
            return None
    return None
