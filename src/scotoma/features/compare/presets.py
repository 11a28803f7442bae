"""The figures of the papers' tables."""

from collections.abc import Sequence

from scotoma.core.errors import InputError
from scotoma.features.compare.cohort import Cohort
from scotoma.features.compare.profile import Profile
from scotoma.features.compare.selectors import Selector

TABLES = MUB, SEAM, AMVICC = ("mub", "seam", "amvicc")
_STRATUM = "stratum"


def preset(
    table: str, cohort: Cohort, selectors: Sequence[Selector], by: Sequence[str], profile: Profile | None
) -> tuple[list[Selector], list[str]]:
    """The table's `--metric` and `--by`."""
    if table not in TABLES:
        raise InputError(f'there is no table "{table}"; the tables are {", ".join(TABLES)}')
    if selectors or len(by) > (table != AMVICC):
        takes = "no --by" if table == AMVICC else "one --by at most"
        raise InputError(f"--table {table} chooses its own figures; it takes no --metric, and {takes}")
    if table == AMVICC:
        if profile is None:
            raise InputError("--table amvicc needs graded items with categories")
        return [], []
    probe = "mislead" if table == MUB else "modality"
    if not (having := [trials for trials in cohort.having(probe).values() if len(trials)]):
        raise InputError(f"--table {table} needs runs made with --probe {probe}, on items that they share")
    if table == SEAM:
        names = ["modality.accuracy", "modality.agreement", "modality.chance_agreement:modes=l-v"]
        return list(map(Selector.parse, names)), list(by)
    cued = [trials[trials.cue.isin(["explicit", "implicit"])] for trials in having]
    if not any(map(len, cued)):
        raise InputError("--table mub needs explicit or implicit cues in every run that has --probe mislead")
    channels = sorted({channel for trials in cued for channel in trials.channel.dropna()})
    levels = ":cue=explicit,implicit" + (
        f":channel={','.join(channels)}" if set(channels) - {"prompt"} else ""
    )
    names = ["baseline.accuracy", f"mislead.misleading_rate{levels}", f"mislead.correction_rate{levels}"]
    has_strata = any(item.text_of(_STRATUM) for items in cohort.items.values() for item in items)
    return list(map(Selector.parse, names)), list(by) or [_STRATUM] * has_strata
