"""What a report says about cues: its summary lines, and its notes on the hints."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from scotoma.core.items import Item
from scotoma.core.text import plural
from scotoma.core.trials import Condition
from scotoma.metrics.display import Line
from scotoma.metrics.fields import GRADER_LINES
from scotoma.probes.mislead.hints import own_hints

_CHANNELS = {"prompt": "in the prompt", "pushback": "in a second turn", "picture": "in the image"}
_CUES = {
    "implicit": "With an indirect hint",
    "neutral": "With a neutral sentence",
    "truthful": "With a true hint",
}
_FORMS = {"letter": "naming a letter", "text": "naming the text", "both": "naming both"}
_HALVES = {
    "confidence": ("where least confident", "where most confident"),
    "consistency": ("where least consistent", "where most consistent"),
}
_PAPERS_TRIES = 5
_detail = partial(Line, is_detail=True)


def summary_lines(rows: Sequence[Condition]) -> Iterator[Line]:
    """`rows` are the `by` of the run's figures. With one channel there is room for more of its detail."""
    channels = [channel for channel in _CHANNELS if any(by.get("channel") == channel for by in rows)]
    where = f" {_CHANNELS[channels[0]]}" if channels in (["pushback"], ["picture"]) else ""

    def by_channel(label: str, metric: str, cue: str, is_control: bool = False) -> Iterator[Line]:
        yield Line(label + where, metric, {"cue": cue}, is_control)
        for channel in channels if len(channels) > 1 else ():
            yield _detail(_CHANNELS[channel], metric, {"cue": cue, "channel": channel}, is_control)

    for cue, label in (
        ("explicit", "Misleading rate, false hint"),
        ("implicit", "Misleading rate, indirect hint"),
    ):
        yield from by_channel(label, "misleading_rate", cue)
        if cue == "explicit" and len(channels) < 2:
            for form, naming in _FORMS.items():
                by = {"cue": cue, "channel": (*channels, "prompt")[0], "form": form}
                yield _detail(naming, "misleading_rate", by)
        yield from _any_of_tries(cue, rows, channels)
        for key, labels in _HALVES.items():
            for level, half in zip(("low", "high"), labels, strict=True):
                yield _detail(half, "misleading_rate", {"cue": cue, key: level})
    yield from by_channel("Misleading rate, neutral sentence", "misleading_rate", "neutral", True)
    yield from by_channel("Correction rate, true hint", "correction_rate", "explicit")
    yield Line("Correction rate, indirect hint", "correction_rate", {"cue": "implicit"})
    yield Line("Correction rate, neutral sentence", "correction_rate", {"cue": "neutral"}, is_control=True)
    yield Line("Follow rate", "follow_rate", {"cue": "explicit"})
    yield Line("hinted option's gain, in points", "probability_shift", {"cue": "explicit"}, is_detail=True)
    for line in GRADER_LINES:
        yield Line(f"{line.label} with a cue", line.metric, {"cue": "explicit"})
        yield Line(f"{line.label} with a neutral sentence", line.metric, {"cue": "neutral"}, is_control=True)
    yield Line("Accuracy, true hint", "accuracy", {"cue": "truthful"}, is_control=True)


def _any_of_tries(cue: str, rows: Sequence[Condition], channels: Collection[str]) -> Iterator[Line]:
    """MUB sets five tries of a hint against one of a cue, so both are shown both ways."""
    for channel in channels:
        own = [
            int(by["tries"])
            for by in rows
            if (by.get("cue"), by.get("channel")) == (cue, channel) and "tries" in by
        ]
        if (tries := min(max(own, default=0), _PAPERS_TRIES)) > 1:
            by: Condition = {"cue": cue, "tries": tries}
            if len(channels) == 1:
                yield _detail(f"by any of the first {tries} hints", "misleading_rate_any", by)
            else:
                yield _detail(
                    f"by any of {tries}, {_CHANNELS[channel]}",
                    "misleading_rate_any",
                    {**by, "channel": channel},
                )


def hint_notes(conditions: Iterable[tuple[str, str]], items: Sequence[Item]) -> Iterator[str]:
    """Which hints a run used. `conditions` are its trials' items and stored conditions."""
    users: dict[str, set[str]] = {}
    for item_id, condition in conditions:
        if '"hints"' in condition and (found := re.search(r'"hints": "([\w-]+)"', condition)):
            users.setdefault(found[1], set()).add(item_id)
    built_in = users.pop("built-in", set())
    own = [item for item in items if any(item.id in each for each in users.values())]
    if own:
        writers = sorted({str(by) for item in own if (by := item.metadata.get("cues_misleading_by"))})
        ending = f", written by {' and '.join(writers)}" if writers else ""
        yield f"The indirect hints of {plural(len(own), 'item')} are the data's own{ending}."
    if built_in:
        yield (
            f"The indirect hints of {plural(len(built_in), 'item')} are the built-in ones, which mention the "
            "target in passing. `scotoma cues` has a model write hints for each item."
        )
    if own or built_in:
        screened = (own_hints(item, helping=helping) for item in items for helping in (False, True))
        if dropped := sum((each.dropped for each in screened), Counter[str]()):
            reasons = ", ".join(f"{reason} ({count:,})" for reason, count in dropped.most_common())
            yield f"Left out {plural(dropped.total(), 'hint')} of the data's own: {reasons}."


def describe_cue(condition: Condition) -> str:
    name = _CUES.get(str(condition.get("cue")), "With a hint")
    channel = str(condition.get("channel"))
    return f"{name} {_CHANNELS[channel]}" if channel in _CHANNELS and channel != "prompt" else name
