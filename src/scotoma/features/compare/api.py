"""Compare runs."""

from collections.abc import Sequence

from scotoma.core.errors import InputError
from scotoma.features.compare import result
from scotoma.features.compare.formats import Comparison
from scotoma.features.compare.loader import read_entrants
from scotoma.features.compare.requirements import Requirement
from scotoma.features.compare.selectors import selectors_named
from scotoma.features.compare.verdicts import TOLERANCE, Rules
from scotoma.features.runs.api import Location
from scotoma.features.runs.sources import Source, open_runs
from scotoma.features.tracking.api import open_tracker
from scotoma.results.failure_modes import Thresholds


def compare(
    runs: Source | Sequence[Source],
    *,
    metric: str | Sequence[str] = (),
    by: str | Sequence[str] = (),
    table: str | None = None,
    gate: bool = False,
    margin: float | None = None,
    tolerance: float | None = None,
    require: str | Sequence[str] = (),
    max_changed: float | str | None = None,
    strict: bool = False,
    weak_under: float = Thresholds().accuracy,
    weak_pairs_under: float = Thresholds().pair_accuracy,
    track: str | None = None,
    workspace: Location | None = None,
) -> Comparison:
    """Compare runs on the items that they share. Each keyword is a flag of `scotoma compare`.

    A run is a `Run`, a name, or a bundle's path; NAME stands for every NAME/LABEL. To gate, give OLD and NEW.
    """
    tracker = open_tracker(track)
    requirements = [Requirement.parse(text) for text in _listed(require)]
    gate = gate or max_changed is not None
    is_gated = gate or bool(requirements)
    if not is_gated and (strict or margin is not None or tolerance is not None):
        raise InputError("--margin, --tolerance and --strict are for the gate; add --gate")
    if is_gated and table:
        raise InputError("--table is for a leaderboard, not for the gate")
    rules = Rules(
        margin or 0, TOLERANCE if tolerance is None else tolerance, requirements, strict, _share(max_changed)
    )
    for flag, threshold in (("--weak-under", weak_under), ("--weak-pairs-under", weak_pairs_under)):
        if not 0 <= threshold <= 1:
            raise InputError(f"{flag} takes a share from 0 to 1, such as 0.8")

    with open_runs(runs, workspace) as opened:
        _check_count(list(opened), gate, is_gated, bool(table))
        entrants = read_entrants(opened)
        gauges = [gauge for each in entrants for gauge in each.gauges.values()] if metric else []
        selectors = [each for text in _listed(metric) for each in selectors_named(text, gauges)]
        thresholds = Thresholds(weak_under, weak_pairs_under)
        found = Comparison(
            result.compare(entrants, selectors, _listed(by), rules if is_gated else None, thresholds, table)
        )
    if tracker:
        tracker.log_comparison(found)
    return found


def _listed(texts: str | Sequence[str] | None) -> list[str]:
    return [texts] if isinstance(texts, str) else list(dict.fromkeys(texts or ()))


def _share(given: float | str | None) -> float | None:
    if given is None:
        return None
    text = str(given).strip()
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f'--max-changed takes a share such as 0.05 or 5%, not "{text}"') from None


def _check_count(names: Sequence[str], gate: bool, is_gated: bool, is_table: bool) -> None:
    given = f"{len(names)}: {', '.join(names)}" if names else "none"
    if gate and len(names) != 2:
        raise InputError(f"--gate takes two runs, OLD and then NEW, but got {given}")
    if is_gated and len(names) not in (1, 2):
        raise InputError(f"--require takes NEW, or OLD and then NEW, but got {given}")
    if len(names) < (1 if is_gated or is_table else 2):
        raise InputError(f"give at least two runs to compare, not {given}")
