"""`import`: replies that were made elsewhere become a run."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from scotoma import datasets
from scotoma.api.runs import Location, Run
from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.text import plural
from scotoma.engine.selection import fingerprint
from scotoma.importing import matching, saving
from scotoma.importing.entries import Entry, Given
from scotoma.importing.sources import read_results
from scotoma.store.imported import held_conditions
from scotoma.store.runs import load_items
from scotoma.store.workspace import open_workspace, workspace_exists, workspace_folder

log = logging.getLogger("scotoma")
_BAD_ROWS_SHOWN = 10
_LONGEST_NAME = 200
_NO_DATA = "none"  # the fingerprint of items that only their results describe, and that later files add to


class _Data(NamedTuple):
    source: str
    fingerprint: str
    items: Sequence[Item]
    bad_rows: Sequence[str] = ()


def import_run(
    results: Any,
    name: str,
    data: Any = None,
    workspace: Location | None = None,
    *,
    model: str | None = None,
    corruption: str | None = None,
    severity: int | None = None,
    columns: Mapping[str, str] | None = None,
    images: Location | None = None,
    data_columns: Mapping[str, str] | None = None,
    question: str | None = None,
    split: str | None = None,
    skip_bad: bool = False,
    fresh: bool = False,
) -> Run:
    """Grade replies that were made elsewhere, as a run. Each keyword is the flag of `scotoma import`.

    Args:
        results: A file, a folder or a list of those; a DataFrame; a list of dicts; or a mapping from id to
            reply. They hold COCO's or SEAM's results, or any replies as `id` and `reply`.
        name: The run's name. Importing more under the same name extends it.
        data: The items, as `load` takes them. They need no pictures. It may be left out when extending a
            run, and for results that hold their own questions.
        model: Who replied. Where the results name several models, it chooses one.
        corruption: With `severity`, what the pictures had undergone, where the records do not say.
        columns: Your columns for the replies' fields, such as `{"reply": "answer"}`.
        data_columns: The same for the fields of `data`.
        fresh: Replace the imported run of this name.
    """
    if not isinstance(name, str) or not name.strip() or not name.isprintable() or len(name) > _LONGEST_NAME:
        raise InputError(f"a run's name is 1 to {_LONGEST_NAME} printable characters")
    found = read_results(results, Given(columns or {}, corruption, severity))
    _check(found.bad_rows, skip_bad, bool(found.entries))
    entries, model = matching.of_one_model(found.entries, model)
    folder = workspace_folder(workspace)

    known = None if data is not None else _known_items(folder, name, fresh, entries, ", ".join(found.files))
    if not known:
        if data is None and len(found.with_questions) != 1:
            raise InputError("pass --data DATA, the items that these replies answer")
        source = found.with_questions[0] if data is None else data
        known = _read_data(source, images, skip_bad, columns=data_columns, question=question, split=split)

    matches = matching.match(entries, known.items)
    if data is None and matches.unmatched:
        matches.notes.append("without --data, only the items that the run already has are known")
    _check(matches.bad_rows, skip_bad, bool(matches.trials))
    skipped = [*known.bad_rows, *found.bad_rows, *matches.bad_rows, *matches.unmatched]
    job = saving.Import(
        model, known.source, known.fingerprint, known.items, matches.trials, found.files, skipped
    )
    with open_workspace(folder, create=True) as opened, opened.sole_writer(name):
        run = saving.save(opened, name, job, fresh=fresh)
        for note in (*found.notes, *matches.notes, *matching.gaps(known.items, held_conditions(opened, run))):
            log.warning("%s", note)
    return Run(name, folder)


def _read_data(source: Any, images: Location | None, skip_bad: bool, **options: Any) -> _Data:
    dataset = datasets.read(source, images=images, **options)
    if not dataset and not images and (unpictured := datasets.read(source, pictures=False, **options)):
        dataset = unpictured
        log.warning(
            "the pictures of %s are not at hand (--images names their folder). The report cannot show them, "
            "nor its intervals allow for items that share one",
            dataset.source,
        )
    for problem in dataset.problems:
        if problem.line is None and "--split" in problem.cause:
            log.warning("%s", problem)
    bad_rows = [str(problem) for problem in dataset.problems if problem.skipped]
    _check(bad_rows, skip_bad or isinstance(source, datasets.Dataset), bool(dataset))
    return _Data(dataset.source, fingerprint(dataset), dataset, bad_rows)


def _known_items(folder: Path, name: str, fresh: bool, entries: Sequence[Entry], files: str) -> _Data | None:
    """With no data given: the items of the run that is being extended, or those that the results describe."""
    described = matching.own_items(entries)
    if workspace_exists(folder) and not fresh:
        with open_workspace(folder) as opened:
            if run := saving.imported_run(opened, name):
                items = {item.id: item for item in load_items(opened, run)}
                if run.definition["data"] == _NO_DATA:
                    items |= {item.id: item for item in described if item.id not in items}
                return _Data(run.state.source, run.definition["data"], list(items.values()))
    return _Data(files, _NO_DATA, described) if described else None


def _check(bad_rows: Sequence[str], skip_bad: bool, any_left: bool) -> None:
    if not bad_rows and not any_left:
        raise InputError("there is nothing to import: the replies or the data are empty")
    if bad_rows and not (skip_bad and any_left):
        lines = [f"{plural(len(bad_rows), 'row')} cannot be imported:", *bad_rows[:_BAD_ROWS_SHOWN]]
        if len(bad_rows) > _BAD_ROWS_SHOWN:
            lines.append(f"and {len(bad_rows) - _BAD_ROWS_SHOWN:,} more")
        advice = "\nMend them, or pass --skip-bad (skip_bad=True) to go on without them." if any_left else ""
        raise InputError("\n  ".join(lines) + advice)
