"""What a writer made of the items."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scotoma.core.items import PLAIN_FIELDS, Item
from scotoma.core.text import plural, shorten
from scotoma.features.cues.writer import Draft


@dataclass(frozen=True)
class Writing:
    out: Path
    items: int
    drafts: Sequence[Draft]
    left_out: int  # items that nothing was asked for, and are written as they were
    needs: str

    @property
    def complete(self) -> bool:
        return all(draft.error is None for draft in self.drafts)

    def to_dict(self) -> dict[str, Any]:
        fields = {}
        for name in dict.fromkeys(draft.order.field for draft in self.drafts):
            own = [draft for draft in self.drafts if draft.order.field == name]
            fields[name] = {
                "wanted": sum(draft.order.count for draft in own),
                "kept": sum(len(draft.kept) for draft in own),
                "items_with_none": sum(not draft.kept for draft in own),
                "filtered": dict(sum((draft.dropped for draft in own), Counter[str]()).most_common()),
            }
        errors = {draft.order.item.id: draft.error for draft in self.drafts if draft.error is not None}
        totals = {"items": self.items, "left_out": self.left_out, "complete": self.complete}
        return {"out": str(self.out), **totals, "fields": fields, "errors": errors}

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        record = self.to_dict()
        yield f"Wrote {plural(self.items, 'item')} to {self.out}"
        for name, tally in record["fields"].items():
            none = tally["items_with_none"]
            ending = f"; none for {plural(none, 'item')}" if none else ""
            yield f"  {name}: kept {tally['kept']:,} of the {tally['wanted']:,} wanted{ending}"
            yield from (f"    filtered {count:,}: {reason}" for reason, count in tally["filtered"].items())
        if self.left_out:
            yield f"Nothing was asked for {plural(self.left_out, 'item')} with no {self.needs}."
        for cause, count in Counter(record["errors"].values()).most_common(3):
            failed = plural(count, "item")
            yield f"Failed on {failed}, which the same command tries again: {shorten(cause, 300)}"


def with_texts(item: Item, drafts: Sequence[Draft], writer: str) -> Item:
    """A field that the writer gave nothing for stays as it was."""
    for draft in drafts:
        name, is_list = draft.order.field, draft.order.is_list
        if draft.kept:
            native: dict[str, Any] = (
                {name: draft.kept if is_list else draft.kept[0]} if name in PLAIN_FIELDS else {}
            )
            extra = {} if native else {name: list(draft.kept)}
            item = replace(item, **native, metadata={**item.metadata, **extra, f"{name}_by": writer})
    return item
