"""Check a tuple against the picture: what the image-text model is shown, and the cosine that counts as seen."""

from collections.abc import Mapping

from scotoma.grading.captions.graphs import Fact

DEFAULT_CHECKER = "google/siglip-base-patch16-224"


def phrase(fact: Fact) -> str:
    return "a photo of a " + " ".join(reversed(fact) if len(fact) == 2 else fact)


def thresholds(spec: str) -> Mapping[int, float] | None:
    """The cosine at or over which a tuple of each length counts as seen in the clean picture."""
    if spec == DEFAULT_CHECKER:
        return dict.fromkeys((1, 2, 3), 0.03)  # not calibrated yet
    return dict.fromkeys((1, 2, 3), 0.25) if "clip" in spec.lower() else None
