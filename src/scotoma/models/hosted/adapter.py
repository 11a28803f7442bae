"""A hosted or served model as the engine sees it. The key and the SDK are needed only to ask it."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import Any

from scotoma.core.errors import PictureError
from scotoma.core.hashing import content_key
from scotoma.core.messages import Reply, Request
from scotoma.core.model import Identity, Ledger, Runtime
from scotoma.core.pictures import Picture, Size
from scotoma.models.hosted.asking import Asker
from scotoma.models.hosted.batches import Batch
from scotoma.models.hosted.jobs import Jobs
from scotoma.models.hosted.provider import Provider
from scotoma.models.hosted.secrets import without_secrets
from scotoma.models.hosted.session import Session
from scotoma.models.hosted.settings import Settings
from scotoma.models.hosted.sight import text_tokens, within
from scotoma.models.options import Options

_WAVES = 16  # of requests in a block's smallest round; each round ends by waiting for its slowest reply
_TOKENS_A_TURN = 5


class HostedModel:
    def __init__(self, spec: str, options: Options, provider: type[Provider]) -> None:
        self.spec = spec
        self.settings = Settings.read(spec, options, provider.home)
        self._provider = provider(self.settings)
        self._sight = self._provider.sight()
        self.temperature = self.settings.temperature or 0.0
        self.max_tokens = self.settings.max_tokens or self._provider.reasoning_limit()
        self._loaded: tuple[Session, Asker] | None = None

    def identity(self) -> Identity:
        settings, endpoint = self.settings, self.settings.endpoint
        facts = {
            "spec": self.spec,
            "base_url": endpoint.url if endpoint.custom else None,
            "revision": settings.revision,
            "max_side": settings.max_side,
            "options": without_secrets(settings.passed),
            # Any other header may be a credential, and should not change a reply.
            "betas": sorted(
                value for name, value in endpoint.headers.items() if name.lower().endswith("-beta")
            ),
        }
        verifiable = settings.revision is not None or not endpoint.custom
        return Identity({name: value for name, value in facts.items() if value}, verifiable)

    def runtime(self) -> Runtime:
        return Runtime({}, block_size=_WAVES * self.settings.concurrency)

    def load(self) -> Mapping[str, Any]:
        self.close()
        session = Session(self.spec, self._provider, self.seen_size)
        self._loaded = session, Asker(session)
        return {
            "back_end": self.spec.partition(":")[0],
            "revision": self.settings.revision,
            "base_url": self.settings.endpoint.url,
            self._provider.package: version(self._provider.package),
        }

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        assert self._loaded is not None, "load() comes first"
        return self._loaded[1].ask(requests)

    def close(self) -> None:
        if self._loaded is not None:
            self._loaded[0].close()
            self._loaded = None

    def seen_size(self, size: Size) -> Size | None:
        known = self._sight.known and not self.settings.endpoint.custom
        size = within(size, self.settings.max_side)
        return self._sight.fit(size) if known else size if self.settings.max_side else None

    def estimate_tokens(self, request: Request) -> int:
        tokens = sum(_TOKENS_A_TURN + text_tokens(text) for text in request.turn_texts())
        for picture in request.pictures:
            with contextlib.suppress(PictureError):  # it will not be sent
                tokens += self._sight.tokens(within(_size_of(picture), self.settings.max_side))
        return tokens


class BatchingModel(HostedModel):
    def ask_in_batches(
        self, requests: Sequence[Request], ledger: Ledger, tell: Callable[[str], None]
    ) -> Iterator[tuple[int, Reply]]:
        assert self._loaded is not None, "load() comes first"
        session, asker = self._loaded

        def check(request: Request) -> None:
            """A job may take a day to say that a setting is refused. A gateway may serve only batches."""
            if not self.settings.endpoint.custom and not asker.answers:
                asker.check(request, threading.Event())

        def tell_safely(line: str) -> None:
            tell(session.words(line))

        api = self._provider.batches(session.client)
        jobs = Jobs(session, api, ledger, content_key(self.identity().facts), tell_safely)
        return Batch(session, api, jobs, requests, tell_safely).replies(check)


@functools.lru_cache(maxsize=256)
def _size_of(picture: Picture) -> Size:
    """A picture that is made from another is about as large, and an estimate is not worth making it."""
    source = getattr(picture.recipe, "source", None)
    return _size_of(source) if isinstance(source, Picture) else picture.size()
