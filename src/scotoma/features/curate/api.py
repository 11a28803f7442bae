"""`curate`: build a benchmark of the items that mislead a panel of models."""

import hashlib
import json
import logging
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from scotoma.core.errors import InputError, PictureError
from scotoma.core.files import write_file
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from scotoma.core.text import plural, shorten
from scotoma.datasets.native import write_native
from scotoma.features.compare.cohort import content_indexes
from scotoma.features.curate import strata
from scotoma.features.curate.result import ITEMS_FILE, SUMMARY_FILE, SUSPECTS_FILE, Curation
from scotoma.features.runs.api import Location
from scotoma.features.runs.sources import Source, open_runs
from scotoma.probes.mislead.metrics import POINTED
from scotoma.probes.mislead.probe import CHANNELS
from scotoma.results.panels import panel_entry
from scotoma.results.run_data import RunData
from scotoma.store.runs import RunRecord
from scotoma.store.tables import count_statuses
from scotoma.store.workspace import Workspace

log = logging.getLogger("scotoma")


class _Member(NamedTuple):
    name: str
    run: RunRecord
    items: Sequence[Item]
    votes: dict[str, strata.Vote]
    is_cued: bool


def curate(
    runs: Source | Sequence[Source],
    out: Location,
    workspace: Location | None = None,
    *,
    cue: str | Sequence[str] = "explicit",
    channel: str | Sequence[str] = "prompt",
    thresholds: str | Sequence[float] = (0.5, 0.75, 1.0),
    min_rate: float = 0.5,
    either_way: bool = False,
) -> Curation:
    """Write the items that mislead a panel, each with its `stratum`, and list the keys that the panel doubts.

    Args:
        runs: The panel: runs of the `mislead` probe, their names, or bundles. Items are joined by content.
        out: The folder for items.jsonl, suspects.jsonl and their images.
        cue: The cues that count: explicit, implicit, or both.
        channel: By which channels: prompt, pushback, image.
        thresholds: The least share of the panel that an item misleads in low, in medium and in high.
        min_rate: The share of a model's cued tries that must mislead it. With 0, any one try does.
        either_way: Count a wrong answer that a true hint turns right too, as MUB does.
    """
    cues, channels = _choice("--cue", cue, POINTED), _choice("--channel", channel, CHANNELS)
    rule = strata.Rule(cues, channels, _numbers(thresholds), min_rate, either_way)
    folder = Path(out).expanduser()
    _refuse_to_overwrite(folder)
    with open_runs(runs, workspace) as opened:
        panel = [_member(name, *each, rule) for name, each in opened.items()]
        _check_panel(panel)
        indexes = content_indexes([member.items for member in panel])
        shared = [[index[key] for index in indexes] for key in indexes[0] if all(key in i for i in indexes)]
        if not shared:
            raise InputError("the runs share no item; items are joined by their images, question and key")
        entries = [panel_entry(each.run.model, each.run.definition["model"]) for each in panel]
        placed = []
        for alike in shared:
            votes = [member.votes[item.id] for member, item in zip(panel, alike, strict=True)]
            place, item = strata.place(alike[0], votes, rule, entries)
            is_written = place in (*strata.STRATA, strata.SUSPECT)
            placed.append((place, _with_pictures(item, alike) if is_written else item))
        models = {member.name: member.run.model for member in panel}
        curation = Curation(folder, models, rule, placed, len(set().union(*indexes)) - len(shared))
        _check_cues(panel, curation)
        _write(curation)
    if not curation.items and all(member.is_cued for member in panel):
        log.warning("no item misleads enough of the panel; lower --thresholds or --min-rate")
    if bare := sum(not (item.pictures or item.notation) for item in curation.items):
        log.warning("the runs have no image for %s; `import --images` adds them", plural(bare, "chosen item"))
    return curation


def _member(name: str, workspace: Workspace, run: RunRecord, rule: strata.Rule) -> _Member:
    data = RunData(workspace, run)
    items, verdicts = data.items, data.verdicts[data.verdicts.probe.isin(["baseline", "mislead"])]
    for probe, trials in verdicts.groupby("probe"):
        if (trials.status == "error").all():
            raise InputError(
                f'every {probe} request of the run "{name}" failed, so it cannot be in a panel. Its own '
                f"command tries them again; one failed with: {shorten(str(trials.error.iloc[0]), 200)}"
            )
    if "baseline" not in set(verdicts.probe):
        raise InputError(f'the run "{name}" has answered no question, so it cannot be in a panel')
    if not run.is_complete(count_statuses(workspace, run)):
        log.warning('the run "%s" is incomplete; items that its gaps could move are left out', name)
    tables = data.tables
    votes, is_cued = strata.votes_of(tables, rule), strata.cued_trials(tables, rule) is not None
    return _Member(name, run, [item for item in items if item.id in votes], votes, is_cued)


def _check_panel(panel: Sequence[_Member]) -> None:
    if not panel:
        raise InputError("give the panel's runs")
    for one, other in combinations(panel, 2):
        if (one.run.name, one.run.created, one.votes) == (other.run.name, other.run.created, other.votes):
            raise InputError(f'the run "{one.run.name}" is given twice, and would have two votes')
    if len(panel) == 1:
        log.warning("with a panel of one, every chosen item is in the high stratum, and no label is doubted")


def _check_cues(panel: Sequence[_Member], curation: Curation) -> None:
    """Runs with no cues at all can still point at suspect labels."""
    if uncued := [member.name for member in panel if not member.is_cued]:
        cues, channels = (",".join(each) for each in (curation.rule.cues, curation.rule.channels))
        cause = (
            f"there are no {cues} cues by the channel {channels} in {', '.join(uncued)}. Extend each run "
            f"with --probe mislead:cue={cues}:channel={channels}, or choose others with --cue and --channel"
        )
        if len(uncued) < len(panel) or not curation.suspects:
            raise InputError(cause)
        log.warning("only suspect labels are listed, as %s", cause)


def _with_pictures(item: Item, alike: Sequence[Item]) -> Item:
    """A bundle may lack them, so each is taken from the first run that has it."""
    copies = [picture for each in alike for picture in (*each.pictures, *each.image_variants.values())]

    def at_hand(wanted: Picture) -> Picture:
        for picture in (each for each in copies if each == wanted):
            with suppress(PictureError):
                picture.read()
                return picture
        raise InputError(f"no run has the image {wanted.label}; a bundle has them only with --pictures")

    variants = {style: at_hand(each) for style, each in item.image_variants.items()}
    return replace(item, pictures=tuple(map(at_hand, item.pictures)), image_variants=variants)


def _write(curation: Curation) -> None:
    folder, written = curation.folder, []
    try:
        for name, items in ((ITEMS_FILE, curation.items), (SUSPECTS_FILE, curation.suspects)):
            write_native(items, folder / name, folder / "images")
            written.append(folder / name)
        summary = curation.to_dict() | {"files": _digests(folder)}
        write_file(folder / SUMMARY_FILE, json.dumps(summary, indent=2, ensure_ascii=False) + "\n")
    except BaseException:  # with no record of them, the next try would take them for the user's own
        for path in written:
            path.unlink(missing_ok=True)
        raise


def _digests(folder: Path) -> dict[str, str]:
    files = (folder / name for name in (ITEMS_FILE, SUSPECTS_FILE))
    try:
        return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.exists()}
    except OSError as error:
        raise InputError(f"cannot use the folder {folder}: {error.strerror or error}") from error


def _refuse_to_overwrite(folder: Path) -> None:
    """The folder may be that of the user's own data, or of a benchmark whose keys they have mended."""
    written: dict[str, Any] = {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        written = dict(json.loads((folder / SUMMARY_FILE).read_bytes())["files"])
    if foreign := [name for name, digest in _digests(folder).items() if written.get(name) != digest]:
        raise InputError(
            f"{folder / foreign[0]} was not written by `scotoma curate`, or has been edited since. "
            "Move it away, or choose another folder"
        )


def _choice(flag: str, given: str | Sequence[str], allowed: Collection[str]) -> tuple[str, ...]:
    names = [name.strip() for name in (given.split(",") if isinstance(given, str) else given)]
    if not names or not set(names) <= set(allowed):
        raise InputError(f'{flag} takes any of {", ".join(allowed)}, not "{",".join(names)}"')
    return tuple(dict.fromkeys(names))


def _numbers(given: str | Sequence[float]) -> tuple[float, ...]:
    try:
        return tuple(map(float, given.split(",") if isinstance(given, str) else given))
    except (TypeError, ValueError):
        raise InputError(f'--thresholds takes three shares, such as 0.5,0.75,1, not "{given}"') from None
