"""What a reader must know before trusting a run's figures."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from scotoma.core.items import Item
from scotoma.core.text import plural, shorten
from scotoma.core.trials import Authority
from scotoma.metrics.fields import is_json
from scotoma.probes.registry import classes_of, names_of
from scotoma.render.wording import skipped_probe
from scotoma.results.panels import panel_warning
from scotoma.results.tables import item_clusters
from scotoma.store.runs import OUT_OF_TIME, RunRecord
from scotoma.tasks.registry import TASKS

_NOTABLE_SHARE = 0.05
_MOST_NAMED = 3
_MOST_NOTES = 6


def write_notes(
    run: RunRecord,
    verdicts: pd.DataFrame,
    items: Sequence[Item],
    remarks: tuple[Counter[str], Counter[str]],
    at_chance: bool,
    checked: bool | None,
) -> list[str]:
    """`remarks` counts the replies by their notes and by the model that served them."""
    notes = [*_replies(run, verdicts), *_provider(*remarks), *_data(run, items)]
    for probe in dict.fromkeys(probe for name in verdicts.probe.unique() for probe in classes_of(name)):
        notes += probe.notes(verdicts, items)
    notes += [note for task in TASKS for note in task.notes(run, items)]
    if at_chance:
        has_categories = len({item.category for item in items}) > 1
        ending = ", so categories are not ranked." if has_categories else "."
        notes.append(f"As the items stand, its accuracy cannot be told from guessing{ending}")
    return [*notes, *_model(run), *_sweep(run, checked)]


def about_corrections(counts: Mapping[str, int]) -> Iterator[str]:
    parts = {
        "answers": f"the ground truth of {plural(counts['answers'], 'item')} is corrected",
        "other_fields": f"other fields of {plural(counts['other_fields'], 'item')} are corrected",
        "excluded": f"{plural(counts['excluded'], 'item is', 'items are')} excluded",
        "replies": f"a person has read {plural(counts['replies'], 'reply', 'replies')}",
    }
    if made := [text for name, text in parts.items() if counts[name]]:
        aside = plural(counts["trials_set_aside"], "trial is", "trials are")
        yield f"Corrections: {'; '.join(made)}." + f" As a result, {aside} set aside." * bool(
            counts["trials_set_aside"]
        )


def gaps(run: RunRecord, verdicts: pd.DataFrame) -> Iterator[str]:
    """What the run lacks, and how to get it."""
    failed = verdicts[verdicts.status == "error"]
    if len(failed):
        again = (
            f" `{run.state.command}` asks them again."
            if run.state.command and not run.state.unfinished
            else ""
        )
        yield f"{plural(len(failed), 'request')} failed, and no metric counts them.{again}"
    for cause, count in failed.error.value_counts().head(_MOST_NAMED).items():
        ids = sorted(set(failed["item"][failed.error == cause]))
        named = ", ".join(ids[:_MOST_NAMED]) + (", ..." if len(ids) > _MOST_NAMED else "")
        where = f"{'items' if len(ids) > 1 else 'item'} {named}"
        yield f"{plural(count, 'failure')} on {where}: {shorten(cause, 300)}"
    if run.state.server_unchecked:
        yield (
            "These are stored replies. The server may have another model by now, and the last command could "
            f"not check: {shorten(run.state.server_unchecked, 300)}"
        )
    if run.state.unfinished and run.is_imported:
        replied, planned = verdicts["item"].nunique(), run.state.planned_items
        lack = f"some replies are missing under {', '.join(run.state.unfinished)}"
        lack = f"{replied:,} of the {planned:,} items have replies" if replied < planned else lack
        yield f"This import is incomplete: {lack}. Import the rest under the same name."
    elif run.state.unfinished and run.state.spent_budget:
        yield (
            f"Stopped at --max-requests {run.state.spent_budget}. What was asked is a fair sample; "
            "the same command with a larger budget, or none, carries on."
        )
    elif run.state.unfinished and run.state.stopped == OUT_OF_TIME:
        yield "Stopped at --max-time. What was asked is a fair sample, and the same command carries on."
    elif run.state.unfinished:
        again = f"`{run.state.command}`" if run.state.command else "The command that asked for these"
        yield (
            f"Unfinished: {', '.join(run.state.unfinished)}. {again} carries on where it left off"
            + ("." if run.state.command else ", if run without --fresh.")
        )


def _replies(run: RunRecord, verdicts: pd.DataFrame) -> Iterator[str]:
    counts = verdicts.status.value_counts()
    if cut := counts.get("truncated", 0):
        captions = int(((verdicts.status == "truncated") & (verdicts.grader == "caption")).sum())
        now = f" (now {limit})" if (limit := run.definition["decoding"]["max_tokens"]) else ""
        advice = "" if run.is_imported else f" Raise -M max_tokens{now}."
        if run.state.token_limit:
            advice = " The model had no more room, or more room had not helped with such replies."
        if captions:
            yield f"The token limit cut off {plural(captions, 'caption')}, scored as far as written.{advice}"
        if cut > captions:
            yield f"{plural(cut - captions, 'reply', 'replies')} ended before an answer.{advice}"
    if again := run.state.cut_off.get("replies"):
        cut_before = plural(again, "reply", "replies")
        yield f"The default token limit cut off {cut_before}, asked again with more room."
    if run.state.judge:
        judged = verdicts[(verdicts.authority == Authority.JUDGE) & (verdicts.status != "error")]
        yield (
            f"The judge {run.state.judge['model']} read {plural(len(judged), 'reply', 'replies')} "
            f"that the rules left open, and found an answer in {(judged.status == 'answered').sum():,}."
        )
    if (unread := counts.get("unparsed", 0)) > _NOTABLE_SHARE * len(verdicts):
        is_final = run.state.judge or is_json(verdicts[verdicts.status == "unparsed"]).all()
        yield (
            f"No answer could be read from {unread / len(verdicts):.0%} of the replies, "
            "which count as not correct. `scotoma export` shows them"
            + ("." if is_final else ", and `scotoma regrade --judge MODEL` has a model read them.")
        )


def _provider(notes: Counter[str], served: Counter[str]) -> Iterator[str]:
    for note, count in notes.most_common(_MOST_NOTES):
        yield f"{shorten(note, 400).rstrip('.')} ({plural(count, 'reply', 'replies')})."
    if len(served) > 1:
        names = ", ".join(f"{name} ({count:,})" for name, count in served.most_common(_MOST_NOTES))
        yield f"The replies came from more than one model: {names}."


def _data(run: RunRecord, items: Sequence[Item]) -> Iterator[str]:
    yield from filter(None, [panel_warning(run, items)])
    if rows := run.state.skipped_rows:
        more = "; ..." if len(rows) > _MOST_NAMED else ""
        yield f"Skipped {plural(len(rows), 'bad row')}: {'; '.join(rows[:_MOST_NAMED])}{more}"
    yield from map(skipped_probe, run.state.skipped_probes)
    keyless = sum(not item.has_ground_truth for item in items)
    if keyless and not run.draws:
        yield f"With no ground truth for {plural(keyless, 'item')}, only change is measured there."
    if (clusters := len(set(item_clusters(items)))) < len(items) / 4:
        yield (
            f"The {len(items)} items share images or pairs, and make only "
            f"{plural(clusters, 'independent cluster')}. Intervals are wide and findings hard to reach."
        )


def _model(run: RunRecord) -> Iterator[str]:
    environments = run.state.environments
    yield from dict.fromkeys(each["warning"] for each in environments if "warning" in each)
    numerics = dict.fromkeys(
        f"{each['dtype']} on {each['device']}" for each in environments if "dtype" in each
    )
    if len(numerics) > 1:
        yield (
            f"Replies come from {' and '.join(numerics)}. "
            "Rounding alone can flip an answer; --fresh asks all again."
        )


def _sweep(run: RunRecord, checked: bool | None) -> Iterator[str]:
    if run.state.adaptive:
        is_raced = any(probe.races for spec in run.state.adaptive for probe in classes_of(names_of(spec)))
        race = (
            f"{_race(run.state.race)}Metrics over all kinds take an equal share of each. " if is_raced else ""
        )
        yield (
            f"This run was adaptive. {race}Its intervals are wider and its p-values larger, to hold "
            "under its "
            "stopping rule. The same command without --adaptive carries it on to the end."
        )
    elif run.needs_anytime_tests:
        yield (
            "Until the run is complete, its intervals are wider and its p-values larger, to "
            "hold wherever it stops."
        )
    if checked and run.state.checker:
        checker = run.state.checker["model"]
        yield f"A tuple that the references lack is wrong unless {checker} sees it in the clean image."
    elif checked is False:
        yield (
            "Every tuple that the references lack counts as wrong. "
            "Where the run has its images, `scotoma regrade` checks those tuples against them."
        )


def _race(outcome: Mapping[str, Sequence[str]] | None) -> str:
    if outcome is None:
        return "It has asked too little to rank the kinds. "
    found = (
        f"The largest drops are under {', '.join(outcome['top'])}"
        if outcome["top"]
        else "No kind shows a drop"
    )
    doubts = ", ".join(outcome["in_doubt"])
    return f"{found}; still in doubt: {doubts}. " if doubts else f"{found}, and no kind is left in doubt. "
