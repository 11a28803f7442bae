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
from scotoma.models.directions import check_direction, check_directions
from scotoma.models.hosted.batches import Batch, Jobs, Replies
from scotoma.models.hosted.image_tokens import text_tokens, within
from scotoma.models.hosted.provider import Provider
from scotoma.models.hosted.retry import Caller
from scotoma.models.hosted.secrets import without_secrets
from scotoma.models.hosted.session import Session
from scotoma.models.hosted.settings import Settings
from scotoma.models.hosted.token_limit import within_server_limit
from scotoma.models.options import Options
from scotoma.models.schemas import schema_facts

_WAVES = 16  # of requests in a block's smallest round; each round ends by waiting for its slowest reply
_TOKENS_A_TURN = 5


class HostedModel:
    """A name may stand for a model that answers, one that draws, or both; each has its own route."""

    def __init__(self, spec: str, options: Options, *routes: type[Provider]) -> None:
        self.spec = spec
        self.settings = Settings.read(spec, options, routes[0].own_home())
        # By whether they draw. The first that serves the name is taken.
        self._routes = {each.draws: each for each in reversed(routes) if each.serves(self.settings)}
        self.is_generator, self.only_answers = False not in self._routes, True not in self._routes
        self._provider = functools.cache(lambda draws: self._routes[draws](self.settings))
        self._sight = self._provider(self.is_generator).sight()
        self.temperature = self.settings.temperature or 0.0
        self.max_tokens = self.settings.max_tokens or self._provider(self.is_generator).reasoning_limit()
        # A provider's own catalogue gives a head start. What a server calls its model says nothing.
        self.is_limit_a_guess = self.settings.max_tokens is None
        self.may_start_lower = self.settings.endpoint.custom and "thinking" not in self.settings.passed
        self._loaded: dict[bool, tuple[Session, Caller]] = {}

    def identity(self) -> Identity:
        settings, endpoint = self.settings, self.settings.endpoint
        facts = {
            "spec": self.spec,
            "base_url": endpoint.url if endpoint.custom else None,
            "revision": settings.revision,
            "max_side": settings.max_side,
            "temperature": "default" * settings.has_own_temperature,
            "options": without_secrets(settings.passed),
            **schema_facts(settings.schema),
            # Any other header may be a credential, and should not change a reply.
            "betas": sorted(
                value for name, value in endpoint.headers.items() if name.lower().endswith("-beta")
            ),
        }
        verifiable = settings.revision is not None or not endpoint.custom
        return Identity(
            {name: value for name, value in facts.items() if value}, verifiable, is_served=not verifiable
        )

    def runtime(self) -> Runtime:
        return Runtime({}, block_size=_WAVES * self.settings.concurrency)

    def load(self) -> Mapping[str, Any]:
        self.close()
        package = self._line(self.is_generator)[0].provider.package
        return {
            "back_end": self.spec.partition(":")[0],
            "revision": self.settings.revision,
            "base_url": self.settings.endpoint.url,
            package: version(package),
        }

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        return self._by_direction(requests, lambda session, caller, some: caller.ask(some))

    def close(self) -> None:
        while self._loaded:
            self._loaded.popitem()[1][0].close()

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

    def estimate_output_tokens(self, request: Request) -> int | None:
        """For a request to draw. None if the image is not paid for in tokens."""
        check_direction(self, request.draws)
        return self._provider(request.draws).picture_tokens()

    def _line(self, draws: bool) -> tuple[Session, Caller]:
        if draws not in self._loaded:
            session = Session(self.spec, self._provider(draws), self.seen_size)
            self._loaded[draws] = session, Caller(session)
        return self._loaded[draws]

    def _by_direction(
        self, requests: Sequence[Request], ask: Callable[[Session, Caller, Sequence[Request]], Replies]
    ) -> Replies:
        assert self._loaded, "load() comes first"
        check_directions(self, requests)
        for draws in (False, True):
            if places := [index for index, request in enumerate(requests) if request.draws == draws]:
                some, send = [requests[index] for index in places], functools.partial(ask, *self._line(draws))
                replies: Any = send(some) if self.settings.max_tokens else within_server_limit(some, send)
                with contextlib.closing(replies):  # at once, so that its threads stop
                    yield from ((places[index], reply) for index, reply in replies)


class BatchingModel(HostedModel):
    def ask_in_batches(
        self, requests: Sequence[Request], ledger: Ledger, tell: Callable[[str], None]
    ) -> Iterator[tuple[int, Reply]]:
        return self._by_direction(requests, functools.partial(self._through_jobs, ledger, tell))

    def _through_jobs(
        self,
        ledger: Ledger,
        tell: Callable[[str], None],
        session: Session,
        caller: Caller,
        requests: Sequence[Request],
    ) -> Replies:
        def check(request: Request) -> None:
            """A job may take a day to say that a setting is refused. A gateway may serve only batches."""
            if not self.settings.endpoint.custom and not caller.answers:
                caller.check(request, threading.Event())

        def tell_safely(line: str) -> None:
            tell(session.words(line))

        api = session.provider.batches(session.client)
        jobs = Jobs(session, api, ledger, content_key(self.identity().facts), tell_safely)
        return Batch(session, api, jobs, requests, tell_safely).replies(check)


@functools.lru_cache(maxsize=256)
def _size_of(picture: Picture) -> Size:
    """An image that is made from another is about as large, and an estimate is not worth making it."""
    source = getattr(picture.recipe, "source", None)
    return _size_of(source) if isinstance(source, Picture) else picture.size()
