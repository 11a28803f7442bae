"""Whether so few baseline replies can be read that a run would measure nothing."""

from collections import Counter
from typing import NamedTuple

from scotoma.core.text import shorten
from scotoma.store.requests import baseline_statuses
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace

ENOUGH = 20  # baseline replies, to stop on
_SHOWN = 3
_ADVICE = {
    "truncated": "Most were cut off; a larger -M max_tokens, or none, gives the model room to end",
    "refused": "Most were refusals; another --prompt or --system may help",
    "unparsed": "Another --prompt or --grader may help, or a --judge to read them",
}


class Readability(NamedTuple):
    replies: int
    unread: list[tuple[str, str]]  # each one's status and text

    @classmethod
    def of(cls, workspace: Workspace, run: RunRecord) -> "Readability":
        rows = baseline_statuses(workspace, run)
        unread = [(status, text) for status, choice, text in rows if status != "answered" and choice is None]
        return cls(len(rows), unread)

    @property
    def read(self) -> int:
        return self.replies - len(self.unread)

    @property
    def is_hopeless(self) -> bool:
        return self.replies > 0 and self.read * ENOUGH <= self.replies

    @property
    def is_in_doubt(self) -> bool:
        """The first `ENOUGH` replies may yet be hopeless."""
        return self.replies < ENOUGH and self.read < len(self.unread) and self.read <= 1

    def explain(self, has_own_limit: bool) -> str:
        texts = list(dict.fromkeys(shorten(text, 100) for _, text in self.unread))[:_SHOWN]
        status = Counter(status for status, _ in self.unread).most_common(1)[0][0]
        advice = _ADVICE[status]
        if status == "truncated" and not has_own_limit:
            advice = (
                "Most did not end with more room; check its chat template and end token, or set -M max_tokens"
            )
        shown = ", ".join(f'"{text}"' if text else "an empty reply" for text in texts)
        return (
            f"An answer could be read from {self.read:,} of {self.replies:,} baseline replies, so the "
            f"results say little about the model. The others include {shown}. {advice}."
        )
