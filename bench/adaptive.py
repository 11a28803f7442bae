"""How often --adaptive and even sampling find the three most harmful kinds, at a tenth of the full sweep."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))  # the simulation is the tests' own

from tests.support.sweeps import HARMS, score

SEEDS = 400


def main() -> None:
    for name, harms in HARMS.items():
        for label, adaptive in (("even", False), ("adaptive", True)):
            found, covered = score(harms, SEEDS, adaptive)
            print(
                f"{name}, {label}: found in {found / SEEDS:.1%} of {SEEDS} runs; "
                f"intervals cover {covered.mean():.1%}, and {covered.min():.1%} for the worst kind"
            )


if __name__ == "__main__":
    main()
