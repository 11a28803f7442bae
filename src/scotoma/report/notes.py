"""What a reader must know before trusting a run's figures."""

from collections.abc import Iterator, Sequence

import pandas as pd

from scotoma.analysis.table import item_clusters
from scotoma.core.items import Item
from scotoma.core.text import plural, shorten
from scotoma.report.wording import skipped_probe
from scotoma.store.runs import RunRecord

_NOTABLE_SHARE = 0.05
_MOST_NAMED = 3


def write_notes(run: RunRecord, verdicts: pd.DataFrame, items: Sequence[Item]) -> list[str]:
    return [*_gaps(run, verdicts), *_replies(run, verdicts), *_data(run, items), *_model(run)]


def _gaps(run: RunRecord, verdicts: pd.DataFrame) -> Iterator[str]:
    failed = verdicts[verdicts.status == "error"]
    if len(failed):
        yield f"{plural(len(failed), 'request')} failed, and no figure counts them."
    for cause, count in failed.error.value_counts().head(_MOST_NAMED).items():
        ids = sorted(set(failed["item"][failed.error == cause]))
        named = ", ".join(ids[:_MOST_NAMED]) + (", ..." if len(ids) > _MOST_NAMED else "")
        where = f"{'items' if len(ids) > 1 else 'item'} {named}"
        yield f"{plural(count, 'failure')} on {where}: {shorten(cause, 300)}"
    if run.state.unfinished:
        yield (
            f"Unfinished: {', '.join(run.state.unfinished)}. "
            "The command that asked for these carries on where it left off, if run without --fresh."
        )


def _replies(run: RunRecord, verdicts: pd.DataFrame) -> Iterator[str]:
    counts = verdicts.status.value_counts()
    if cut := counts.get("truncated", 0):
        limit = run.definition["decoding"]["max_tokens"]
        replies = plural(cut, "reply", "replies")
        yield f"{replies} ended before an answer. Raise -M max_tokens (now {limit})."
    if (unread := counts.get("unparsed", 0)) > _NOTABLE_SHARE * len(verdicts):
        yield (
            f"No answer could be read from {unread / len(verdicts):.0%} of the replies, "
            "which count as not correct. `scotoma export` shows them."
        )


def _data(run: RunRecord, items: Sequence[Item]) -> Iterator[str]:
    if rows := run.state.skipped_rows:
        more = "; ..." if len(rows) > _MOST_NAMED else ""
        yield f"Skipped {plural(len(rows), 'bad row')}: {'; '.join(rows[:_MOST_NAMED])}{more}"
    yield from map(skipped_probe, run.state.skipped_probes)
    if keyless := sum(item.answer is None for item in items):
        yield f"With no key for {plural(keyless, 'item')}, only change is measured there."
    if (clusters := len(set(item_clusters(items)))) < len(items) / 4:
        yield (
            f"The {len(items)} items share pictures or pairs, and make only "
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
