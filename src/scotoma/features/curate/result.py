"""`Curation`: the benchmark that a panel chose, and the keys that it doubts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from scotoma.core.items import LETTERS, Item, as_text
from scotoma.core.text import plural, shorten
from scotoma.features.curate.strata import EASY, STRATA, SUSPECT, UNDECIDED, Rule
from scotoma.render import layout
from scotoma.render.layout import listing, plain

ITEMS_FILE, SUSPECTS_FILE, SUMMARY_FILE = "items.jsonl", "suspects.jsonl", "curation.json"
_MOST_LISTED = 20


@dataclass(frozen=True, repr=False)
class Curation:
    """What `curate` wrote. It prints as a summary, and serves as the path of its items."""

    folder: Path
    panel: Mapping[str, str]  # each run's model
    rule: Rule
    placed: Sequence[tuple[str, Item]]  # each shared item, after its stratum or why it has none
    unshared: int

    @property
    def path(self) -> Path:
        return self.folder / ITEMS_FILE

    @property
    def items(self) -> list[Item]:
        return self._among(*STRATA)

    @property
    def suspects(self) -> list[Item]:
        """The items on which the whole panel agrees on another answer, their `panel_answer`."""
        return self._among(SUSPECT)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": 1,
            "panel": [{"run": run, "model": model} for run, model in self.panel.items()],
            "rule": {name: list(v) if isinstance(v, tuple) else v for name, v in vars(self.rule).items()},
            "items": len(self.items),
            "strata": {name: len(self._among(name)) for name in STRATA},
            "left_out": {name: len(self._among(name)) for name in (EASY, UNDECIDED, SUSPECT)}
            | {"unshared": self.unshared},
            "suspects": [
                {"id": i.id, "question": i.question, "answer": i.answer, "panel_answer": _theirs(i)}
                for i in self.suspects
            ],
        }

    def __fspath__(self) -> str:
        return str(self.path)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        return self._parts()

    def __repr__(self) -> str:
        return layout.as_text(self).rstrip()

    def _among(self, *places: str) -> list[Item]:
        return [item for place, item in self.placed if place in places]

    def _parts(self) -> Iterator[RenderableType]:
        chosen = f"{len(self.items):,} of {plural(len(self.placed), 'item')} chosen"
        yield plain(f"{chosen} by a panel of {plural(len(self.panel), 'run')}", "bold")
        yield plain(", ".join(self.panel), "dim")
        yield ""
        rows = list(self._rows())
        width = max(len(f"{count:,}") for _, count, _ in rows)
        yield listing((Text(f"{name:<10}{count:>{width},} "), Text(why, "dim")) for name, count, why in rows)
        if suspects := self.suspects:
            yield ""
            yield plain(f"Suspect labels: look at their images, in {self.folder / SUSPECTS_FILE}", "bold")
            yield listing(
                (plain(shorten(each.id, 30)), plain(_doubt(each))) for each in suspects[:_MOST_LISTED]
            )
            if len(suspects) > _MOST_LISTED:
                yield Text(f"  and {len(suspects) - _MOST_LISTED:,} more", "dim")
        if self.items:
            yield ""
            yield plain(f"Wrote {self.path}. Run other models on it, and report them --by stratum.")

    def _rows(self) -> Iterator[tuple[str, int, str]]:
        size = len(self.panel)
        for name in (*reversed(STRATA), EASY):
            counts = [count for count in range(size + 1) if self.rule.stratum_of(count / size) == name]
            span = " to ".join(map(str, dict.fromkeys([*counts[:1], *counts[-1:]])))
            why = f"misled {span} of the {size}" if counts else f"no share of {size} falls here"
            yield name, len(self._among(name)), f"left out: {why}" if name == EASY else why
        for name, count, why in (
            (UNDECIDED, len(self._among(UNDECIDED)), "no key, or failed or missing trials could move them"),
            (SUSPECT, len(self.suspects), "the whole panel agrees on another answer than the key"),
            ("unshared", self.unshared, "not in every run"),
        ):
            if count:
                yield name, count, f"left out: {why}"


def _theirs(item: Item) -> str:
    return str(item.metadata["panel_answer"])


def _doubt(item: Item) -> str:
    texts = {letter: f"{letter} ({option})" for letter, option in zip(LETTERS, item.options, strict=False)}
    key, theirs = (shorten(texts.get(each, each), 40) for each in (as_text(item.answer) or "", _theirs(item)))
    return f"{shorten(item.question, 80)} The key is {key}; all say {theirs}."
