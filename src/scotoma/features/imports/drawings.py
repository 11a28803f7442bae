"""Which graded drawings are an item's first, and which are reruns or rewordings of those that a run has."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from scotoma.core.trials import Condition
from scotoma.features.imports.entries import Entry
from scotoma.probes.draw import DRAW

Drawn = list[
    tuple[Condition, str]
]  # the drawings of one item's implicit or explicit prompt, with their texts
Known = Mapping[tuple[str, object], Drawn]


def arrange(
    entries: Sequence[Entry], held: Iterable[tuple[str, Condition, str]]
) -> tuple[list[Entry], list[str]]:
    """The entries in their places, and notes. `held` has each stored drawing's item, condition and prompt."""
    known: dict[tuple[str, object], Drawn] = {}
    for item_id, condition, prompt in held:
        known.setdefault((item_id, condition["prompt"]), []).append((condition, prompt))
    arranged, notes = [entry for entry in entries if entry.places[0][0] != DRAW], []
    files: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.places[0][0] == DRAW:
            files.setdefault(entry.source, []).append(entry)
    # Only a name can tell which of two wordings came first.
    for source in sorted(files, key=lambda name: ("word" in name.rpartition("/")[2], _reruns(files[name]))):
        placed = files[source]
        if _reruns(placed):
            placed = [_as_rerun(entry, known.get(_slot(entry), []), _reruns(placed)) for entry in placed]
        elif _is_reworded(placed, known):
            placed = [each for entry in placed if (each := _as_wording(entry, known.get(_slot(entry), [])))]
            notes.append(
                f"{source} rewords {len(placed):,} prompts, which are compared with their first drawings"
                + (
                    f"; its {left:,} unchanged ones are left out"
                    if (left := len(files[source]) - len(placed))
                    else ""
                )
            )
        for entry in placed:
            known.setdefault(_slot(entry), []).append((_condition(entry), entry.prompt))
        arranged += placed
    return arranged, notes


def _condition(entry: Entry) -> Condition:
    return entry.places[0][1]


def _slot(entry: Entry) -> tuple[str, object]:
    return entry.item_id, _condition(entry)["prompt"]


def _at(entry: Entry, **levels: int) -> Entry:
    return replace(entry, places=((DRAW, {**_condition(entry), **levels}),))


def _reruns(entries: Iterable[Entry]) -> int:
    return max(int(_condition(entry).get("sample", 0)) for entry in entries)


def _first_prompt(drawn: Drawn) -> str | None:
    return next((prompt for condition, prompt in drawn if len(condition) == 1), None)


def _as_rerun(entry: Entry, drawn: Drawn, reruns: int) -> Entry:
    """After a first drawing from another file, all are reruns. A file that comes again keeps its places."""
    if not drawn or max(int(condition.get("sample", 0)) for condition, _ in drawn) == reruns:
        return entry
    return _at(entry, sample=int(_condition(entry).get("sample", 0)) + 1)


def _is_reworded(entries: Sequence[Entry], known: Known) -> bool:
    """Whether most of the implicit prompts, or of the explicit ones, differ from those first drawn."""
    differ: dict[object, list[bool]] = {}
    for entry in entries:
        if first := _first_prompt(known.get(_slot(entry), [])):
            differ.setdefault(_condition(entry)["prompt"], []).append(first != entry.prompt)
    return any(2 * sum(each) > len(each) for each in differ.values())


def _as_wording(entry: Entry, drawn: Drawn) -> Entry | None:
    if (first := _first_prompt(drawn)) is None:
        return entry
    if first == entry.prompt:
        return None
    numbers = {prompt: int(condition["wording"]) for condition, prompt in drawn if "wording" in condition}
    return _at(entry, wording=numbers.get(entry.prompt, len(numbers) + 1))
