"""What the engine needs from a model, whatever its back end."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from scotoma.core.messages import Reply, Request


@dataclass(frozen=True)
class Identity:
    """Which model this is, found without loading it."""

    facts: Mapping[str, Any]  # its weights or revision, and each option that can change a reply
    verifiable: bool  # equal facts prove equal weights, so that runs may share replies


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
        """Yield each request's index and reply as soon as it is known. A failure is an error reply."""

    def close(self) -> None: ...
