"""A transformers model as the engine sees it. Torch is imported only when there is something to ask."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scotoma.core.errors import InputError, ModelError
from scotoma.core.messages import Reply, Request
from scotoma.core.model import Identity, Runtime
from scotoma.core.pictures import Size
from scotoma.models.directions import check_directions
from scotoma.models.local.preview import DryRun
from scotoma.models.local.weights import Weights, find_weights
from scotoma.models.options import Options, report_unused
from scotoma.models.schemas import not_enforced, read_schema, schema_facts, warn_not_enforced

if TYPE_CHECKING:
    from scotoma.models.local.batching import Generator
    from scotoma.models.local.devices import Placement
    from scotoma.models.local.hidden_states import StateReader
    from scotoma.models.local.network import Network

DTYPES = ("auto", "float32", "bfloat16", "float16")
GENERAL, NO_SHARING = "general", "none"


@dataclass(frozen=True)
class LocalSettings:
    revision: str | None
    adapter: str | None
    dtype: str
    device: str
    one_tile: bool
    max_side: int | None
    trust_remote_code: bool
    shared_prefix: str
    chat_template_kwargs: Mapping[str, Any]
    batch_size: int | None

    @classmethod
    def read(cls, options: Options) -> LocalSettings:
        tiles = options.count("tiles")
        if tiles not in (None, 1):
            raise InputError("tiles can only be 1, for no image splitting; leave it out for the model's own")
        return cls(
            revision=options.text("revision"),
            adapter=options.text("adapter"),
            dtype=options.text("dtype", DTYPES) or "auto",
            device=options.text("device") or "auto",
            one_tile=tiles == 1,
            max_side=options.count("max_side"),
            trust_remote_code=options.flag("trust_remote_code", False),
            shared_prefix=_sharing(options),
            chat_template_kwargs=options.mapping("chat_template_kwargs"),
            batch_size=options.count("batch_size"),
        )


def _sharing(options: Options) -> str:
    if options.unread.get("shared_prefix") == GENERAL:
        return str(options.text("shared_prefix"))
    return "best" if options.flag("shared_prefix", True) else NO_SHARING


class LocalModel:
    only_answers = True

    def __init__(self, spec: str, options: Options) -> None:
        self.spec = spec
        self.temperature = options.temperature()
        self.max_tokens = options.count("max_tokens")
        self.settings = LocalSettings.read(options)
        self._schema = read_schema(options)
        report_unused(options.unread, spec)
        if self._schema:
            warn_not_enforced(spec)
        self._generator: Generator | None = None

    @cached_property
    def _weights(self) -> Weights:
        return find_weights(self.spec, self.settings.revision, "config.json")

    @cached_property
    def _adapter(self) -> Weights | None:
        source = self.settings.adapter
        return find_weights(source, None, "adapter_config.json") if source else None

    @cached_property
    def _placement(self) -> Placement:
        from scotoma.models.local.devices import choose_placement

        return choose_placement(self.settings.device, self.settings.dtype)

    @cached_property
    def _preview(self) -> DryRun:
        return DryRun(self._weights.read, self.settings.one_tile, self.settings.max_side)

    @property
    def sees_pictures(self) -> bool:
        return self._preview.sees_pictures

    def seen_size(self, size: Size) -> Size | None:
        return self._preview.seen_size(size)

    def estimate_tokens(self, request: Request) -> int:
        return self._preview.estimate_tokens(request)

    def identity(self) -> Identity:
        facts = {
            "weights": self._weights.fingerprint,
            "adapter": self._adapter.fingerprint if self._adapter else None,
            "dtype": self.settings.dtype,
            "tiles": 1 if self.settings.one_tile else None,
            "trust_remote_code": self.settings.trust_remote_code,
        }
        return Identity(facts | self._further_facts(), verifiable=True)

    def _further_facts(self) -> dict[str, Any]:
        """Only those that are set, so that an option can be added without losing the cache."""
        given = {
            "max_side": self.settings.max_side,
            "chat_template_kwargs": self.settings.chat_template_kwargs,
        }
        return {name: value for name, value in given.items() if value} | schema_facts(self._schema)

    def runtime(self) -> Runtime:
        kind = self._placement.device.type
        numerics = {"dtype": str(self._placement.dtype).removeprefix("torch."), "device": kind}
        return Runtime(numerics, block_size=4 if kind == "cpu" else 16)

    def load(self) -> Mapping[str, Any]:
        from scotoma.models.local.batching import Generator
        from scotoma.models.local.loader import load_network

        network = load_network(self._weights, self._adapter, self._placement, self.settings)
        self._generator = Generator(network, self.settings.shared_prefix, self.settings.batch_size)
        return {
            "back_end": "transformers",
            "revision": self._weights.commit or self._weights.fingerprint,
            **network.describe(),
            **self._generator.describe(),
        }

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        assert self._generator is not None, "load() comes first"
        check_directions(self, requests)
        if any(request.pictures for request in requests) and not self.sees_pictures:
            raise ModelError(
                f"{self.spec} is not an image-text model: it reads text alone, and was given images"
            )
        replies = self._generator.ask(requests)
        return ((index, not_enforced(reply)) for index, reply in replies) if self._schema else replies

    def network(self) -> Network:
        assert self._generator is not None, "load() comes first"
        return self._generator.network

    def state_reader(self) -> StateReader:
        from scotoma.models.local.hidden_states import StateReader

        return StateReader(self.network())

    def close(self) -> None:
        if self._generator is not None:
            from scotoma.models.local.devices import release_memory

            self._generator = None
            release_memory(self._placement.device)
