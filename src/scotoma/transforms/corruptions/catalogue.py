"""Our own corruptions, with each one's settings at severities 1 to 5."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np
from PIL import Image


@dataclass(frozen=True)
class BuiltIn:
    """The function `name` in the module `family`, which is imported on first use since it needs OpenCV."""

    name: str
    family: str
    settings: dict[str, Sequence[float]]
    extra: bool = False  # outside the standard 15
    version: int = 1  # part of cache keys: raise it whenever the pixels change

    def __call__(self, image: Image.Image, severity: int, rng: np.random.Generator) -> Image.Image:
        function = getattr(import_module(f"scotoma.transforms.corruptions.{self.family}"), self.name)
        settings = {name: values[severity - 1] for name, values in self.settings.items()}
        return Image.fromarray(function(np.asarray(image), rng, **settings))


# Hendrycks and Dietterich, 2019.
IMAGENET_C = (
    BuiltIn("gaussian_noise", "noise", {"std": (0.08, 0.12, 0.18, 0.26, 0.38)}),
    BuiltIn("shot_noise", "noise", {"photons": (60, 25, 12, 5, 3)}),
    BuiltIn("impulse_noise", "noise", {"share": (0.03, 0.06, 0.09, 0.17, 0.27)}),
    BuiltIn("defocus_blur", "blur", {"radius": (3, 4, 6, 8, 10), "softness": (0.1, 0.5, 0.5, 0.5, 0.5)}),
    BuiltIn(
        "glass_blur",
        "blur",
        {"sigma": (0.7, 0.9, 1, 1.1, 1.5), "reach": (1, 2, 2, 3, 4), "passes": (2, 1, 3, 2, 2)},
    ),
    BuiltIn("motion_blur", "blur", {"radius": (10, 15, 15, 15, 20), "sigma": (3, 5, 8, 12, 15)}),
    BuiltIn("zoom_blur", "blur", {"step": (0.01, 0.01, 0.02, 0.02, 0.03), "steps": (11, 15, 10, 12, 10)}),
    BuiltIn(
        "snow",
        "weather",
        {
            "mean": (0.1, 0.2, 0.55, 0.55, 0.55),
            "zoom": (3, 2, 4, 4.5, 2.5),
            "cut_off": (0.5, 0.5, 0.9, 0.85, 0.85),
            "radius": (10, 12, 12, 12, 12),
            "sigma": (4, 4, 8, 8, 12),
            "photo": (0.8, 0.7, 0.7, 0.65, 0.55),
        },
    ),
    BuiltIn("frost", "weather", {"photo": (1, 0.8, 0.7, 0.65, 0.6), "ice": (0.4, 0.6, 0.7, 0.7, 0.75)}),
    BuiltIn("fog", "weather", {"strength": (1.5, 2, 2.5, 2.5, 3), "decay": (2, 2, 1.7, 1.5, 1.4)}),
    BuiltIn("brightness", "weather", {"added": (0.1, 0.2, 0.3, 0.4, 0.5)}),
    BuiltIn("contrast", "digital", {"factor": (0.4, 0.3, 0.2, 0.1, 0.05)}),
    BuiltIn("elastic_transform", "digital", {"gain": (12.5, 16.25, 21.25, 25, 30)}),
    BuiltIn("pixelate", "digital", {"scale": (0.6, 0.5, 0.4, 0.3, 0.25)}),
    BuiltIn("jpeg_compression", "digital", {"quality": (25, 18, 15, 10, 7)}),
    BuiltIn("speckle_noise", "noise", {"std": (0.15, 0.2, 0.35, 0.45, 0.6)}, extra=True),
    BuiltIn("gaussian_blur", "blur", {"sigma": (1, 2, 3, 4, 6)}, extra=True),
    BuiltIn(
        "spatter",
        "weather",
        {
            "mean": (0.65, 0.65, 0.65, 0.65, 0.67),
            "std": (0.3, 0.3, 0.3, 0.3, 0.4),
            "sigma": (4, 3, 2, 1, 1),
            "cut_off": (0.69, 0.68, 0.68, 0.65, 0.65),
            "water": (0.6, 0.6, 0.5, 0, 0),
        },
        extra=True,
    ),
    BuiltIn(
        "saturate", "digital", {"factor": (0.3, 0.1, 2, 5, 20), "offset": (0, 0, 0, 0.1, 0.2)}, extra=True
    ),
)

# What real inputs suffer. These run only when they or their family are named.
EVERYDAY = (
    BuiltIn("skew", "document", {"degrees": (2, 4, 8, 13, 20), "tilt": (0.02, 0.05, 0.1, 0.16, 0.24)}),
    BuiltIn(
        "shadow",
        "document",
        {
            "depth": (0.3, 0.46, 0.62, 0.76, 0.88),
            "share": (0.35, 0.42, 0.5, 0.58, 0.66),
            "softness": (0.05, 0.04, 0.03, 0.022, 0.015),
        },
    ),
    BuiltIn("low_resolution", "document", {"scale": (0.6, 0.45, 0.35, 0.27, 0.2)}),
    BuiltIn(
        "faded_print",
        "document",
        {"ink": (0.72, 0.55, 0.4, 0.29, 0.2), "unevenness": (0.3, 0.48, 0.65, 0.8, 0.92)},
    ),
    BuiltIn("slight_crop", "framing", {"share": (0.01, 0.02, 0.03, 0.04, 0.05)}),
    BuiltIn("slight_resize", "benign", {"scale": (0.95, 0.9, 0.85, 0.8, 0.75)}),
    BuiltIn("reencode", "benign", {"quality": (95, 90, 85, 80, 70)}),
)
CATALOGUE = (*IMAGENET_C, *EVERYDAY)

# These move what the image shows. The two blurs smear it to one side.
GEOMETRIC = frozenset({"skew", "slight_crop", "elastic_transform", "zoom_blur", "motion_blur"})
RECOLOURING = frozenset({"saturate"})
# How a kind can remove the evidence for an answer, rather than make it harder to see.
LOSSES = {
    "slight_crop": "cuts off the image's edges",
    "saturate": "removes or changes colours",
    "brightness": "turns light areas white",
    "faded_print": "erases thin strokes",
    **dict.fromkeys(("snow", "frost", "spatter"), "covers parts of the image"),
    **dict.fromkeys(("pixelate", "low_resolution"), "erases small details"),
    **{each.name: "erases small details" for each in IMAGENET_C if each.family == "blur"},
}
