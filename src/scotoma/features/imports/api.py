"""`import`: replies that were made elsewhere become a run."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from scotoma import datasets
from scotoma.core.errors import InputError
from scotoma.core.items import Item, as_text
from scotoma.core.text import plural
from scotoma.core.trials import Condition
from scotoma.core.trust import check_items
from scotoma.datasets.dataset import quote
from scotoma.engine.sampling import Where, fingerprint
from scotoma.features.imports import circular, embedded_items, matching, rules, storage
from scotoma.features.imports.drawings import arrange
from scotoma.features.imports.entries import Entry, Given
from scotoma.features.imports.sources import holds, read_results
from scotoma.features.run.planning import grader_given
from scotoma.features.runs.api import Location, Run
from scotoma.features.runs.bundles import restore_bundle
from scotoma.grading import with_grader
from scotoma.grading.rubric import wants_judge
from scotoma.probes.draw import DRAW
from scotoma.store.bundles import is_bundle
from scotoma.store.imported import held_prompts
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
    has_ids: bool = True  # or else the items' ids are their row numbers
    rule: str | None = None  # of its benchmark, if its name tells
    grader: str | None = None  # the `--grader` of the run that holds the items


def import_run(
    results: Any,
    name: str | None = None,
    data: Any = None,
    workspace: Location | None = None,
    *,
    model: str | None = None,
    corruption: str | None = None,
    severity: int | None = None,
    columns: Mapping[str, str] | None = None,
    where: Where | None = None,
    images: Location | None = None,
    data_columns: Mapping[str, str] | None = None,
    question: str | None = None,
    split: str | None = None,
    skip_bad: bool = False,
    fresh: bool = False,
    grader: str | None = None,
    ids_only: bool = False,
    trust_code: bool = False,
) -> Run:
    """Grade replies that were made elsewhere, as a run. Each keyword is the flag of `scotoma import`.

    Args:
        results: A file, a folder or a list of those; a DataFrame; a list of dicts; or a mapping from id to
            reply. They hold any replies as `id` and `reply`, or the results of a benchmark's own script,
            Inspect, lmms-eval or VLMEvalKit. Or a bundle, which is restored as it was.
        name: The run's name. Importing more under the same name extends it. A bundle has its own.
        data: The items, as `load` takes them. They need no images. It may be left out when extending a
            run, and for results that hold their own questions.
        model: Who replied. Where the results name several models, it chooses one.
        corruption: With `severity`, what the images had undergone, where the records do not say.
        columns: Your columns for the replies' fields, such as `{"reply": "answer"}`.
        where: The records to take, by their own columns: `{"split": "dev"}`, or "split=dev,test".
        data_columns: As `columns`, for the fields of `data`.
        fresh: Replace the imported run of this name.
        grader: For the items that name none, in place of their benchmark's rule.
        ids_only: Join replies to items by id alone, and check no prompt, image name or ground truth.
        trust_code: Import the `python:` graders that the items name.
    """
    folder, bundle = workspace_folder(workspace), _bundle_among(results)
    if name is None and not bundle:
        raise InputError("name the run with --name N")
    if name is not None and not (
        isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME
    ):
        raise InputError(f"a run's name is 1 to {_LONGEST_NAME} printable characters")
    if bundle or name is None:
        given = (data, model, corruption, severity, columns, where, images, data_columns, question, split)
        if (
            grader
            or ids_only
            or any(each is not None and not (isinstance(each, dict | tuple) and not each) for each in given)
        ):
            raise InputError("a bundle is restored as it is, and takes only --name and --fresh")
        return Run(restore_bundle(bundle, folder, name, fresh=fresh), folder)

    conditions, has_data = _conditions(where or {}), data is not None
    held, drawings = _held(folder, name) if not fresh else (None, [])
    has_items = has_data or bool(held and held.fingerprint != _NO_DATA)
    found = read_results(results, Given(columns or {}, corruption, severity, conditions, has_items))
    _check(found.bad_rows, skip_bad, bool(found.entries))
    entries, model = matching.of_one_model(found.entries, model, has_data=has_items)
    reading = {"images": images, "columns": data_columns, "question": question}
    entries, bad_items = (entries, []) if has_items else embedded_items.with_items(entries, **reading)
    _check(bad_items, skip_bad, bool(entries))

    entries, rearranged = arrange(entries, drawings)
    known = _read_data(data, skip_bad, split=split, **reading) if has_data else _known_items(held, entries)
    if has_data or images:
        _check_images(known, images)
    grader = grader_given(grader, None)
    items = _with_graders(known, held, entries, grader)
    check_items(known.source, items, trust_code, grader)

    matches = matching.match(entries, items, has_ids=known.has_ids, ids_only=ids_only)
    if not has_data and any(entry.item is None for entry in entries) and matches.left_out:
        matches.notes.append("without --data, only the items that the run already has are known")
    _check(matches.bad_rows, skip_bad, bool(matches.trials))
    job = storage.Import(
        model,
        known.source,
        known.fingerprint,
        items,
        matches.trials,
        found.files,
        skipped_rows=[*known.bad_rows, *found.bad_rows, *bad_items, *matches.bad_rows, *matches.left_out],
        expected=_expected(items, conditions),
        planned=0 if conditions or has_items else sum({e.benchmark: e.planned for e in entries}.values()),
        grader=grader,
    )
    with open_workspace(folder, create=True) as opened, opened.sole_writer(name):
        gaps = storage.save(opened, name, job, fresh=fresh)
    for note in (*found.notes, *rearranged, *matches.notes, *gaps):
        log.warning("%s", note)
    return Run(name, folder)


def _read_data(source: Any, skip_bad: bool, **options: Any) -> _Data:
    dataset = embedded_items.read_items(source, **options)
    for problem in dataset.problems:
        if problem.line is None and "--images" not in problem.cause:  # an import needs no images
            log.warning("%s", problem)
    bad_rows = [str(problem) for problem in dataset.problems if problem.skipped]
    _check(bad_rows, skip_bad or isinstance(source, datasets.Dataset), bool(dataset))
    has_ids = "id" in dataset.columns or not dataset.columns
    rule = rules.rule_of(Path(dataset.source).stem) if dataset.layout == "VLMEvalKit" else None
    return _Data(dataset.source, fingerprint(dataset), dataset, bad_rows, has_ids, rule)


def _check_images(known: _Data, images: Location | None) -> None:
    if not (absent := [item.absent_images[0] for item in known.items if item.absent_images]):
        return
    if images and not any(item.pictures for item in known.items):
        raise InputError(f"--images: {images} holds none of the items' images, such as {quote(absent[0])}")
    log.warning(
        "the images of %s are not at hand, so the report cannot show them (--images names their folder)",
        plural(len(absent), "item"),
    )


def _with_graders(
    known: _Data, held: _Data | None, entries: Sequence[Entry], grader: str | None
) -> list[Item]:
    """Each item's own grader, or else `--grader`, or else its benchmark's rule. A run keeps those it has."""
    if held and grader and grader != held.grader:
        raise InputError(
            "the run was not imported with this --grader. Leave it out, and then `scotoma regrade`"
        )
    items = list(known.items)
    if known.fingerprint != _NO_DATA and len(told := {entry.rule for entry in entries}) == 1:
        rule = told.pop() or known.rule
        items = [rules.with_rule(item, rule) for item in items]
    if grader := grader or (held and held.grader):
        if wants_judge(Item("", grader=grader)) and not held:
            raise InputError(
                "an import asks no model. Import without --grader, and then `scotoma regrade --judge`"
            )
        items = with_grader(items, grader)
    stored = {item.id: item for item in held.items} if held and held.fingerprint == known.fingerprint else {}
    return [replace(item, grader=stored[item.id].grader) if item.id in stored else item for item in items]


def _expected(items: Sequence[Item], conditions: Mapping[str, Sequence[str]]) -> list[Item]:
    """The items that should have a reply. `--where` leaves out those that have the field and differ in it."""
    copies = circular.copies_among(items)
    return [
        item
        for item in items
        if item.id not in copies
        and all(
            (text := item.text_of(name)) is None or holds(text, each) for name, each in conditions.items()
        )
    ]


def _bundle_among(results: Any) -> Any:
    sources = results if isinstance(results, list | tuple) else [results]
    bundle = next(filter(is_bundle, sources), None)
    if bundle and len(sources) > 1:
        raise InputError(f"{bundle} is a bundle, which is a whole run; import it alone")
    return bundle


def _conditions(where: Where) -> dict[str, list[str]]:
    if isinstance(where, Mapping):
        listed = {
            name: each if isinstance(each, list | tuple | set) else [each] for name, each in where.items()
        }
        return {name: [as_text(value) or "" for value in values] for name, values in listed.items()}
    pairs = [text.partition("=") for text in ([where] if isinstance(where, str) else where)]
    if not all(name.strip() and values.strip() for name, _, values in pairs):
        raise InputError("--where takes FIELD=VALUE[,VALUE]")
    return {name.strip(): values.split(",") for name, _, values in pairs}


def _held(folder: Path, name: str) -> tuple[_Data | None, list[tuple[str, Condition, str]]]:
    """The items and the drawings of the run that is being extended, if one is."""
    if workspace_exists(folder):
        with open_workspace(folder) as opened:
            if run := storage.imported_run(opened, name):
                data = _Data(
                    run.state.source,
                    run.definition["data"],
                    load_items(opened, run),
                    grader=run.definition.get("grader"),
                )
                return data, held_prompts(opened, run, DRAW)
    return None, []


def _known_items(held: _Data | None, entries: Sequence[Entry]) -> _Data:
    """With no data given: the items of the run that is being extended, or those that the results describe."""
    described = matching.own_items(entries)
    if not held:
        if not described:
            raise InputError("pass --data DATA, the items that these replies answer")
        return _Data(", ".join(dict.fromkeys(entry.source for entry in entries)), _NO_DATA, described)
    if held.fingerprint != _NO_DATA:
        return held
    ids = {item.id for item in held.items}
    return held._replace(items=[*held.items, *(item for item in described if item.id not in ids)])


def _check(bad_rows: Sequence[str], skip_bad: bool, any_left: bool) -> None:
    if not bad_rows and not any_left:
        raise InputError("there is nothing to import: the replies or the data are empty")
    if bad_rows and not (skip_bad and any_left):
        lines = [f"{plural(len(bad_rows), 'row')} cannot be imported:", *bad_rows[:_BAD_ROWS_SHOWN]]
        if len(bad_rows) > _BAD_ROWS_SHOWN:
            lines.append(f"and {len(bad_rows) - _BAD_ROWS_SHOWN:,} more")
        advice = "\nMend them, or pass --skip-bad (skip_bad=True) to go on without them." if any_left else ""
        raise InputError("\n  ".join(lines) + advice)
