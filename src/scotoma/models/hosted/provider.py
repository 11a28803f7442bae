"""What differs between providers: the shape of a request and a reply, and the SDK that carries them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any, ClassVar, Protocol

import httpx2

from scotoma.core.errors import InputError
from scotoma.core.messages import Reply, Request, Status
from scotoma.core.pictures import Picture
from scotoma.models.hosted.errors import Fault
from scotoma.models.hosted.image_tokens import Sight
from scotoma.models.hosted.images import Encoded, Limits
from scotoma.models.hosted.settings import Home, Settings

Json = dict[str, Any]

REASONING_TOKENS = 16384  # a limit, not a charge: thoughts count towards it


@dataclass(frozen=True)
class Draft:
    """A request, ready to be put in a provider's words."""

    request: Request
    pictures: Mapping[Picture, Encoded]
    defaults: Collection[str]  # those of ours to use, by their names in `defaults.py`
    prefix: str | None  # names the prompt up to its last image, if that is worth caching
    temperature: float | None  # None leaves it to the model

    @property
    def seed(self) -> int:
        return (self.request.decoding.seed or 0) % 2**31  # the widest that every server takes

    @property
    def system(self) -> str:
        turns = zip(self.request.turns, self.request.turn_texts(), strict=True)
        return "\n\n".join(text for turn, text in turns if turn.role == "system")


class Provider(ABC):
    home: ClassVar[Home]
    limits: ClassVar[Limits]
    package: ClassVar[str]
    draws: ClassVar[bool] = False
    defaults: tuple[str, ...]
    schema_notes: tuple[str, ...] = ()  # for the replies that were asked for with the schema

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @classmethod
    def own_home(cls) -> Home:
        """A cloud's address follows the region that the environment names."""
        return cls.home

    @classmethod
    def serves(cls, settings: Settings) -> bool:
        """False if the model's name shows that it cannot be reached this way."""
        return True

    @abstractmethod
    def sight(self) -> Sight: ...

    @abstractmethod
    def reasoning_limit(self) -> int | None:
        """A token limit with room for thoughts, if the name or the options say that the model reasons."""

    @abstractmethod
    def connect(self, key: str, http: httpx2.Client) -> Any:
        """The SDK's client, with its own retries off."""

    @abstractmethod
    def body(self, draft: Draft) -> Json: ...

    @abstractmethod
    def send(self, client: Any, body: Json) -> Any:
        """The reply's JSON. The SDKs' typed layers are passed by: they are slow, and refuse newer options."""

    @abstractmethod
    def read(self, answer: Any, request: Request) -> Reply:
        """Any exception means that the answer is malformed."""

    def learn(self, fault: Fault, body: Json) -> bool:
        """Whether the fault has shown another way to ask, which `body` takes from now on."""
        return False

    def picture_tokens(self) -> int | None:
        """About how many output tokens a drawn image costs, if it is paid for in tokens."""
        return None

    def batches(self, client: Any) -> BatchApi:
        raise NotImplementedError


@dataclass(frozen=True)
class JobState:
    ended: bool
    words: str
    done: int
    sources: tuple[str, ...] = ()  # where its results are
    failure: str | None = None  # why the job as a whole was not run
    queue_full: bool = False


class BatchApi(Protocol):
    most_requests: int
    most_bytes: int
    frame: tuple[bytes, bytes, bytes]  # before, between and after the entries of a job

    def entry(self, custom_id: str, body: Json) -> Json: ...

    def upload(self, content: IO[bytes]) -> Any:
        """Do what costs nothing if it is done twice, and return what `create` needs."""

    def create(self, uploaded: Any, mark: str) -> str: ...

    def candidates(self, mark: str, count: int, since: float) -> Iterator[str]:
        """The jobs that may be the one whose id was never heard. Their results will tell."""

    def state(self, job: str) -> JobState: ...

    def lines(self, source: str) -> list[bytes]: ...

    def result(self, line: Json) -> tuple[int, Any]:
        """A line's HTTP status and body. The status is 0 if the request was never run."""


def check_schema_is_alone(settings: Settings, fields: Collection[str], *rivals: str) -> None:
    for name in rivals:
        if settings.schema and name in fields:
            raise InputError(f"the model options schema and {name} both set the format; give one")


def make_reply(
    text: str,
    status: Status,
    usage: tuple[Any, Any],
    probabilities: Mapping[str, float] | None = None,
    *,
    model: Any,
    **counts: Any,
) -> Reply:
    """Servers that only imitate a provider leave fields out, or fill them oddly."""
    input_tokens, output_tokens = map(count_of, usage)
    details: Json = {name: count for name, count in counts.items() if count_of(count)}
    if model and isinstance(model, str):
        details["model"] = model
    return Reply(text, status, None, input_tokens, output_tokens, probabilities, details or None)


def count_of(value: Any) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 2**53 else None


def total_of(usage: Mapping[str, Any], *names: str) -> int | None:
    return sum(count_of(usage.get(name)) or 0 for name in names) if usage else None
