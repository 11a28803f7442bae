"""A pool of workers as the engine sees it. Ray is imported only when there is something to ask."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from scotoma.core.errors import InputError
from scotoma.core.messages import Reply, Request
from scotoma.core.model import Estimating, Identity, Model, Resizing, Runtime, is_generator
from scotoma.models import ModelSource
from scotoma.models.directions import only_answers
from scotoma.models.hosted.adapter import HostedModel
from scotoma.models.options import Options
from scotoma.models.ray.connection import check_address, connected
from scotoma.models.ray.payload import pack
from scotoma.models.ray.placement import choose_places
from scotoma.models.schemas import read_schema

if TYPE_CHECKING:
    from scotoma.models.ray.pool import Pool


def spread(
    model: Model, source: ModelSource, options: Mapping[str, Any], *, workers: int | None, address: str | None
) -> Model:
    """`model`, which `open_model(source, options)` gave, on a cluster or on workers started here."""
    if isinstance(model, HostedModel):
        raise InputError(
            f"{model.spec} runs on its server, so --workers and --ray would add nothing; "
            "-M concurrency=N sets how many requests it gets at once"
        )
    if workers is not None and workers < 1:
        raise InputError(f"--workers must be at least 1, not {workers}")
    if ":" in str(options.get("device")):
        raise InputError(
            "Ray gives each worker its GPU, so leave out -M device; CUDA_VISIBLE_DEVICES limits them"
        )
    if address is not None:
        check_address(address)
    return SpreadModel(model, source, options, workers, address)


class SpreadModel:
    """It is the same model to the cache, so no stored reply depends on the number of workers."""

    def __init__(
        self,
        model: Model,
        source: ModelSource,
        options: Mapping[str, Any],
        workers: int | None,
        address: str | None,
    ) -> None:
        self.spec, self.temperature, self.max_tokens = model.spec, model.temperature, model.max_tokens
        self.is_generator, self.only_answers = is_generator(model), only_answers(model)
        if isinstance(model, Resizing):
            self.seen_size = model.seen_size
        if isinstance(model, Estimating):
            self.estimate_tokens = model.estimate_tokens
        self._model = model
        self._source = source
        # By content: a worker may not have the file.
        self._options = {**options, "schema": read_schema(Options(options))}
        self._workers = workers
        self._address = address
        self._pool: Pool | None = None
        self._closing = ExitStack()

    def identity(self) -> Identity:
        return self._model.identity()

    def runtime(self) -> Runtime:
        return self._started().runtime()

    def load(self) -> Mapping[str, Any]:
        return self._started().load()

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        return self._started().ask(requests)

    def close(self) -> None:
        self._pool = None
        self._closing.close()

    def _started(self) -> Pool:
        if self._pool is None:
            with ExitStack() as closing:
                cluster = closing.enter_context(connected(self._address))
                from scotoma.models.ray.pool import Pool

                places = choose_places(cluster.nodes, self._workers, self._options.get("device"))
                pool = Pool(pack(self._model, self._source, self._options, cluster.is_ours), places)
                closing.callback(pool.close)
                pool.start()
                self._pool, self._closing = pool, closing.pop_all()
        return self._pool
