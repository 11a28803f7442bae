"""Ask a writer until each order is filled. Every reply is cached as it comes, so a stop costs nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from scotoma.core.hashing import derive_seed
from scotoma.core.items import PICTURE_MARKER
from scotoma.core.messages import Decoding, Reply, Request, Status, Turn
from scotoma.core.model import Model
from scotoma.features.cues.orders import Order, is_refusal, texts_of
from scotoma.inference.cached_model import CachedModel, Reporter, Scope
from scotoma.store.runs import newest_reply
from scotoma.store.workspace import Workspace

_TRIES = 3
_TOKENS_A_TEXT = 64
REFUSED, CUT_OFF = "refused", "cut off, which a higher -M max_tokens avoids"


@dataclass
class Draft:
    """What has been written for one order."""

    order: Order
    texts: list[str] = field(default_factory=list)
    kept: tuple[str, ...] = ()
    dropped: Counter[str] = field(default_factory=Counter)
    lost: Counter[str] = field(default_factory=Counter)  # replies, where `dropped` also counts texts
    error: str | None = None

    @property
    def is_open(self) -> bool:
        return self.error is None and len(self.kept) < self.order.count

    def instruction(self, attempt: int) -> str:
        """A greedy writer would repeat itself, so each try is told what there is."""
        if not attempt:
            return self.order.instruction
        have = "".join(f"\n{text}" for text in self.kept)
        return f"{self.order.instruction}\nThis is try {attempt + 1}." + (
            have and f" Write others than these:{have}"
        )

    def take(self, reply: Reply, attempt: int) -> None:
        if reply.status is Status.ERROR:
            self.error = reply.error
            return
        if is_refusal(reply, self.order):
            self.lost[REFUSED] += 1
        else:
            self.texts += texts_of(reply)
            self.lost[CUT_OFF] += reply.status is Status.TRUNCATED
        wording = f"{self.order.instruction}\nThis is try {attempt + 1}.\nWrite others than these:"
        kept, dropped = self.order.screen(self.texts, wording)
        self.kept, self.dropped = kept[: self.order.count], dropped + self.lost


class Writer:
    def __init__(
        self,
        workspace: Workspace,
        model: Model,
        reporter: Reporter,
        *,
        scope: str,
        seed: int,
        fresh: bool,
        sees: bool,
    ) -> None:
        """A model that cannot be seen to be the same shares replies only within `scope`."""
        cache_scope = Scope(scope, newest_reply(workspace) if fresh else 0)
        self._cached = CachedModel(
            workspace, cache_scope, model, reporter, role="writer", on_load=reporter.progress.start_clock
        )
        self._workspace, self._model, self._reporter = workspace, model, reporter
        self._seed, self._sees = seed, sees and getattr(model, "sees_pictures", True)

    def fill(self, by_item: Sequence[Sequence[Order]]) -> Iterator[Draft]:
        """A few items at a time, so that an image is encoded once for all its tries."""
        progress, size = self._reporter.progress, self._model.runtime().block_size
        progress.planned, progress.unit = sum(map(len, by_item)), "fields"
        for start in range(0, len(by_item), size):
            drafts = [Draft(order) for orders in by_item[start : start + size] for order in orders]
            for attempt in range(_TRIES):
                self._try([draft for draft in drafts if draft.is_open], attempt)
            progress.done += len(drafts)
            progress.errors += sum(draft.error is not None for draft in drafts)
            progress.estimate()
            self._reporter.show()
            yield from drafts

    def _try(self, drafts: Sequence[Draft], attempt: int) -> None:
        waiting: dict[Request, list[Draft]] = {}
        for draft in drafts:
            request = self._request(draft, attempt)
            if stored := self._cached.cache.find(request):
                draft.take(stored.reply, attempt)
            else:
                waiting.setdefault(request, []).append(draft)
        if not waiting:
            return
        requests = list(waiting)
        with self._cached.asking(requests) as replies:
            for index, reply in replies:
                with self._workspace.transaction():
                    self._cached.cache.add(requests[index], reply)
                self._reporter.progress.asked += 1
                self._reporter.show()
                for draft in waiting[requests[index]]:
                    draft.take(reply, attempt)

    def _request(self, draft: Draft, attempt: int) -> Request:
        order, model = draft.order, self._model
        pictures = order.item.pictures if order.shows_pictures and self._sees else ()
        context = PICTURE_MARKER.sub("the picture", order.context) if order.shows_pictures else order.context
        text = f"{context}\n\n{draft.instruction(attempt)}"
        seed = derive_seed(self._seed, text) % 2**31 if model.temperature else None
        decoding = Decoding(model.max_tokens or _TOKENS_A_TEXT * (order.count + 1), model.temperature, seed)
        return Request((Turn("user", (*pictures, text)),), decoding)
