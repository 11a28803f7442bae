"""What the engine needs from a model, whatever its back end."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from scotoma.core.hashing import content_key
from scotoma.core.messages import Reply, Request
from scotoma.core.pictures import Picture, Size


@dataclass(frozen=True)
class Identity:
    """Which model this is, found without loading it."""

    facts: Mapping[str, Any]  # its weights or revision, and each option that can change a reply
    verifiable: bool  # equal facts prove equal weights, so that runs may share replies
    source_code: str | None = field(default=None, compare=False)  # a fingerprint, if it is the user's code
    is_served: bool = False  # another model may take its place at any time

    def key(self, *more: object) -> str:
        return content_key(self.facts, *more, *filter(None, [self.source_code]))


@dataclass(frozen=True)
class Runtime:
    """How the model will run on this machine."""

    numerics: Mapping[str, str]  # dtype and device: rounding alone can flip an answer, so they key the cache
    block_size: int  # how many items the engine should work on at a time


class Model(Protocol):
    spec: str
    temperature: float
    max_tokens: int | None  # None leaves the limit to the prompt's style

    def identity(self) -> Identity: ...

    def runtime(self) -> Runtime:
        """May import heavy libraries, but loads no weights."""

    def load(self) -> Mapping[str, Any]:
        """Get ready to be asked, and return what the run should record about it."""

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index and reply as soon as it is known.

        A failure is an error reply. One that no other request would escape, such as a bad key, raises
        `ModelError`, after the replies that are already paid for have been yielded.
        """

    def close(self) -> None: ...


@dataclass(frozen=True)
class Ready:
    """A model that is at hand, where a spec is wanted."""

    label: str
    opened: Callable[[Mapping[str, Any]], Model]  # with the options of `-M`


@runtime_checkable
class Composite(Protocol):
    """A model that answers by asking another, whose replies are cached too."""

    inner: Model
    # The token and reply floor of a run whose model the inner one has been checked to be.
    scope: tuple[str, int] | None

    def ask_through(
        self, requests: Sequence[Request], ask: Callable[[Sequence[Request]], Sequence[Reply]]
    ) -> Iterator[tuple[int, Reply]]: ...


def is_generator(model: Model) -> bool:
    """Whether the model is known to draw and not to answer. It says so by an attribute of this name."""
    return bool(getattr(model, "is_generator", False))


@runtime_checkable
class Resizing(Protocol):
    """A model that knows how far it shrinks images. Corrupting a larger one would soften the corruption."""

    def seen_size(self, size: Size) -> Size | None:
        """The size at which an image of `size` reaches the model, if that is known. Loads no weights."""


@runtime_checkable
class Estimating(Protocol):
    def estimate_tokens(self, request: Request) -> int:
        """About how many input tokens the request costs. Needs no network and no key."""


# JSON values that outlive the process. Each change is on disk when it returns.
Ledger = MutableMapping[str, Any]


@runtime_checkable
class Batching(Protocol):
    def ask_in_batches(
        self, requests: Sequence[Request], ledger: Ledger, tell: Callable[[str], None]
    ) -> Iterator[tuple[int, Reply]]:
        """As `ask`, through the provider's batch jobs. `tell` shows a line of progress.

        A reply is stored before the next one is wanted. `ledger` keeps the jobs whose replies are not, so
        that a later call reattaches to them, even if it brings other requests besides or only some of theirs.
        """


class Embedder(Protocol):
    """An image-text model. Each method gives one unit vector a row."""

    spec: str

    def identity(self) -> Identity: ...

    def embed_pictures(self, pictures: Sequence[Picture]) -> NDArray[np.float32]: ...

    def embed_texts(self, texts: Sequence[str]) -> NDArray[np.float32]: ...

    def close(self) -> None: ...
